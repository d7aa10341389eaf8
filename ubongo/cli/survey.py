"""`ubongo survey`."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import closing
from typing import Any

import click

from ubongo.base.control import OnProgress
from ubongo.base.files.text import shown
from ubongo.base.wording import plural
from ubongo.formats.json_write import count_form, to_data
from ubongo.formats.plain import problem_line
from ubongo.model.puzzle import Puzzle
from ubongo.model.shape import Shape
from ubongo.model.tile import TileSet
from ubongo.solving.solving import solve
from ubongo.solving.survey import Survey, survey_many

from . import executors, options
from .terminal import keep_readable, progress_bar, say, say_cover, say_json


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="REGION_FILE...")
@click.argument("size", type=int)
@options.tiles
@options.layers
@click.option(
    "--max-solutions",
    "-m",
    type=click.IntRange(1),
    metavar="N",
    help="Leave out the sets with more than N covers.",
)
@click.option("--show", "-s", is_flag=True, help="Print a cover of each set.")
@options.backend
@click.option("--workers", default=1, metavar="N", help="Share the work among N threads.")
@options.jobs
@options.scheduler
@options.timeout
@options.as_json
def survey(
    paths: tuple[str, ...],
    size: int,
    tiles: str | None,
    layers: int | None,
    max_solutions: int | None,
    show: bool,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """List each set of SIZE tiles that covers a region. The output is a file for 'solve --file'."""
    box = options.tile_set(tiles)
    regions = [options.region_file(path, box, layers).region() for path in paths]
    records, any_set, only_ascii = [], False, keep_readable()
    with (
        executors.executor(jobs, scheduler) as pool,
        closing(_surveys(regions, box, size, executor=pool, **settings)) as found,
    ):
        for path, (region, sets) in zip(paths, found, strict=True):
            if len(paths) > 1 and not as_json:
                say(f"; {shown(path)}")
            shown_sets = []
            for names, total in sets.items():
                if total <= (max_solutions or total):
                    any_set = True
                    cover = show and solve(Puzzle(region, [box[n] for n in names]), **settings)
                    if as_json:
                        extra = {"cover": to_data(cover)} if cover else {}
                        shown_sets.append({"tiles": names, **count_form(total), **extra})
                        continue
                    say(f"{problem_line(names, only_ascii)} ; solutions={total}")
                    if cover:
                        say_cover(cover)
                        say()
            records.append({"file": path, "sets": shown_sets})
    if as_json:
        say_json({"regions": records})
    elif not any_set:
        limit = f" in at most {plural(max_solutions, 'way')}" if max_solutions else ""
        click.echo(f"ubongo: no set of {plural(size, 'tile')} covers the region{limit}", err=True)
    raise click.exceptions.Exit(0 if any_set else 1)


def _surveys(
    regions: list[Shape], tiles: TileSet, size: int, **settings: Any
) -> Generator[tuple[Shape, Survey], None, None]:
    """The bar is up only while a survey is awaited, so that it never mixes with the output."""
    bar: OnProgress | None = None
    found = survey_many(regions, tiles, size, progress=lambda now: bar and bar(now), **settings)
    with closing(found):
        for _ in regions:
            with progress_bar("Surveying") as bar:
                pair = next(found)
            yield pair
