"""Lowers the solver's prices, so that small problems take the paths of large ones, and watches."""

from collections import Counter
from contextlib import ExitStack, contextmanager
from typing import NamedTuple
from unittest import mock

from ubongo._exact import jobs, runner
from ubongo._exact.backends.bitboard import dense, dense_tables, ordered, scan, sparse, sweep
from ubongo._exact.backends.bitboard.compiler import Kernel

BITBOARD = "ubongo._exact.backends.bitboard"

TINY_SLICES = {f"{BITBOARD}.race.SHORTEST_SLICE": 2, f"{BITBOARD}.race.LONGEST_SLICE": 12}
FREE_SET_UP = TINY_SLICES | {
    f"{BITBOARD}.entrants.ORDER_PRICE": 0,
    f"{BITBOARD}.entrants.ORDER_PRICE_OF_AN_ENTRY": 0,
    f"{BITBOARD}.entrants.MEMO_PATIENCE": 0,
    f"{BITBOARD}.entrants.MEMO_TRIAL": 10,
    f"{BITBOARD}.ordered.SWEEP_PRICE": 0,
    f"{BITBOARD}.ordered.RIVAL_PATIENCE": 0,
    f"{BITBOARD}.entrants.ESTIMATE_PRICE": 0,
    f"{BITBOARD}.tables.price": lambda _: 0,
}
SLOW_DENSE = {f"{BITBOARD}.dense._CAUTION": 1e9, f"{BITBOARD}.entrants._USUAL_LEAD": 1e9}
NO_SWEEP = {f"{BITBOARD}.sweep.MOST_BYTES": 0}
SCAN = FREE_SET_UP | SLOW_DENSE | NO_SWEEP
NO_SCAN = {f"{BITBOARD}.tables.MOST_BYTES": 0}
SWEEP = FREE_SET_UP | SLOW_DENSE | NO_SCAN | {f"{BITBOARD}.race._UNPROVEN_SHARE": 64}
FREE_JOBS = {
    "ubongo._exact.jobs.JOB_WORK": 0,
    "ubongo._exact.search._WORTH_A_PLAN": 0,
    "ubongo._exact.search.WORTH_A_THREAD": 0,
    "ubongo._exact.counting.WORTH_A_THREAD": 0,
    "ubongo._exact.runner.cores": lambda: 8,
}
PLAN = FREE_SET_UP | NO_SWEEP | FREE_JOBS


class Path(NamedTuple):
    changes: dict
    signs: set  # What must be seen to happen.
    workers: int = 1


KERNEL_PATHS = {
    "dense": Path(TINY_SLICES, {"Dense finished", "pruned"}),
    "sparse": Path(TINY_SLICES | {f"{BITBOARD}.dense.MOST_WORDS": 0}, {"Sparse finished"}),
    "scan": Path(SCAN, {"Scan finished", "Scan listed", "Sweep gave up"}),
    "sharp tables": Path(SCAN | {f"{BITBOARD}.scan.SHARPENING_PRICE": 0}, {"option dropped"}),
    "scan with a full memo": Path(SCAN | {f"{BITBOARD}.scan.FIRST_SLOTS": 2}, {"Scan finished"}),
    "bursts": Path(SCAN | {f"{BITBOARD}.scan._ALLOWANCE": 0}, {"Scan listed without its memo"}),
    "bursts that overflow": Path(
        SCAN | {f"{BITBOARD}.scan._ALLOWANCE": 0, f"{BITBOARD}.scan._QUEUE_ROWS": 4},
        {"burst overflowed"},
    ),
    "rival orders": Path(
        SCAN | {f"{BITBOARD}.ordered.RIVAL_PRICE": 0, f"{BITBOARD}.ordered._ALIKE": 0},
        {"rival sampled"},
    ),
    "sweep": Path(SWEEP | {f"{BITBOARD}.ordered.BLIND_SWEEP_PRICE": 0}, {"Sweep finished"}),
    "race": Path(
        FREE_SET_UP | {f"{BITBOARD}.race._LEAST_SHARE": 3},
        {"Dense finished", "Scan finished", "Dense listed", "Scan listed"},
    ),
    "threads": Path(PLAN, {"branched", "threads"}, workers=3),
    "jobs that come back in parts": Path(
        PLAN
        | {
            "ubongo._exact.search._JOBS_FOR_A_THREAD": 1,
            "ubongo._exact.counting.LONGEST_JOB": 0,
            "ubongo._exact.counting._WORTH_A_SPLIT": 0,
        },
        {"came back in parts"},
        workers=2,
    ),
}
PLAN_PATHS = {
    "plan": Path(PLAN, {"weighted job", "branched"}),
    "plan on threads": Path(PLAN, {"weighted job", "threads"}, workers=3),
}
PATHS = KERNEL_PATHS | PLAN_PATHS


