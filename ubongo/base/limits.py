"""Limits on input, set well above real use. docs/files.md lists them for users."""

from __future__ import annotations

from .errors import LimitExceeded

FILE_BYTES = 4 * 2**20
DLX_BYTES = 64 * 2**20
BURRTOOLS_BYTES = 32 * 2**20  # unpacked
BURRTOOLS_CELLS = 1_000_000  # and copies of pieces, in all the problems of a file
BURRTOOLS_COLOR_STEPS = 40_000_000  # in finding the places that a file's colours forbid
CHECKPOINT_BYTES = 256 * 2**20
NESTING = 16  # levels of lists and tables, in a file
NAME_LENGTH = 200
CELLS = 100_000  # in a shape
EXTENT = 100_000  # of a region or tile, along each axis
GRID_CELLS = 4_000_000  # in the bounding box of a picture or matrix
TILE_CELLS = 1_000
BALLS_APART = 50  # between the parts of a tile of balls that is in several
TILE_KINDS = 1_000
TILE_COPIES = 100_000  # in a puzzle or layout, all kinds together
COLORS = 256  # of the pieces of a BurrTools problem
BOARDS = 100_000
ROLLS = 10_000  # on a board
OPTIONS = 1_000_000
ENTRIES = 5_000_000  # the sizes of a problem's options, added up
COST_DIGITS = 1_000
# The next two bound the work of finding where tiles fit. The first is on the orientations of a
# puzzle's tiles, times its largest tile's cells. The second takes at most 16 for those cells, and
# multiplies by the region's cells.
ORIENTED_CELLS = 1_000_000
TRIALS = 200_000_000
DIAGRAM_MOVES = 40_000_000  # that the sweep records
DIAGRAM_BYTES = 512 * 2**20  # of the counts in its nodes
WORKERS = 256
DRAWN_CELLS = 1_000_000  # in a board's table, or a print-and-play set
CODE_LENGTH = 100_000  # in characters, of a puzzle's code
EVENTS = 10_000  # in a game's history


def at_most(amount: int, limit: int, what: str) -> None:
    """Refuse an `amount` of `what` that is over the limit."""
    if amount > limit:
        raise LimitExceeded(f"too many {what}: the limit is {limit:,}")
