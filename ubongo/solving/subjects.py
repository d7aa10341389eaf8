"""A puzzle as the subject of a search, and the one place that tells it from an exact cover."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import chain, repeat

import numpy as np

from ubongo.base.arrays import Rows, chunked
from ubongo.base.control import Control
from ubongo.base.errors import InvalidType
from ubongo.base.wording import brief
from ubongo.exact.backends.engine import Engine
from ubongo.exact.checkpoint import digest_of
from ubongo.exact.parallel.counting import Sharing
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.search import Found
from ubongo.exact.subject import Subject
from ubongo.model.cover import Cover, unchecked_cover, unchecked_covers
from ubongo.model.layout.verify import verify
from ubongo.model.placement import Placement, as_placements
from ubongo.model.puzzle import Puzzle, numbered_rules, supplies_of

from .encoding.area import area_mismatch
from .encoding.encode import Encoding
from .symmetry.distinct import chosen_of_orbits, count_orbits
from .symmetry.group import Group, MirrorGroup
from .symmetry.plan import plan

# This stands in for a puzzle whose sizes cannot add up, which is not worth encoding.
_NO_SOLUTION = ExactCover([], ["area"])

# Covers are made this many at a time. A batch so small is freed again before it would wake the
# garbage collector.
_COVERS_AT_ONCE = 128


def kind_of(whole: object) -> type[Subject]:
    """The kind of subject that a caller's puzzle or exact cover makes. Anything else is refused."""
    if isinstance(whole, Puzzle):
        return Tiling
    if isinstance(whole, ExactCover):
        return Subject
    raise InvalidType(f"expected a Puzzle or an ExactCover, not {brief(whole)}")


def subject_of(whole: Puzzle | ExactCover, control: Control) -> Subject:
    return kind_of(whole)(whole, control)


def fingerprint(whole: Puzzle | ExactCover) -> str:
    """A digest of all that decides the count."""
    return kind_of(whole).fingerprint(whole)


class Tiling(Subject):
    """A puzzle, encoded. Its options stand for placements, and its solutions for covers.

    If its sizes cannot add up, its problem has no option, and it has no `encoding` or `group`.
    `Subject`, in `exact/subject.py`, says what each method does.
    """

    has_symmetries = True
    whole: Puzzle

    def __init__(self, puzzle: Puzzle, control: Control) -> None:
        self.whole = puzzle
        if area_mismatch(puzzle):
            self.problem = _NO_SOLUTION
            return
        self.encoding = Encoding.of_puzzle(puzzle, control)
        self.problem = self.encoding.problem_of(puzzle)
        self.group = Group(self.encoding, control)
        self.planner = partial(plan, self.group)

    @cached_property
    def orbit_group(self) -> Group:
        """The symmetries by which `distinct` takes covers as one."""
        return self.group

    @staticmethod
    def fingerprint(whole: Puzzle) -> str:
        """A digest of the region, tiles and rules. Checkpoints hold it, so its recipe is fixed."""
        tiles = {
            name: [tile.moves, list(tile.shape), low, high]
            for name, (tile, low, high) in supplies_of(whole).items()
        }
        return digest_of([whole.region.grid, list(whole.region), tiles, *numbered_rules(whole)])

    def count(
        self, limit: int | None, distinct: bool, engine: Engine, sharing: Sharing, control: Control
    ) -> int:
        if self.problem is _NO_SOLUTION:
            return 0
        if distinct:
            group = self.orbit_group
            return count_orbits(self.problem, group, self.planner, engine, control, limit, sharing)
        return super().count(limit, distinct, engine, sharing, control)

    def decoded(self, found: Found, distinct: bool) -> Iterable[Cover]:
        if distinct:
            rows = chosen_of_orbits(found, self.orbit_group)
        else:
            rows = self.spread(found._replace(rows=np.sort(found.rows)))
        batches = chunked(self._layouts(rows), _COVERS_AT_ONCE)
        return chain.from_iterable(map(unchecked_covers, repeat(self.whole), batches))

    def _layouts(self, rows: Rows) -> Iterable[tuple[Placement, ...]]:
        """The placements of each solution. Zipping columns is the fastest way to make tuples."""
        columns = self.encoding.shared_placements(rows.T).tolist()
        if not columns:
            return repeat((), len(rows))
        layouts = zip(*columns, strict=True)
        if not self.encoding.has_gaps:
            return layouts
        # An option that leaves a cell empty has None for its placement.
        return (tuple([laid for laid in layout if laid is not None]) for layout in layouts)

    def spread(self, found: Found) -> Rows:
        images = [self.group.images(symmetry)[found.rows] for symmetry in found.images]
        return np.concatenate(images)

    def answer(self, solution: Sequence[int]) -> Cover:
        return unchecked_cover(self.whole, self.encoding.placements(solution))

    def is_answer(self, parts: Sequence[Placement], holding: frozenset[Placement]) -> bool:
        return verify(self.whole, parts).ok and holding.issubset([*parts, *self.whole.clues])

    def parts(self, options: Sequence[int]) -> dict[int, Placement]:
        if not options:
            return {}
        placements = self.encoding.shared_placements(np.array(options, np.int64))
        pairs = zip(options, placements, strict=True)
        return {option: placement for option, placement in pairs if placement is not None}

    def checked(self, parts: Iterable[Placement]) -> frozenset[Placement]:
        return frozenset(as_placements(parts))

    def options_of(self, parts: Iterable[Placement]) -> list[int]:
        return self.encoding.options_of(parts) if self.problem.n_options else []


class MirroredTiling(Tiling):
    """A tiling in which `distinct` also takes a cover and its mirror image as one."""

    @cached_property
    def orbit_group(self) -> Group:
        return MirrorGroup(self.group, self.whole)
