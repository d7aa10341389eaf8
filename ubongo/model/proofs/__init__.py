"""A proof that a puzzle has no cover, as a value. Read `refutation.py` first.

`checking.py` tests a proof with none of the solver's code, and `explaining.py` puts it into words,
with the names of `shadings.py`. The search for a proof is in `solving/proofs.py`.
"""
