"""Generates decks and single puzzles. The same seed gives the same result in every process."""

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

from .arrange import (
    DIFFICULTY_SPREAD,
    GradedRegion,
    choose_boards,
    choose_rolls,
    take_varied,
    unfairness,
)
from .regions import Recipe

# A caller may ask for no more than these.
_MOST_BOARDS_ON_A_SIDE = 1000
_MOST_ROLLS = 1000
_MOST_TILES_IN_A_TASK = 10
_MOST_LAYERS = 100
_LARGEST_EXTENT = 100

_DEFAULT_LAYERS = 2  # A region for solid tiles is this high, unless the caller says.

# A deck is searched for in rounds. Each adds some regions to every side's pool, and then tries to
# make a deck of the pools. A round adds a few more regions than a side has boards, for choice.
_ROUNDS = 10
_SPARE_REGIONS = 3
# A deck that must be fair may have boards enough and still fail, and any new region may mend that.
# So its rounds after the first are small, and it gets more of them.
_ROUNDS_FOR_A_FAIR_DECK = 50
_REGIONS_IN_A_SMALL_ROUND = 2
# Each region in a pool is the best of up to this many tries.
_TRIES_FOR_A_DECK_REGION = 120
# Only selections of like difficulty can share a table, so this many are graded for each roll. They
# are picked for the variety of their tiles, from a random sample that has this many for each roll.
_GRADED_FOR_A_ROLL = 5
_SAMPLED_FOR_A_ROLL = 20

# A single puzzle is searched for in rounds too. Each finds one region, in a few tries, and grades a
# few of its selections. The first one within this factor of the wanted difficulty is the puzzle.
_CLOSE_ENOUGH = 1.15
_PUZZLE_ROUNDS = 80
_TRIES_FOR_A_PUZZLE_REGION = 10
_GRADED_IN_A_PUZZLE_ROUND = 8
# The first round's tasks have as many tiles as those of the Duel's easier side. When a round misses
# the difficulty by more than this factor, the next has a tile more or fewer.
_FIRST_PUZZLE_SIZE = 4
_LARGEST_PUZZLE_SIZE = 8
_FAR_OFF = 1.5


