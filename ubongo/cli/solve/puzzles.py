"""What `ubongo solve` prints for puzzles."""

from __future__ import annotations

import sys

from ubongo.base.control import Control
from ubongo.base.errors import BackendError, LimitExceeded, SearchTimeout
from ubongo.base.wording import listed, printable
from ubongo.cli.pictures import say_cover, say_proof
from ubongo.cli.terminal import json_text, say
from ubongo.formats.json_write import count_form, to_data
from ubongo.model.cover import Cover
from ubongo.model.layout.verify import verify
from ubongo.model.proofs.refutation import Refutation
from ubongo.model.puzzle import Puzzle
from ubongo.solving.proofs import explain

from .given import Puzzles
from .json_stream import JsonStream, json_stream
from .request import Request

_MOST_BLOCKS_TO_UNHOOK = 300  # Finding those that are hooked takes a step for each pair.


def say_text(given: Puzzles, request: Request) -> bool:
    """Print each puzzle's count or covers, and return whether all have a cover."""
    solved = []
    for index, puzzle in enumerate(given.puzzles):
        if given.titles:
            gap = "\n" if index and not request.counting else ""
            say(gap + given.titles[index])
        printer = _say_count if request.counting else _say_covers
        solved.append(printer(puzzle, request, given.are_assemblies))
    return all(solved)


def say_json(given: Puzzles, request: Request) -> bool:
    """The same as JSON."""
    with json_stream(as_list=bool(given.titles)) as stream:
        printer = _stream_count if request.counting else _stream_covers
        solved = [printer(puzzle, request, stream) for puzzle in given.puzzles]
    return all(solved)


def _say_count(puzzle: Puzzle, request: Request, are_assemblies: bool) -> bool:
    total = request.count(puzzle)
    say(json_text(total))
    if are_assemblies and total and sys.stdout.isatty():  # A program gets the bare number.
        say(("; That counts assemblies, whether or not they come apart.", "dim"))
    return total > 0


def _say_covers(puzzle: Puzzle, request: Request, are_assemblies: bool) -> bool:
    control = Control(timeout=request.settings["timeout"])
    total = 0
    with request.solutions(puzzle) as covers:
        for total, cover in enumerate(map(_verified, covers), 1):
            if total > 1:
                say()
            say_cover(cover)
            if are_assemblies:
                say("; This is an assembly: the pieces fit, but may not come apart.")
            for names in _hooked(cover):
                say(
                    f"; The blocks {printable(listed(names))} are hooked together, so they cannot"
                    " be lowered one by one, and may not go together at all."
                )
    if not total:
        proof = _proof(puzzle, control)
        say(f"No cover: {str(proof).removesuffix('.')}.")
        say_proof(proof)
    return total > 0


def _stream_count(puzzle: Puzzle, request: Request, stream: JsonStream) -> bool:
    stream.begin({"tiles": [tile.name for tile in puzzle.tiles]})
    total = request.count(puzzle)
    stream.end(count_form(total))
    return total > 0


def _stream_covers(puzzle: Puzzle, request: Request, stream: JsonStream) -> bool:
    control = Control(timeout=request.settings["timeout"])
    stream.begin({"tiles": [tile.name for tile in puzzle.tiles]}, growing="covers")
    last = None
    with request.solutions(puzzle) as covers:
        for last in map(_verified, covers):
            stream.append(to_data(last))
    if last is None:
        proof = to_data(_proof(puzzle, control))
        stream.end({"reason": proof["message"], "refutation": proof})
        return False
    hooked = [] if request.every else _hooked(last)
    stream.end({"reason": None, "refutation": None} | ({"hooked": hooked} if hooked else {}))
    return True


def _hooked(cover: Cover) -> list[list[str]]:
    """The names in each group of blocks that cannot be lowered into place one by one."""
    if cover.puzzle.region.dimension < 3 or len(cover) > _MOST_BLOCKS_TO_UNHOOK:
        return []
    from ubongo.render.solids import from_the_table_up

    return [[block.tile for block in step] for step in from_the_table_up(cover) if len(step) > 1]


def _proof(puzzle: Puzzle, control: Control) -> Refutation:
    """If there is no time or room for a simpler one, the search that was made is still a proof."""
    try:
        return explain(puzzle, control)
    except (SearchTimeout, LimitExceeded):
        return Refutation(puzzle, "search")


def _verified(cover: Cover) -> Cover:
    verdict = verify(cover.puzzle, cover)
    if not verdict:
        raise BackendError(f"the backend gave a wrong cover: {verdict}")
    return cover
