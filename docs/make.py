"""Rewrite the parts of the manual that come from the code: python docs/make.py"""

from __future__ import annotations

import dataclasses
import inspect
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any, is_typeddict

import ubongo
from ubongo._render import solids
from ubongo._render.figure import Figure, beside, stacked, text, wrapped
from ubongo._render.paint import panels, region
from ubongo._render.values import cover_figure

EXAMPLE = re.compile(r"^>>> .*(\n.+)*", re.MULTILINE)
SECTIONS = {  # By the start of the name of the module that has the source.
    "Model": (
        "_model.shape",
        "_model.tile",
        "_model.polyforms",
        "_model.puzzle",
        "_model.placement",
        "_model.cover$",
        "_model.deck",
    ),
    "Exact cover": ("_exact.problem.exact_cover", "_exact.problem.reading", "_solving.encoded"),
    "Files": ("_formats.deck", "_formats.plain", "_formats.tiles", "_formats.burrtools"),
    "Solving": (
        "_solving.solving",
        "_solving.survey",
        "_base.control",
        "_exact.backends",
        "_exact.problem.rewriting",
        "_exact.conformance",
        "_bench",
    ),
    "All the covers": ("_solving.every", "_model.cover_set", "_solving.challenges"),
    "Checking": (
        "_model.verify",
        "_model.faults",
        "_solving.proofs",
        "_model.proofs",
        "_decks.audit",
    ),
    "Refereeing": ("_game", "_model.event"),
    "Front ends": (
        "_solving.hints",
        "_model.hint",
        "_model.layout",
        "_model.pose",
        "_decks.opponent",
        "_formats.json",
        "_publish.export",
        "_render",
    ),
    "Designing": ("_decks.difficulty", "_decks.generator", "_publish.printing"),
    "Errors": ("_base.errors",),
}


def sources() -> dict[str, str]:
    """For each public name, the module that the package imports it from."""
    return {name: home for home, names in ubongo._HOMES.items() for name in names.split()}


def signature(function: Any) -> str:
    """As in the source, where annotations are text."""
    shown = re.sub(r"(: |-> )(['\"])(.*?)\2", r"\1\3", str(inspect.signature(function)))
    return re.sub(r"^\(self(, )?", "(", shown)


def members(kind: type) -> Iterator[tuple[str, Any]]:
    for name, member in vars(kind).items():
        if not name.startswith("_") and isinstance(member, property | cached_property):
            yield name, member
        elif not name.startswith("_") and inspect.isroutine(getattr(kind, name)):
            yield name + signature(getattr(kind, name)), getattr(kind, name)


def entry(name: str, value: Any) -> Iterator[str]:
    yield f"### {name}"
    if inspect.isfunction(value):
        yield f"`{name}{signature(value)}`"
    elif issubclass(value, Exception):
        yield "Extends " + " and ".join(f"`{base.__name__}`" for base in value.__bases__) + "."
    elif inspect.isfunction(init := vars(value).get("__init__")) and init.__module__.startswith(
        "ubongo"
    ):
        generated = dataclasses.is_dataclass(value) and value.__dataclass_params__.init
        if not generated:
            yield f"`{name}{signature(init).removesuffix(' -> None')}`"
    yield EXAMPLE.sub(lambda found: textwrap.indent(found[0], "    "), inspect.getdoc(value) or "")
    if dataclasses.is_dataclass(value):
        fields = (field for field in dataclasses.fields(value) if not field.name.startswith("_"))
        yield (
            "Fields: "
            + ", ".join(f"`{field.name}: {field.type.__forward_arg__}`" for field in fields)
            + "."
        )
    if is_typeddict(value):
        keys = (f"`{key}: {kind.__forward_arg__}`" for key, kind in value.__annotations__.items())
        yield f"Keys: {', '.join(keys)}."
    elif inspect.isclass(value) and (found := list(members(value))):
        docs = (" ".join(EXAMPLE.sub("", inspect.getdoc(one) or "").split()) for _, one in found)
        yield "\n".join(f"- `{head}`: {doc}" for (head, _), doc in zip(found, docs, strict=True))


