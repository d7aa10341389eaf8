"""The benchmark: it times solvers on cases with known answers, and checks every answer.

Read `run.py` first, whose `bench` is the whole course of a run. `cases.py` lists the built-in
cases. The results make up the report of `report.py`, which `comparison.py` holds against an earlier
one. `log.py` keeps results for later runs, and `machine.py` describes where they were measured.

- `work/` has what a case is made of: its input, the call to time, and the check of its answer.
- `solvers/` drives a backend or an outside program, on a clock and under limits.
- `identity/` finds out which code a solver runs, so that the log can tell when it has changed.
- `display/` lays results out as tables and charts.
"""
