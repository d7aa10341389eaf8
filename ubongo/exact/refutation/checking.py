"""Tests a proof about an exact cover, and puts it into words.

It uses only the problem's public members, and nothing of the solver or of the code that found the
proof.
"""

from __future__ import annotations

from collections import Counter

from ubongo.base.control import Control, watched
from ubongo.base.wording import brief, listed
from ubongo.exact.problem.exact_cover import ExactCover

from .claim import Claim
from .plain_search import Option, has_solution


def holds(proof: Claim, control: Control) -> bool:
    """Whether the proof shows that its problem has no solution."""
    problem: ExactCover = proof.puzzle
    numbers = {label: number for number, label in enumerate(problem.labels)}
    if not numbers.keys() >= {*proof.cells, *proof.weights}:
        return False
    marked = {numbers[label] for label in proof.cells}
    weights = {numbers[label]: weight for label, weight in proof.weights.items()}
    bounds = list(zip(problem.low.tolist(), problem.high.tolist(), strict=True))
    # `problem.colors` has a colour, or 0, for each item of each option in turn.
    colors = iter(problem.colors.tolist())
    options: list[Option] = [
        {item: next(colors) for item in items}
        for items in watched(problem.numbered_options(), control)
    ]
    match proof.kind:
        case "dead-cell":
            holders = Counter(item for option in options for item in option)
            return bool(marked) and all(holders[item] < bounds[item][0] for item in marked)
        case "parity":
            return _has_wrong_parity(marked, options, bounds)
        case "weights":
            return _is_too_light(weights, options, bounds, control)
        case "search":
            return not has_solution(options, bounds, control)
    return False  # The other kinds speak of tiles.


def _has_wrong_parity(
    marked: set[int], options: list[Option], bounds: list[tuple[int, int]]
) -> bool:
    """Whether each option holds an even number of marked items, and yet they need an odd total."""
    if any(len(marked.intersection(option)) % 2 for option in options):
        return False
    marked_bounds = [bounds[item] for item in marked]
    are_fixed = all(low == high for low, high in marked_bounds)
    return are_fixed and sum(low for low, _ in marked_bounds) % 2 == 1


def _is_too_light(
    weights: dict[int, int], options: list[Option], bounds: list[tuple[int, int]], control: Control
) -> bool:
    """Whether no option weighs less than nothing, and yet the items do, even at their heaviest."""
    colored = {item for option in options for item, color in option.items() if color}
    heaviest = 0
    for item, weight in weights.items():
        low, high = bounds[item]
        most = len(options) if item in colored else high
        heaviest += weight * (most if weight > 0 else low)
    option_weights = (sum([weights.get(item, 0) for item in option]) for option in options)
    return heaviest < 0 <= min(watched(option_weights, control), default=0)


def argument(proof: Claim) -> str:
    """The proof in words."""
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
            pairs = proof.weights.items()
            given = listed(f"{brief(weight)} to {brief(item)}" for item, weight in pairs)
            return (
                f"Give the weight {given}, and 0 to any other item. No option weighs less than 0,"
                " but the items of a solution would."
            )
    return "A complete search shows that there is no solution."
