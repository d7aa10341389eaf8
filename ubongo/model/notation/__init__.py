"""Cells and puzzles as text. These modules work on plain cells, and know no `Shape` or `Puzzle`.

Read `picture.py` first: it reads a picture of a region, such as "##./###". It leaves hexagons and
triangles to `staggered.py`, and `rows.py` cuts the text into rows for both. `sheet.py` makes a
picture of what a spreadsheet saved. `ambiguities.py` has the rules by which a text that could mean
two things is refused. `lettered.py` writes pictures. `grid_line.py` reads and writes the first
line by which a picture may name its grid.

Apart from those, `code.py` reads and writes a puzzle's short code, with the help of `bits.py`.
"""
