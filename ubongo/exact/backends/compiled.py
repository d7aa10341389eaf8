"""The `bitboard` backend with its kernels. To import this module is to import numba."""

from ubongo.exact.jit.compiler import load_all
from ubongo.exact.portfolio.roster import Lineup
from ubongo.exact.strategies.mrv.dense import short_tallies

from .engine import Engine

# Making the tuple imports every strategy, which is how `load_all` comes to know their kernels.
ENGINE = Engine(
    "bitboard", strategies=tuple(Lineup("bitboard")), batch=short_tallies, prepare=load_all
)
