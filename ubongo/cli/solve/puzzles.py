"""What `ubongo solve` prints for puzzles."""

from __future__ import annotations

import sys

import click

from ubongo.base.control import Control
from ubongo.base.errors import BackendError, LimitExceeded, SearchTimeout
from ubongo.base.wording import listed, printable
from ubongo.cli.outputs import STANDARD_OUTPUT, Output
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

# A cover with more blocks is not checked for hooked ones, as that takes a step for each pair.
_MOST_BLOCKS_TO_CHECK = 300


def say_text(given: Puzzles, request: Request) -> bool:
    """Print each puzzle's count or covers, and return whether all have a cover."""
    solved = []
    for index, puzzle in enumerate(given.puzzles):
        if given.titles:
            blank_line = "\n" if index > 0 and not request.counting else ""
            say(blank_line + given.titles[index])
        say_answer = _say_count if request.counting else _say_covers
        solved.append(say_answer(puzzle, request, given.are_assemblies))
    return all(solved)


def say_json(given: Puzzles, request: Request) -> bool:
    """Print each puzzle's count or covers as JSON, and return whether all have a cover."""
    stream_answer = _stream_count if request.counting else _stream_covers
    with json_stream(as_list=bool(given.titles)) as stream:
        solved = [stream_answer(puzzle, request, stream) for puzzle in given.puzzles]
    return all(solved)


def draw(given: Puzzles, request: Request, drawing: Output) -> bool:
    """Write a cover as SVG, and return whether there is one. If not, print why."""
    from ubongo.render.values import to_svg

    if len(given.puzzles) > 1:
        raise click.UsageError("-o draws one cover, so give one task, or choose it with --problem.")
    (puzzle,) = given.puzzles
    control = Control(timeout=request.timeout)  # A proof gets the time that the search leaves.
    with request.solutions(puzzle) as covers:
        cover = next(iter(covers), None)
    if cover is None:
        _say_why_not(puzzle, control)
        return False
    _check_cover(cover)
    picture = to_svg(cover)
    if drawing.path != STANDARD_OUTPUT:
        say_cover(cover)
        _say_cautions(cover, given.are_assemblies)
    drawing.write(picture)
    return True


# Each of the next four prints the answer for one puzzle, and returns whether it has a cover.


def _say_count(puzzle: Puzzle, request: Request, are_assemblies: bool) -> bool:
    total = request.count(puzzle)
    say(json_text(total))
    if are_assemblies and total and sys.stdout.isatty():  # A program gets the bare number.
        say(("; That counts assemblies, whether or not they come apart.", "dim"))
    return total > 0


def _say_covers(puzzle: Puzzle, request: Request, are_assemblies: bool) -> bool:
    control = Control(timeout=request.timeout)  # A proof gets the time that the search leaves.
    total = 0
    with request.solutions(puzzle) as covers:
        for cover in covers:
            _check_cover(cover)
            if total > 0:
                say()
            say_cover(cover)
            _say_cautions(cover, are_assemblies)
            total += 1
    if total == 0:
        _say_why_not(puzzle, control)
    return total > 0


def _stream_count(puzzle: Puzzle, request: Request, stream: JsonStream) -> bool:
    stream.begin({"tiles": [tile.name for tile in puzzle.tiles]})
    total = request.count(puzzle)
    stream.end(count_form(total))
    return total > 0


def _stream_covers(puzzle: Puzzle, request: Request, stream: JsonStream) -> bool:
    control = Control(timeout=request.timeout)  # A proof gets the time that the search leaves.
    stream.begin({"tiles": [tile.name for tile in puzzle.tiles]}, growing="covers")
    last_cover = None
    with request.solutions(puzzle) as covers:
        for cover in covers:
            _check_cover(cover)
            stream.append(to_data(cover))
            last_cover = cover
    if last_cover is None:
        proof = to_data(_proof(puzzle, control))
        stream.end({"reason": proof["message"], "refutation": proof})
        return False
    fields: dict[str, object] = {"reason": None, "refutation": None}
    if not request.every and (hooked := _hooked_groups(last_cover)):
        fields["hooked"] = hooked
    stream.end(fields)
    return True


def _say_why_not(puzzle: Puzzle, control: Control) -> None:
    proof = _proof(puzzle, control)
    say(f"No cover: {str(proof).removesuffix('.')}.")
    say_proof(proof)


def _say_cautions(cover: Cover, is_an_assembly: bool) -> None:
    """Print comments on why real blocks may not go together as the cover shows."""
    if is_an_assembly:
        say("; This is an assembly: the pieces fit, but may not come apart.")
    for names in _hooked_groups(cover):
        say(
            f"; The blocks {printable(listed(names))} are hooked together, so they cannot"
            " be lowered one by one, and may not go together at all."
        )


def _hooked_groups(cover: Cover) -> list[list[str]]:
    """Return the names in each group of blocks that cannot be lowered into place one by one."""
    if cover.puzzle.region.dimension < 3 or len(cover) > _MOST_BLOCKS_TO_CHECK:
        return []
    from ubongo.render.solids import from_the_table_up

    groups = [step for step in from_the_table_up(cover) if len(step) > 1]
    return [[block.tile for block in group] for group in groups]


def _proof(puzzle: Puzzle, control: Control) -> Refutation:
    """Return a proof for a puzzle in which a search has found no cover.

    If there is no time or room to find a simpler one, that search is itself the proof.
    """
    try:
        return explain(puzzle, control)
    except (SearchTimeout, LimitExceeded):
        return Refutation(puzzle, "search")


def _check_cover(cover: Cover) -> None:
    """Raise `BackendError` unless the verifier accepts the cover."""
    verdict = verify(cover.puzzle, cover)
    if not verdict:
        raise BackendError(f"the backend gave a wrong cover: {verdict}")
