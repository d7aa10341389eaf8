"""Makes the first state of a CDCL search, with all that is known before any decision.

That includes the *clauses of support*, which keep arc consistency. Where all of a needed item's
options colour some other item, each colour there needs one of those options to agree with it:

    options of A    1: A x:red    2: A x:red    3: A x:blue
    clauses         not x:red, or 1, or 2       not x:blue, or 3       not x:green
"""

from __future__ import annotations

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.base.control import Control
from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import IntsOut, Kernel, inlined
from ubongo.exact.problem.derived import color_rows
from ubongo.exact.problem.exact_cover import ExactCover

from .clauses import FIRST_CLAUSE, HEADER, append_clause, purge
from .propagation import settle_rest
from .state import (
    ARENA_END,
    CHUNK,
    CONFLICT,
    DECIDED,
    FIRST_LEARNT,
    LUBY_ROUND,
    LUBY_TERM,
    N_REGISTERS,
    NO_CONFLICT,
    NO_OPTION,
    STALE,
    TO_FALSE,
    TO_TRUE,
    WINNERS_HEIGHT,
    CdclState,
)
from .trail import assign

# The arena has this many words, and more for each variable. When it fills, the search restarts and
# purges it. With colours it has more for each entry too, for the clauses of support.
_LEAST_ARENA = 2**20
_WORDS_PER_VARIABLE = 4
_SUPPORT_WORDS_PER_ENTRY = 4

# An item's colours get clauses of support only if it has at most so many variables for each
# supporting option, and so many besides.
_VARIABLES_PER_SUPPORTER = 8
_VARIABLES_BESIDES = 64


def new_state(problem: ExactCover, control: Control) -> CdclState:
    """The state of a search at level 0. Its first literals have yet to be propagated."""
    rows, pair_items = color_rows(problem)
    n_items = problem.n_items
    n_pairs = len(pair_items)
    n_rows = n_items + n_pairs
    n_variables = problem.n_options + n_pairs
    n_entries = len(rows) + n_pairs  # A pair has one entry, which is its item.
    needed = np.flatnonzero(problem.low)
    chunk_starts = needed.searchsorted(np.arange(0, n_items + CHUNK, CHUNK))
    arena_size = _LEAST_ARENA + _WORDS_PER_VARIABLE * n_variables
    if n_pairs:
        arena_size += _SUPPORT_WORDS_PER_ENTRY * n_entries

    registers = _zeros(N_REGISTERS)
    registers[CONFLICT] = NO_CONFLICT
    registers[ARENA_END] = FIRST_CLAUSE
    registers[LUBY_ROUND] = 1
    registers[LUBY_TERM] = 1
    registers[WINNERS_HEIGHT] = STALE
    state = CdclState(
        n_options=problem.n_options,
        starts=np.append(problem.starts, len(rows) + 1 + np.arange(n_pairs)),
        entries=np.append(rows, pair_items),
        needed_starts=_zeros(n_variables + 1),
        needed_entries=_zeros(n_entries),
        row_starts=_zeros(n_rows + 2),  # The counting sort in `prepare` needs one to spare.
        members=_zeros(n_entries),
        needed=needed,
        chunk_starts=chunk_starts,
        low=problem.low,
        high=problem.high,
        lacking=np.minimum(problem.low, n_variables + 1),  # A larger need could only overflow.
        room=problem.high.copy(),
        spare=_zeros(n_items),
        latest_option=np.full(n_items, NO_OPTION, np.int64),
        best_option=np.full(n_items, NO_OPTION, np.int64),
        activity=np.ones(n_items + 1),  # The last is the `BUMP`.
        winners=np.full(len(chunk_starts) - 1, STALE, np.int64),
        values=_zeros(n_variables),
        trail=_zeros(n_variables),
        reasons=_zeros(n_variables),
        level_ends=_zeros(n_variables + 1),
        seen=_zeros(n_variables),
        causes=_zeros(n_variables + 2),
        watches=_zeros(2 * n_variables),
        arena=np.empty(arena_size, np.int64),
        registers=registers,
    )
    prepare.load(control)(state, _zeros(n_rows), _zeros(n_rows))
    return state


def _zeros(length: int) -> Ints:
    return np.zeros(length, np.int64)


