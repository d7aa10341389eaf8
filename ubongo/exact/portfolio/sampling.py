"""When a strategy that searches a tree should estimate its size from a sample.

Two strategies whose guesses are level would take turns to lead, and each would do half the work.
So the samples grow with the set-up budget, until one of the two is clearly ahead.
"""

from collections.abc import Iterator

from ubongo.exact.jit.resumable import Search

from .blackboard import Blackboard
from .strategy import Setup, Strategy
from .tuning import Tuning


def sample_effort(board: Blackboard, tuning: Tuning) -> float:
    """The work that a sample deserves now. That is none if a tree's size would decide nothing."""
    if not board.tree_size_decides:
        return 0
    return min(board.setup_budget * tuning.sample_share, tuning.longest_turn)


def offer_sample(owner: Strategy, kernel: Search, effort: float) -> Iterator[Setup]:
    """Offer a sample of this effort, if that is much more than the kernel's best so far had."""

    def take() -> float:
        work = kernel.estimate(effort)
        owner.report = kernel.report()
        return work

    if effort > owner.tuning.growth * kernel.effort:
        yield Setup("a sample of its tree", owner.tuning.sample_price, take)
