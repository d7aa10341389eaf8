"""Seeded decks and single puzzles. The same seed gives the same result in every process."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from functools import partial
from random import Random
from statistics import median
from string import ascii_uppercase
from typing import TYPE_CHECKING

from ubongo._base import limits
from ubongo._base.control import Cancel, Control, OnProgress
from ubongo._base.errors import GenerationFailed, InvalidValue
from ubongo._base.names import plural
from ubongo._exact.runner import run_chunks
from ubongo._formats.tiles import load_tiles
from ubongo._model.deck import Board, Deck
from ubongo._model.puzzle import Puzzle
from ubongo._model.tile import Tile, TileSet

from .arrange import SPREAD, Graded, choose_boards, choose_rolls, unfairness
from .regions import Brief, varied

if TYPE_CHECKING:
    from concurrent.futures import Executor

_LARGEST_TASK = 10  # tiles
_TRIES = 120  # regions, by one scout
_PUZZLE_TRIES = 80
_ROUNDS = 10
_GRADED = 5  # sets on each region, for each roll
_CLOSE_ENOUGH = 1.15  # A single puzzle's difficulty is within this factor of the request.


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
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Deck:
    """A graded deck with one cover for each task; by default, in the form of the Duel.

    There is a side (A, B, ...) for each of `sizes`, the number of tiles in its tasks, with `boards`
    boards of `rolls` rolls. Regions fit in `extent` cells each way, by default 6 or what the tiles
    need. With `layers`, or solid tiles, they are footprints that high (by default 2). Raises
    `GenerationFailed`, with the reason, if a bounded search does not meet the request. An
    `executor` does not change the result.
    """
    control = Control(timeout=timeout, cancel=cancel, progress=progress)
    seed, box = _seed(seed), TileSet(load_tiles() if tiles is None else tiles)
    boards = limits.integer(boards, "the number of boards on a side", 1, 1000)
    rolls = limits.integer(rolls, "the number of rolls", 1, 1000)
    listed = limits.listed(sizes, len(ascii_uppercase), "sizes of task")
    if not listed:
        raise InvalidValue("a deck needs at least one size of task")
    briefs = [_brief(box, size, extent, layers) for size in listed]
    for brief in briefs:
        _check_enough_sets(brief, rolls)
    is_duel = (listed, boards, rolls, extent, layers) == ([4, 5], 9, 20, None, None)
    must_be_fair = is_duel and box == load_tiles()

    pools: list[list[Graded]] = [[] for _ in briefs]
    reason = None
    for attempt in range(5 * _ROUNDS if must_be_fair else _ROUNDS):
        orders = [
            (side, brief, f"{seed}/{attempt}/{side}/{number}")
            for side, brief in enumerate(briefs)
            for number in range(boards + 3 if attempt == 0 or not must_be_fair else 2)
        ]
        with closing(run_chunks(partial(_scout, rolls), orders, executor, control)) as results:
            for index, (side, _, _) in enumerate(orders):
                with control._part(index, len(orders) + 1):
                    pools[side] += next(results)
        sides = choose_boards(pools, boards, rolls)
        short = [
            (b, len(side)) for b, side in zip(briefs, sides, strict=True) if len(side) < boards
        ]
        if short:
            reason = _shortage(*short[0], boards, rolls)
            if attempt and not short[0][1]:
                break
            continue
        sides = choose_rolls(sides, rolls)
        if not (reason := unfairness(sides, list(box)) if must_be_fair else None):
            control._finish()
            return _deck(seed, box, sides)
    raise GenerationFailed(f"no deck was found: {reason}")


def generate_puzzle(
    seed: int | str,
    difficulty: float = 15,
    *,
    tiles: Iterable[Tile] | Mapping[str, Tile] | None = None,
    timeout: float | None = None,
    cancel: Cancel | None = None,
) -> Puzzle:
    """A fresh puzzle with one cover, whose `difficulty` is within 15% of the one asked for.

    The seed may be text, such as a date for a daily puzzle. With the Duel's tiles, the default,
    about 5 is very easy and 50 hard. Raises `GenerationFailed` if a bounded search finds none.
    """
    control = Control(timeout=timeout, cancel=cancel)
    random, box = Random(_seed(seed)), TileSet(load_tiles() if tiles is None else tiles)
    if (aim := limits.finite(difficulty, "the difficulty")) < 1:
        raise InvalidValue(f"the difficulty must be at least 1, not {aim:g}")
    largest = max(1, min(len(box.pieces), _LARGEST_TASK - 2))
    size, closest = min(4, largest), None
    for _ in range(_PUZZLE_TRIES):
        brief = _brief(box, size, None, None)
        region, rows = brief.find(1, 10, random, control)
        graded = brief.grade(region, random.sample(rows, min(len(rows), 8)), control)
        for row, grade in graded.items():
            if aim / _CLOSE_ENOUGH <= grade <= aim * _CLOSE_ENOUGH:
                return Puzzle(region, [box[name] for name in row])
        grades = list(graded.values())
        closest = min([*grades, *filter(None, [closest])], key=lambda d: abs(d - aim), default=None)
        if not grades or median(grades) > 1.5 * aim:
            size = max(size - 1, 1)
        elif median(grades) < aim / 1.5:
            size = min(size + 1, largest)
    found = f"the closest had {closest:.1f}" if closest else "none had just one cover"
    raise GenerationFailed(f"no puzzle of difficulty {aim:g} was found with these tiles: {found}")


def _seed(seed: object) -> str:
    if isinstance(seed, str):
        return ascii(seed)[1:-1]
    return str(limits.integer(seed, "the seed", -(2**256), 2**256))


def _brief(tiles: TileSet, size: int, extent: int | None, layers: int | None) -> Brief:
    size = limits.integer(size, "the number of tiles in a task", 1, _LARGEST_TASK)
    if size > len(tiles.pieces):
        raise InvalidValue(f"a task of {size} tiles needs more than the set's {len(tiles.pieces)}")
    if layers is None and tiles._has_solids:
        layers = 2
    layers = None if layers is None else limits.integer(layers, "the number of layers", 1, 100)
    if extent is not None:
        extent = limits.integer(extent, "the extent", 1, 100)
        area = sum(sorted(len(tile.shape) for tile in tiles.pieces)[:size])
        if area > extent * extent * (layers or 1):
            raise InvalidValue(
                f"{size} tiles have {area} cells or more: too many for extent {extent}"
            )
    return Brief(tiles, size, extent, layers)


def _check_enough_sets(brief: Brief, rolls: int) -> None:
    if (sets := math.comb(len(brief.tiles.pieces), brief.size)) < rolls:
        raise InvalidValue(
            f"{plural(rolls, 'roll')} need as many different sets of {plural(brief.size, 'tile')},"
            f" but the tiles make at most {sets:,}"
        )


def _scout(rolls: int, order: tuple[int, Brief, str], control: Control) -> list[Graded]:
    """The first region with plenty of sets, or else the best, with a varied sample graded."""
    _, brief, seed = order
    random = Random(seed)
    region, rows = brief.find(_GRADED * rolls, _TRIES, random, control)
    if len(rows) < rolls:
        return []
    sample = random.sample(rows, min(len(rows), 4 * _GRADED * rolls))
    chosen = varied(sample, _GRADED * rolls, Counter())
    return [Graded(region, brief.grade(region, chosen, control))]


def _shortage(brief: Brief, found: int, boards: int, rolls: int) -> str:
    return (
        f"of the {plural(boards, 'region')} needed, {found} turned up with"
        f" {plural(rolls, 'set')} of {plural(brief.size, 'tile')} that have one cover each and are"
        f" within a factor of {SPREAD} in difficulty; try fewer rolls or boards, or another size"
    )


def _deck(seed: str, tiles: TileSet, sides: list[list[Graded]]) -> Deck:
    boards = [
        Board(f"{letter}{number}", region, rows, tiles)
        for letter, side in zip(ascii_uppercase, sides, strict=False)
        for number, (region, rows) in enumerate(side, 1)
    ]
    return Deck(tiles, boards, f"Generated from seed {seed}")
