"""How one solver is measured on one case. A solver is a backend, or an outside program.

Read `entrants.py` first: it repeats the runs, in the orders of `shuffles.py`, and makes a result of
them. Each run ends in a `Run` or a `Failure`, which are in `outcomes.py`.

- `backends.py` makes one run of a backend. `stopwatch.py` times it, and stops the clock while
  `checking.py` checks the solutions.
- `programs.py` makes one run of a program, on the text that `plain_dlx.py` writes.
  `program_output.py` finds the count in what it prints.
- `isolation.py` puts either kind in a process of its own, under hard limits. `process.py` is its
  handle on that process, `serving.py` is what runs in it, and `keeper.py` stands between the two
  and sees to it that no process is left behind. `statuses.py` says how one ended.
"""
