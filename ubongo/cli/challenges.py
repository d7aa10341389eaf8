"""`ubongo challenges`."""

from __future__ import annotations

import math
from typing import Literal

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
from ubongo.solving.challenges import Setter
from ubongo.solving.solving import find_cover
from ubongo.solving.subjects import Tiling

from . import options
from .outputs import STANDARD_OUTPUT, Output
from .terminal import json_text, progress_bar

_MOST_REPEATS = 200  # in a row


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
    forms = ["html", "json", "txt"] if output else ["txt"]
    if as_json:
        forms = ["json"]
    target = Output(STANDARD_OUTPUT if output is None else output, force, forms, [path, tiles])
    target.claim()
    (puzzle,) = options.chosen_puzzles(path, words, options.tile_set(tiles), layers, None, clues)
    with progress_bar("Generating") as progress:
        control = Control(timeout=timeout, progress=progress)
        engine = resolve(backend, control)
        grades = _graded(puzzle, number, seed, left, engine, control)
    ordered = sorted(grades, key=lambda one: math.inf if grades[one] is None else grades[one] or 0)
    if target.form == "json":
        covers = (find_cover(one, engine, control) or () for one in ordered)
        entries = [
            {"puzzle": to_data(one), "difficulty": grades[one], "cover": to_data(cover)}
            for one, cover in zip(ordered, covers, strict=True)
        ]
        text = json_text({"challenges": entries}) + "\n"
    elif target.form == "html":
        text = to_html(ordered, paper=paper, backend=backend, timeout=control.remaining)
    else:
        text = "\n\n".join(
            f"; {k}, of difficulty {'unknown' if grades[one] is None else f'{grades[one]:.1f}'}\n"
            f"{picture_of(one)}"
            for k, one in enumerate(ordered, 1)
        )
        text += "\n"
    target.write(text, f": {plural(number, 'challenge')}.")


def _graded(
    puzzle: Puzzle, number: int, seed: str, left: int | None, engine: Engine, control: Control
) -> dict[Puzzle, float | None]:
    setter, random = Setter(Tiling(puzzle, control), engine, control), random_of(seed)
    grades: dict[Puzzle, float | None] = {}
    for done in range(number):
        with portion(done / number, 1 / number, control):
            tries = (setter.challenge(random, left) for _ in range(_MOST_REPEATS))
            if (new := next((one for one in tries if one not in grades), None)) is None:
                raise GenerationFailed(f"only {plural(done, 'different challenge')} came up")
            try:
                grades[new] = grade(new, control)
            except LimitExceeded:
                grades[new] = None
    return grades
