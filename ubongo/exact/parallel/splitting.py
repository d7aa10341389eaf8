"""The one rule for when a search is given up, to be done again as jobs."""

from ubongo.exact.portfolio.tuning import Tuning
from ubongo.exact.work import ENDLESS, Goal, Report


def should_split(
    report: Report, goal: Goal, tuning: Tuning, long: float, overdue: float, *, to_share: bool
) -> bool:
    """Whether the search of this report should be split now.

    It must expect more work than `long`, or have done more than `overdue`. `to_share` says that
    the jobs would go to several workers or to a checkpoint. Otherwise they only serve symmetry.
    """
    # Where states merge, each part would meet them all again, which only symmetry makes up for.
    if report.merging or report.done:
        return False
    # No symmetry makes an endless search short, but one can still be shared out.
    too_long = 2 * ENDLESS if to_share else ENDLESS
    if not 0 < report.remaining < too_long:
        return False
    # A split throws away the work so far, and sets up jobs.
    break_even = tuning.split_gain * (report.work + tuning.job_price)
    is_long = report.remaining > max(long, break_even) or report.work > overdue
    if not is_long:
        return False
    # A search with solutions to give cannot wait: after a later split they would come again.
    return bool(report.solutions) or not _is_worth_waiting(report, goal, tuning, to_share)


def _is_worth_waiting(report: Report, goal: Goal, tuning: Tuning, to_share: bool) -> bool:
    """Whether a short wait may yet show that the search is better left whole.

    A strategy that has not had a turn may find a proof, which each part would have to find again.
    And a memo or a sweep needs its trial to show that states merge.
    """
    wants_one = goal.limit == 1
    # Symmetry does nothing for a lucky find, so a search for one solution may wait longer.
    share = tuning.lucky_share if wants_one else tuning.trailing_share
    short_wait = share * report.remaining
    if report.next_debut < short_wait:
        return True

    if to_share:
        trial = tuning.memo_trial
    elif wants_one:  # While only CDCL has a hope, a split would make it forget what it has learnt.
        trial = max(tuning.memo_trial, report.remaining / tuning.hopeless)
    else:  # Symmetry pays whether or not states merge.
        trial = 0
    return report.searched < min(trial, short_wait)
