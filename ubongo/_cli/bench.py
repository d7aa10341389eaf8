"""`ubongo bench`."""

from __future__ import annotations

from pathlib import Path

import click

from ubongo._base.errors import FileError
from ubongo._bench import run
from ubongo._bench.cases import SUITES
from ubongo._formats.deck import load_deck
from ubongo._formats.text import shown, write_text

from . import options
from .terminal import progress_bar


@click.command()
@options.deck
@click.option(
    "--backend",
    "backends",
    multiple=True,
    metavar="NAME",
    help="Repeat for several.  [default: all]",
)
@click.option(
    "--suite",
    "suites",
    multiple=True,
    default=["audit"],
    show_default=True,
    metavar="NAME",
    help=f"{', '.join(SUITES)}, or one case. Repeat for several.",
)
@click.option("--repeats", default=3, show_default=True, metavar="N", help="Runs of each case.")
@click.option("--timeout", default=10.0, show_default=True, metavar="SECONDS", help="For each run.")
@click.option(
    "--output", "-o", metavar="FOLDER", help="Write bench.txt, bench.json and bench.svg there."
)
@options.as_json
def bench(
    deck: str | None,
    backends: tuple[str, ...],
    suites: tuple[str, ...],
    repeats: int,
    timeout: float,
    output: str | None,
    as_json: bool,
) -> None:
    """Time the backends, and check their answers. The audit and survey suites use the deck."""
    loaded = load_deck(deck)
    names = options.backend_names(backends)
    if output is not None:
        try:
            Path(output).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FileError(f"{shown(output)} cannot be a folder: {error.strerror}") from None
    with progress_bar("Timing") as progress:
        report = run.bench(
            names,
            [suite.lower() for suite in suites],
            deck=loaded,
            repeats=repeats,
            timeout=timeout,
            progress=progress,
        )
    if output is not None:
        forms = {"txt": str(report), "json": report.to_json(), "svg": report.to_svg()}
        for suffix, text in forms.items():
            write_text(Path(output, f"bench.{suffix}"), text + "\n", overwrite=True)
    click.echo(report.to_json() if as_json else str(report))
    raise click.exceptions.Exit(0 if report.ok else 1)
