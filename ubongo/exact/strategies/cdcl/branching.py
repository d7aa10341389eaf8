"""Makes the decisions: which option to try next.

The search branches on an item, as Algorithm X does. It takes the *tightest* open item, which has
the least ratio of options to spare to *activity*, which grows each time that the item has a part in
a conflict (dom/wdeg: Boussemart and others, 2004).

    needed     | items of chunk 0 | items of chunk 1 | ... |
    winners    | its tightest     | STALE            | ... |      used only among very many items
"""

from __future__ import annotations

from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import IntsOut, inlined

from .state import CHUNK, HEIGHT, NO_OPTION, OPEN_BELOW, STALE, STEPS, WINNERS_HEIGHT, CdclState

# Up to so many needed items are all looked at for each decision. Past that, `winners` is kept up.
_FEW_ITEMS = 4096

# These are the steps that are charged.
_SCORING_STEPS = 4  # For each needed item of an option that is scored.
_COMPARING_STEPS = 20  # For a call of `_tightest`, with one more for each item.
_STALING_STEPS = 4  # For each new literal, whose chunks are marked as stale.


@inlined
def choose_option(state: CdclState) -> int:
    """The option to make true next, which is one of the tightest item's.

    It is the one that covered that item when the search had got furthest, or else most lately, if
    that is still free. So a restart does not lose what had been put together.
    """
    if len(state.needed) > _FEW_ITEMS:
        item = _tightest_of_many(state)
    else:
        item = _tightest(state, state.needed, 0)
    for option in (state.best_option[item], state.latest_option[item]):
        if option > NO_OPTION and not state.values[option]:
            return int(option)

    # Copies of several tiles are used evenly, or the awkward ones would be left. So the option that
    # is most `behind` comes first. Ties go to the one whose items have fewest options to spare: to
    # cover those is to fill corners, and to keep a smooth front.
    choice = 0
    best_score = (-1.0, 0.0)
    for option in state.members[state.row_starts[item] : state.row_starts[item + 1]]:
        if state.values[ix(option)]:
            continue
        behind = 0.0  # The largest share of a tile's copies that is still to be used.
        relief = 0.0  # This breaks ties. It is larger where its items have fewer to spare.
        first = state.needed_starts[option]
        end = state.needed_starts[option + 1]
        for covered in state.needed_entries[first:end]:
            if state.low[covered] > 1:
                behind = max(behind, state.lacking[covered] / state.low[covered])
            else:
                relief += 1 / (1 + state.spare[covered])
            state.registers[STEPS] += _SCORING_STEPS
        if (behind, relief) > best_score:
            choice = option
            best_score = (behind, relief)
    return int(choice)


@inlined
def _tightest(state: CdclState, items: IntsOut, otherwise: int) -> int:
    """The tightest of some items, or `otherwise` if none of them is open."""
    best = otherwise
    best_spare = 1
    best_activity = 0.0
    for item in items:
        spare = state.spare[ix(item)]
        activity = state.activity[ix(item)]
        # Two products compare the ratios without a division, and `&` saves a branch.
        is_tighter = activity * best_spare > best_activity * spare
        is_open = spare < OPEN_BELOW
        if is_tighter & is_open:
            best = item
            best_spare = spare
            best_activity = activity
    state.registers[STEPS] += _COMPARING_STEPS + len(items)
    return int(best)


@inlined
def _tightest_of_many(state: CdclState) -> int:
    """The tightest needed item. Between conflicts, only the chunks that changed are looked at."""
    registers = state.registers
    winners = state.winners
    height = registers[HEIGHT]
    are_all_stale = registers[WINNERS_HEIGHT] == STALE
    if not are_all_stale:
        for literal in state.trail[registers[WINNERS_HEIGHT] : height]:
            variable = literal >> 1
            for at in range(state.needed_starts[variable], state.needed_starts[variable + 1]):
                item = state.needed_entries[ix(at)]
                winners[ix(item) // ix(CHUNK)] = STALE
            registers[STEPS] += _STALING_STEPS

    for chunk in range(len(winners)):
        if are_all_stale or winners[chunk] == STALE:
            items = state.needed[state.chunk_starts[chunk] : state.chunk_starts[chunk + 1]]
            # A chunk with no open item gets the first needed one, which competes on its merits.
            winners[chunk] = _tightest(state, items, state.needed[0])
    registers[WINNERS_HEIGHT] = height
    return _tightest(state, winners, 0)
