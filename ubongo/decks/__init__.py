"""Checking and making decks.

A deck is a set of tiles and some boards. A board has a region and a table, which lists some tiles
for each roll of the die. A task is one roll of one board: to cover that region with those tiles.

`audit/` solves every task of a deck and points out likely slips in typing it. `difficulty.py`
estimates how hard a puzzle is for a person. `generator/` uses that estimate to make decks and
puzzles, and `opponent.py` to give a computer opponent a thinking time. Read `difficulty.py` first,
or `audit/run.py` if you came for the audit.
"""
