"""Uses the rotations and reflections that map a puzzle onto itself.

Read `group.py` first: it finds those symmetries, and says how they move cells and options.
`twins.py` tells it what a symmetry does to the region, and which tiles a mirror swaps.
`plan.py` uses them to split a long search into jobs that skip covers which are images of others.
`distinct.py` counts and lists covers up to symmetry, for `distinct=True`. For that count,
`fixed.py` encodes the covers that one symmetry leaves unchanged. `by_set.py` does the same
sum for all of a survey's sets of tiles at once.
"""