def after(owner, name, note):
    """A patch that shows each call's object and result to `note`."""
    original = getattr(owner, name)

    def watched(self, *arguments):
        result = original(self, *arguments)
        note(self, result)
        return result

    return mock.patch.object(owner, name, watched)


@contextmanager
def watching():
    """Counts the signs of each path."""
    seen = Counter()

    def ran(kernel, solutions):
        name = type(kernel).__name__
        seen[f"{name} finished"] += kernel.done
        seen[f"{name} listed"] += bool(solutions)
        seen[f"{name} gave up"] += kernel.remaining == float("inf")
        if isinstance(kernel, scan.Scan):
            unused = not kernel._memo.any()
            seen["Scan listed without its memo"] += bool(solutions) and unused
            seen["burst overflowed"] += scan._ALLOWANCE == 0 and not unused
            seen["memo grew"] += len(kernel._memo) > scan.FIRST_SLOTS
        if isinstance(kernel, dense.Dense):
            seen["pruned"] += (
                len(kernel.useful) < kernel._state.tables.rows[1, dense_tables._OPTIONS]
            )
            seen["table copied"] += not kernel.done and kernel._state.frames[1, dense._TABLE] > 1
        if isinstance(kernel, sweep.Sweep):
            registers = kernel._state.registers
            first_slots = 3 * registers[sweep._OLD_STATES] + 8
            seen["wide state"] += kernel._words > 1
            seen["level crowded"] += registers[sweep._SLOTS] > first_slots
            seen["count overflowed"] += registers[sweep._NEW_LIMBS] > 1

    def sharpen(tables, control, original=scan.sharpen):
        before = tables.free.copy()
        original(tables, control)
        seen["option dropped"] += (tables.free != before).any()

    kernels = dense.Dense, sparse.Sparse, scan.Scan, sweep.Sweep
    patches = [
        mock.patch.object(Kernel, "load", Kernel.checked),  # Have numba check the arguments.
        mock.patch.object(scan, "sharpen", sharpen),
        *(after(kernel, "run", ran) for kernel in kernels),
        after(jobs.Job, "problem", lambda job, _: seen.update({"weighted job": job.weight > 1})),
        after(
            ordered.Scans,
            "invest",
            lambda own, _: seen.update({"rival sampled": own._drawn}),
        ),
        after(jobs.Job, "branches", lambda *_: seen.update(["branched"])),
        after(
            runner.Queue,
            "take",
            lambda _, got: seen.update({"came back in parts": len(got[1].parts)}),
        ),
        after(runner.Threads, "close", lambda *_: seen.update(["threads"])),
    ]
    with ExitStack() as stack:
        for patch in patches:
            stack.enter_context(patch)
        yield seen


@contextmanager
def taking(name, signs=None):
    """Arguments for the calls in the block, which must be seen to take the path between them."""
    path = PATHS[name]
    with ExitStack() as stack:
        for target, value in path.changes.items():
            stack.enter_context(mock.patch(target, value))
        seen = stack.enter_context(watching())
        yield {"workers": path.workers}
    assert (signs or path.signs) <= set(+seen)
