"""The `cuda` backend: `bitboard`, and the GPU for the long counts that a memo does not help."""

from dataclasses import replace

from ubongo.exact.portfolio.roster import Lineup

from . import compiled

ENGINE = replace(compiled.ENGINE, name="cuda", strategies=tuple(Lineup("cuda")))
