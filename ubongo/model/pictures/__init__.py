"""Text pictures of puzzles and covers, in which a cell may bear a tile's name.

A *label* is what stands on a cell: a plain mark such as "#", "?" for an optional cell, or the name
of the tile that lies there. Read `labels.py` first: it chooses the labels, and writes a picture.

Reading one back takes three steps. `reading.py` finds the label on each cell, `clues.py` makes
placements of the cells that bear a name, and `drawing.py`, which calls both, settles what a
picture means where labels leave that open. Plain regions are read by `notation/`, one folder up.
"""
