"""The scan: a depth-first search that always covers the first uncovered item of a fixed order.

It never chooses an item, so a node costs only a few loads from the tables that `orders/layout.py`
describes. It is at its best with tiles that are all different.

Read `kernel.py` first, which has the search, with `state.py` beside it for its arrays. A subtree is
looked up in `memo.py` or searched by `burst.py`, and `sampling.py` guesses the size of the tree.
`strategy.py` tells the scheduler when a scan is worth setting up, and in which order.
"""
