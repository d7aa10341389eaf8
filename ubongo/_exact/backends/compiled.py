"""`bitboard` at full strength: every compiled kernel. To import this is to import numba."""

from ubongo._exact.kernels.compiler import load_all
from ubongo._exact.kernels.dense import short_tallies
from ubongo._exact.portfolio.attempts import Parity
from ubongo._exact.portfolio.hunting import Hunting
from ubongo._exact.portfolio.rewritten import KERNELS, Rewritten
from ubongo._exact.portfolio.widening import Widening

from .engine import Engine

STRATEGIES = (*KERNELS, Rewritten, Parity, Hunting, Widening)
ENGINE = Engine("bitboard", strategies=STRATEGIES, batch=short_tallies, prepare=load_all)
