"""A refutation in words, and what to show on each cell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations

from ubongo.base.control import Control
from ubongo.base.wording import brief, listed, plural, printable
from ubongo.exact.refutation.claim import Claim, is_shading
from ubongo.grids.grid import Cell
from ubongo.model.puzzle import Puzzle, without_clues

from .checking import Stock, stocks_of
from .shadings import name_of

NO_FIT = "the tiles have enough cells, but do not fit the region"

_MOST_LISTED = 10  # More cells than this are left to the picture.


def argument(proof: Claim) -> str:
    """The proof in words."""
    if proof.kind == "area":
        return about_sizes(proof.puzzle)
    sentences = []
    if proof.puzzle.clues:
        sentences.append("Lay the clues, and take what is left.")
    if proof.puzzle.banned:
        sentences.append("Leave out the banned places.")
    return " ".join([*sentences, _main_argument(proof)])


def _main_argument(proof: Claim) -> str:
    """The sentences that follow those about clues and bans."""
    match proof.kind:
        case "no-room":
            return f"Tile {printable(str(proof.tile))} must be used, but it fits nowhere."
        case "dead-cell":
            every = "Every cell that is not optional" if proof.puzzle.optional else "Every cell"
            return f"{every} must be covered, but no tile fits over {_cells(proof.cells)}."
        case "search":
            return f"A complete search shows that {NO_FIT}."
    every_stock = stocks_of(proof.puzzle, Control())
    stocks = {name: stock for name, stock in every_stock.items() if stock.spots}
    if proof.kind == "parity":
        return _by_parity(proof, stocks)
    return _by_counting(proof, stocks) if is_shading(proof) else _by_weights(proof, stocks)


def about_sizes(puzzle: Puzzle) -> str:
    """What to say of a puzzle whose sizes cannot add up."""
    start = "besides the clues, " if puzzle.clues else ""
    rest = without_clues(puzzle)
    area = len(rest.region)
    least_area = area - len(rest.optional)
    required = sum(len(tile.shape) for tile in rest.tiles)
    if rest.spares and required <= area:
        cells = (
            f"{least_area:,} to {plural(area, 'cell')}" if rest.optional else plural(area, "cell")
        )
        return f"{start}no choice of the tiles has the {cells} of the region"
    is_short = rest.optional and required < area
    size = f"at least {least_area:,} to cover" if is_short else f"{area:,}"
    return f"{start}the tiles have {plural(required, 'cell')}, but the region has {size}"


def marked(proof: Claim) -> frozenset[Cell]:
    """The cells that a picture of the proof points out."""
    return proof.cells.union(cell for cell, weight in proof.weights.items() if weight)


def _by_parity(proof: Claim, stocks: Mapping[str, Stock]) -> str:
    """A proof by parity, in words. A tile has one parity in all its spots, so any spot tells it."""
    ones = dict.fromkeys(proof.cells, 1)
    odd_tiles = [name for name, stock in stocks.items() if min(stock.sums(ones)) % 2]
    if not odd_tiles:
        each = "each tile covers an even number of shaded cells"
    elif len(odd_tiles) == len(stocks):
        each = "each tile covers an odd number of shaded cells"
    else:
        each = (
            f"{_tiles(odd_tiles)} covers an odd number of shaded cells, and any other tile an even"
            " number"
        )
    odd_copies = sum(stocks[name].low for name in odd_tiles)
    they_make = f"{odd_copies:,} odd numbers make" if odd_copies > 1 else "that makes"
    total = "odd" if odd_copies % 2 else "even"
    return (
        f"{_shade(proof)} Wherever it lies, {each}. In all, {they_make} an {total} number, but the"
        f" region has {len(proof.cells):,}."
    )


def _by_counting(proof: Claim, stocks: Mapping[str, Stock]) -> str:
    """A proof by equal weights, told as a count: the shaded cells are too few, or too many."""
    shaded = marked(proof)
    ones = dict.fromkeys(shaded, 1)
    amounts = {name: stock.sums(ones) for name, stock in stocks.items()}
    has_too_few = max(proof.weights.values(), default=0) > 0
    if has_too_few:
        bound = "at least"
        extremes = {name: min(covered) for name, covered in amounts.items()}
        copies = {name: stock.low for name, stock in stocks.items()}
    else:
        bound = "at most"
        extremes = {name: max(covered) for name, covered in amounts.items()}
        copies = {name: stock.high for name, stock in stocks.items()}

    is_exact = all(len(covered) == 1 for covered in amounts.values())
    each = _each(extremes, "exactly" if is_exact else bound, "shaded cell")
    # If all the tiles cover the same number of unshaded cells too, that number is given as well.
    sizes = {len(stock.spots[0]) for stock in stocks.values()}
    if is_exact and len(sizes) == len(set(extremes.values())) == 1:
        each += f" and {plural(min(sizes) - min(extremes.values()), 'other')}"

    total = sum(copies[name] * extremes[name] for name in stocks)
    would_cover = f"{total:,}" if is_exact and not proof.puzzle.spares else f"{bound} {total:,}"
    region_has = f"only {len(shaded):,}" if has_too_few else f"{len(shaded):,}"
    return (
        f"{_shade(proof)} Wherever it lies, {each}. So the {plural(sum(copies.values()), 'tile')}"
        f" would cover {would_cover}, but the region has {region_has}."
    )


def _by_weights(proof: Claim, stocks: Mapping[str, Stock]) -> str:
    """A proof by different weights, in words: the tiles would cover more than the region weighs."""
    lightest = {name: min(stock.sums(proof.weights)) for name, stock in stocks.items()}
    total = sum(stock.least(proof.weights) for stock in stocks.values())
    return (
        f"{_weigh(proof)} Wherever it lies, {_each(lightest, 'a weight of at least')}. So the tiles"
        f" would cover at least {total:,}, but the region weighs {sum(proof.weights.values()):,}."
    )


def _weigh(proof: Claim) -> str:
    """The sentence that tells the reader what each cell weighs."""
    region = without_clues(proof.puzzle).region
    cells_of = defaultdict(list)  # By weight.
    for cell in region:
        cells_of[proof.weights.get(cell, 0)].append(cell)
    if len(cells_of) == 2:
        for dark, light in permutations(cells_of):
            if name := name_of(frozenset(cells_of[dark]), region):
                return f"Shade {name}, and let a shaded cell weigh {dark} and any other {light}."
    if len(marked(proof)) > _MOST_LISTED:
        return "Give the cells the weights in the picture."
    weights = sorted(cells_of.keys() - {0}, reverse=True)
    given = "; ".join(f"{weight} to {_cells(cells_of[weight])}" for weight in weights)
    return f"Give the weight {given}; and 0 to any other cell."


def _shade(proof: Claim) -> str:
    """The sentence that tells the reader which cells to shade."""
    shaded = marked(proof)
    region = without_clues(proof.puzzle).region
    if name := name_of(shaded, region):
        return f"Shade {name}: {len(shaded):,} of the {plural(len(region), 'cell')}."
    if len(shaded) > _MOST_LISTED:
        return f"Shade the {plural(len(shaded), 'cell')} in the picture."
    return f"Shade {_cells(shaded)}."


def _each(amounts: Mapping[str, int], bound: str, noun: str = "") -> str:
    """Say how much each tile covers. Tiles with the same amount share a clause.

    An example is "each of A and B covers at most 2 shaded cells; tile C at most 1".
    """
    names_of: dict[int, list[str]] = defaultdict(list)
    for name, amount in amounts.items():
        names_of[amount].append(name)
    largest, *smaller = sorted(names_of, reverse=True) or [0]
    subject = _tiles(names_of[largest]) if smaller else "each tile"
    clauses = [f"{subject} covers {bound} {plural(largest, noun) if noun else largest}"]
    short_bound = bound.removeprefix("a weight of ")
    clauses += [f"{_tiles(names_of[amount])} {short_bound} {amount:,}" for amount in smaller]
    return "; ".join(clauses)


def _tiles(names: Sequence[str]) -> str:
    return f"{'each of' if len(names) > 1 else 'tile'} {listed(map(printable, names))}"


def _cells(cells: Iterable[Cell]) -> str:
    return listed(map(brief, sorted(cells)))
