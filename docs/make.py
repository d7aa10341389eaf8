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
from typing import Any, ForwardRef, is_typeddict

import ubongo
from ubongo.render import solids
from ubongo.render.figure import Figure, beside, stacked, text, wrapped
from ubongo.render.layouts import cover_figure
from ubongo.render.paint import Block, panels, region

EXAMPLE = re.compile(r"^>>> .*(\n.+)*", re.MULTILINE)
# Each topic of the reference, with its names in the order in which a reader would meet them.
TOPICS = {
    "Shapes, tiles and puzzles": """
        Shape Tile TileSet polyforms Puzzle Placement Cover Cell GridName Moves
    """,
    "Solving and counting": "solve count covers survey survey_many warm_up Survey",
    "Checking a layout, and proving that there is none": """
        verify Verdict Fault refute Refutation FaultKind RefutationKind
    """,
    "All the covers at once": "cover_set CoverSet cheapest generate_challenge",
    "Exact covers": "ExactCover Colored encode EncodedPuzzle Solution",
    "Time limits, cancelling and progress": "Cancel Progress OnProgress Stage",
    "Files": """
        load_tiles available_tile_sets load_deck parse_deck save_deck load_region load_problems
        load_burrtools PathLike
    """,
    "Decks and their audit": """
        Deck Board audit AuditReport TaskReport AuditWarning Mend SuspectRegion CellMend WarningKind
    """,
    "Designing and printing": "difficulty generate_puzzle generate_deck to_html",
    "Refereeing": """
        GameState SoloState Event GameView SoloView EventView IllegalMove InvalidClaim
        Claim EventKind Phase Reason
    """,
    "Helping a player": "hint Hint can_finish legal_spots snap tile_at Pose opponent_time",
    "JSON and pictures": "to_data from_data export_deck to_svg",
    "The types of JSON forms": """
        ShapeData TileData OrientationData Orientation3DData PuzzleData PlacementData PoseData
        VerdictData FaultData HintData RefutationData WeightData EventData DeckData
        TileWithCopiesData BoardData RollData
    """,
    "Backends and benchmarks": """
        available_backends Backend Control check_backend bench BenchReport BenchResult Feature
    """,
    "Errors": """
        UbongoError InvalidValue InvalidType InvalidFile LimitExceeded UnknownName FileError
        MissingFile ExistingFile Unsolvable GenerationFailed SearchTimeout SearchCancelled
        BackendError
    """,
}


def signature(function: Any) -> str:
    """As in the source, where annotations are text."""
    shown = re.sub(r"(: |-> )(['\"])(.*?)\2", r"\1\3", str(inspect.signature(function)))
    return re.sub(r"^\(self(, )?", "(", shown)


def as_written(annotation: Any) -> str:
    """The annotation of a typed dict's key, which may be text or a type, without module names."""
    if isinstance(annotation, ForwardRef):
        return annotation.__forward_arg__
    written = inspect.formatannotation(annotation)
    for alias in ("GridName", "Moves", "FaultKind", "RefutationKind"):
        written = written.replace(inspect.formatannotation(getattr(ubongo, alias)), alias)
    return re.sub(r"\b(typing|ubongo[a-z_.]*)\.", "", written)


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
        yield "Fields: " + ", ".join(f"`{field.name}: {field.type}`" for field in fields) + "."
    if is_typeddict(value):
        keys = (f"`{key}: {as_written(kind)}`" for key, kind in value.__annotations__.items())
        yield f"Keys: {', '.join(keys)}."
    elif inspect.isclass(value) and (found := list(members(value))):
        docs = (" ".join(EXAMPLE.sub("", inspect.getdoc(one) or "").split()) for _, one in found)
        yield "\n".join(f"- `{head}`: {doc}" for (head, _), doc in zip(found, docs, strict=True))


def topic(title: str, names: list[str]) -> Iterator[str]:
    """An entry for each class and function, and then a list of the type aliases."""
    yield f"## {title}"
    aliases = []
    for name in names:
        value = getattr(ubongo, name)
        if value.__module__.startswith("ubongo"):
            yield from entry(name, value)
        else:
            meaning = re.sub(r"\b(typing|collections\.abc|ubongo[a-z_.]*)\.", "", str(value))
            aliases.append(f"- `{name}`: `{meaning}`")
    if aliases:
        yield "**Type aliases**"
        yield "\n".join(aliases)


def reference() -> str:
    anchors = {title: title.lower().replace(",", "").replace(" ", "-") for title in TOPICS}
    parts = [
        "# API reference",
        "Import every name on this page from `ubongo`. Nothing else in the package is promised to\n"
        "stay as it is. `python docs/make.py` makes the page from the docstrings.",
        "\n".join(f"- [{title}](#{anchor})" for title, anchor in anchors.items()),
    ]
    for title, names in TOPICS.items():
        parts += topic(title, names.split())
    return "\n\n".join(parts) + "\n"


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
    blocks = [Block(one.cells, one.tile, tiles[one.tile].color) for one in solid]
    figures = [*map(cover_figure, flat), solids.figure(blocks)]
    row = beside((figure.scaled(200 / figure.height) for figure in figures), 40)
    return row.on("#fff", 16).svg("Covers on squares, hexagons, triangles and cubes")


def pyramid(folder: Path) -> str:
    """The cover of the challenge that the page on grids has."""
    page = (folder / "grids.md").read_text("utf-8")
    picture = page[page.index("grid: sphere\n") :].partition("```")[0]
    return ubongo.to_svg(ubongo.solve(ubongo.Puzzle.parse(picture, ubongo.load_tiles("kanoodle"))))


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
        folder / "pictures" / "pyramid.svg": pyramid(folder),
        folder / "pictures" / "proof.svg": ubongo.to_svg(ubongo.refute(mutilated)),
        folder / "pictures" / "cover.svg": ubongo.to_svg(ubongo.solve(deck.puzzle("B3", 17))),
    }


if __name__ == "__main__":
    for path, content in pages(Path(__file__).parent).items():
        path.write_text(content, "utf-8")
