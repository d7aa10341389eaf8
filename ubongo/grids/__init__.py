"""The grids: all that the library knows of turns, neighbours, allowed shifts and corners.

Read `grid.py` first. It says what every grid can tell about its cells, and explains the words.
Each grid then has a file: `square.py` and `cubic.py`, which share `box.py`; `hexagonal.py` and
`triangular.py`, which share `sixfold.py`; and `spherical.py`, which turns its tiles by
`congruence.py`. `known.py` lists them.

Two files work on any grid. `keys.py` makes a number of each cell, for work on arrays, and
`outline.py` traces the boundary of some cells, for drawing.
"""
