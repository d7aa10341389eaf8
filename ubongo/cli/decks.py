"""`ubongo generate`, `ubongo print`, `ubongo export` and `ubongo schema`."""

from __future__ import annotations

from typing import Any

import click

from ubongo.base.control import Control
from ubongo.base.errors import Unsolvable
from ubongo.base.files.text import data_folder, shown
from ubongo.base.wording import plural
from ubongo.decks.audit.report import AuditReport
from ubongo.decks.audit.run import audit_under
from ubongo.decks.audit.summary import without_cover
from ubongo.decks.generator.generate import generate_deck
from ubongo.formats.deck import load_deck, save_deck
from ubongo.publish.export import FORMAT, export_data, trusted_tasks
from ubongo.publish.printing import SET_OPENING, Press
from ubongo.solving.encoding.encoded import encode

from . import executors, inputs, options
from .outputs import STANDARD_OUTPUT, Output
from .terminal import json_text, progress_bar, say, say_json

_EXPORT_OPENING = f'{{"format": {FORMAT}, "name": '  # Every exported deck begins with this.


@click.command()
@click.option("--seed", required=True, metavar="N", help="The same seed gives the same deck.")
@click.option("--output", "-o", required=True, metavar="DECK", help="The deck file to write.")
@options.force
@options.tiles
@click.option("--boards", default=9, show_default=True, metavar="N", help="Boards on each side.")
@click.option(
    "--size",
    "sizes",
    multiple=True,
    default=[4, 5],
    show_default=True,
    metavar="N",
    help="Tiles in a task. Give it once for each side.",
)
@click.option("--rolls", default=20, show_default=True, metavar="N", help="Faces of the die.")
@click.option("--extent", type=int, metavar="N", help="Keep regions within N by N cells.")
@options.layers
@options.jobs
@options.scheduler
@options.timeout
@options.as_json
def generate(
    output: str,
    force: bool,
    tiles: str | None,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    **settings: Any,  # The other options go to `generate_deck` under their own names.
) -> None:
    """Make a graded deck with one cover for each task."""
    if output == STANDARD_OUTPUT:
        raise click.UsageError("A deck is written to a file, so give -o its name.")
    Output(output, force, ["toml"], [tiles]).claim()
    tile_set = inputs.tile_set(tiles)
    with executors.executor(jobs, scheduler) as pool, progress_bar("Generating") as progress:
        deck = generate_deck(tiles=tile_set, executor=pool, progress=progress, **settings)
    save_deck(deck, output, overwrite=force)
    if as_json:
        say_json({"file": output, "boards": list(deck.boards), "fingerprint": deck.fingerprint})
    else:
        say(f"Wrote {shown(output)}: {plural(len(deck.boards), 'board')}.")


@click.command("print")
@options.deck
@click.option("--output", "-o", required=True, metavar="FILE.html", help="The page to write.")
@options.force
@click.option(
    "--cell-mm", default=14.0, show_default=True, metavar="MM", help="The width of a cell."
)
@options.paper
@click.option("--solutions/--no-solutions", default=True, help="Print the solutions, or not.")
@click.option(
    "--proofread", is_flag=True, help="Only the boards, in colour, to compare with the box's."
)
@options.backend
@options.timeout
def print_set(
    deck: str | None,
    output: str,
    force: bool,
    cell_mm: float,
    paper: str,
    solutions: bool,
    proofread: bool,
    backend: str,
    timeout: float | None,
) -> None:
    """Make a print-and-play set: boards, tiles to cut out, and solutions."""
    target = Output(output, force, ["html"], [deck])
    target.claim(SET_OPENING)
    loaded_deck = load_deck(deck)
    with progress_bar("Printing") as progress:
        press = Press(paper, cell_mm, Control(timeout=timeout, progress=progress))
        if proofread:
            page = press.proofreading(loaded_deck)
        else:
            report = press.audit(loaded_deck, backend)
            _insist_on_covers(report, "Nothing was written, but --proofread prints it as typed.")
            page = press.playing_set(report, solutions)
    target.write(page, ". Open it in a browser, and print it at 100% scale.")


def _insist_on_covers(report: AuditReport, outcome: str) -> None:
    """If some tasks have no cover, fail with a message that names them and tells the `outcome`."""
    if unsolved := without_cover(trusted_tasks(report)):
        advice = "'ubongo audit' says what to check in the deck."
        raise Unsolvable(f"there is no cover for {unsolved}.\n{outcome} {advice}")


@click.command()
@options.deck
@click.option(
    "--output", "-o", default="-", metavar="FILE", help="Write it there, whole or not at all."
)
@options.force
@options.backend
@options.timeout
@click.option("--json", "as_json", is_flag=True, help="Print JSON, as it does by default.")
@click.option("--dlx", nargs=2, metavar="BOARD ROLL", help="Print this task as Knuth's DLX text.")
def export(
    deck: str | None,
    output: str,
    force: bool,
    backend: str,
    timeout: float | None,
    as_json: bool,
    dlx: tuple[str, str] | None,
) -> None:
    """Print a deck as JSON, for front ends in other languages; or one task, for other solvers."""
    if dlx and as_json:
        raise click.UsageError("Ask for JSON or --dlx, not both.")
    if dlx:
        board, roll = dlx
        _export_task(Output(output, force, ["dlx", "txt"], [deck]), deck, board, roll, timeout)
    else:
        _export_deck(Output(output, force, ["json"], [deck]), deck, backend, timeout)


def _export_task(
    target: Output, deck: str | None, board: str, roll: str, timeout: float | None
) -> None:
    target.claim()
    puzzle = inputs.task(load_deck(deck), board, [roll])
    problem = encode(puzzle, timeout=timeout).problem
    target.write(problem.to_dlx())


def _export_deck(target: Output, deck: str | None, backend: str, timeout: float | None) -> None:
    target.claim(_EXPORT_OPENING)
    loaded_deck = load_deck(deck)
    with progress_bar("Solving") as progress:
        control = Control(timeout=timeout, progress=progress)
        report = audit_under(loaded_deck, backend, control)
        data = export_data(report, control)
    target.write(json_text(data) + "\n")
    _insist_on_covers(report, "The export has a reason in place of each cover.")


@click.command()
def schema() -> None:
    """Print the JSON Schema of our JSON forms, views, saved games and exported decks."""
    click.echo((data_folder() / "schema.json").read_text("utf-8"), nl=False)
