"""The `cpsat` backend: CP-SAT alone."""

from ubongo._exact.provers import cpsat

from .engine import Engine

ENGINE = Engine("cpsat", cpsat.solutions, first=cpsat.first)
