"""Orders of the items, and the tables that the scan and the GPU search in such an order.

The scan and the sweep do not choose an item at each node, as Algorithm X does. They cover the items
in one fixed order, and their speed depends on how good it is.

Read `order.py` first: it says what makes an order good, and keeps the best so far. `maker.py` sets
up each trial, and `trial.py` makes or measures its order, with the help of `item_index.py` and
`guesses.py`. `elimination.py` has an order for a problem that is like a tree. `schedule.py` is the
form that a search takes an order in. None of these needs numba: `runner.py` runs the trials as
plain Python, and `compiled.py` as kernels.

`layout.py` has a picture of the scan's tables and the functions that read them. `tables.py` builds
them, and `forward_checking.py` sharpens them for a long search.
"""