@Kernel
def prepare(state: CdclState, n_agreeing: IntsOut, cursors: IntsOut) -> None:
    """Fill the rows, settle what the bounds alone decide, and add the clauses of support.

    The last two arguments are scratch space for `_add_support`, with a zero for each row.
    """
    row_starts = state.row_starts
    n_items = len(state.room)
    has_pairs = len(state.values) > state.n_options

    # This is a counting sort. While it runs, `row_starts[row + 1]` is where the row's next goes.
    for row in state.entries:
        row_starts[ix(row + 2)] += 1
    for row in range(2, len(row_starts)):
        row_starts[row] += row_starts[row - 1]
    n_needed_entries = 0
    for variable in range(len(state.values)):
        for at in range(state.starts[variable], state.starts[variable + 1]):
            row = state.entries[ix(at)]
            state.members[ix(row_starts[ix(row + 1)])] = variable
            row_starts[ix(row + 1)] += 1
            if row < n_items and state.lacking[ix(row)]:
                state.needed_entries[ix(n_needed_entries)] = row
                n_needed_entries += 1
        state.needed_starts[variable + 1] = n_needed_entries

    for item in range(n_items):
        state.spare[item] = row_starts[item + 1] - row_starts[item] - state.lacking[item]
        if state.spare[item] < 0:
            state.registers[CONFLICT] = 0  # Any literal will do: at level 0 it is not analysed.
        elif not state.room[item]:
            settle_rest(state, item, TO_FALSE, DECIDED)
        elif state.lacking[item] and not state.spare[item]:
            settle_rest(state, item, TO_TRUE, DECIDED)
        elif state.lacking[item] and has_pairs:
            _add_support(state, item, n_agreeing, cursors)
    state.registers[FIRST_LEARNT] = state.registers[ARENA_END]
    purge(state)  # There is nothing to forget, but this sets up the watches.


@inlined
def _add_support(state: CdclState, item: int, n_agreeing: IntsOut, cursors: IntsOut) -> None:
    """Add a needed item's clauses of support.

    By a pair's row, `n_agreeing` counts the item's options with that pair, and `cursors` tells
    where the next of them goes in the pair's clause. Both are all zeros before and after.
    """
    starts = state.starts
    entries = state.entries
    n_items = len(state.room)
    options = state.members[state.row_starts[item] : state.row_starts[item + 1]]
    for option in options:
        for row in entries[starts[ix(option)] : starts[ix(option + 1)]]:
            n_agreeing[ix(row)] += 1

    # An item that all the options colour must be one that the first of them does.
    for row in entries[starts[options[0]] : starts[options[0] + 1]]:
        if row >= n_items:
            pair = row - n_items + state.n_options
            colored_item = entries[starts[pair]]
            _begin_clauses(state, colored_item, len(options), n_agreeing, cursors)

    # Each option goes in the clauses that were begun for its pairs, and the counts go back to 0.
    for option in options:
        for row in entries[starts[ix(option)] : starts[ix(option + 1)]]:
            if cursors[ix(row)]:
                state.arena[ix(cursors[ix(row)])] = 2 * option + TO_TRUE
                cursors[ix(row)] += 1
            n_agreeing[ix(row)] -= 1
            if not n_agreeing[ix(row)]:
                cursors[ix(row)] = 0


@inlined
def _begin_clauses(
    state: CdclState, colored_item: int, n_supporters: int, n_agreeing: IntsOut, cursors: IntsOut
) -> None:
    """If all `n_supporters` options colour an item, begin a clause for each of its colours."""
    variables = state.members[state.row_starts[colored_item] : state.row_starts[colored_item + 1]]
    pair_to_row = len(state.room) - state.n_options

    # The clauses are left out if there would be far more of them than options, or if they would
    # leave less than half of the arena for learning. The search is right without them.
    if len(variables) > _VARIABLES_PER_SUPPORTER * n_supporters + _VARIABLES_BESIDES:
        return
    n_words = n_supporters + (HEADER + 1) * len(variables)
    if state.registers[ARENA_END] + n_words > len(state.arena) // 2:
        return

    n_coloring = 0
    for variable in variables:
        if variable >= state.n_options:
            n_coloring += n_agreeing[variable + pair_to_row]
    if n_coloring < n_supporters:
        return

    for variable in variables:
        if variable >= state.n_options:
            row = variable + pair_to_row
            first_literal = append_clause(state, 1 + n_agreeing[row], 0) + HEADER
            state.arena[first_literal] = 2 * variable + TO_FALSE
            if n_agreeing[row]:
                cursors[row] = first_literal + 1
            else:
                assign(state, 2 * variable + TO_FALSE, DECIDED)
