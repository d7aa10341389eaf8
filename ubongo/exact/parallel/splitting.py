"""The one rule for when a search is given up, to be done again as jobs."""

from ubongo.exact.portfolio.tuning import Tuning
from ubongo.exact.work import ENDLESS, Goal, Report


def should_split(
    report: Report, goal: Goal, tuning: Tuning, long: float, overdue: float, *, to_share: bool
) -> bool:
    """Whether the search expects to be `long`, or has run until `overdue`, and would lose little.

    Each part would pay for a proof that the whole needs once; and where states merge, each would
    meet them all again, which only symmetry makes up for. So a search waits for either to show, if
    that is a small share of it; unless it has solutions to give, which would then come twice.
    """
    most = 2 * ENDLESS if to_share else ENDLESS  # No symmetry makes an endless search short.
    if report.merging or report.done or not 0 < report.remaining < most:
        return False
    is_hunt = goal.limit == 1  # Symmetry does nothing for a lucky find.
    small = report.remaining * (tuning.hunting_share if is_hunt else tuning.trailing_share)
    trial = tuning.memo_trial if to_share or is_hunt else 0
    if is_hunt and not to_share:  # While only learning has a hope, a split would make it forget.
        trial = max(trial, report.remaining / tuning.hopeless)
    is_early = report.untried < small or report.searched < min(trial, small)
    waste = tuning.split_gain * (report.work + tuning.job_price)
    is_long = report.remaining > max(long, waste) or report.work > overdue
    return is_long and (bool(report.solutions) or not is_early)
