"""The click decorators for the arguments and options that several commands share."""

from __future__ import annotations

import click

from ubongo.base.limits import WORKERS
from ubongo.exact.backends.registry import BUILT_IN, DEFAULT
from ubongo.grids.known import BY_NAME

from .inputs import backend_name

# What to read

deck = click.argument("deck", required=False)
tiles = click.option(
    "--tiles", metavar="SET", help="A built-in tile set, or a tile file.  [default: duel]"
)
layers = click.option(
    "--layers",
    type=int,
    metavar="N",
    help="Fill the footprint this many layers high.  [default: 2 for solid tiles]",
)
grid = click.option(
    "--grid",
    type=click.Choice(list(BY_NAME), case_sensitive=False),
    help="The grid of a region's picture.  [default: that of the tiles]",
)
clues = click.option(
    "--clues", is_flag=True, help="Take every tile's name in a region file for a clue, X too."
)

# Which covers count as one

distinct = click.option(
    "--distinct", is_flag=True, help="Take covers as one if they are turns or flips of each other."
)
mirrors = click.option(
    "--mirrors", is_flag=True, help="With --distinct, also mirror images that swap twin tiles."
)


def check_mirrors(distinct: bool, mirrors: bool) -> None:
    if mirrors and not distinct:
        raise click.UsageError("--mirrors goes with --distinct.")


# How to search

BACKENDS = f"{', '.join([DEFAULT, *BUILT_IN])}, a plug-in or module:Class"
backend = click.option(
    "--backend",
    default=DEFAULT,
    show_default=True,
    metavar="NAME",
    callback=lambda _context, _option, typed: backend_name(typed),
    help=f"{BACKENDS}.",
)
timeout = click.option("--timeout", type=float, metavar="SECONDS", help="Give up after this long.")
workers = click.option("--workers", default=1, metavar="N", help="Share the work among N threads.")
jobs = click.option(
    "--jobs", type=click.IntRange(1, WORKERS), metavar="N", help="Use this many local processes."
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Use this Dask cluster.")

# What to write

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
force = click.option("--force", is_flag=True, help="Replace the file if it exists.")
paper = click.option(
    "--paper",
    type=click.Choice(["a4", "letter"], case_sensitive=False),
    default="a4",
    show_default=True,
)
