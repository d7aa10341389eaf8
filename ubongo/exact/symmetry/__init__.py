"""Finds the symmetries of any exact cover, from its items and options alone.

Read `graph.py` first: it says what a symmetry is, how one is checked, and how options that no
symmetry can exchange are told apart. `orbits.py` searches for symmetries, and sorts the options of
one item into orbits. All of it is plain numpy. `parallel/lookout.py` decides when it is worth doing.
"""
