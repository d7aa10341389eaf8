"""Lays out a benchmark's results for people. It knows nothing of how they were measured.

Read `tables.py` first, which writes times and columns as text. `charts.py` draws them in SVG.
"""
