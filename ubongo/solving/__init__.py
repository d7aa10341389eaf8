"""Searches that know of tiles: from a puzzle to an exact cover, and from its solutions to covers.

Read `solving.py` first, which has `solve`, `count` and `covers`, and then `subjects.py`, which
hands a puzzle to the exact-cover library. `encoding/` makes the problem, and `symmetry/` uses the
puzzle's symmetries. Each other file is one more public call, or a few that belong together.
"""
