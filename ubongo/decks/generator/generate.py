"""Seeded decks and single puzzles. The same seed gives the same result in every process."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from random import Random
from statistics import median
from string import ascii_uppercase
from typing import NamedTuple

from ubongo.base import checks
from ubongo.base.control import Cancel, Control, OnProgress, in_portions, portion, report_finished
from ubongo.base.errors import GenerationFailed, InvalidValue
from ubongo.base.seeds import seed_text
from ubongo.base.wording import plural
from ubongo.exact.backends.registry import DEFAULT
from ubongo.exact.spreading import spread
from ubongo.formats.tiles import load_tiles
from ubongo.grids.known import in_layers
from ubongo.model.deck import Board, Deck
from ubongo.model.puzzle import Puzzle
from ubongo.model.tile import Tile, TileSet, any_solid, grid_of_tiles

from .arrange import SPREAD, Graded, choose_boards, choose_rolls, unfairness
from .regions import Recipe, varied

_LARGEST_TASK = 10  # tiles
_TRIES = 120  # regions, for one that is kept
_PUZZLE_TRIES = 80
_ROUNDS = 10
_GRADED = 5  # sets on each region, for each roll
_CLOSE_ENOUGH = 1.15  # A single puzzle's difficulty is within this factor of the request.


class _Request(NamedTuple):
    """A search for one region, for one side of the deck."""

    side: int
    recipe: Recipe
    seed: str


def generate_deck(
    seed: int | str,
    *,
    tiles: Iterable[Tile] | Mapping[str, Tile] | None = None,
    boards: int = 9,
    sizes: Sequence[int] = (4, 5),
    rolls: int = 20,
    extent: int | None = None,
    layers: int | None = None,
    executor: Executor | None = None,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Deck:
    """A graded deck with one cover for each task; by default, in the form of the Duel.

    There is a side (A, B, ...) for each of `sizes`, the number of tiles in its tasks, with `boards`
    boards of `rolls` rolls. Regions fit in `extent` cells each way, by default 6 or what the tiles
    need. With `layers`, or solid tiles, they are footprints that high (by default 2). Raises
    `GenerationFailed`, with the reason, if a bounded search does not meet the request. An
    `executor` or `workers` does not change the result. Much of the work is Python's, so processes
    gain more than threads.
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    seed, box = seed_text(seed), TileSet(load_tiles() if tiles is None else tiles)
    boards = checks.integer(boards, "the number of boards on a side", 1, 1000)
    rolls = checks.integer(rolls, "the number of rolls", 1, 1000)
    listed = checks.listed(sizes, len(ascii_uppercase), "sizes of task")
    if not listed:
        raise InvalidValue("a deck needs at least one size of task")
    recipes = [_recipe(box, size, extent, layers) for size in listed]
    for recipe in recipes:
        _check_enough_sets(recipe, rolls)
    is_duel = (listed, boards, rolls, extent, layers) == ([4, 5], 9, 20, None, None)
    must_be_fair = is_duel and box == load_tiles()

    pools: list[list[Graded]] = [[] for _ in recipes]
    reason, work = None, partial(_graded_region, rolls)
    for attempt in range(5 * _ROUNDS if must_be_fair else _ROUNDS):
        requests = [
            _Request(side, recipe, f"{seed}/{attempt}/{side}/{number}")
            for side, recipe in enumerate(recipes)
            for number in range(boards + 3 if attempt == 0 or not must_be_fair else 2)
        ]
        with closing(spread(work, requests, [DEFAULT], control, executor)) as results:
            # With one portion to spare, progress stays short of the end until a deck is found.
            portions = in_portions(results, [1] * (len(requests) + 1), control)
            for request, graded in zip(requests, portions, strict=False):
                pools[request.side] += graded
        sides = choose_boards(pools, boards, rolls, control)
        if short := [k for k, side in enumerate(sides) if len(side) < boards]:
            reason = _shortage(recipes[short[0]], found := len(sides[short[0]]), boards, rolls)
            if attempt and not found:
                break
            continue
        sides = choose_rolls(sides, rolls, control)
        if not (reason := unfairness(sides, list(box)) if must_be_fair else None):
            report_finished(control)
            return _deck(seed, box, sides)
    raise GenerationFailed(f"no deck was found: {reason}")


