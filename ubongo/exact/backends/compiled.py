"""`bitboard` at full strength: every compiled kernel. To import this is to import numba."""

from ubongo.exact.jit.compiler import load_all
from ubongo.exact.strategies.cdcl.strategy import Hunting
from ubongo.exact.strategies.mrv.dense import short_tallies
from ubongo.exact.strategies.provers.strategy import Parity
from ubongo.exact.strategies.rewritten.strategy import KERNELS, Rewritten
from ubongo.exact.strategies.wide.strategy import Widening

from .engine import Engine

STRATEGIES = (*KERNELS, Rewritten, Parity, Hunting, Widening)
ENGINE = Engine("bitboard", strategies=STRATEGIES, batch=short_tallies, prepare=load_all)
