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

A *need* is an item that has a lower bound. Needs have numbers of their own, and each is *open*
until its bound is met. An item with colours is a need too, since a solution that leaves it alone
may as well give it any colour. So the search can branch on its colour.

A variable's *rivals* are the others in its short rows that may hold only one true variable. To rule
them out from one list is faster than to go through each of those rows.
"""

from __future__ import annotations

from typing import NamedTuple

from ubongo.base.arrays import Ints
from ubongo.exact.jit.compiler import FloatsOut, IntsOut, inlined

# These are the places in `registers`.
HEIGHT = 0  # The length of the trail.
HEAD = 1  # The place on the trail of the next literal to propagate.
LEVEL = 2  # The number of decisions on the trail.
N_MET = 3  # The needs whose lower bounds are met.
CONFLICT = 4  # The literal that is in conflict, or `NO_CONFLICT`.
CONFLICT_REASON = 5  # What forced that literal.
ARENA_END = 6  # Where the next clause will go.
POOL_END = 7  # Where the next list of watches will go. It is 0 while a purge is wanted.
STEPS = 8  # The effort so far. `kernel.py` turns steps into units of work.
N_CONFLICTS = 9  # The conflicts so far.
N_RECENT_CONFLICTS = 10  # Those since the last restart.
N_RESTARTS = 11  # The restarts so far in the stable mode.
N_MINIMISED = 12  # The literals that have been left out of clauses, since the rest implied them.
STAMP = 13  # The latest number with which levels have been marked.
MOST_MET = 14  # What `N_MET` must exceed for `target` to be saved again.
WINNERS_HEIGHT = 15  # The trail's height when `winners` was brought up to date, or `STALE`.
N_REGISTERS = 16

# These are the places in `gauges`.
BUMP = 0  # What a conflict adds to the activity of a need.
RECENT_GLUE = 1  # The average glue of the last few clauses that were learnt.
USUAL_GLUE = 2  # That of many more.
USUAL_BYSTANDERS = 3  # Over as many: the earlier levels that had no literal in the clause.
N_GAUGES = 4

NO_CONFLICT = -1
STALE = -1
NO_VARIABLE = -1

# A literal is twice its variable, plus one of these.
TO_TRUE = 0
TO_FALSE = 1

# These are the kinds of reason. Each but the first has a source: a place, an item or a clause.
# `reason_of` packs the two into one number. `DECIDED` is a whole reason as it stands.
DECIDED = 0  # It is a decision, or is known from the start.
BY_LITERAL = 1  # The literal at one place forces it alone, as an option rules out its rivals.
BY_ITEM = 2  # An item's bounds force it.
BY_CLAUSE = 3  # All the other literals of a clause are false.
_KIND_BITS = 2

# This is added to a need's `spare` while it is not open. Then `spare` never runs out, and one
# comparison, with `OPEN_BELOW`, tells which needs are open.
CLOSED = 1 << 40
OPEN_BELOW = CLOSED // 2

# Two numbers below 2 ** 32 share a word in a watch, and in a need's rank.
HALF_BITS = 32
LOW_HALF = (1 << HALF_BITS) - 1


class CdclState(NamedTuple):
    """All the data of one search."""

    # The problem does not change.
    n_options: int
    row_starts: IntsOut  # Row r has the variables `members[row_starts[r]:row_starts[r + 1]]`.
    members: IntsOut
    rival_starts: IntsOut  # Variable v has the `rivals[rival_starts[v]:rival_starts[v + 1]]`.
    rivals: IntsOut
    need_starts: IntsOut  # Likewise, these two give the needs that it covers.
    needs: IntsOut
    entry_starts: IntsOut  # These give the rows of its pairs, and of its items that can be full.
    entries: IntsOut
    item_of: Ints  # By need: its item.
    low: Ints  # By need.
    high: Ints  # By item.

    # These take in only the literals that have been propagated.
    lacking: IntsOut  # By need: how often it must yet be covered. It may be negative.
    spare: IntsOut  # By need: how many more of its variables may be false. See `CLOSED`.
    room: IntsOut  # By item in `entries`: how often it may yet be covered.

    # These steer the decisions.
    latest: IntsOut  # By need: the variable that last covered it, or `NO_VARIABLE`.
    target: IntsOut  # By need: the one that did when the search had got furthest, likewise.
    activity: FloatsOut  # By need: its part in recent conflicts.
    winners: IntsOut  # By chunk: the rank of its tightest need (see `branching.py`), or `STALE`.
    gauges: FloatsOut

    # These are the search itself. The module's picture has those with no comment.
    values: IntsOut
    trail: IntsOut
    reasons: IntsOut
    levels: IntsOut  # By place: its level. It is not kept for a false variable `BY_LITERAL`.
    level_ends: IntsOut  # By level: the trail's height when the next decision was made.
    watches: IntsOut  # By literal: where in the `pool` its list of watches is.
    pool: IntsOut
    arena: IntsOut
    registers: IntsOut

    # These are scratch space for `analysis.py`.
    marks: IntsOut  # By place.
    level_marks: IntsOut  # By level.
    causes: IntsOut  # A stack of places.


@inlined
def reason_of(kind: int, source: int) -> int:
    """A reason, as one number."""
    return (source << _KIND_BITS) + kind


@inlined
def kind_and_source(reason: int) -> tuple[int, int]:
    """The two parts of a reason."""
    return reason & ((1 << _KIND_BITS) - 1), reason >> _KIND_BITS
