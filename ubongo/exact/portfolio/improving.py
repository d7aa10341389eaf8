"""How long to go on looking for a better order of the items, ahead of a sweep."""

from ubongo.exact.orders.order import Orders

from .tuning import Tuning


def improve_orders(
    orders: Orders, tuning: Tuning, most_work: float, searched: float | None = None
) -> None:
    """Try more orders until `orders.work` reaches `most_work`, or further trials would not pay.

    `searched` is the work that the search has done so far. A caller that has not begun, and will
    run a sweep to its end, leaves it out: the work expected of that sweep then stands in for it.
    """
    while orders.work < most_work and _is_worth_another_trial(orders, tuning, searched):
        orders.improve()


def _is_worth_another_trial(orders: Orders, tuning: Tuning, searched: float | None) -> bool:
    sweep_work = orders.for_sweep.sweep_work
    if searched is None:
        searched = sweep_work
    # A better order can save no more than the search costs, so trials get a share of that.
    affordable = tuning.order_share * max(sweep_work, searched)
    # Trials stop once they have long brought no gain, but a long search allows them a little more.
    promising = tuning.order_patience * orders.last_gain + searched / tuning.trust
    return orders.work < min(affordable, promising)
