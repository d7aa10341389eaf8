"""Orders of the items, and the tables that the scan and the GPU search in such an order.

The scan and the sweep do not choose an item at each node, as Algorithm X does. They cover the items
in one fixed order, and their speed depends on how good it is.

Read `order.py` first: it says what makes an order good, and keeps the best so far. `trial.py` makes
one order, with the help of `item_index.py`, and `schedule.py` is the form that kernels take it in.

`layout.py` has a picture of the scan's tables and the functions that read them. `tables.py` builds
them, and `forward_checking.py` sharpens them for a long search.
"""
