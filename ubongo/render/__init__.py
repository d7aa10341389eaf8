"""Draws the library's values as SVG, and sets figures on pages for printing.

Read `figure.py` first. Everything here makes or arranges its `Figure`, which is some SVG that knows
its size. From the top down, the other files are:

- `values.py`, which has `to_svg` and chooses the figure for each kind of value;
- `tiles.py`, `layouts.py`, `boards.py` and `heat.py`, which draw tiles; puzzles, covers and proofs;
  boards and decks; and sets of covers;
- `paint.py`, which paints cells layer by layer along the outlines of `paths.py`; `solids.py`,
  which draws cubes in isometric view; and `balls.py`, which draws a pile of balls.

Lengths are in a figure's own units, of which `paths.CELL` make the width of a cell. A `tint` is the
strength of the tiles' colours, from 0 for none to 1 for full.

`pages.py` makes an HTML document of figures, and `stopping.py` lets a time limit end a drawing.
Nothing here solves anything.
"""
