"""`ExactCover`, the problem that every search works on, and the ways to make one.

Read `exact_cover.py` first. A problem is assembled from the `Items` and `Options` of `parts.py`,
which come from a caller's arguments (`reading.py`) or from Knuth's DLX text (`dlx_read.py`, with
`dialects.py`, `dlx_items.py`, `dlx_options.py` and `words.py`). `dlx_write.py` writes that text.

`derived.py` makes a problem from another, with fewer options or other bounds. `rewriting.py`
restates one for a backend that lacks colours, bounds or secondary items.
"""
