"""A proof that a puzzle has no cover, as a value. Read `refutation.py` first.

`checking.py` tests a proof with none of the solver's code, and so has `ball_turns.py` to turn
tiles of balls. `explaining.py` puts a proof into words, with the names of `shadings.py`. The search
for a proof is in `solving/proofs.py`.
"""
