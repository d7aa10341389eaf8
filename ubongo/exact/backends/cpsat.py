"""The `cpsat` backend: CP-SAT alone."""

from ubongo.exact.strategies.provers import cpsat

from .engine import Engine

ENGINE = Engine("cpsat", cpsat.solutions, first=cpsat.first)
