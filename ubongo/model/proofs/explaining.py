"""A refutation in words, and what to show on each cell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations

from ubongo.base.control import Control
from ubongo.base.wording import brief, listed, plural, printable
from ubongo.exact.refutation.claim import Claim
from ubongo.grids.grid import Cell
from ubongo.model.puzzle import Puzzle, unlaid

from .checking import Stock, stocks_of
from .shadings import name_of

NO_FIT = "the tiles have enough cells, but do not fit the region"

_MOST_LISTED = 10


def argument(proof: Claim) -> str:
    if proof.kind == "area":
        return about_sizes(proof.puzzle)
    notes = ["Lay the clues, and take what is left. "] * bool(proof.puzzle.clues)
    notes += ["Leave out the banned places. "] * bool(proof.puzzle.banned)
    return "".join([*notes, _argument(proof)])


def _argument(proof: Claim) -> str:
    match proof.kind:
        case "no-room":
            return f"Tile {printable(str(proof.tile))} must be used, but it fits nowhere."
        case "dead-cell":
            every = "Every cell that is not optional" if proof.puzzle.optional else "Every cell"
            return f"{every} must be covered, but no tile fits over {_cells(proof.cells)}."
        case "search":
            return f"A complete search shows that {NO_FIT}."
    stocks = {n: s for n, s in stocks_of(proof.puzzle, Control()).items() if s.spots}
    if proof.kind == "parity":
        return _by_parity(proof, stocks)
    return _by_counting(proof, stocks) if is_shading(proof) else _by_weights(proof, stocks)


def about_sizes(puzzle: Puzzle) -> str:
    """What to say of a puzzle whose sizes cannot add up."""
    rest, start = unlaid(puzzle), "besides the clues, " * bool(puzzle.clues)
    area, needed = len(rest.region), sum(len(tile.shape) for tile in rest.tiles)
    least = f" at least {area - len(rest.optional):,} to cover" * bool(rest.optional)
    if needed > area or not rest.spares:
        size = least if least and needed < area else f" {area:,}"
        return f"{start}the tiles have {plural(needed, 'cell')}, but the region has{size}"
    cells = f"{area - len(rest.optional):,} to " * bool(least) + plural(area, "cell")
    return f"{start}no choice of the tiles has the {cells} of the region"


def marked(proof: Claim) -> frozenset[Cell]:
    """The cells that a picture of the proof points out."""
    return proof.cells.union(cell for cell, weight in proof.weights.items() if weight)


def is_shading(proof: Claim) -> bool:
    """Whether the marked cells are all alike, so that they need no numbers."""
    return len(set(proof.weights.values()) - {0}) <= 1


def _by_parity(proof: Claim, stocks: Mapping[str, Stock]) -> str:
    ones = dict.fromkeys(proof.cells, 1)
    odd = {name: stock for name, stock in stocks.items() if min(stock.sums(ones)) % 2}
    copies, others = sum(stock.low for stock in odd.values()), len(stocks) - len(odd)
    if not odd or not others:
        each = f"each tile covers an {'odd' if odd else 'even'} number of shaded cells"
    else:
        each = f"{_tiles(list(odd))} covers an odd number of shaded cells, and any other tile an"
        each += " even number"
    number = f"{copies:,} odd numbers make" if copies > 1 else "that makes"
    return (
        f"{_shade(proof)} Wherever it lies, {each}. In all, {number} an"
        f" {'odd' if copies % 2 else 'even'} number, but the region has {len(proof.cells):,}."
    )


def _by_counting(proof: Claim, stocks: Mapping[str, Stock]) -> str:
    shaded, is_too_few = marked(proof), max(proof.weights.values(), default=0) > 0
    ones = dict.fromkeys(shaded, 1)
    sums = {name: stock.sums(ones) for name, stock in stocks.items()}
    limits = {name: min(each) if is_too_few else max(each) for name, each in sums.items()}
    copies = {name: stock.low if is_too_few else stock.high for name, stock in stocks.items()}
    total = sum(copies[name] * limits[name] for name in stocks)
    bound = "at least" if is_too_few else "at most"
    exact = all(len(each) == 1 for each in sums.values())
    each = _each(limits, "exactly" if exact else bound, "shaded cell")
    sizes = {len(stock.spots[0]) for stock in stocks.values()}
    if exact and len(sizes) == len(set(limits.values())) == 1:
        each += f" and {plural(min(sizes) - min(limits.values()), 'other')}"
    return (
        f"{_shade(proof)} Wherever it lies, {each}. So the"
        f" {plural(sum(copies.values()), 'tile')} would cover"
        f" {'' if exact and not proof.puzzle.spares else bound + ' '}{total:,},"
        f" but the region has {'only ' * is_too_few}{len(shaded):,}."
    )


def _by_weights(proof: Claim, stocks: Mapping[str, Stock]) -> str:
    lightest = {name: min(stock.sums(proof.weights)) for name, stock in stocks.items()}
    total = sum(stock.least(proof.weights) for stock in stocks.values())
    return (
        f"{_weigh(proof)} Wherever it lies, {_each(lightest, 'a weight of at least')}. So the tiles"
        f" would cover at least {total:,}, but the region weighs {sum(proof.weights.values()):,}."
    )


def _weigh(proof: Claim) -> str:
    region, cells_of = unlaid(proof.puzzle).region, defaultdict(list)
    for cell in region:
        cells_of[proof.weights.get(cell, 0)].append(cell)
    for dark, light in permutations(cells_of) if len(cells_of) == 2 else ():
        if name := name_of(frozenset(cells_of[dark]), region):
            return f"Shade {name}, and let a shaded cell weigh {dark} and any other {light}."
    if len(marked(proof)) > _MOST_LISTED:
        return "Give the cells the weights in the picture."
    given = (f"{w} to {_cells(cells_of[w])}" for w in sorted(cells_of, reverse=True) if w)
    return f"Give the weight {'; '.join(given)}; and 0 to any other cell."


def _shade(proof: Claim) -> str:
    shaded, region = marked(proof), unlaid(proof.puzzle).region
    if name := name_of(shaded, region):
        return f"Shade {name}: {len(shaded):,} of the {plural(len(region), 'cell')}."
    if len(shaded) > _MOST_LISTED:
        return f"Shade the {plural(len(shaded), 'cell')} in the picture."
    return f"Shade {_cells(shaded)}."


def _each(amounts: Mapping[str, int], bound: str, noun: str = "") -> str:
    """For example "each of A and B covers at most 2 shaded cells, and C at most 1"."""
    names_of: dict[int, list[str]] = defaultdict(list)
    for name, amount in amounts.items():
        names_of[amount].append(name)
    (first, names), *others = sorted(names_of.items(), reverse=True) or [(0, [])]
    start = f"{_tiles(names) if others else 'each tile'} covers {bound}"
    rest = [f"{_tiles(names)} {bound.removeprefix('a weight of ')} {n:,}" for n, names in others]
    return "; ".join([f"{start} {plural(first, noun) if noun else first}", *rest])


def _tiles(names: Sequence[str]) -> str:
    return f"{'each of' if len(names) > 1 else 'tile'} {listed(map(printable, names))}"


def _cells(cells: Iterable[Cell]) -> str:
    return listed(map(brief, sorted(cells)))
