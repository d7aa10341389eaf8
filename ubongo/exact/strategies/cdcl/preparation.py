"""Makes the first state of a CDCL search, with all that is known before any decision.

That includes the *clauses of support*, which keep arc consistency. Where all of a need's options
colour some other item, each colour there needs one of those options to agree with it:

    options of A    1: A x:red    2: A x:red    3: A x:blue
    clauses         not x:red, or 1, or 2       not x:blue, or 3       not x:green
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.base.control import Control
from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import IntsOut, Kernel, inlined
from ubongo.exact.problem.derived import ColorRows
from ubongo.exact.problem.exact_cover import ExactCover

from .analysis import MOST_WAITING
from .branching import n_chunks
from .clauses import FOR_EVER, HEADER, POOL_WORDS_PER_LITERAL, append_clause
from .state import (
    ARENA_END,
    BUMP,
    CONFLICT,
    DECIDED,
    N_GAUGES,
    N_REGISTERS,
    NO_CONFLICT,
    NO_VARIABLE,
    STALE,
    TO_FALSE,
    TO_TRUE,
    WINNERS_HEIGHT,
    CdclState,
)
from .trail import settle_rest

# A row of up to so many variables is short. Its variables list each other as rivals.
_SHORT_ROW = 12

# At first the arena has this many words, and more for each variable. With colours it has more for
# each entry too, for the clauses of support. It is doubled until it has the most.
_LEAST_ARENA = 2**16
_WORDS_PER_VARIABLE = 4
_SUPPORT_WORDS_PER_ENTRY = 4
_MOST_ARENA = 2**21

# An item's colours get clauses of support only if it has at most so many variables for each
# supporting option, and so many besides.
_VARIABLES_PER_SUPPORTER = 8
_VARIABLES_BESIDES = 64

# At first, an item with colours has this share of the activity of the others.
_COLORED_ACTIVITY = 1e-3

_NO_NEED = -1


class Layout(NamedTuple):
    """What `prepare` needs besides the state."""

    pair_items: Ints  # By pair: its item.
    need_of: Ints  # By item: its need, or `_NO_NEED`.
    n_rivals: Ints  # By item: how many rivals each of its variables has in it.
    n_agreeing: IntsOut  # These two are scratch space, with a zero for each row.
    cursors: IntsOut


def new_state(problem: ExactCover, colors: ColorRows, control: Control) -> CdclState:
    """The state of a search at level 0. Its first literals have yet to be propagated."""
    option_rows, pair_items = colors
    n_items = problem.n_items
    n_pairs = len(pair_items)
    n_rows = n_items + n_pairs
    n_variables = problem.n_options + n_pairs
    rows = np.append(option_rows, pair_items)  # A pair has one entry, which is its item.
    row_sizes = np.bincount(rows, minlength=n_rows)
    item_sizes = row_sizes[:n_items]

    low = np.minimum(problem.low, item_sizes + 1)  # A larger need could only overflow.
    low[pair_items] = problem.high[pair_items] > 0
    item_of = np.flatnonzero(low)
    n_needs = len(item_of)
    need_of = np.full(n_items, _NO_NEED, np.int64)
    need_of[item_of] = np.arange(n_needs)
    is_short = (problem.high == 1) & (item_sizes <= _SHORT_ROW)
    n_rivals = np.where(is_short, item_sizes - 1, 0)

    arena_size = _LEAST_ARENA + _WORDS_PER_VARIABLE * n_variables
    most_for_support = _SUPPORT_WORDS_PER_ENTRY * len(rows) if n_pairs else 0
    registers = _zeros(N_REGISTERS)
    registers[CONFLICT] = NO_CONFLICT
    registers[WINNERS_HEIGHT] = STALE
    gauges = np.zeros(N_GAUGES)
    gauges[BUMP] = 1
    state = CdclState(
        n_options=problem.n_options,
        row_starts=np.append(0, row_sizes.cumsum()),
        members=_unset(len(rows)),
        rival_starts=_zeros(n_variables + 1),
        rivals=_unset(int((n_rivals * item_sizes).sum())),
        need_starts=_zeros(n_variables + 1),
        needs=_unset(int(item_sizes[item_of].sum())),
        entry_starts=np.append(problem.starts, len(option_rows) + 1 + np.arange(n_pairs)),
        entries=rows,
        item_of=item_of,
        low=low[item_of],
        high=problem.high,
        lacking=low[item_of],
        spare=(item_sizes - low)[item_of],
        room=problem.high.copy(),
        latest=np.full(n_needs, NO_VARIABLE, np.int64),
        target=np.full(n_needs, NO_VARIABLE, np.int64),
        activity=np.where(problem.low[item_of], 1.0, _COLORED_ACTIVITY),
        winners=np.full(n_chunks(n_needs), STALE, np.int64),
        gauges=gauges,
        values=_zeros(n_variables),
        trail=_unset(n_variables + 1),  # `rule_out` writes one past the end of these two.
        reasons=_unset(n_variables + 1),
        levels=_unset(n_variables),
        level_ends=_zeros(n_variables + 1),
        watches=_unset(2 * n_variables),
        pool=_unset(0),
        arena=_unset(arena_size + most_for_support),
        registers=registers,
        marks=_zeros(n_variables),
        level_marks=_zeros(n_variables + 1),
        causes=_unset(MOST_WAITING + n_variables + 2),
    )
    layout = Layout(pair_items, need_of, n_rivals, _zeros(n_rows), _zeros(n_rows))
    prepare.load(control)(state, layout)
    return _with_arena(state, state.arena[: arena_size + 2 * registers[ARENA_END]])


def with_room(state: CdclState) -> CdclState:
    """The state between two epochs, with a larger arena if that is half full and may grow."""
    size = len(state.arena)
    end = state.registers[ARENA_END]
    if 2 * end < size or size >= _MOST_ARENA:
        return state
    arena = _unset(2 * size)
    arena[:end] = state.arena[:end]
    return _with_arena(state, arena)


def _with_arena(state: CdclState, arena: Ints) -> CdclState:
    """The state with this arena, and a pool that is large enough for whatever it may hold."""
    return state._replace(arena=arena, pool=_unset(POOL_WORDS_PER_LITERAL * len(arena)))


def _zeros(length: int) -> Ints:
    return np.zeros(length, np.int64)


def _unset(length: int) -> Ints:
    return np.empty(length, np.int64)


@Kernel
def prepare(state: CdclState, layout: Layout) -> None:
    """Fill the lists, settle what the bounds alone decide, and add the clauses of support."""
    _fill_lists(state, layout)
    has_pairs = len(state.values) > state.n_options
    for item in range(len(state.room)):
        need = layout.need_of[item]
        is_needed = need != _NO_NEED
        if is_needed and state.spare[need] < 0:
            state.registers[CONFLICT] = 0  # Any literal will do: at level 0 it is not analysed.
        elif not state.room[item] or (is_needed and not state.spare[need]):
            settle_rest(state, item, TO_TRUE if state.room[item] else TO_FALSE, DECIDED)
        elif is_needed and has_pairs:
            _add_support(state, layout, item)


@inlined
def _fill_lists(state: CdclState, layout: Layout) -> None:
    """Fill the rows, and then each variable's rivals and needs.

    At first `entries` has all of a variable's rows. Those that it does not need are taken out.
    """
    row_starts = state.row_starts
    cursors = layout.cursors
    for variable in range(len(state.values)):
        for at in range(state.entry_starts[variable], state.entry_starts[variable + 1]):
            row = state.entries[ix(at)]
            state.members[ix(row_starts[ix(row)] + cursors[ix(row)])] = variable
            cursors[ix(row)] += 1
    for row in range(len(cursors)):
        cursors[row] = 0

    n_rivals = 0
    n_needs = 0
    n_entries = 0
    at = 0
    for variable in range(len(state.values)):
        while at < state.entry_starts[variable + 1]:
            row = state.entries[ix(at)]
            at += 1
            first = row_starts[ix(row)]
            end = row_starts[ix(row + 1)]
            is_item = row < len(state.room)
            if is_item and layout.need_of[ix(row)] != _NO_NEED:
                state.needs[ix(n_needs)] = layout.need_of[ix(row)]
                n_needs += 1
            if is_item and layout.n_rivals[ix(row)]:
                for member_at in range(first, end):
                    if state.members[ix(member_at)] != variable:
                        state.rivals[ix(n_rivals)] = state.members[ix(member_at)]
                        n_rivals += 1
            elif not is_item or state.high[ix(row)] < end - first:
                state.entries[ix(n_entries)] = row
                n_entries += 1
        state.rival_starts[variable + 1] = n_rivals
        state.need_starts[variable + 1] = n_needs
        state.entry_starts[variable + 1] = n_entries


@inlined
def _add_support(state: CdclState, layout: Layout, item: int) -> None:
    """Add a need's clauses of support.

    By a pair's row, `n_agreeing` counts the item's options with that pair, and `cursors` tells
    where the next of them goes in the pair's clause. Both are all zeros before and after.
    """
    starts = state.entry_starts
    rows = state.entries
    n_agreeing = layout.n_agreeing
    cursors = layout.cursors
    n_items = len(state.room)
    first = state.row_starts[item]
    end = state.row_starts[item + 1]
    for member_at in range(first, end):
        option = state.members[ix(member_at)]
        for at in range(starts[ix(option)], starts[ix(option + 1)]):
            n_agreeing[ix(rows[ix(at)])] += 1

    # An item that all the options colour must be one that the first of them does.
    option = state.members[first]
    for at in range(starts[option], starts[option + 1]):
        if rows[at] >= n_items:
            _begin_clauses(state, layout, layout.pair_items[rows[at] - n_items], end - first)

    # Each option goes in the clauses that were begun for its pairs, and the counts go back to 0.
    for member_at in range(first, end):
        option = state.members[ix(member_at)]
        for at in range(starts[ix(option)], starts[ix(option + 1)]):
            row = rows[ix(at)]
            if cursors[ix(row)]:
                state.arena[ix(cursors[ix(row)])] = 2 * option + TO_TRUE
                cursors[ix(row)] += 1
            n_agreeing[ix(row)] -= 1
            if not n_agreeing[ix(row)]:
                cursors[ix(row)] = 0


@inlined
def _begin_clauses(state: CdclState, layout: Layout, colored_item: int, n_supporters: int) -> None:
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
            n_coloring += layout.n_agreeing[variable + pair_to_row]
    if n_coloring < n_supporters:
        return

    for variable in variables:
        row = variable + pair_to_row
        # If at most one option disagrees, the need's own bound does all that the clause would.
        if variable >= state.n_options and n_supporters - layout.n_agreeing[row] > 1:
            size = 1 + layout.n_agreeing[row]
            first_literal = append_clause(state.arena, state.registers, size, FOR_EVER) + HEADER
            state.arena[first_literal] = 2 * variable + TO_FALSE
            if size > 1:
                layout.cursors[row] = first_literal + 1
