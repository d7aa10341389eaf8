"""`ubongo solve`."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

import click

from ubongo._base.control import Control
from ubongo._base.errors import (
    BackendError,
    InvalidFile,
    LimitExceeded,
    SearchTimeout,
)
from ubongo._exact.problem.exact_cover import ExactCover
from ubongo._formats.burrtools import titled_puzzles
from ubongo._formats.deck import load_deck
from ubongo._formats.json_write import count_form, to_data
from ubongo._formats.plain import problem_line
from ubongo._formats.text import shown
from ubongo._model.cover import Cover
from ubongo._model.proofs.refutation import Refutation
from ubongo._model.puzzle import Puzzle
from ubongo._model.verify import verify
from ubongo._solving import solving as solver
from ubongo._solving.problem_files import problem_or_text
from ubongo._solving.proofs import explain

from . import dlx, executors, listing, options
from .terminal import json_text, progress_bar, say, say_cover, say_proof
from .tracing import verbose


@click.command(context_settings={"ignore_unknown_options": True})  # So that -1 is a bad roll.
@click.argument("target", metavar="BOARD|REGION_FILE|FILE.dlx|FILE.xmpuzzle")
@click.argument("words", nargs=-1, metavar="ROLL|TILE...")
@click.option("--deck", metavar="DECK", help="Take the board from this deck file.")
@options.tiles
@options.layers
@options.clues
@click.option("--problem", type=int, metavar="N", help="Solve only this one of a BurrTools file.")
@click.option("--file", "-f", "problems", metavar="FILE", help="Solve each '* A C E O' line of it.")
@click.option("--all", "-a", "every", is_flag=True, help="Print every cover.")
@click.option("--count", "counting", is_flag=True, help="Print only the number of covers.")
@click.option("--seed", metavar="N", help="Print a cover that varies with the seed.")
@click.option("--workers", default=1, metavar="N", help="Share the search among N threads.")
@options.jobs
@options.scheduler
@click.option("--checkpoint", metavar="FILE", help="Save a count there as it goes, and resume it.")
@options.backend
@options.timeout
@options.as_json
@verbose
def solve(
    target: str,
    words: tuple[str, ...],
    deck: str | None,
    tiles: str | None,
    layers: int | None,
    clues: bool,
    problem: int | None,
    problems: str | None,
    every: bool,
    counting: bool,
    seed: str | None,
    workers: int,
    jobs: int | None,
    scheduler: str | None,
    checkpoint: str | None,
    backend: str,
    timeout: float | None,
    as_json: bool,
) -> None:
    """Solve a deck's task, a region with the named tiles, or a DLX or BurrTools file.

    In a region file, '?' is a cell that may stay empty, and a tile's name is a clue. A DLX file
    is told by its content, or by .dlx, .xc, .xcc or .mcc. The file '-' is standard input.

    \b
    ubongo solve B3 17
    ubongo solve region.txt A C E O --all
    ubongo solve region.txt --tiles pentominoes    (with the whole set)
    ubongo solve problem.dlx --count
    ubongo solve burr.xmpuzzle --count
    """
    for word in (target, *words):
        if word.startswith("--"):
            raise click.NoSuchOption(word, ctx=click.get_current_context())
    for_region = tiles is not None or layers is not None or problems is not None or clues
    settings: dict[str, Any] = {"backend": backend, "workers": workers, "timeout": timeout}
    if (jobs, scheduler, checkpoint) != (None, None, None) and not counting:
        raise click.UsageError("--jobs, --scheduler and --checkpoint go with --count.")
    if checkpoint is not None and problems is not None:
        raise click.UsageError("A checkpoint is for one count, so it does not go with --file.")
    if seed is not None:
        if every or counting:
            raise click.UsageError("--seed chooses one cover, so not with --all or --count.")
        settings["seed"] = seed
    is_whole = not (words or for_region or deck)
    if problem is not None and not options.is_burrtools(target):
        raise click.UsageError("--problem goes with a BurrTools file.")

    is_task, titles = deck is not None or _names_a_board(target, words), list[str]()
    content, box = None, options.tile_set(tiles)
    if is_whole and not (is_task or options.is_burrtools(target) or options.is_toml(target)):
        content = problem_or_text(target, box)
    if isinstance(content, ExactCover):
        with executors.sharing(jobs, scheduler, checkpoint) as more:
            found = dlx.solve(content, every, counting, as_json, settings | more)
        raise click.exceptions.Exit(0 if found else 1)
    if is_task and for_region and (deck is not None or not os.path.lexists(target)):
        raise click.UsageError("--tiles, --layers and --file go with a region file, not a deck.")
    if options.is_burrtools(target) and is_whole:
        titles, puzzles = _designed(target, problem, checkpoint)
    elif is_task and not for_region:
        puzzles = [options.task(load_deck(deck), target, words)]
    else:
        puzzles = options.chosen_puzzles(target, words, box, layers, problems, clues, content)
        if problems is not None:
            titles = [problem_line(tile.name for tile in puzzle.tiles) for puzzle in puzzles]
    with executors.sharing(jobs, scheduler, checkpoint) as more:
        solved = _print_each(puzzles, titles, every, counting, as_json, settings | more)
    raise click.exceptions.Exit(0 if solved else 1)


def _designed(
    path: str, number: int | None, checkpoint: str | None
) -> tuple[list[str], list[Puzzle]]:
    """The puzzles of a BurrTools file, and their titles if there are several."""
    found = titled_puzzles(path)
    if number is not None:
        found = {title: one for title, one in found.items() if title.split()[1] == str(number)}
    if not found:
        which = "" if number is None else f" {number}"
        raise InvalidFile(shown(path), [f"it has no problem{which} with a result"])
    if len(found) > 1 and checkpoint is not None:
        raise click.UsageError("A checkpoint is for one count, so choose it with --problem.")
    return list(found) if len(found) > 1 else [], list(found.values())


def _print_each(
    puzzles: list[Puzzle],
    titles: list[str],
    every: bool,
    counting: bool,
    as_json: bool,
    settings: dict[str, Any],
) -> bool:
    """Print each puzzle's count or covers, and return whether all have a cover."""
    solved = []
    for index, puzzle in enumerate(puzzles):
        before = (", " if index else "[") if titles else ""
        if titles and not as_json:
            gap = "\n" if index and not counting else ""
            say(gap + titles[index])
        if counting:
            solved.append(_print_count(puzzle, settings, before if as_json else None))
        else:
            solved.append(_print_covers(puzzle, every, settings, before if as_json else None))
    if as_json:
        click.echo("]" if titles else "")
    return all(solved)


