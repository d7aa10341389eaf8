"""The strategy that finds orders of the items, for the scan and the sweeps.

It decides only when to look for orders. They are made in exact/orders. Read `plain.py`, which needs
no numba. `strategy.py` is the same with kernels.
"""
