"""How long to go on looking for a better order of the items, and when a sweep moves to it."""

from ubongo.exact.orders.order import Order, Orders
from ubongo.exact.work import Goal

from .blackboard import Blackboard
from .tuning import Tuning


def is_whole_count(goal: Goal, board: Blackboard) -> bool:
    """Whether all solutions are to be counted, or more than a tree could reach within the budget.

    A tree takes at least a unit of work for each. A sweep gains nothing from a limit, so only in a
    whole count does it deserve much work, or a good order.
    """
    if goal.listing:
        return False
    return goal.limit is None or goal.limit > board.setup_budget


def affordable_work(orders: Orders, tuning: Tuning, searched: float = 0) -> float:
    """A better order can save no more than the search costs, so trials get a share of that."""
    sweep_work = orders.correction * orders.for_sweep.sweep_work
    return tuning.order_share * max(sweep_work, searched)


def improve_orders(orders: Orders, tuning: Tuning, allowance: float, searched: float = 0) -> float:
    """Try more orders, until the allowance is spent or trials would not pay. Return the work.

    `searched` is the work that the search has done so far, if it has begun.
    """
    before = orders.work
    while True:
        # Trials stop once they have long brought no gain, but a long search allows them more.
        promising = max(tuning.order_patience * orders.last_gain, tuning.order_share * allowance)
        most_work = min(before + allowance, promising, affordable_work(orders, tuning, searched))
        if orders.work + orders.trial_work > most_work:
            return orders.work - before
        orders.improve()


def is_worth_restarting(old: Order, new: Order, work: float, remaining: float) -> bool:
    """Whether a sweep with this much work done and left would end sooner afresh in a new order."""
    if new.spread >= old.spread:
        return False
    relative_cost: float = 2 ** (new.spread - old.spread)  # A spread is a logarithm.
    redone = relative_cost * work
    saved = (1 - relative_cost) * remaining
    return redone < saved