def reference() -> str:
    parts = [
        "# API reference",
        "`python docs/make.py` makes this page from the docstrings. Everything here is importable\n"
        "from `ubongo`, and anything else is private.",
    ]
    public = {name: getattr(ubongo, name) for name in ubongo.__all__}
    own = {n: v for n, v in public.items() if v.__module__.startswith("ubongo")}
    source = sources()
    for title, starts in SECTIONS.items():
        parts.append(f"## {title}")
        for start in starts:
            for name, value in own.items():
                if re.match(start, source[name]):
                    parts += entry(name, value)
    aliases = (f"- `{name}`: `{value}`" for name, value in public.items() if name not in own)
    return "\n\n".join([*parts, "## Types", "\n".join(aliases).replace("typing.", "")]) + "\n"


def deck_figures() -> str:
    deck = ubongo.load_deck()
    tasks = ubongo.audit(deck, difficulty=True).tasks
    lines = ["| Board | Cells | Easiest | Median | Hardest |", "|---|---|---|---|---|"]
    for name, board in deck.boards.items():
        grades = [task.difficulty or 0 for task in tasks if task.board == name]
        figures = " | ".join(f"{f(grades):.1f}" for f in (min, median, max))
        lines.append(f"| {name} | {len(board.region)} | {figures} |")
    used = Counter(name for board in deck.boards.values() for row in board.rolls for name in row)
    lines.append(f"\nEach tile is in {min(used.values())} to {max(used.values())} of the tasks.")
    return "\n".join(lines)


def boards() -> str:
    figures: list[Figure] = []
    for name, board in ubongo.load_deck().boards.items():
        (panel,) = panels([region(board.region)])
        picture = panel.centred(240, 240).scaled(0.5)
        figures.append(stacked([picture, text(name, 14, bold=True)], 6, align=0.5))
    return wrapped(figures, 6 * 140, 20).on("#fff", 16).svg("The 18 generated boards")


def grids() -> str:
    covers = []
    for tiles, size in [("duel", 4), ("tetrahexes", 4), ("hexiamonds", 5), ("3d", 3)]:
        deck = ubongo.generate_deck(
            2, tiles=ubongo.load_tiles(tiles), sizes=[size], boards=1, rolls=1
        )
        covers.append(ubongo.solve(deck.puzzle("A1", 1)))
    *flat, solid = covers
    tiles = ubongo.load_tiles("3d")
    blocks = [solids.Block(one.cells, one.tile, tiles[one.tile].color) for one in solid]
    figures = [*map(cover_figure, flat), solids.figure(blocks)]
    row = beside((figure.scaled(200 / figure.height) for figure in figures), 40)
    return row.on("#fff", 16).svg("Covers on squares, hexagons, triangles and cubes")


def pages(folder: Path) -> dict[Path, str]:
    """Each generated file, and what it should hold."""
    deck, designing = ubongo.load_deck(), (folder / "designing.md").read_text("utf-8")
    start, end = designing.index("| Board |"), designing.index("\n\n## Print")
    board = ubongo.Shape.parse(".#######/" + "########/" * 6 + "#######.")
    mutilated = ubongo.Puzzle(board, [ubongo.Tile("D", ubongo.Shape.parse("##"))] * 31)
    every = ubongo.cover_set(ubongo.Puzzle(ubongo.Shape.box(5, 11), ubongo.load_tiles("kanoodle")))
    return {
        folder / "pictures" / "heat.svg": ubongo.to_svg(every, tile="L"),
        folder / "api.md": reference(),
        folder / "designing.md": designing[:start] + deck_figures() + designing[end:],
        folder / "pictures" / "boards.svg": boards(),
        folder / "pictures" / "board.svg": ubongo.to_svg(deck.boards["B3"]),
        folder / "pictures" / "grids.svg": grids(),
        folder / "pictures" / "proof.svg": ubongo.to_svg(ubongo.refute(mutilated)),
        folder / "pictures" / "cover.svg": ubongo.to_svg(ubongo.solve(deck.puzzle("B3", 17))),
    }


if __name__ == "__main__":
    for path, content in pages(Path(__file__).parent).items():
        path.write_text(content, "utf-8")
