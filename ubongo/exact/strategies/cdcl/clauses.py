"""The data of the `learning` kernel, and what follows from each choice.

The variables are the options, and then the pairs of an item and a colour. Literal 2v says that
variable v holds, and 2v + 1 that it does not. A pair covers its item, as an option would; an option
with that colour only needs the pair.

    rows      for each item, the variables that cover it; then for each pair, its options
    trail     the literals that hold, in order, each with its reason
    values    by variable: 0, or its place on the trail from 1, which is negative if it is false
    spare     by item: how many more of its variables may be false; CLOSED more, once it has enough
    arena     clauses: | size | is used | next watch | next watch | where to look | literals ... |

A clause is looked at only when one of its first two literals turns false. Each of those is a watch,
in a list by literal. The first clauses, which are never forgotten, keep arc consistency: where all
of a needed item's options colour some item, each colour there needs one of them to agree.
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.base.control import Control
from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import FloatsOut, IntsOut, Kernel, inlined, shared
from ubongo.exact.problem.derived import color_rows
from ubongo.exact.problem.exact_cover import ExactCover

HEIGHT, HEAD, LEVEL, MET, CLASH, CLASH_REASON, LEARNT, END, STEPS = range(9)  # The registers.
DECIDED, BY_VARIABLE, BY_ITEM, BY_CLAUSE = range(4)  # A reason is 4 times its source, plus this.
SIZE, IS_USED, _NEXT, _, _LOOK, HEADER = range(6)
CLOSED, RUN = 1 << 40, 128
_LEAST_WORDS = 2**20


class State(NamedTuple):
    options: int
    starts: IntsOut  # Variable v is in the rows `entries[starts[v]:starts[v + 1]]`...
    entries: IntsOut
    key_starts: IntsOut  # ...of which these are needed items.
    key_entries: IntsOut
    row_starts: IntsOut
    members: IntsOut
    needed: IntsOut
    run_starts: IntsOut  # Where in `needed` each `RUN` of item numbers begins.
    low: Ints
    high: Ints
    lacking: IntsOut  # By item: how often it must yet be covered...
    room: IntsOut  # ...and may be.
    spare: IntsOut
    latest: IntsOut  # By item: the option that last covered it...
    best: IntsOut  # ...and the one that did when the search had got furthest.
    weights: FloatsOut  # By item; and last, what a dead end adds.
    values: IntsOut
    trail: IntsOut
    reasons: IntsOut
    seen: IntsOut  # By place on the trail: the last dead end that it had a part in.
    limits: IntsOut  # By level: the trail's height at its end.
    causes: IntsOut
    watches: IntsOut
    arena: IntsOut
    registers: IntsOut


def new_state(problem: ExactCover, control: Control) -> State:
    rows, pair_items = color_rows(problem)
    items, pairs, entries = problem.n_items, len(pair_items), len(rows) + len(pair_items)
    variables = problem.n_options + pairs
    zeros = partial[IntsOut](np.zeros, dtype=np.int64)
    state = State(
        options=problem.n_options,
        starts=np.append(problem.starts, len(rows) + 1 + np.arange(pairs)),
        entries=np.append(rows, pair_items),
        key_starts=zeros(variables + 1),
        key_entries=zeros(entries),
        row_starts=zeros(items + pairs + 2),
        members=zeros(entries),
        needed=(needed := np.flatnonzero(problem.low)),
        run_starts=needed.searchsorted(np.arange(0, items + RUN, RUN)),
        low=problem.low,
        high=problem.high,
        lacking=np.minimum(problem.low, variables + 1),  # A larger need could only overflow.
        room=problem.high.copy(),
        spare=zeros(items),
        latest=np.full(items, -1, np.int64),
        best=np.full(items, -1, np.int64),
        weights=np.ones(items + 1),
        values=zeros(variables),
        trail=zeros(variables),
        reasons=zeros(variables),
        seen=zeros(variables),
        limits=zeros(variables + 1),
        causes=zeros(variables + 2),
        watches=zeros(2 * variables),
        arena=np.empty(_LEAST_WORDS + 4 * (variables + entries * bool(pairs)), np.int64),
        registers=zeros(STEPS + 1),
    )
    state.registers[[CLASH, END]] = -1, 1  # No clause is at 0, which ends a list of watches.
    index.load(control)(state, zeros(items + pairs))
    return state


@inlined
def assign(state: State, literal: int, reason: int) -> None:
    """Make a literal hold. If it is false already, note the clash."""
    registers, sign = state.registers, 1 - 2 * (literal & 1)
    value, place = state.values[ix(literal >> 1)], registers[HEIGHT]
    if not value:
        state.values[ix(literal >> 1)], registers[HEIGHT] = sign * (place + 1), place + 1
        state.trail[ix(place)], state.reasons[ix(place)] = literal, reason
    elif sign * value < 0:
        registers[CLASH], registers[CLASH_REASON] = literal, reason


@inlined
def _truth(state: State, literal: int) -> int:
    """Positive if it holds, and negative if it is false."""
    return int(state.values[ix(literal >> 1)] * (1 - 2 * (literal & 1)))


@inlined
def _settle_rest(state: State, row: int, negated: int, reason: int) -> None:
    """Settle a row's variables, but for those that have been counted the other way."""
    head, sign = state.registers[HEAD], 2 * negated - 1
    first, end = state.row_starts[ix(row)], state.row_starts[ix(row + 1)]
    for at in range(first, end):
        member = state.members[ix(at)]
        value = sign * state.values[ix(member)]
        if not value or value > head:
            assign(state, 2 * member + negated, reason)
    state.registers[STEPS] += 10 + 2 * (end - first)


