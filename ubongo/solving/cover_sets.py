"""`cover_set`: a diagram, seen as covers and placements, or as solutions and option numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, overload

from ubongo.base.control import Cancel, Control, OnProgress
from ubongo.base.errors import InvalidValue, LimitExceeded
from ubongo.exact.backends.registry import DEFAULT, resolve
from ubongo.exact.diagram.diagram import Diagram
from ubongo.exact.diagram.listed import diagram_by_listing
from ubongo.exact.diagram.recording import diagram_of
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.subject import Solution, Subject
from ubongo.model.cover import Cover
from ubongo.model.cover_set import CoverSet
from ubongo.model.placement import Placement
from ubongo.model.puzzle import Puzzle

from .subjects import subject_of


@overload
def cover_set(
    puzzle: Puzzle,
    *,
    timeout: float | None = ...,
    cancel: Cancel | None = ...,
    progress: OnProgress | None = ...,
) -> CoverSet[Cover, Placement]: ...
@overload
def cover_set(
    puzzle: ExactCover,
    *,
    timeout: float | None = ...,
    cancel: Cancel | None = ...,
    progress: OnProgress | None = ...,
) -> CoverSet[Solution, int]: ...
def cover_set(
    puzzle: Puzzle | ExactCover,
    *,
    timeout: float | None = None,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> CoverSet[Any, Any]:
    """All the covers, as a decision diagram. One that would be too large is `LimitExceeded`.

    >>> cover_set(Puzzle(Shape.box(8, 8), [Tile("D", "##")] * 32)).count
    12988816
    """
    control = Control(timeout=timeout, cancel=cancel, progress=progress)
    subject = subject_of(puzzle, control)
    engine = resolve(DEFAULT, control)
    diagram = None
    with suppress(LimitExceeded):
        diagram = diagram_of(subject.problem, engine, control)
    if diagram is None:  # The sweep's memory has been freed by now.
        diagram = diagram_by_listing(subject, engine, control)
    return _DiagramSet(subject, diagram, frozenset())


class _DiagramSet(CoverSet[Any, Any]):
    """A `CoverSet` that is kept as a diagram. Its subject says what the options stand for."""

    _subject: Subject
    _diagram: Diagram

    def __init__(self, subject: Subject, diagram: Diagram, held: frozenset[Any]) -> None:
        # The set is frozen, so its attributes cannot be set in the usual way.
        vars(self).update(_subject=subject, _diagram=diagram, _held=held)
        vars(self).update(puzzle=subject.whole, count=diagram.total)

    def _at(self, index: int) -> Any:
        return self._subject.answer(self._diagram.solution(index))

    def __contains__(self, cover: Any) -> bool:
        with suppress(InvalidValue):
            return self._subject.is_answer(cover, self._held)
        return False

    def tally(
        self,
        *,
        timeout: float | None = None,
        cancel: Cancel | None = None,
        progress: OnProgress | None = None,
    ) -> dict[Any, int]:
        control = Control(timeout=timeout, cancel=cancel, progress=progress)
        sums = self._diagram.tally(control)
        return {part: sums[option] for option, part in self._subject.parts(list(sums)).items()}

    def given(
        self,
        placements: Iterable[Any],
        *,
        timeout: float | None = None,
        cancel: Cancel | None = None,
        progress: OnProgress | None = None,
    ) -> _DiagramSet:
        control = Control(timeout=timeout, cancel=cancel, progress=progress)
        held = self._subject.checked(placements)
        options = self._subject.options_of(held)
        diagram = self._diagram.given(options, control, possible=len(options) == len(held))
        return _DiagramSet(self._subject, diagram, self._held | held)

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...], Any]:
        """A pickle holds the puzzle and what was `given`. The diagram is built again from those."""
        return cover_set, (self.puzzle,), list(self._held) or None

    def __setstate__(self, held: list[Any]) -> None:
        vars(self).update(vars(self.given(held)))
