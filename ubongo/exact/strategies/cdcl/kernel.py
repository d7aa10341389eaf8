"""Conflict-driven clause learning on items and options: the kernel that hunts for one solution.

There is a variable for each option, and for each pair of an item and a colour. See `clauses` for
its data. At a dead end it works out which earlier choices were to blame, keeps that as a clause,
and backs up to the latest of them (the first UIP: Marques-Silva and Sakallah, 1996).

It branches on an item, as Algorithm X does: the one with the fewest options for its part in recent
dead ends (dom/wdeg: Boussemart and others, 2004). It tries first the option that covered that item
when it had got furthest, or else the one whose items have fewest options to spare. It restarts
after as many dead ends as Luby's sequence says.
"""

from __future__ import annotations

import numpy as np

from ubongo.base.control import Control
from ubongo.exact.jit.bits import ix
from ubongo.exact.jit.compiler import IntsOut, Kernel, inlined, shared
from ubongo.exact.jit.resumable import Search
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.work import Report

from . import clauses
from .clauses import (
    BY_ITEM,
    BY_VARIABLE,
    CLASH,
    CLASH_REASON,
    CLOSED,
    DECIDED,
    END,
    HEADER,
    HEIGHT,
    IS_USED,
    LEVEL,
    MET,
    RUN,
    SIZE,
    STEPS,
    State,
)

# The course of the search: dead ends in all and since a restart, and what is to come.
# Last come the trail's height at the last choice, and the item to choose from each run of items.
_FAILURES, _RECENT, _LUBY_ROUND, _LUBY_TERM, _FURTHEST, _NEXT_PURGE, _CHOSEN, _WINNERS = range(8)
_STALE, _FEW_ITEMS = -1, 4096
_GOING, _SOLVED, _REFUTED = range(3)

_DECAY = 0.95  # Of all the weights, at each dead end.
_FADE = 0.9  # Of the furthest that it has got, at each restart.
_PURGE = 300  # The least dead ends from one to the next.
_FEW_COPIES = 4
_LONG = 8  # Past so many options that are gone, their causes are blamed, which are far fewer.
_STEPS_PER_WORK = 6
_SCATTERED = 256  # The rest of a longer row lies close together, and is quickly read.


class CdclSearch(Search):
    def __init__(self, problem: ExactCover, unit: int, control: Control) -> None:
        """The `unit` of Luby's sequence is in dead ends."""
        self._control, self._unit = control, unit
        self._state = clauses.new_state(problem, control)
        self._course = np.full(_WINNERS + len(self._state.run_starts) - 1, _STALE, np.int64)
        self._course[:_CHOSEN] = 0, 0, 1, 1, 0, _PURGE
        self.setup_work = 10_000 + 2 * len(problem.entries)

    def run(self, budget: int) -> Report:
        state, steps = self._state, budget * _STEPS_PER_WORK
        outcome = hunt.load(self._control)(state, self._course, self._unit, steps)
        self.work = state.registers.item(STEPS) // _STEPS_PER_WORK
        self.done, self.total = outcome == _REFUTED, int(outcome == _SOLVED)
        if not self.total:
            return self.report()
        return self.report([np.flatnonzero(state.values[: state.options] > 0)[np.newaxis]])


@inlined
def _causes(state: State, literal: int, reason: int, before: int) -> int:
    """List the variables that forced a literal, of those before a place. Return how many."""
    values, causes, source, count = state.values, state.causes, reason >> 2, 0
    if reason & 3 == BY_VARIABLE:
        causes[0] = source
        return 1
    if reason & 3 == BY_ITEM:
        # To branch on a tile with many copies would scatter them.
        state.weights[source] += state.weights[-1] * (state.low[source] <= _FEW_COPIES)
        first, end = state.row_starts[source], state.row_starts[source + 1]
        sign = 1 if literal & 1 else -1
        for member in state.members[first:end]:
            causes[ix(count)] = member
            count += (0 < sign * values[ix(member)] <= before) & (member != literal >> 1)
    else:
        state.arena[source + IS_USED] = 1
        first, end = source + HEADER, source + HEADER + state.arena[source + SIZE]
        for other in state.arena[first:end]:
            causes[ix(count)] = other >> 1
            count += other != literal
    is_long = count > _LONG and reason & 3 == BY_ITEM
    for k in range(count):  # An option that a colour has ruled out never stands for itself.
        own = state.reasons[ix(~values[ix(causes[k])])] if values[ix(causes[k])] < 0 else DECIDED
        if own & 3 == BY_VARIABLE and (is_long or own >> 2 >= state.options):
            causes[k] = own >> 2
    state.registers[STEPS] += 30 + 5 * min(end - first, _SCATTERED) + end - first
    return count


@shared
def _learn(state: State, stamp: int) -> None:
    """Replace the clash by its causes, latest first, until just one is of the current level."""
    registers, seen, clause = (
        state.registers,
        state.seen,
        state.arena[state.registers[END] + HEADER :],
    )
    level, place, literal = registers[LEVEL], registers[HEIGHT], registers[CLASH]
    root, current = state.limits[0], state.limits[level - 1]
    size, pending, latest = 1, 0, -1
    count = _causes(state, literal, registers[CLASH_REASON], place) + 1
    state.causes[count - 1] = literal >> 1
    while True:
        for variable in state.causes[:count]:
            own = abs(state.values[ix(variable)]) - 1
            if own >= root and seen[ix(own)] != stamp:
                seen[ix(own)], pending = stamp, pending + (own >= current)
                if own < current:
                    clause[size], size = state.trail[ix(own)] ^ 1, size + 1
                    if own > latest:  # It will be the last to turn false, so it is watched.
                        latest, clause[1], clause[size - 1] = own, clause[size - 1], clause[1]
        place, pending = place - 1, pending - 1
        while seen[ix(place)] != stamp:
            place -= 1
        if not pending:
            break
        count = _causes(state, state.trail[place], state.reasons[place], place)
    clause[0] = state.trail[place] ^ 1
    while level and state.limits[level - 1] > latest:
        level -= 1
    clauses.back_up(state, level)
    clauses.add(state, size)


