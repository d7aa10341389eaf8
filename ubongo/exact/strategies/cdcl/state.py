"""The data of the CDCL search.

The *variables* are the options, and then the *pairs* of an item and a colour. A pair covers its
item, as an option would. An option with that colour does not cover the item, but needs the pair.
*Literal* 2v says that variable v is true, and 2v + 1 that it is false. So `literal >> 1` is a
literal's variable, `literal & 1` tells whether it is negative, and `literal ^ 1` is its opposite.

A *row* is a list of variables. An item's row has its number, and the pairs' rows come after those.

    rows      | for each item, the variables that cover it | for each pair, its options |

    trail     | level 0 | decision, what it forces | decision, what it forces ... |
                                                                  HEAD            HEIGHT
    reasons   by place on the trail: what forced that literal
    values    by variable: 0, or its place on the trail from 1, which is negative if it is false
    arena     the clauses, one after another: see `clauses.py`

The *trail* has the literals that hold, in the order in which they were assigned. Those before
`HEAD` have been propagated. A *conflict* is a literal that is forced, though its opposite holds.
An item is *needed* if it has a lower bound, and *open* until that is met.
"""

from __future__ import annotations

from typing import NamedTuple

from ubongo.base.arrays import Ints
from ubongo.exact.jit.compiler import FloatsOut, IntsOut, inlined

# These are the places in `registers`.
HEIGHT = 0  # The length of the trail.
HEAD = 1  # The place on the trail of the next literal to propagate.
LEVEL = 2  # The number of decisions on the trail.
N_MET = 3  # The needed items whose lower bounds are met.
CONFLICT = 4  # The literal that is in conflict, or `NO_CONFLICT`.
CONFLICT_REASON = 5  # What forced that literal.
FIRST_LEARNT = 6  # Where in the arena the learnt clauses begin.
ARENA_END = 7  # Where the next clause will go.
STEPS = 8  # The effort so far. `kernel.py` turns steps into units of work.
N_CONFLICTS = 9  # The conflicts so far.
N_RECENT_CONFLICTS = 10  # Those since the last restart.
LUBY_ROUND = 11  # Which round of Luby's sequence this is: (1), (1, 2), (1), (1, 2, 4), and so on.
LUBY_TERM = 12  # The term of that round which the search is in.
MOST_MET = 13  # What `N_MET` must exceed for `best_option` to be saved again.
NEXT_PURGE = 14  # Idle clauses are forgotten at the first restart after so many conflicts.
WINNERS_HEIGHT = 15  # The trail's height when `winners` was brought up to date, or `STALE`.
N_REGISTERS = 16

NO_CONFLICT = -1
STALE = -1
NO_OPTION = -1

# A literal is twice its variable, plus one of these.
TO_TRUE = 0
TO_FALSE = 1

# These are the kinds of reason. Each but the first has a source: the variable, item or clause.
# `reason_of` packs the two into one number. `DECIDED` is a whole reason as it stands.
DECIDED = 0  # It is a decision, or is known from the start.
BY_VARIABLE = 1  # One variable forces it alone, as an option rules out those that it overlaps.
BY_ITEM = 2  # An item's bounds force it.
BY_CLAUSE = 3  # All the other literals of a clause are false.
_KIND_BITS = 2

# This is added to a needed item's `spare` while it is not open. Then `spare` never runs out, and
# one comparison, with `OPEN_BELOW`, tells which items are open.
CLOSED = 1 << 40
OPEN_BELOW = CLOSED // 2

CHUNK = 128  # Among very many items, the tightest of each chunk of so many is kept in `winners`.
BUMP = -1  # The last place in `activity` holds what a conflict adds to an item's.


class CdclState(NamedTuple):
    """All the data of one search."""

    # The problem does not change.
    n_options: int
    starts: IntsOut  # Variable v is in the rows `entries[starts[v]:starts[v + 1]]`.
    entries: IntsOut
    needed_starts: IntsOut  # These two are the same, with only the rows of needed items.
    needed_entries: IntsOut
    row_starts: IntsOut  # Row r has the variables `members[row_starts[r]:row_starts[r + 1]]`.
    members: IntsOut
    needed: IntsOut  # The needed items.
    chunk_starts: IntsOut  # Where in `needed` each `CHUNK` of item numbers begins.
    low: Ints
    high: Ints

    # These are by item, and take in only the literals that have been propagated.
    lacking: IntsOut  # How often it must yet be covered. Past its lower bound, this is negative.
    room: IntsOut  # How often it may yet be covered.
    spare: IntsOut  # How many more of its variables may be false. See `CLOSED`.

    # These steer the decisions.
    latest_option: IntsOut  # By item: the option that last covered it, or `NO_OPTION`.
    best_option: IntsOut  # By item: the one that did when the search had got furthest, likewise.
    activity: FloatsOut  # By item: its part in recent conflicts. See `BUMP`.
    winners: IntsOut  # By chunk: its tightest item (see `branching.py`), or `STALE`.

    # These are the search itself. The module's picture has those with no comment.
    values: IntsOut
    trail: IntsOut
    reasons: IntsOut
    level_ends: IntsOut  # By level: the trail's height when the next decision was made.
    seen: IntsOut  # By place on the trail: the number of the last conflict that it had a part in.
    causes: IntsOut  # Scratch space, for the variables that forced one literal.
    watches: IntsOut  # By literal: the first watch in its list, or 0.
    arena: IntsOut
    registers: IntsOut


@inlined
def reason_of(kind: int, source: int) -> int:
    """A reason, as one number."""
    return (source << _KIND_BITS) + kind


@inlined
def kind_and_source(reason: int) -> tuple[int, int]:
    """The two parts of a reason."""
    return reason & ((1 << _KIND_BITS) - 1), reason >> _KIND_BITS
