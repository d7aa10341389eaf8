"""A long search as jobs, for the sake of symmetry, threads, executors and checkpoints.

Read `jobs.py` first, for what a job is and how one is cut into parts. `splitting.py` says when a
search should be cut up, `counting.py` adds up the jobs of a count, and `runner.py` runs them.
"""
