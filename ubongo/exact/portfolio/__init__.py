"""The portfolio: several strategies take turns on one problem, and the first to finish answers.

Read `strategy.py` first, for what a strategy is, and then `scheduler.py`, for whose turn is next.
`blackboard.py` has all that strategies know of each other, and `roster.py` says which of them each
backend uses. The numbers that steer them are in `tuning.py`, and `trace.py` logs each decision.
`sampling.py` and `improving.py` are heuristics that have more than one user.
"""
