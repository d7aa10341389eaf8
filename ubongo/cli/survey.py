"""`ubongo survey`."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import Any, NamedTuple

import click

from ubongo.base.control import OnProgress, Progress
from ubongo.base.files.text import shown
from ubongo.base.wording import plural
from ubongo.formats.json_write import count_form, to_data
from ubongo.formats.plain import problem_line
from ubongo.grids.grid import GridName
from ubongo.model.cover import Cover
from ubongo.model.puzzle import Puzzle
from ubongo.model.shape import Shape
from ubongo.model.tile import TileSet
from ubongo.solving.solving import solve
from ubongo.solving.survey import Survey, survey_many

from . import executors, inputs, options, statuses
from .pictures import say_cover
from .terminal import keep_readable, progress_bar, say, say_json


class _SolvableSet(NamedTuple):
    names: tuple[str, ...]
    n_covers: int
    cover: Cover | None  # There is one only with --show.


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="REGION...")
@click.argument("size", type=int)
@options.tiles
@options.layers
@options.grid
@options.distinct
@options.mirrors
@click.option(
    "--max-solutions",
    "-m",
    type=click.IntRange(1),
    metavar="N",
    help="Leave out the sets with more than N covers.",
)
@click.option("--show", "-s", is_flag=True, help="Print a cover of each set.")
@options.backend
@options.workers
@options.jobs
@options.scheduler
@options.timeout
@options.as_json
def survey(
    paths: tuple[str, ...],
    size: int,
    tiles: str | None,
    layers: int | None,
    grid: GridName | None,
    distinct: bool,
    mirrors: bool,
    max_solutions: int | None,
    show: bool,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    **settings: Any,  # These are `backend`, `workers` and `timeout`, for every search.
) -> None:
    """List each set of SIZE tiles that covers a region. The output is a file for 'solve --file'.

    REGION is a file, or a name such as 5x5, 2x3x4 or pyramid3.

    \b
    ubongo survey 5x5 5 --tiles pentominoes --distinct --max-solutions 1
    """
    options.check_mirrors(distinct, mirrors)
    survey_settings = {**settings, "distinct": distinct, "mirrors": mirrors}
    tile_set = inputs.tile_set(tiles)
    regions = [inputs.region_file(path, tile_set, layers, grid).region() for path in paths]
    only_ascii = keep_readable()
    json_regions = []
    has_any_set = False
    with (
        executors.executor(jobs, scheduler) as pool,
        closing(_surveys(regions, tile_set, size, executor=pool, **survey_settings)) as surveys,
    ):
        for path, (region, counts) in zip(paths, surveys, strict=True):
            if max_solutions is not None:
                counts = {names: count for names, count in counts.items() if count <= max_solutions}
            if counts:
                has_any_set = True
            sets = _solvable_sets(region, counts, tile_set, show, settings)
            if as_json:
                json_regions.append({"file": path, "sets": list(map(_as_json, sets))})
            else:
                if len(paths) > 1:
                    say(f"; {shown(path)}")
                _say_sets(sets, only_ascii)

    if as_json:
        say_json({"regions": json_regions})
    elif not has_any_set:
        limit = f" in at most {plural(max_solutions, 'way')}" if max_solutions else ""
        click.echo(f"ubongo: no set of {plural(size, 'tile')} covers the region{limit}", err=True)
    statuses.finish(succeeded=has_any_set)


def _surveys(
    regions: list[Shape], tiles: TileSet, size: int, **settings: Any
) -> Generator[tuple[Shape, Survey], None, None]:
    """Yield each region with its survey.

    A progress bar is shown only while a survey is awaited, so that it never mixes with the output.
    """
    current_bar: OnProgress | None = None

    def show_on_current_bar(progress: Progress) -> None:
        if current_bar is not None:
            current_bar(progress)

    surveys = survey_many(regions, tiles, size, progress=show_on_current_bar, **settings)
    with closing(surveys):
        for _ in regions:
            with progress_bar("Surveying") as current_bar:
                region_and_survey = next(surveys)
            yield region_and_survey


def _solvable_sets(
    region: Shape, counts: Survey, tiles: TileSet, show: bool, settings: dict[str, Any]
) -> Iterator[_SolvableSet]:
    """Yield each set of a survey. With `show`, a cover is searched for as each set is needed."""
    for names, n_covers in counts.items():
        cover = None
        if show:
            cover = solve(Puzzle(region, [tiles[name] for name in names]), **settings)
        yield _SolvableSet(names, n_covers, cover)


def _say_sets(sets: Iterable[_SolvableSet], only_ascii: bool) -> None:
    for names, n_covers, cover in sets:
        say(f"{problem_line(names, only_ascii)} ; solutions={n_covers}")
        if cover is not None:
            say_cover(cover)
            say()


def _as_json(solvable: _SolvableSet) -> dict[str, Any]:
    data: dict[str, Any] = {"tiles": solvable.names, **count_form(solvable.n_covers)}
    if solvable.cover is not None:
        data["cover"] = to_data(solvable.cover)
    return data
