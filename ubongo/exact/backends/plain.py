"""The best that plain Python and numpy can do: Algorithm X, with the plain sweep for counts.

It is what `auto` runs where there is no numba, and what counts while kernels are compiled.
"""

from ubongo.exact.portfolio.roster import Lineup, Team

from .engine import Engine


def engine(*helpers: Team) -> Engine:
    """It goes by the name of `algox`, whose solutions it gives, in the same order."""
    return Engine("algox", strategies=Lineup("algox", "plain", *helpers), counts_by_branches=False)
