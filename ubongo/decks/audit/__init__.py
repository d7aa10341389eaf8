"""The audit, which solves every task of a deck and explains those that have no cover.

People type their own boxes into deck files, so a task with no cover usually means a *slip*: a
mistake in typing. A *mend* is a small change that would undo one. Read `run.py` first. It calls:

1. `tasks.py`, which counts each task's covers and verifies one;
2. `regions.py`, which asks whether a board's failures come from a slip in its region;
3. `mends.py`, which otherwise looks for the wrong tile in each row that fails;
4. `mixups.py`, which asks whether a suspect region was confused with another board's.

The result is the `AuditReport` of `report.py`, made of the records in `findings.py`. On demand, it
gets its warnings from `warnings.py` and `gaps.py`, its lines of advice from `summary.py`, and its
picture from `picture.py`. Those four files only read the deck and the results, and solve nothing.

To add a warning, yield it in `warnings.py`, and list its kind in `WarningKind` and in the table of
`docs/your-own-box.md`. If it points to a slip, give it a line in `summary.ADVICE_FOR_SLIPS` too.
`WarningKind` is public, so the API reference and `tests/release/interface.txt` must be made again.
"""
