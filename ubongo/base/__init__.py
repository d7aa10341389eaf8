"""What every layer needs, and that knows nothing of puzzles.

Read `control.py` first: it is how every search is timed, cancelled and watched. `errors.py`,
`limits.py` and `checks.py` deal with bad input, `wording.py` and `names.py` with text for people,
`files/` with text on disk, and `child.py` with other processes.
"""