def generate_puzzle(
    seed: int | str,
    difficulty: float = 15,
    *,
    tiles: Iterable[Tile] | Mapping[str, Tile] | None = None,
    timeout: float | None = None,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Puzzle:
    """A fresh puzzle with one cover, whose `difficulty` is within 15% of the one asked for.

    The seed may be text, such as a date for a daily puzzle. With the Duel's tiles, the default,
    about 5 is very easy and 50 hard. Raises `GenerationFailed` if a bounded search finds none.

    >>> count(generate_puzzle("2027-01-01", difficulty=20))
    1
    """
    control = Control(timeout=timeout, cancel=cancel, progress=progress)
    random, box = Random(seed_text(seed)), TileSet(load_tiles() if tiles is None else tiles)
    if (aim := checks.finite(difficulty, "the difficulty")) < 1:
        raise InvalidValue(f"the difficulty must be at least 1, not {aim:g}")
    largest = max(1, min(len(box.pieces), _LARGEST_TASK - 2))
    size, closest = min(4, largest), None
    for tried in range(_PUZZLE_TRIES):
        recipe = _recipe(box, size, None, None)
        with portion(tried / _PUZZLE_TRIES, 0, control):
            region, selections = recipe.find(1, 10, random, control)
        graded = recipe.grade(region, random.sample(selections, min(len(selections), 8)), control)
        for selection, grade in graded.items():
            if aim / _CLOSE_ENOUGH <= grade <= aim * _CLOSE_ENOUGH:
                report_finished(control)
                return Puzzle(region, [box[name] for name in selection])
        grades = list(graded.values())
        closest = min([*grades, *filter(None, [closest])], key=lambda d: abs(d - aim), default=None)
        if not grades or median(grades) > 1.5 * aim:
            size = max(size - 1, 1)
        elif median(grades) < aim / 1.5:
            size = min(size + 1, largest)
    found = f"the closest had {closest:.1f}" if closest else "none had just one cover"
    raise GenerationFailed(f"no puzzle of difficulty {aim:g} was found with these tiles: {found}")


def _recipe(tiles: TileSet, size: int, extent: int | None, layers: int | None) -> Recipe:
    size = checks.integer(size, "the number of tiles in a task", 1, _LARGEST_TASK)
    if size > len(tiles.pieces):
        raise InvalidValue(f"a task of {size} tiles needs more than the set's {len(tiles.pieces)}")
    if layers is None and any_solid(tiles):
        layers = 2
    layers = None if layers is None else checks.integer(layers, "the number of layers", 1, 100)
    if layers:
        in_layers(grid_of_tiles(tiles))  # It refuses a grid that has none.
    if extent is not None:
        extent = checks.integer(extent, "the extent", 1, 100)
        area = sum(sorted(len(tile.shape) for tile in tiles.pieces)[:size])
        if area * grid_of_tiles(tiles).cell_area > extent * extent * (layers or 1):
            raise InvalidValue(
                f"{size} tiles have {area} cells or more: too many for extent {extent}"
            )
    return Recipe(tiles, size, extent, layers)


def _check_enough_sets(recipe: Recipe, rolls: int) -> None:
    if (sets := math.comb(len(recipe.tiles.pieces), recipe.size)) < rolls:
        raise InvalidValue(
            f"{plural(rolls, 'roll')} need as many different sets of {plural(recipe.size, 'tile')},"
            f" but the tiles make at most {sets:,}"
        )


def _graded_region(rolls: int, request: _Request, control: Control) -> list[Graded]:
    """The first region with plenty of sets, or else the best, with a varied sample graded."""
    recipe, random = request.recipe, Random(request.seed)
    region, selections = recipe.find(_GRADED * rolls, _TRIES, random, control)
    if len(selections) < rolls:
        return []
    sample = random.sample(selections, min(len(selections), 4 * _GRADED * rolls))
    chosen = varied(sample, _GRADED * rolls, Counter(), control)
    return [Graded(region, recipe.grade(region, chosen, control))]


def _shortage(recipe: Recipe, found: int, boards: int, rolls: int) -> str:
    return (
        f"of the {plural(boards, 'region')} needed, {found} turned up with"
        f" {plural(rolls, 'set')} of {plural(recipe.size, 'tile')} that have one cover each and are"
        f" within a factor of {SPREAD} in difficulty; try fewer rolls or boards, or another size"
    )


def _deck(seed: str, tiles: TileSet, sides: list[list[Graded]]) -> Deck:
    boards = [
        Board(f"{letter}{number}", region, selections, tiles)
        for letter, side in zip(ascii_uppercase, sides, strict=False)
        for number, (region, selections) in enumerate(side, 1)
    ]
    return Deck(tiles, boards, f"Generated from seed {seed}")
