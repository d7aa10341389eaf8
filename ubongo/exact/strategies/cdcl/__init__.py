"""Conflict-driven clause learning (CDCL): the search for one solution, as a SAT solver does it.

It works on the items and options themselves, learns a clause from each conflict, and restarts. It
cannot count, or list more than one solution.

Read `kernel.py` first, which has the main loop and the restarts, and then `state.py`, which has the
data and the terms. Each step of the loop has a file: `propagation.py`, `analysis.py` and
`branching.py`. They stand on `trail.py` and `clauses.py`, and `preparation.py` sets up the state.
`epochs.py` runs the kernel, and changes its mode. `strategy.py` tells the scheduler what share of
the work this search gets.
"""
