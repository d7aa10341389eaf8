"""Attempts to settle a fruitless search by an argument, or by another kind of solver.

Read `strategy.py` first, which says when each attempt is made. `parity.py` eliminates modulo 2,
`farkas.py` solves a linear programme, and `cpsat.py` drives CP-SAT. The last two need OR-Tools:
`loading.py` imports it, and `background.py` runs it so that it can be stopped.
"""
