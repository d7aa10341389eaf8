"""The options of `ubongo solve`, and the steps that it takes."""

from __future__ import annotations

from typing import Any

import click

from ubongo.cli import executors, options, statuses
from ubongo.cli.outputs import Output
from ubongo.cli.tracing import verbose
from ubongo.exact.problem.exact_cover import ExactCover

from . import exact_covers, given, puzzles
from .request import Request


@click.command(context_settings={"ignore_unknown_options": True})  # So that -1 is a bad roll.
@click.argument("target", metavar="BOARD|REGION|FILE.dlx|FILE.xmpuzzle")
@click.argument("words", nargs=-1, metavar="ROLL|TILE...")
@click.option("--deck", metavar="DECK", help="Take the board from this deck file.")
@options.tiles
@options.layers
@options.grid
@options.clues
@click.option("--problem", type=int, metavar="N", help="Solve only this one of a BurrTools file.")
@click.option(
    "--file", "-f", "problem_file", metavar="FILE", help="Solve each '* A C E O' line of it."
)
@click.option("--all", "-a", "every", is_flag=True, help="Print every cover.")
@click.option("--count", "counting", is_flag=True, help="Print only the number of covers.")
@options.distinct
@options.mirrors
@click.option("--output", "-o", metavar="FILE.svg", help="Draw the cover in this file.")
@options.force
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
    every: bool,
    counting: bool,
    distinct: bool,
    mirrors: bool,
    output: str | None,
    force: bool,
    seed: str | None,
    workers: int,
    jobs: int | None,
    scheduler: str | None,
    checkpoint: str | None,
    backend: str,
    timeout: float | None,
    as_json: bool,
    **input_arguments: Any,  # The other parameters are the fields of `given.Arguments`.
) -> None:
    """Solve a deck's task, a region with the named tiles, or a DLX or BurrTools file.

    A region is a file, or a name such as 6x10, 3x4x5 or pyramid5. In a region file, '?' is a cell
    that may stay empty, and a tile's name is a clue. A DLX file is told by its content, or by .dlx,
    .xc, .xcc or .mcc. The file '-' is standard input. If a DLX file has costs, the solution is a
    cheapest one.

    \b
    ubongo solve B3 17
    ubongo solve region.txt A C E O --all
    ubongo solve 6x10 --tiles pentominoes    (with the whole set)
    ubongo solve 3x3x3 --tiles soma --count --distinct --mirrors
    ubongo solve pyramid5 --tiles kanoodle -o cover.svg
    ubongo solve problem.dlx --count
    ubongo solve burr.xmpuzzle --count
    """
    arguments = given.Arguments(**input_arguments)
    is_shared = jobs is not None or scheduler is not None or checkpoint is not None
    if is_shared and not counting:
        raise click.UsageError("--jobs, --scheduler and --checkpoint go with --count.")
    if checkpoint is not None and arguments.problem_file is not None:
        raise click.UsageError("A checkpoint is for one count, so it does not go with --file.")
    if seed is not None and (every or counting):
        raise click.UsageError("--seed chooses one cover, so not with --all or --count.")
    options.check_mirrors(distinct, mirrors)
    if distinct and not (every or counting):
        raise click.UsageError("--distinct goes with --all or --count.")
    drawing = None
    if output is not None:
        if every or counting or as_json:
            raise click.UsageError("-o draws one cover, so not with --all, --count or --json.")
        drawing = Output(output, force, ["svg"], arguments.files)
        drawing.claim()

    subject = given.read(arguments)
    if isinstance(subject, ExactCover) and (distinct or drawing):
        raise click.UsageError("An exact cover has no region, so it takes no --distinct and no -o.")
    if checkpoint is not None and isinstance(subject, given.Puzzles) and subject.titles:
        raise click.UsageError("A checkpoint is for one count, so choose it with --problem.")

    with executors.executor(jobs, scheduler) as executor:
        request = Request(
            every=every,
            counting=counting,
            distinct=distinct,
            mirrors=mirrors,
            backend=backend,
            workers=workers,
            timeout=timeout,
            seed=seed,
            executor=executor,
            checkpoint=checkpoint,
        )
        is_solved = _answer(subject, request, as_json, drawing)
    statuses.finish(succeeded=is_solved)


def _answer(
    subject: given.Puzzles | ExactCover, request: Request, as_json: bool, drawing: Output | None
) -> bool:
    """Print what was asked for, and return whether everything has a solution."""
    if isinstance(subject, ExactCover):
        if as_json:
            return exact_covers.say_json(subject, request)
        return exact_covers.say_text(subject, request)
    if drawing:
        return puzzles.draw(subject, request, drawing)
    if as_json:
        return puzzles.say_json(subject, request)
    return puzzles.say_text(subject, request)