def _names_a_board(target: str, words: Sequence[str]) -> bool:
    """Whether the arguments are a board and a roll, and not a region file and tiles."""
    numbered = len(words) == 1 and words[0].lstrip("+-").isdigit()
    if re.fullmatch("[A-Za-z][0-9]+", target):
        return numbered or not os.path.isfile(target)
    return numbered and not os.path.lexists(target) and "." not in target


def _print_count(puzzle: Puzzle, settings: dict[str, Any], json_before: str | None) -> bool:
    with progress_bar("Counting") as progress:
        total = solver.count(puzzle, progress=progress, **settings)
    if json_before is None:
        say(json_text(total))
    else:
        data = {"tiles": [tile.name for tile in puzzle.tiles], **count_form(total)}
        click.echo(json_before + json_text(data), nl=False)
    return total > 0


def _print_covers(
    puzzle: Puzzle, every: bool, settings: dict[str, Any], json_before: str | None
) -> bool:
    control = Control(timeout=settings["timeout"])
    with listing.solutions(puzzle, every, settings) as found:
        covers = map(_verified, found)
        if json_before is not None:
            return _say_json(puzzle, covers, json_before, control)
        total = 0
        for total, cover in enumerate(covers, 1):
            if total > 1:
                say()
            say_cover(cover)
    if not total:
        proof = _proof(puzzle, control)
        say(f"No cover: {str(proof).removesuffix('.')}.")
        say_proof(proof)
    return total > 0


def _say_json(puzzle: Puzzle, covers: Iterable[Cover], before: str, control: Control) -> bool:
    """One object, written as its covers come."""
    start = f'{before}{{"tiles": {json.dumps([tile.name for tile in puzzle.tiles])}, "covers": ['
    is_solved = listing.say_json_items(start, map(to_data, covers))
    proof = None if is_solved else to_data(_proof(puzzle, control))
    ending = json.dumps({"reason": proof and proof["message"], "refutation": proof})
    click.echo(f"], {ending[1:]}", nl=False)
    return is_solved


def _proof(puzzle: Puzzle, control: Control) -> Refutation:
    """If there is no time or room for a simpler one, the search that was made is still a proof."""
    try:
        return explain(puzzle, control)
    except (SearchTimeout, LimitExceeded):
        return Refutation(puzzle, "search")


def _verified(cover: Cover) -> Cover:
    if not (verdict := verify(cover.puzzle, cover)):
        raise BackendError(f"the backend gave a wrong cover: {verdict}")
    return cover
