"""What has changed between two reports: the text of `ubongo bench --compare`."""

from __future__ import annotations

from statistics import median
from typing import NamedTuple

from .display.tables import duration, table
from .report import FAILED, OWN_SUITE, BenchReport, BenchResult

# Times vary by these factors when nothing has changed. Short ones vary more.
_NOISE = 1.2
_SHORT_NOISE = 2
_SHORT_SECONDS = 0.01


class _Change(NamedTuple):
    verdict: str  # Such as "faster" or "now wrong".
    detail: str


def changes(earlier: BenchReport, report: BenchReport) -> str:
    """A heading, and a line for each result that has become faster, slower, wrong or right."""
    old_results = {_key(result): result for result in earlier.results}
    changed = []
    alike = 0
    added = 0
    for new in report.results:
        old = old_results.get(_key(new))
        if old is None:
            added += 1
        elif change := _change(old, new):
            changed.append([change.verdict, new.case, new.backend, change.detail])
        else:
            alike += 1

    heading = f"Since the earlier report: {len(changed)} changed, {alike} alike, {added} not in it."
    # The reports of early releases do not have their time limit.
    has_other_limit = earlier.timeout and earlier.timeout != report.timeout
    if has_other_limit or earlier.machine != report.machine:
        heading += " Its time limit, machine or versions differ."
    return "\n".join([heading, *table(sorted(changed))])


def _key(result: BenchResult) -> tuple[str, str, str]:
    return result.case, result.backend, result.task


def _change(old: BenchResult, new: BenchResult) -> _Change | None:
    """How a result differs from the earlier one, or None if they are alike."""
    if not old.median or not new.median:
        if old.status == new.status:
            return None
        return _Change(_verdict_on_status(old, new), f"{_outcome(old)} -> {_outcome(new)}")
    if new.suite == OWN_SUITE and old.message != new.message:
        return _Change("new answer", f"{old.message} -> {new.message}")
    return _change_of_time(old, new)


def _verdict_on_status(old: BenchResult, new: BenchResult) -> str:
    if new.status in ("wrong", "disagree"):
        return "now wrong"
    if new.status in FAILED:
        return "now fails"
    if new.median:
        return "faster" if old.status == "timeout" else "mended"
    if old.status == "ok" and new.status == "timeout":
        return "slower"
    return "unsolved"


def _change_of_time(old: BenchResult, new: BenchResult) -> _Change | None:
    """A time has changed if the medians differ by more than noise, and the spreads are apart."""
    fast, slow = sorted([old, new], key=lambda result: median(result.seconds))
    factor = median(slow.seconds) / median(fast.seconds)
    noise = _NOISE if median(slow.seconds) > _SHORT_SECONDS else _SHORT_NOISE
    if factor <= noise or max(fast.seconds) >= min(slow.seconds):
        return None
    verdict = "faster" if fast is new else "slower"
    return _Change(verdict, f"{_outcome(old)} -> {_outcome(new)}, by a factor of {factor:,.1f}")


def _outcome(result: BenchResult) -> str:
    """A result's time, or its status if it has none."""
    return duration(result.median) if result.median else result.status
