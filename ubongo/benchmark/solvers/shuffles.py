"""A problem with its items and options in another order, to show how much of a time is luck."""

from __future__ import annotations

from random import Random

import numpy as np

from ubongo.exact.problem.derived import with_options
from ubongo.exact.problem.exact_cover import ExactCover, extensions_of, unchecked_problem


def shuffled(problem: ExactCover, seed: int) -> ExactCover:
    """The same problem in a seeded order. Its secondary items come last."""
    option_order = Random(seed).sample(range(problem.n_options), problem.n_options)
    item_order = Random(seed).sample(range(problem.n_items), problem.n_items)
    is_secondary = ((problem.low == 0) & (problem.high == 1)).tolist()
    item_order.sort(key=lambda item: is_secondary[item])

    reordered = with_options(problem, np.array(option_order, np.int64))
    new_number_of_item = np.argsort(item_order)
    return unchecked_problem(
        tuple(problem.labels[item] for item in item_order),
        reordered.starts,
        new_number_of_item[reordered.entries],
        reordered.low[item_order],
        reordered.high[item_order],
        extensions_of(reordered),
    )
