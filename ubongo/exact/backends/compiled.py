"""The `bitboard` backend with its kernels. To import this module is to import numba."""

from ubongo.exact.jit.compiler import load_all
from ubongo.exact.portfolio.roster import Lineup
from ubongo.exact.strategies.mrv.dense import advance, short_tallies, start, tally

from . import plain
from .engine import Engine

# Making the tuple imports every strategy, which is how `load_all` comes to know their kernels.
ENGINE = Engine(
    "bitboard",
    strategies=tuple(Lineup("bitboard")),
    batch=short_tallies,
    prepare=load_all,
    stand_in=plain.engine(),
)

# These kernels do the work of `Opening`: the first turn of a search, and a batch of small tasks.
OPENING_KERNELS = (start, advance, tally)
