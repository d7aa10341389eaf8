"""Attempts to settle a fruitless search by an argument, or by another kind of solver.

Read `strategy.py` first, which says when each attempt is made. `parity.py` eliminates modulo 2.
`descent.py` solves a linear programme for weights, and `farkas.py` checks them. `cpsat.py` drives
CP-SAT. That needs OR-Tools, as do the small weights that `farkas.py` finds for a reader:
`loading.py` imports it, and `background.py` runs it so that it can be stopped.
"""