@inlined
def _restart(state: State, course: IntsOut) -> None:
    """Luby's sequence is worked out by Knuth's reluctant doubling.

    The best assignment may hide a flaw that no search mends, such as a hole of the wrong area. So
    after each run that is the longest yet, it is forgotten, with the weights.
    """
    clauses.back_up(state, 0)
    turn, term = course[_LUBY_ROUND], course[_LUBY_TERM]
    is_last = turn & -turn == term
    course[_RECENT], course[_FURTHEST] = 0, int(_FADE * course[_FURTHEST])
    course[_LUBY_ROUND], course[_LUBY_TERM] = turn + is_last, 1 if is_last else 2 * term
    if turn == term > 2:
        course[_FURTHEST] = 0
        for item in state.needed:
            state.best[item], state.weights[item] = -1, 1e-6 * state.weights[-1]


@inlined
def _fail(state: State, course: IntsOut, unit: int) -> None:
    registers, weights = state.registers, state.weights
    course[_FAILURES] += 1
    course[_RECENT], course[_CHOSEN] = course[_RECENT] + 1, _STALE
    if registers[MET] > course[_FURTHEST]:
        course[_FURTHEST] = registers[MET]
        registers[STEPS] += 2 * len(state.needed)
        for item in state.needed:
            if state.spare[ix(item)] > CLOSED // 2:
                state.best[ix(item)] = state.latest[ix(item)]
    is_full = registers[END] + HEADER + len(state.values) >= len(state.arena)
    if is_full or course[_RECENT] > course[_LUBY_TERM] * unit:
        _restart(state, course)
        if is_full or course[_FAILURES] > course[_NEXT_PURGE]:
            course[_NEXT_PURGE] = course[_FAILURES] + _PURGE + 8 * int(course[_FAILURES] ** 0.5)
            clauses.forget(state)
    else:
        _learn(state, course[_FAILURES])
    weights[-1] /= _DECAY
    if weights[-1] > 1e60:
        for item in range(len(weights)):
            weights[item] = max(weights[item] * 1e-60, 1e-60)


@inlined
def _tightest(state: State, items: IntsOut, otherwise: int) -> int:
    """The open item that has fewest options to spare for its weight."""
    best, least, weight = otherwise, 1, 0.0
    for item in items:
        spare = state.spare[ix(item)]
        if (state.weights[ix(item)] * least > weight * spare) & (spare < CLOSED // 2):
            best, least, weight = item, spare, state.weights[ix(item)]
    state.registers[STEPS] += 20 + len(items)
    return int(best)


@inlined
def _tightest_of_many(state: State, course: IntsOut) -> int:
    """The same of all needed items. Between dead ends, only the runs that changed are looked at."""
    winners, needed, height = course[_WINNERS:], state.needed, state.registers[HEIGHT]
    for literal in state.trail[course[_CHOSEN] : 0 if course[_CHOSEN] == _STALE else height]:
        for at in range(state.key_starts[literal >> 1], state.key_starts[(literal >> 1) + 1]):
            winners[ix(state.key_entries[ix(at)]) // ix(RUN)] = _STALE
        state.registers[STEPS] += 4
    for run in range(len(winners)):
        if winners[run] == _STALE or course[_CHOSEN] == _STALE:
            items = needed[state.run_starts[run] : state.run_starts[run + 1]]
            winners[run] = _tightest(state, items, needed[0])
    course[_CHOSEN] = height
    return _tightest(state, winners, 0)


@inlined
def _choice(state: State, course: IntsOut) -> int:
    """An option of the tightest item."""
    if len(state.needed) > _FEW_ITEMS:
        best = _tightest_of_many(state, course)
    else:
        best = _tightest(state, state.needed, 0)
    for option in (state.best[best], state.latest[best]):
        if option >= 0 and not state.values[option]:
            return int(option)
    choice, most = 0, (-1.0, 0.0)
    for option in state.members[state.row_starts[best] : state.row_starts[best + 1]]:
        if not state.values[ix(option)]:
            behind = 0.0  # Copies of several tiles are used evenly, or the awkward ones are left.
            relief = 0.0  # To cover the tightest items is to fill corners, and keep a smooth front.
            for item in state.key_entries[state.key_starts[option] : state.key_starts[option + 1]]:
                if state.low[item] > 1:
                    behind = max(behind, state.lacking[item] / state.low[item])
                else:
                    relief += 1 / (1 + state.spare[item])
                state.registers[STEPS] += 4
            if (behind, relief) > most:
                choice, most = option, (behind, relief)
    return int(choice)


@Kernel
def hunt(state: State, course: IntsOut, unit: int, budget: int) -> int:
    """Run until the budget is spent, or the matter is settled."""
    registers = state.registers
    stop = registers[STEPS] + budget
    while registers[STEPS] < stop:
        clauses.propagate(state)
        if registers[CLASH] >= 0:
            if not registers[LEVEL]:
                return _REFUTED
            _fail(state, course, unit)
        elif registers[MET] == len(state.needed):
            return _SOLVED
        else:
            state.limits[registers[LEVEL]] = registers[HEIGHT]
            registers[LEVEL] += 1
            clauses.assign(state, 2 * _choice(state, course), DECIDED)
    return _GOING