class _Request(NamedTuple):
    """A job: to find one region for the side of the deck that has this index."""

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
    """A deck with one cover for each task, and boards that rise in difficulty.

    By default it has the form of the Duel. There is a side (A, B, ...) for each of `sizes`, which
    is the number of tiles in that side's tasks. A side has `boards` boards of `rolls` rolls each.
    Regions fit in `extent` cells each way, by default 6 or what the tiles need. With `layers`, or
    with solid tiles, each region is a footprint that many layers high (by default 2). With tiles of
    balls it is a heap, in which each ball is on the table or rests on four others.

    Raises `GenerationFailed`, with the reason, if a bounded search does not meet the request. An
    `executor` or `workers` does not change the result. Much of the work is done in Python, so
    processes gain more than threads.
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    seed = seed_text(seed)
    tile_set = TileSet(load_tiles() if tiles is None else tiles)
    boards = checks.integer(boards, "the number of boards on a side", 1, _MOST_BOARDS_ON_A_SIDE)
    rolls = checks.integer(rolls, "the number of rolls", 1, _MOST_ROLLS)
    sizes = checks.listed(sizes, len(ascii_uppercase), "sizes of task")
    if not sizes:
        raise InvalidValue("a deck needs at least one size of task")
    recipes = [_checked_recipe(tile_set, size, extent, layers) for size in sizes]
    for recipe in recipes:
        _check_enough_selections(recipe, rolls)

    # Small tile sets often cannot make a fair deck, so only the default deck is held to it.
    has_duel_form = sizes == [4, 5] and boards == 9 and rolls == 20
    must_be_fair = has_duel_form and extent is None and layers is None and tile_set == load_tiles()

    sides = _find_sides(seed, recipes, boards, rolls, must_be_fair, executor, control)
    report_finished(control)
    return _deck(seed, tile_set, sides)


def _find_sides(
    seed: str,
    recipes: list[Recipe],
    boards: int,
    rolls: int,
    must_be_fair: bool,
    executor: Executor | None,
    control: Control,
) -> list[list[GradedRegion]]:
    """The boards of a side for each recipe. Raises `GenerationFailed` when the rounds run out."""
    pools: list[list[GradedRegion]] = [[] for _ in recipes]
    job = partial(_find_graded_region, rolls)
    failure = None
    for round_number in range(_ROUNDS_FOR_A_FAIR_DECK if must_be_fair else _ROUNDS):
        is_small_round = must_be_fair and round_number > 0
        n_regions = _REGIONS_IN_A_SMALL_ROUND if is_small_round else boards + _SPARE_REGIONS
        requests = [
            _Request(side, recipe, f"{seed}/{round_number}/{side}/{number}")
            for side, recipe in enumerate(recipes)
            for number in range(n_regions)
        ]
        with closing(spread(job, requests, [DEFAULT], control, executor)) as results:
            # With one portion to spare, progress stays short of the end until a deck is found.
            portions = in_portions(results, [1] * (len(requests) + 1), control)
            for request, graded in zip(requests, portions, strict=False):
                if graded is not None:
                    pools[request.side].append(graded)

        sides = choose_boards(pools, boards, rolls, control)
        short_sides = [index for index, side in enumerate(sides) if len(side) < boards]
        if short_sides:
            found = len(sides[short_sides[0]])
            failure = _shortage(recipes[short_sides[0]], found, boards, rolls)
            if found == 0 and round_number > 0:
                break  # Two rounds have given this side nothing, so more are unlikely to.
            continue

        sides = choose_rolls(sides, rolls, control)
        failure = unfairness(sides, list(recipes[0].tiles)) if must_be_fair else None
        if failure is None:
            return sides
    raise GenerationFailed(f"no deck was found: {failure}")


def _find_graded_region(rolls: int, request: _Request, control: Control) -> GradedRegion | None:
    """A region with a varied sample of its selections graded, or None if they are too few."""
    recipe = request.recipe
    random = Random(request.seed)
    wanted = _GRADED_FOR_A_ROLL * rolls
    region, selections = recipe.find_region(wanted, _TRIES_FOR_A_DECK_REGION, random, control)
    if len(selections) < rolls:
        return None
    sample = random.sample(selections, min(len(selections), _SAMPLED_FOR_A_ROLL * rolls))
    varied = take_varied(sample, wanted, Counter(), control)
    return GradedRegion(region, recipe.grade(region, varied, control))


def _shortage(recipe: Recipe, found: int, boards: int, rolls: int) -> str:
    """The reason to give when a side has too few regions."""
    return (
        f"of the {plural(boards, 'region')} needed, {found} turned up with"
        f" {plural(rolls, 'set')} of {plural(recipe.task_size, 'tile')} that have one cover each"
        f" and are within a factor of {DIFFICULTY_SPREAD} in difficulty;"
        " try fewer rolls or boards, or another size"
    )


def _deck(seed: str, tiles: TileSet, sides: list[list[GradedRegion]]) -> Deck:
    boards = []
    for letter, side in zip(ascii_uppercase, sides, strict=False):
        for number, graded in enumerate(side, 1):
            table = list(graded.difficulties)
            boards.append(Board(f"{letter}{number}", graded.region, table, tiles))
    return Deck(tiles, boards, f"Generated from seed {seed}")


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
    random = Random(seed_text(seed))
    tile_set = TileSet(load_tiles() if tiles is None else tiles)
    aim = checks.finite(difficulty, "the difficulty")
    if aim < 1:
        raise InvalidValue(f"the difficulty must be at least 1, not {aim:g}")

    largest_size = max(1, min(len(tile_set.pieces), _LARGEST_PUZZLE_SIZE))
    size = min(_FIRST_PUZZLE_SIZE, largest_size)
    misses: list[float] = []  # The difficulties that were not close enough, the latest round first.
    for round_number in range(_PUZZLE_ROUNDS):
        recipe = _checked_recipe(tile_set, size, extent=None, layers=None)
        with portion(round_number / _PUZZLE_ROUNDS, 0, control):
            region, selections = recipe.find_region(1, _TRIES_FOR_A_PUZZLE_REGION, random, control)
        sample = random.sample(selections, min(len(selections), _GRADED_IN_A_PUZZLE_ROUND))
        difficulties = recipe.grade(region, sample, control)
        for selection, grade in difficulties.items():
            if aim / _CLOSE_ENOUGH <= grade <= aim * _CLOSE_ENOUGH:
                report_finished(control)
                return Puzzle(region, [tile_set[name] for name in selection])

        grades = list(difficulties.values())
        misses = grades + misses
        if not grades or median(grades) > aim * _FAR_OFF:
            size = max(size - 1, 1)
        elif median(grades) < aim / _FAR_OFF:
            size = min(size + 1, largest_size)

    if misses:
        closest = min(misses, key=lambda grade: abs(grade - aim))
        reason = f"the closest had {closest:.1f}"
    else:
        reason = "none had just one cover"
    raise GenerationFailed(f"no puzzle of difficulty {aim:g} was found with these tiles: {reason}")


def _checked_recipe(tiles: TileSet, size: int, extent: int | None, layers: int | None) -> Recipe:
    """The recipe for tasks of `size` tiles. A request that plainly cannot be met is refused."""
    size = checks.integer(size, "the number of tiles in a task", 1, _MOST_TILES_IN_A_TASK)
    if size > len(tiles.pieces):
        raise InvalidValue(f"a task of {size} tiles needs more than the set's {len(tiles.pieces)}")
    if layers is None and any_solid(tiles):
        layers = _DEFAULT_LAYERS
    if layers is not None:
        layers = checks.integer(layers, "the number of layers", 1, _MOST_LAYERS)
        in_layers(grid_of_tiles(tiles))  # This refuses a grid whose cells cannot be stacked.
    if extent is not None:
        extent = checks.integer(extent, "the extent", 1, _LARGEST_EXTENT)
        piece_areas = sorted(len(tile.shape) for tile in tiles.pieces)
        least_cells = sum(piece_areas[:size])
        room = extent * extent * (layers or 1)
        if least_cells * grid_of_tiles(tiles).layer.cell_area > room:
            raise InvalidValue(
                f"{size} tiles have {least_cells} cells or more: too many for extent {extent}"
            )
    return Recipe(tiles, size, extent, layers)


def _check_enough_selections(recipe: Recipe, rolls: int) -> None:
    """Refuse a table with more rolls than there are selections of its tiles."""
    n_selections = math.comb(len(recipe.tiles.pieces), recipe.task_size)
    if n_selections < rolls:
        raise InvalidValue(
            f"{plural(rolls, 'roll')} need as many different sets of"
            f" {plural(recipe.task_size, 'tile')}, but the tiles make at most {n_selections:,}"
        )
