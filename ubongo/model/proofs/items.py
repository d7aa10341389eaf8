"""Checks and words a refutation of an exact cover, from its public members and with no solver."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Any, Protocol, cast, runtime_checkable

from ubongo.base.control import Control, watched
from ubongo.base.wording import brief, listed
from ubongo.exact.refutation.claim import Claim


@runtime_checkable
class Problem(Protocol):
    """An `ExactCover`, which is out of this layer's sight."""

    labels: Any
    low: Any
    high: Any
    colors: Any

    def numbered_options(self) -> Any: ...


def holds(proof: Claim, control: Control) -> bool:
    problem = cast(Problem, proof.puzzle)
    labels, colors = problem.labels, iter(problem.colors.tolist())
    low, high = (dict(zip(labels, b.tolist(), strict=True)) for b in (problem.low, problem.high))
    options = [
        {labels[item]: next(colors) for item in items}
        for items in watched(problem.numbered_options(), control)
    ]
    cells, weights = proof.cells, proof.weights
    if not low.keys() >= {*cells, *weights}:
        return False
    match proof.kind:
        case "dead-cell":
            held = Counter(item for option in options for item in option)
            return bool(cells) and all(held[item] < low[item] for item in cells)
        case "parity":
            is_even = all(len(cells.intersection(one)) % 2 == 0 for one in options)
            is_fixed = all(low[item] == high[item] for item in cells)
            return is_even and is_fixed and sum(low[item] for item in cells) % 2 == 1
        case "weights":
            high |= {item: len(options) for one in options for item in one if one[item]}
            most = sum(w * (high if w > 0 else low)[item] for item, w in weights.items())
            each = (sum([weights.get(item, 0) for item in one]) for one in options)
            return most < 0 <= min(watched(each, control), default=0)
    return proof.kind == "search" and not _has_solution(options, low, high, control)


def argument(proof: Claim) -> str:
    items = listed(sorted(map(brief, proof.cells)))
    match proof.kind:
        case "dead-cell":
            return f"Too few options hold {items}."
        case "parity":
            return (
                f"Mark {items}. Each option holds an even number of marked items, but between them"
                " they must be covered an odd number of times."
            )
        case "weights":
            given = listed(f"{brief(w)} to {brief(item)}" for item, w in proof.weights.items())
            return (
                f"Give the weight {given}, and 0 to any other item. No option weighs less than 0,"
                " but the items of a solution would."
            )
    return "A complete search shows that there is no solution."


def _has_solution(
    options: list[dict[Any, int]], low: dict[Any, int], high: dict[Any, int], control: Control
) -> bool:
    """Take an option of the item that can spare the fewest, or leave it out. Sets are integers."""
    holders, agreeing = defaultdict[Any, int](int), defaultdict[Any, int](int)
    options = [option for option in options if all(map(high.get, option))]
    for number, option in enumerate(watched(options, control)):
        for item, color in option.items():
            holders[item] |= 1 << number
            agreeing[item, color] |= bool(color) << number
    stack = [((1 << len(options)) - 1, Counter[Any]())]
    while stack:
        control.check()
        left, covered = stack.pop()
        if not (needs := {i: n - covered[i] for i, n in low.items() if n > covered[i]}):
            return True
        item = min(needs, key=lambda i: (holders[i] & left).bit_count() - needs[i])
        if (choices := holders[item] & left).bit_count() >= needs[item]:
            left ^= 1 << (number := choices.bit_length() - 1)
            stack.append((left, covered))
            covered = covered + Counter(list(options[number]))
            for item, color in options[number].items():
                if color or covered[item] == high[item]:
                    left &= ~holders[item] | agreeing[item, color]
            stack.append((left, covered))
    return False
