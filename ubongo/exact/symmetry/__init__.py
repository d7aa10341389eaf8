"""Finds the symmetries of any exact cover, from its items and options alone.

Read `graph.py` first: it says what a symmetry is, how one is checked, and how options that no
symmetry can exchange are told apart. `orbits.py` searches for symmetries, and sorts the options of
one item into orbits. `parallel/lookout.py` decides when that is worth doing. `copies.py` takes out
one kind of symmetry beforehand, which is that of items with the same options. All of it is numpy.
"""