@inlined
def _watch(state: State, clause: int, side: int) -> None:
    literal = state.arena[ix(clause + HEADER + side)]
    state.arena[ix(clause + _NEXT + side)] = state.watches[ix(literal)]
    state.watches[ix(literal)] = 2 * clause + side


@inlined
def _visit_watches(state: State, literal: int) -> None:
    """Of a literal that has turned false. Each moves to another, or else the last one must hold."""
    arena, watch, steps = state.arena, state.watches[ix(literal)], 0
    state.watches[ix(literal)] = 0
    while watch:
        clause, side = watch >> 1, watch & 1
        watch, first = arena[ix(clause + _NEXT + side)], clause + HEADER
        other, steps = arena[ix(first + 1 - side)], steps + 10
        if _truth(state, other) <= 0:
            size, look = arena[ix(clause + SIZE)], arena[ix(clause + _LOOK)]
            for _ in range(2, size):
                look, steps = look + 1 if look + 1 < size else 2, steps + 2
                if _truth(state, arena[ix(first + look)]) >= 0:
                    arena[ix(first + side)], arena[ix(first + look)] = (
                        arena[ix(first + look)],
                        literal,
                    )
                    arena[ix(clause + _LOOK)] = look
                    break
            else:
                assign(state, other, 4 * clause + BY_CLAUSE)
        _watch(state, clause, side)
    state.registers[STEPS] += steps


@inlined
def _take(state: State, variable: int) -> None:
    items, by_it = len(state.room), 4 * variable + BY_VARIABLE
    for at in range(state.starts[ix(variable)], state.starts[ix(variable + 1)]):
        row = state.entries[ix(at)]
        if row >= items:
            assign(state, 2 * (row - items + state.options), by_it)
            continue
        state.lacking[ix(row)] -= 1
        state.room[ix(row)] -= 1
        state.latest[ix(row)] = variable
        if not state.lacking[ix(row)]:
            state.spare[ix(row)] += CLOSED
            state.registers[MET] += 1
        if not state.room[ix(row)]:
            _settle_rest(state, row, 1, by_it if state.high[ix(row)] == 1 else 4 * row + BY_ITEM)


@inlined
def _drop(state: State, variable: int) -> None:
    at, end = state.key_starts[ix(variable)], state.key_starts[ix(variable + 1)]
    state.registers[STEPS] += 12 + 3 * (end - at)
    while at < end:
        item, at = state.key_entries[ix(at)], at + 1
        state.spare[ix(item)] = spare = state.spare[ix(item)] - 1
        if not spare:
            _settle_rest(state, item, 0, 4 * item + BY_ITEM)
    if variable >= state.options:
        _settle_rest(
            state, variable - state.options + len(state.room), 1, 4 * variable + BY_VARIABLE
        )


@inlined
def propagate(state: State) -> None:
    """Work out all that follows from the new literals, up to a clash."""
    registers = state.registers
    while registers[HEAD] < registers[HEIGHT] and registers[CLASH] < 0:
        literal = state.trail[ix(registers[HEAD])]
        registers[HEAD] += 1
        if literal & 1:
            _drop(state, literal >> 1)
        else:
            _take(state, literal >> 1)
        if state.watches[ix(literal ^ 1)]:
            _visit_watches(state, literal ^ 1)


@shared
def back_up(state: State, level: int) -> None:
    registers, height = state.registers, state.limits[level]
    for place in range(height, registers[HEIGHT]):
        state.values[ix(state.trail[ix(place)] >> 1)] = 0
    for place in range(height, registers[HEAD]):
        variable = state.trail[ix(place)] >> 1
        if state.trail[ix(place)] & 1:
            at, end = state.key_starts[ix(variable)], state.key_starts[ix(variable + 1)]
            while at < end:
                state.spare[ix(state.key_entries[ix(at)])] += 1
                at += 1
            continue
        for at in range(state.starts[ix(variable)], state.starts[ix(variable + 1)]):
            item = state.entries[ix(at)]
            if item < len(state.room):
                if not state.lacking[ix(item)]:
                    state.spare[ix(item)] -= CLOSED
                    registers[MET] -= 1
                state.lacking[ix(item)] += 1
                state.room[ix(item)] += 1
    registers[HEIGHT] = registers[HEAD] = height
    registers[LEVEL], registers[CLASH] = level, -1


