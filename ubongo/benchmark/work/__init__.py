"""What the benchmark's cases are made of.

Read `tasks.py` first: it has `Case`, and the calls that are timed. `faults.py` checks their
answers, and `inputs.py` makes the problems that are in no data file.
"""
