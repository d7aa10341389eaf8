"""Backends: an `ExactCover` goes in, and option numbers come out.

Read `engine.py` first: an `Engine` is the form in which the library uses any backend. `protocol.py`
says what another package's backend must have, and `registry.py` finds a backend by its name.
Each built-in one is the `ENGINE` in the file of its name. `bitboard.py`, the default, begins in
plain Python and hands over to `compiled.py`. Their strategies are listed in portfolio/roster.py.
"""