@inlined
def _append(state: State, size: int, is_used: int) -> int:
    """Make a clause of the literals at the arena's end, and return it."""
    clause = state.registers[END]
    state.arena[clause + SIZE], state.arena[clause + IS_USED] = size, is_used
    state.arena[clause + _LOOK] = 1
    state.registers[END] += HEADER + size
    return int(clause)


@shared
def add(state: State, size: int) -> None:
    """Learn the clause at the arena's end. All but its first literal are false."""
    clause = _append(state, size, 1)
    for side in range(2 * (size > 1)):
        _watch(state, clause, side)
    assign(state, state.arena[clause + HEADER], 4 * clause + BY_CLAUSE)


@shared
def forget(state: State) -> None:
    """At level 0, drop the learnt clauses that have lately been idle, and watch the rest afresh."""
    arena, registers = state.arena, state.registers
    clause, end, registers[END] = registers[LEARNT], registers[END], registers[LEARNT]
    while clause < end:
        size = arena[clause + SIZE]
        if arena[clause + IS_USED] and registers[END] + size < 2 * len(arena) // 3:
            for k in range(HEADER, HEADER + size):
                arena[ix(registers[END] + k)] = arena[ix(clause + k)]
            _append(state, size, 0)
        clause += HEADER + size
    for literal in range(len(state.watches)):
        state.watches[literal] = 0
    clause = 1
    while clause < registers[END]:
        for side in range(2 * (arena[clause + SIZE] > 1)):
            _watch(state, clause, side)
        clause += HEADER + arena[clause + SIZE]
    registers[STEPS] += end


@inlined
def _support(state: State, item: int, marks: IntsOut) -> None:
    """Add a needed item's clauses of support. `marks`, by row, is all zeros before and after."""
    arena, items, starts, entries = state.arena, len(state.room), state.starts, state.entries
    options = state.members[state.row_starts[item] : state.row_starts[item + 1]]
    shift = state.options - items  # From a pair's row to its variable.
    for option in options:
        for row in entries[starts[ix(option)] : starts[ix(option + 1)]]:
            marks[ix(row)] += row >= items
    for row in entries[starts[options[0]] : starts[options[0] + 1]]:
        if row >= items:
            colored, agreeing = entries[starts[row + shift]], 0
            pairs = state.members[state.row_starts[colored] : state.row_starts[colored + 1]]
            words = len(options) + (HEADER + 1) * len(pairs)
            if len(pairs) > 8 * len(options) + 64 or state.registers[END] + words > len(arena) // 2:
                continue
            for pair in pairs:
                agreeing += marks[pair - shift] if pair >= state.options else 0
            for pair in pairs[: len(pairs) * (agreeing == len(options))]:
                if pair >= state.options:
                    size = marks[pair - shift] + 1
                    first = _append(state, size, 0) + HEADER
                    arena[first], marks[pair - shift] = 2 * pair + 1, -(first + 1) * (size > 1)
                    if size == 1:
                        assign(state, 2 * pair + 1, DECIDED)
    for option in options:
        for row in entries[starts[ix(option)] : starts[ix(option + 1)]]:
            if marks[ix(row)] < 0:
                arena[ix(-marks[ix(row)])] = 2 * option
                marks[ix(row)] -= 1
    for option in options:
        for row in entries[starts[ix(option)] : starts[ix(option + 1)]]:
            marks[ix(row)] = 0


@Kernel
def index(state: State, marks: IntsOut) -> None:
    """Fill the rows and the first clauses, and settle what the bounds alone decide."""
    row_starts, items, keys = state.row_starts, len(state.room), 0
    for row in state.entries:
        row_starts[ix(row + 2)] += 1
    for row in range(2, len(row_starts)):
        row_starts[row] += row_starts[row - 1]
    for variable in range(len(state.starts) - 1):
        for at in range(state.starts[variable], state.starts[variable + 1]):
            row = state.entries[ix(at)]
            state.members[ix(row_starts[ix(row + 1)])] = variable
            row_starts[ix(row + 1)] += 1
            if row < items and state.lacking[ix(row)]:
                state.key_entries[ix(keys)], keys = row, keys + 1
        state.key_starts[variable + 1] = keys
    for item in range(items):
        state.spare[item] = row_starts[item + 1] - row_starts[item] - state.lacking[item]
        if state.spare[item] < 0:
            state.registers[CLASH] = 0
        elif not state.room[item]:
            _settle_rest(state, item, 1, DECIDED)
        elif state.lacking[item] and not state.spare[item]:
            _settle_rest(state, item, 0, DECIDED)
        elif state.lacking[item] and len(marks) > items:
            _support(state, item, marks)
    state.registers[LEARNT] = state.registers[END]
    forget(state)
