"""`ubongo challenges`."""

from __future__ import annotations

import math
from typing import Literal

import click

from ubongo.base.control import Control
from ubongo.base.seeds import random_of
from ubongo.base.wording import plural
from ubongo.exact.backends.engine import Engine
from ubongo.exact.backends.registry import resolve
from ubongo.formats.json_write import to_data
from ubongo.grids.grid import GridName
from ubongo.model.puzzle import picture_of
from ubongo.publish.printing import Press
from ubongo.solving.challenges import Challenge, ChallengeSetter, Wish
from ubongo.solving.levels import alike_challenges, level_name, rising_challenges
from ubongo.solving.solving import find_cover

from . import inputs, options
from .outputs import STANDARD_OUTPUT, Output
from .terminal import json_text, progress_bar

_CELL_MM = 14  # As in `to_html`.


@click.command()
@click.argument("path", metavar="REGION")
@click.argument("words", nargs=-1, metavar="[TILE...]")
@options.tiles
@options.layers
@options.grid
@options.clues
@click.option("--number", "-n", default=10, show_default=True, type=click.IntRange(1, 10_000))
@click.option("--seed", default="0", show_default=True, help="The same seed gives the same ones.")
@click.option("--left", type=click.IntRange(0), help="Leave this many tiles to lay in each.")
@click.option("--difficulty", type=float, metavar="N", help="Give each about this difficulty.")
@click.option("--minimal", is_flag=True, help="Give each only the clues that it needs.")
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
    grid: GridName | None,
    clues: bool,
    number: int,
    seed: str,
    left: int | None,
    difficulty: float | None,
    minimal: bool,
    output: str | None,
    force: bool,
    paper: Literal["a4", "letter"],
    backend: str,
    timeout: float | None,
    as_json: bool,
) -> None:
    """Make different challenges with one cover each, the easiest first.

    They rise from level 1 to level 5, or as far as the puzzle goes, unless --left, --difficulty or
    --minimal says what each is to be like. REGION is a file, or a name such as 5x11 or pyramid5.

    \b
    ubongo challenges 5x11 --tiles kanoodle -n 20 -o booklet.html
    ubongo challenges pyramid5 --tiles kanoodle --left 4
    """
    wish = Wish.checked(left, difficulty, standing=True)
    if minimal and not wish.is_minimal:
        raise click.UsageError("--minimal does not go with --left or --difficulty.")
    if as_json:
        forms = ["json"]
    elif output:
        forms = ["html", "json", "txt"]
    else:
        forms = ["txt"]
    target = Output(STANDARD_OUTPUT if output is None else output, force, forms, [path, tiles])
    target.claim()

    tile_set = inputs.tile_set(tiles)
    region_file = inputs.region_file(path, tile_set, layers, grid, clues)
    puzzle = inputs.chosen_puzzles(region_file, words, tile_set)[0]
    with progress_bar("Generating") as progress:
        control = Control(timeout=timeout, progress=progress)
        engine = resolve(backend, control)
        setter = ChallengeSetter(puzzle, engine, control)
        if minimal or not wish.is_minimal:
            made = alike_challenges(setter, number, wish, random_of(seed), control)
        else:
            made = rising_challenges(setter, number, random_of(seed), control)

    if target.form == "json":
        text = _as_json(made, engine, control)
    elif target.form == "html":
        puzzles = [challenge.puzzle for challenge in made]
        difficulties = [challenge.difficulty for challenge in made]
        press = Press(paper, _CELL_MM, Control(timeout=control.remaining))
        text = press.booklet(puzzles, True, engine, difficulties)
    else:
        text = _as_text(made)
    target.write(text, f": {plural(number, 'challenge')}.")


def _as_json(made: list[Challenge], engine: Engine, control: Control) -> str:
    entries = []
    for challenge in made:
        puzzle = challenge.puzzle
        cover = find_cover(puzzle, engine, control) or ()
        difficulty = challenge.difficulty if challenge.difficulty < math.inf else None
        entry = {"puzzle": to_data(puzzle), "difficulty": difficulty, "cover": to_data(cover)}
        entries.append(entry)
    return json_text({"challenges": entries}) + "\n"


def _as_text(made: list[Challenge]) -> str:
    """Return each challenge's picture, under a comment with its number, difficulty and level."""
    sections = []
    for number, challenge in enumerate(made, 1):
        difficulty = f"{challenge.difficulty:.1f}" if challenge.difficulty < math.inf else "unknown"
        comment = f"; {number}, of difficulty {difficulty}, {level_name(challenge.difficulty)}"
        sections.append(f"{comment}\n{picture_of(challenge.puzzle)}\n")
    return "\n".join(sections)
