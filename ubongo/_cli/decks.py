"""`ubongo generate`, `ubongo print`, `ubongo export` and `ubongo schema`."""

from __future__ import annotations

import os
from typing import Any

import click

from ubongo._base.wording import plural
from ubongo._decks.generator.generate import generate_deck
from ubongo._formats.deck import load_deck, save_deck
from ubongo._formats.text import check_free, data_folder, shown, write_text
from ubongo._publish.export import FORMAT, export_deck
from ubongo._publish.printing import to_html
from ubongo._render.pages import PREAMBLE
from ubongo._solving.encoded import encode

from . import executors, options
from .terminal import json_text, keep_readable, progress_bar, say, say_json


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
    **settings: Any,
) -> None:
    """Make a graded deck with one cover for each task."""
    check_free(output, force)
    box = options.tile_set(tiles)
    with executors.executor(jobs, scheduler) as pool, progress_bar("Generating") as progress:
        deck = generate_deck(tiles=box, executor=pool, progress=progress, **settings)
    save_deck(deck, output, overwrite=force)
    if as_json:
        say_json({"file": output, "boards": list(deck.boards), "fingerprint": deck.fingerprint})
    else:
        say(f"Wrote {shown(output)}: {plural(len(deck.boards), 'board')}.")


@click.command("print")
@options.deck
@click.option("--output", "-o", required=True, metavar="FILE.html", help="The page to write.")
@click.option("--force", is_flag=True, help="Replace a file that is not an earlier printed set.")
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
def print_set(deck: str | None, output: str, force: bool, **settings: Any) -> None:
    """Make a print-and-play set: boards, tiles to cut out, and solutions."""
    overwrite = force or _starts_with(output, PREAMBLE)
    check_free(output, overwrite)
    loaded = load_deck(deck)
    with progress_bar("Solving") as progress:
        page = to_html(loaded, progress=progress, **settings)
    write_text(output, page, overwrite=overwrite)
    say(f"Wrote {shown(output)}. Open it in a browser, and print it at 100% scale.")


def _starts_with(path: str, start: str) -> bool:
    """So a command knows a file that it wrote, and may write again."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(start)) == start.encode()


@click.command()
@options.deck
@click.option(
    "--output", "-o", default="-", metavar="FILE", help="Write it there, whole or not at all."
)
@click.option("--force", is_flag=True, help="Replace a file that is not an earlier exported deck.")
@options.backend
@options.timeout
@click.option("--json", is_flag=True, expose_value=False, help="Print JSON, as it does by default.")
@click.option("--dlx", nargs=2, metavar="BOARD ROLL", help="Print this task as Knuth's DLX text.")
def export(
    deck: str | None,
    output: str,
    force: bool,
    backend: str,
    timeout: float | None,
    dlx: tuple[str, str] | None,
) -> None:
    """Print a deck as JSON, for front ends in other languages; or one task, for other solvers."""
    if output != "-":
        force = force or (not dlx and _starts_with(output, f'{{"format": {FORMAT}, "name": '))
        check_free(output, force)
    loaded = load_deck(deck)
    if dlx:
        board, roll = dlx
        text = encode(options.task(loaded, board, [roll]), timeout=timeout).problem.to_dlx()
    else:
        with progress_bar("Solving") as progress:
            data = export_deck(loaded, backend=backend, timeout=timeout, progress=progress)
        text = json_text(data) + "\n"
    if output == "-":
        keep_readable()
        click.echo(text, nl=False)
    else:
        write_text(output, text, overwrite=force)
        say(f"Wrote {shown(output)}.")


@click.command()
def schema() -> None:
    """Print the JSON Schema of our JSON forms, views, saved games and exported decks."""
    click.echo((data_folder() / "schema.json").read_text("utf-8"), nl=False)
