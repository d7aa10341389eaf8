"""The search that checks a proof of the kind "search". It shares nothing with the solver.

It is Algorithm X with bounds and colours, written to be trusted and not to be fast. A set of
options is an integer, with a bit for each.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from ubongo.base.control import Control, watched

Option: TypeAlias = Mapping[int, int]  # Its items' numbers, each with a colour or 0.

# States are remembered until they take about this many bits, which is 256 MiB.
_REMEMBERED_BITS = 2**31
# A state is reckoned at a bit for each option, a word for each item, and this many bits more.
_OVERHEAD_BITS = 1_500


class _State(NamedTuple):
    possible: int  # The options that may still be taken.
    covered: tuple[int, ...]  # How often each counted item has been covered.


def has_solution(
    options: Sequence[Option],
    bounds: Sequence[tuple[int, int]],
    control: Control,
    *,
    in_order: bool = False,
) -> bool:
    """Whether some of the options cover each item within its `bounds`.

    An item can *spare* as many options as it has, less the number that it still needs. The search
    branches on the item that can spare the fewest. With `in_order` it does so only for an item that
    can spare none, and otherwise branches on the first item that is still short. On a board, many
    layouts then leave the same state, which is searched once.
    """
    problem = _Problem(options, bounds, control)
    most_states = _REMEMBERED_BITS // (len(options) + 64 * len(bounds) + _OVERHEAD_BITS)
    seen: set[_State] = set()
    stack = [iter([problem.start])]  # Each level has the states that are yet to be tried there.
    while stack:
        control.check()
        state = next(stack[-1], None)
        if state is None:
            stack.pop()
        elif state not in seen:
            if len(seen) < most_states:
                seen.add(state)
            needs = problem.needs(state)
            if not needs:
                return True
            spare, choices = min(needs)
            if in_order and spare > 0:
                _, choices = needs[0]
            if spare >= 0:
                stack.append(problem.branches(state, choices))
    return False


class _Problem:
    """A problem's options as bit sets, and the steps from one state to the next."""

    def __init__(
        self, options: Sequence[Option], bounds: Sequence[tuple[int, int]], control: Control
    ) -> None:
        self._options = options
        self._bounds = bounds
        self._holders = [0] * len(bounds)  # By item: the options that hold it.
        self._agreeing = defaultdict[tuple[int, int], int](int)  # The same, by item and colour.
        possible = 0
        for number, option in enumerate(watched(options, control)):
            if all(bounds[item][1] for item in option):
                possible |= 1 << number
            for item, color in option.items():
                self._holders[item] |= 1 << number
                if color:
                    self._agreeing[item, color] |= 1 << number
        # An item that may be covered at most once needs no count, as `possible` shows its state.
        counted = [item for item, (low, high) in enumerate(bounds) if low > 0 or high > 1]
        self._places = {item: place for place, item in enumerate(counted)}  # In `_State.covered`.
        self._lows_and_holders = [(bounds[item][0], self._holders[item]) for item in counted]
        self.start = _State(possible, (0,) * len(counted))

    def needs(self, state: _State) -> list[tuple[int, int]]:
        """For each item that is still short: how many options it can spare, and those it has."""
        needs = []
        for (low, holders), times in zip(self._lows_and_holders, state.covered, strict=True):
            if times < low:
                choices = holders & state.possible
                needs.append((choices.bit_count() - (low - times), choices))
        return needs

    def branches(self, state: _State, choices: int) -> Iterator[_State]:
        """The state after taking each of the choices, and leaving out those that came before it."""
        possible = state.possible
        while choices:
            number = choices.bit_length() - 1
            choices ^= 1 << number
            possible ^= 1 << number
            yield self._after_taking(self._options[number], possible, state.covered)

    def _after_taking(self, option: Option, possible: int, before: tuple[int, ...]) -> _State:
        """Cover an option's items. Drop the options that would overfill or recolour one."""
        covered = list(before)
        for item, color in option.items():
            times = 1
            if item in self._places:
                covered[self._places[item]] += 1
                times = covered[self._places[item]]
            if color:
                possible &= ~self._holders[item] | self._agreeing[item, color]
            elif times == self._bounds[item][1]:
                possible &= ~self._holders[item]
        return _State(possible, tuple(covered))
