"""Knuth's Algorithm X in plain Python: the readable reference, and the one that runs anywhere.

Read `strategy.py` first, which has the search. `matrix.py` has its state.
"""
