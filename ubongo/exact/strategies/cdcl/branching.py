"""Makes the decisions: which variable to make true next.

The search branches on an item, as Algorithm X does. It takes the *tightest* open need, which has
the greatest ratio of *activity* to variables to spare. The activity grows each time that one of the
need's variables has a part in a conflict. So this is dom/wdeg (Boussemart and others, 2004), with
the weights of a SAT solver's VSIDS.

A need's *rank* is one integer, with the leading bits of that ratio above the need's number. The
greatest of many integers is found several at a time, in a vector.

    needs      | those of chunk 0  | those of chunk 1 | ... |
    winners    | the greatest rank | STALE            | ... |
"""

from __future__ import annotations

from llvmlite import ir
from numba import types

from ubongo.exact.jit.bits import ix, mixed, shifted, unary
from ubongo.exact.jit.compiler import inlined

from .state import (
    DECIDED,
    HEIGHT,
    LEVEL,
    LOW_HALF,
    NO_VARIABLE,
    OPEN_BELOW,
    STALE,
    STEPS,
    TO_TRUE,
    WINNERS_HEIGHT,
    CdclState,
)
from .trail import assign

# Up to so many needs are one chunk. More are cut into chunks of the second size.
_FEW_NEEDS = 4096
_CHUNK = 128

# Scores that are within about a hundredth of each other are ties. This is the factor by which ten
# random bits are added to 1, to break them.
_NOISE = 1e-5
_NOISE_BITS = 10

# These are the steps that are charged.
_SCORING_STEPS = 4  # For each need of a variable that is scored.
_RANKING_STEPS = 30  # For a chunk that is looked at, with one more for every few needs.
_NEEDS_PER_STEP = 4
_STALING_STEPS = 4  # For each new literal, whose chunks are marked as stale.

# Of two positive floats, the greater has the greater bits.
_bits_of = unary(lambda builder, x: builder.bitcast(x, ir.IntType(64)), takes=types.float64)


def n_chunks(n_needs: int) -> int:
    """The length of `winners`."""
    return 1 if n_needs <= _FEW_NEEDS else n_needs // _CHUNK + 1


@inlined
def decide(state: CdclState, seed: int) -> None:
    """Begin a new level, with one of the tightest need's variables made true.

    It is the one that covered that need when the search had got furthest, or else most lately, if
    that is still free. So a restart does not lose what had been put together.
    """
    need = _tightest(state)
    choice = state.target[need]
    if choice == NO_VARIABLE or state.values[choice]:
        choice = state.latest[need]
    if choice == NO_VARIABLE or state.values[choice]:
        choice = _likeliest(state, need, seed)
    registers = state.registers
    state.level_ends[registers[LEVEL]] = registers[HEIGHT]
    registers[LEVEL] += 1
    assign(state, 2 * choice + TO_TRUE, DECIDED)


@inlined
def _likeliest(state: CdclState, need: int, seed: int) -> int:
    """The free variable of a need that seems likeliest to be right."""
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
def _tightest(state: CdclState) -> int:
    """The tightest open need. Between conflicts, only the chunks that changed are looked at."""
    registers = state.registers
    winners = state.winners
    n_needs = len(state.spare)
    is_one_chunk = len(winners) == 1
    are_all_stale = is_one_chunk or registers[WINNERS_HEIGHT] == STALE
    if not are_all_stale:
        for place in range(registers[WINNERS_HEIGHT], registers[HEIGHT]):
            variable = state.trail[ix(place)] >> 1
            for at in range(state.need_starts[ix(variable)], state.need_starts[ix(variable + 1)]):
                winners[ix(state.needs[ix(at)]) // ix(_CHUNK)] = STALE
            registers[STEPS] += _STALING_STEPS
    registers[WINNERS_HEIGHT] = registers[HEIGHT]

    greatest = 0
    for chunk in range(len(winners)):
        if are_all_stale or winners[chunk] == STALE:
            first = chunk * _CHUNK
            end = n_needs if is_one_chunk else min(first + _CHUNK, n_needs)
            winner = 0
            for need in range(first, end):
                spare = state.spare[ix(need)]
                ratio = state.activity[ix(need)] / (spare + 1)
                rank = (_bits_of(ratio) | LOW_HALF) - need  # In a tie, the earlier need wins.
                winner = max(winner, rank if spare < OPEN_BELOW else 0)
            winners[chunk] = winner
            registers[STEPS] += _RANKING_STEPS + (end - first) // _NEEDS_PER_STEP
        greatest = max(greatest, winners[chunk])
    registers[STEPS] += len(winners)
    return LOW_HALF - (greatest & LOW_HALF)
