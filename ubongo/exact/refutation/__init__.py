"""Proofs that an exact cover has no solution, made for people to read. Read `claim.py` first.

`finding.py` looks for a proof. `checking.py` tests one and puts it into words, with none of the
solver's code: where a proof rests on a search, it uses the plain one in `plain_search.py`.
"""
