"""`ubongo challenges`."""

from __future__ import annotations

import math
from random import Random
from typing import Literal, NamedTuple

import click

from ubongo.base.control import Control, portion
from ubongo.base.errors import GenerationFailed, LimitExceeded
from ubongo.base.seeds import random_of
from ubongo.base.wording import plural
from ubongo.decks.difficulty import grade
from ubongo.exact.backends.engine import Engine
from ubongo.exact.backends.registry import resolve
from ubongo.formats.json_write import to_data
from ubongo.model.puzzle import Puzzle, picture_of
from ubongo.publish.printing import to_html
from ubongo.solving.challenges import ChallengeSetter
from ubongo.solving.solving import find_cover
from ubongo.solving.subjects import Tiling

from . import inputs, options
from .outputs import STANDARD_OUTPUT, Output
from .terminal import json_text, progress_bar

# If this many challenges in a row have all come up before, the puzzle is taken to have no more.
_MOST_REPEATS = 200


class _Challenge(NamedTuple):
    puzzle: Puzzle
    difficulty: float | None  # It is None if the puzzle is too large to grade.


@click.command()
@click.argument("path", metavar="REGION_FILE")
@click.argument("words", nargs=-1, metavar="[TILE...]")
@options.tiles
@options.layers
@options.clues
@click.option("--number", "-n", default=10, show_default=True, type=click.IntRange(1, 10_000))
@click.option("--seed", default="0", show_default=True, help="The same seed gives the same ones.")
@click.option("--left", type=click.IntRange(0), help="Tiles to lay.  [default: no clue can go]")
@click.option(
    "--output", "-o", metavar="FILE", help="Write a booklet to FILE.html; or FILE.json, FILE.txt."
)
@options.force
@options.paper
@options.backend
@options.timeout
@options.as_json
def challenges(
    path: str,
    words: tuple[str, ...],
    tiles: str | None,
    layers: int | None,
    clues: bool,
    number: int,
    seed: str,
    left: int | None,
    output: str | None,
    force: bool,
    paper: Literal["a4", "letter"],
    backend: str,
    timeout: float | None,
    as_json: bool,
) -> None:
    """Make different challenges with one cover each, the easiest first.

    \b
    ubongo challenges 5x11.txt --tiles kanoodle --left 4 -o booklet.html
    """
    if as_json:
        forms = ["json"]
    elif output:
        forms = ["html", "json", "txt"]
    else:
        forms = ["txt"]
    target = Output(STANDARD_OUTPUT if output is None else output, force, forms, [path, tiles])
    target.claim()

    tile_set = inputs.tile_set(tiles)
    region_file = inputs.region_file(path, tile_set, layers, clues)
    puzzle = inputs.chosen_puzzles(region_file, words, tile_set)[0]
    with progress_bar("Generating") as progress:
        control = Control(timeout=timeout, progress=progress)
        engine = resolve(backend, control)
        made = _different_challenges(puzzle, number, seed, left, engine, control)
    made.sort(key=_easiest_first)

    if target.form == "json":
        text = _as_json(made, engine, control)
    elif target.form == "html":
        puzzles = [challenge.puzzle for challenge in made]
        text = to_html(puzzles, paper=paper, backend=backend, timeout=control.remaining)
    else:
        text = _as_text(made)
    target.write(text, f": {plural(number, 'challenge')}.")


def _different_challenges(
    puzzle: Puzzle, number: int, seed: str, left: int | None, engine: Engine, control: Control
) -> list[_Challenge]:
    """Make and grade `number` different challenges, each with `left` tiles to lay."""
    setter = ChallengeSetter(Tiling(puzzle, control), engine, control)
    random = random_of(seed)
    made = []
    seen: set[Puzzle] = set()
    for done in range(number):
        with portion(done / number, 1 / number, control):
            challenge = _unseen_challenge(setter, random, left, seen)
            seen.add(challenge)
            try:
                difficulty = grade(challenge, control)
            except LimitExceeded:
                difficulty = None
            made.append(_Challenge(challenge, difficulty))
    return made


def _unseen_challenge(
    setter: ChallengeSetter, random: Random, left: int | None, seen: set[Puzzle]
) -> Puzzle:
    for _ in range(_MOST_REPEATS):
        challenge = setter.challenge(random, left)
        if challenge not in seen:
            return challenge
    raise GenerationFailed(f"only {plural(len(seen), 'different challenge')} came up")


def _easiest_first(challenge: _Challenge) -> float:
    """Return a key for sorting by difficulty. A challenge that could not be graded goes last."""
    return math.inf if challenge.difficulty is None else challenge.difficulty


def _as_json(made: list[_Challenge], engine: Engine, control: Control) -> str:
    entries = []
    for puzzle, difficulty in made:
        cover = find_cover(puzzle, engine, control) or ()
        entry = {"puzzle": to_data(puzzle), "difficulty": difficulty, "cover": to_data(cover)}
        entries.append(entry)
    return json_text({"challenges": entries}) + "\n"


def _as_text(made: list[_Challenge]) -> str:
    """Return each challenge's picture, under a comment with its number and difficulty."""
    sections = []
    for number, (puzzle, difficulty) in enumerate(made, 1):
        shown_difficulty = "unknown" if difficulty is None else f"{difficulty:.1f}"
        sections.append(f"; {number}, of difficulty {shown_difficulty}\n{picture_of(puzzle)}\n")
    return "\n".join(sections)
