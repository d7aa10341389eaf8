"""The strategy that finds orders of the items, for the scan and the sweep. Read `strategy.py`.

It decides only when to look for orders. They are made in exact/orders.
"""
