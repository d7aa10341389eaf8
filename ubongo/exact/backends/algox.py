"""The `algox` backend: Algorithm X in plain Python, which runs anywhere. See strategies/algox."""

from ubongo.exact.portfolio.roster import Lineup

from .engine import Engine

ENGINE = Engine("algox", strategies=tuple(Lineup("algox")))
