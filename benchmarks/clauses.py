"""An exact cover as clauses, for SAT solvers and model counters.

Option k is variable k + 1. Each other variable is defined by the options, so the clauses have just
as many models as the problem has solutions. An item that may be covered more than once is left
out, since in our cases the area implies its bounds.
"""

from __future__ import annotations

from collections import defaultdict
from itertools import combinations, count

from ubongo import ExactCover


class Formula:
    """The clauses of one problem, each a list of signed variables.

    "At most one" of up to `most_for_pairs` variables is said pair by pair, which propagates
    fastest. A longer list gets a ladder, whose size grows only in step with it. No one choice is
    the best.
    """

    def __init__(self, problem: ExactCover, most_for_pairs: int) -> None:
        self._most_for_pairs = most_for_pairs
        self._clauses: dict[tuple[int, ...], None] = {}  # Many items have the same pair.
        self._new_variables = count(problem.n_options + 1)

        users = defaultdict(lambda: defaultdict(list))  # By item and colour, the options.
        colors = iter(problem.colors.tolist())
        for option, items in enumerate(problem.numbered_options(), 1):
            for item in items:
                users[item][next(colors)].append(option)
        for item in range(problem.n_items):
            if problem.high[item] > 1:
                continue
            uncolored = users[item].pop(0, [])
            ways = uncolored + [self._any_of(options) for options in users[item].values()]
            self._at_most_one(ways)
            if problem.low[item]:
                self._add(*ways)
        self.n_variables = next(self._new_variables) - 1

    @property
    def clauses(self) -> list[list[int]]:
        return [list(clause) for clause in self._clauses]

    def _add(self, *literals: int) -> None:
        self._clauses[literals] = None

    def _any_of(self, variables: list[int]) -> int:
        """A variable that is true just when one of these is."""
        if len(variables) == 1:
            return variables[0]
        new = next(self._new_variables)
        self._add(-new, *variables)
        for variable in variables:
            self._add(-variable, new)
        return new

    def _at_most_one(self, variables: list[int]) -> None:
        if len(variables) <= self._most_for_pairs:
            for first, second in combinations(variables, 2):
                self._add(-first, -second)
            return
        any_before, *rest = variables
        for variable in rest:
            self._add(-any_before, -variable)
            any_before = self._any_of([any_before, variable])
