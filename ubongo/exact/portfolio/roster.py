"""The roster: every strategy, and the backends that use it. No other code lists them.

A line has the path of a class within `strategies/`, and its teams:

- "algox", "bitboard" and "cuda" are the backends of those names. "auto" is "bitboard", or "algox"
  where numba is missing. "algox" must run without numba, so its strategies may not import it.
- "plain" joins "algox" where that stands in for the kernels: see backends/plain.py.
- "with ortools" is the help that "auto" adds where OR-Tools is installed.

Add a new strategy at the end, usually for "bitboard" and "cuda". `strategy.py` says how to write
it. The order of the lines matters:

- A team's first strategy is its baseline. It has the first turn, takes any problem, lists
  solutions, and never gives up.
- Set-ups are offered in this order, so a strategy comes after those whose findings it reads.
- Of two strategies that are level, the earlier has the turn.
"""

from collections.abc import Collection, Iterator
from functools import cache
from pkgutil import resolve_name
from typing import Literal

from .strategy import Strategy

Team = Literal["algox", "plain", "bitboard", "cuda", "with ortools"]

ROSTER: dict[str, list[Team]] = {
    "algox.strategy:AlgorithmX": ["algox"],
    "ordering.plain:PlainOrdering": ["plain"],
    "plain_sweep.strategy:PlainSweeping": ["plain"],
    "mrv.strategy:Mrv": ["bitboard", "cuda"],
    "ordering.strategy:Ordering": ["bitboard", "cuda"],
    "frontier.strategy:Sweeping": ["bitboard", "cuda"],
    "frontier.strategy:SweepingAsGiven": ["bitboard", "cuda"],
    "scan.strategy:Scanning": ["bitboard", "cuda"],
    "parts.strategy:Parts": ["bitboard", "cuda"],
    "parts.strategy:PlainParts": ["plain"],
    "provers.strategy:Parity": ["algox", "bitboard", "cuda"],
    "cdcl.strategy:Cdcl": ["bitboard", "cuda"],
    "wide.strategy:Widening": ["bitboard", "cuda"],
    "provers.strategy:Farkas": ["with ortools"],
    "provers.strategy:CpSat": ["with ortools"],
    "gpu.strategy:Gpu": ["cuda"],
}

_PACKAGE = "ubongo.exact.strategies"


class Lineup(Collection[type[Strategy]]):
    """The strategies that are in any of these teams, in the roster's order.

    A class is imported only when iteration reaches it, since that may import numba, which is slow.
    `len` and `in` import nothing.
    """

    def __init__(self, *teams: Team) -> None:
        wanted = set(teams)
        self._paths = [
            f"{_PACKAGE}.{path}" for path, its_teams in ROSTER.items() if wanted & set(its_teams)
        ]

    def __iter__(self) -> Iterator[type[Strategy]]:
        return map(_imported, self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __contains__(self, kind: object) -> bool:
        return isinstance(kind, type) and f"{kind.__module__}:{kind.__name__}" in self._paths


@cache
def _imported(path: str) -> type[Strategy]:
    kind: type[Strategy] = resolve_name(path)
    return kind
