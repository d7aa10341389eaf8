"""A decision diagram of all the solutions of a problem. Read `diagram.py` first.

`recording.py` makes one from the moves of the frontier sweep. Where there is no numba, the moves
come from strategies/plain_sweep, which needs only numpy. `listed.py` makes one from a list of the
solutions instead.
"""
