"""Makes the decisions: which variable to make true next.

The search branches on an item, as Algorithm X does. It takes the *tightest* open need, which has
the greatest ratio of *activity* to variables to spare. The activity grows each time that one of the
need's variables has a part in a conflict. So this is dom/wdeg (Boussemart and others, 2004), with
the weights of a SAT solver's VSIDS.

A need's *rank* is one integer, with the leading bits of that ratio above the need's number. The
greatest of many integers is found several at a time, in a vector.

    needs      | those of chunk 0  | those of chunk 1 | ... |
    winners    | the greatest rank | STALE            | ... |      used only among very many needs
"""

from __future__ import annotations

from llvmlite import ir
from numba import types

from ubongo.exact.jit.bits import ix, mixed, shifted, unary
from ubongo.exact.jit.compiler import inlined

from .state import (
    CHUNK,
    HEIGHT,
    LOW_HALF,
    NO_VARIABLE,
    OPEN_BELOW,
    STALE,
    STEPS,
    WINNERS_HEIGHT,
    CdclState,
)

# Up to so many needs are all looked at for each decision. Past that, `winners` is kept up.
_FEW_NEEDS = 4096

# Scores that are within about a hundredth of each other are ties. This is the factor by which ten
# random bits are added to 1, to break them.
_NOISE = 1e-5
_NOISE_BITS = 10

# These are the steps that are charged.
_SCORING_STEPS = 4  # For each need of a variable that is scored.
_RANKING_STEPS = 30  # For a call of `_greatest_rank`, with one more for every few needs.
_NEEDS_PER_STEP = 3
_STALING_STEPS = 4  # For each new literal, whose chunks are marked as stale.

# Of two positive floats, the greater has the greater bits.
_bits_of = unary(lambda builder, x: builder.bitcast(x, ir.IntType(64)), takes=types.float64)


@inlined
def choose_variable(state: CdclState, seed: int) -> int:
    """The variable to make true next, which is one of the tightest need's.

    It is the one that covered that need when the search had got furthest, or else most lately, if
    that is still free. So a restart does not lose what had been put together.
    """
    need = LOW_HALF - (_tightest_rank(state) & LOW_HALF)
    for variable in (state.target[need], state.latest[need]):
        if variable > NO_VARIABLE and not state.values[variable]:
            return int(variable)

    # Copies of several tiles are used evenly, or the awkward ones would be left. So the variable
    # that is most `behind` comes first. Ties go to the one whose needs have fewest to spare: to
    # cover those is to fill corners, and to keep a smooth front.
    choice = 0
    best_score = (-1.0, 0.0)
    item = state.item_of[need]
    for member_at in range(state.row_starts[item], state.row_starts[item + 1]):
        variable = state.members[ix(member_at)]
        if state.values[ix(variable)]:
            continue
        behind = 0.0  # The largest share of a tile's copies that is still to be used.
        relief = 0.0  # Each need adds the share of its free variables that must be true.
        for at in range(state.need_starts[ix(variable)], state.need_starts[ix(variable + 1)]):
            covered = state.needs[ix(at)]
            lacking = max(state.lacking[ix(covered)], 0)
            relief += lacking / (lacking + state.spare[ix(covered)])
            if state.low[ix(covered)] > 1:
                behind = max(behind, lacking / state.low[ix(covered)])
            state.registers[STEPS] += _SCORING_STEPS
        noise = 1 + _NOISE * shifted(mixed(seed, variable), 64 - _NOISE_BITS)
        score = (behind, relief * noise)
        if score > best_score:
            choice = variable
            best_score = score
    return int(choice)


@inlined
def _greatest_rank(state: CdclState, first: int, end: int) -> int:
    """The greatest rank of the open needs in a range, or 0. In a tie the earlier need wins."""
    greatest = 0
    for need in range(first, end):
        spare = state.spare[ix(need)]
        ratio = state.activity[ix(need)] / (spare + 1)
        rank = (_bits_of(ratio) | LOW_HALF) - need
        greatest = max(greatest, rank if spare < OPEN_BELOW else 0)
    state.registers[STEPS] += _RANKING_STEPS + (end - first) // _NEEDS_PER_STEP
    return greatest


@inlined
def _tightest_rank(state: CdclState) -> int:
    """The greatest rank of all. Between conflicts, only the chunks that changed are looked at."""
    n_needs = len(state.spare)
    if n_needs <= _FEW_NEEDS:
        return _greatest_rank(state, 0, n_needs)

    registers = state.registers
    winners = state.winners
    are_all_stale = registers[WINNERS_HEIGHT] == STALE
    if not are_all_stale:
        for place in range(registers[WINNERS_HEIGHT], registers[HEIGHT]):
            variable = state.trail[ix(place)] >> 1
            for at in range(state.need_starts[ix(variable)], state.need_starts[ix(variable + 1)]):
                winners[ix(state.needs[ix(at)]) // ix(CHUNK)] = STALE
            registers[STEPS] += _STALING_STEPS
    registers[WINNERS_HEIGHT] = registers[HEIGHT]

    greatest = 0
    for chunk in range(len(winners)):
        if are_all_stale or winners[chunk] == STALE:
            first = chunk * CHUNK
            winners[chunk] = _greatest_rank(state, first, min(first + CHUNK, n_needs))
        greatest = max(greatest, winners[chunk])
    registers[STEPS] += len(winners)
    return greatest
