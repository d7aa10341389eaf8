"""Uses the rotations and reflections that map a puzzle onto itself.

Read `group.py` first: it finds those symmetries, and says how they move cells and options.
`plan.py` uses them to split a long search into jobs that skip covers which are images of others.
`distinct.py` counts and lists covers up to symmetry, for `distinct=True`. For that count,
`fixed.py` encodes the covers that one symmetry leaves unchanged.
"""
