"""`refute`: the simplest reason that a puzzle has no cover.

`exact/refutation/finding.py` has the steps. This module adds what is particular to tiles: their
area, shadings that have a name, and weights on the cells alone.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter, mul

import numpy as np

from ubongo.base.arrays import Ints
from ubongo.base.control import Cancel, Control, OnProgress
from ubongo.exact.backends.protocol import Backend
from ubongo.exact.backends.registry import DEFAULT, resolve
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.refutation.claim import Claim
from ubongo.exact.refutation.finding import Finder, difficulty_of, roundings
from ubongo.exact.strategies.provers import farkas
from ubongo.exact.work import WORK_IN_A_SECOND
from ubongo.model.proofs.refutation import Refutation
from ubongo.model.proofs.shadings import named_shadings
from ubongo.model.puzzle import Puzzle, without_clues

from .encoding.area import area_mismatch
from .encoding.encode import Encoding
from .subjects import Tiling, kind_of

# The search for the smallest whole weights is slow, so it gets only this much work.
_SIMPLIFYING_BUDGET = WORK_IN_A_SECOND // 10
# That search is made only if the placements have at most this many cells in all, with padding.
_MOST_CELLS_TO_SIMPLIFY = 20_000


def refute(
    puzzle: Puzzle | ExactCover,
    *,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Refutation | None:
    """A proof that the puzzle has no cover, or None if it has one.

    The proof is of the first kind in the list under `Refutation` that applies. Where both "parity"
    and "weights" do, it is the one that is simpler to read. Without OR-Tools, weights are found
    only where they are a named shading, such as a chessboard. The proof for an `ExactCover` names
    its items. The other arguments are as for `solve`.

    >>> print(refute(Puzzle(Shape.box(2, 2), [Tile("I", "####")])))
    Tile I must be used, but it fits nowhere.
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    engine = resolve(backend, control)
    subject_class = kind_of(puzzle)
    finder_class: type[Finder] = _TileFinder if subject_class is Tiling else Finder
    finder = finder_class(puzzle, control)
    claim = finder.simplest(partial(subject_class, puzzle, control), engine)
    return None if claim is None else _as_refutation(claim)


def explain(puzzle: Puzzle, control: Control) -> Refutation:
    """The proof for a puzzle in which a search has already found no cover."""
    return _as_refutation(_TileFinder(puzzle, control).after_a_search())


def _as_refutation(claim: Claim) -> Refutation:
    return Refutation(claim.puzzle, claim.kind, claim.tile, claim.cells, claim.weights)


class _TileFinder(Finder):
    """Looks for proofs that speak of the cells which the clues leave.

    A *weighing* is an array with a weight for each of those cells. A *shading* has only 0 and 1.

    If the area is wrong, the attributes that need an encoding are never set. `at_sight` then has a
    proof, so `Finder` asks for no other.
    """

    def __init__(self, whole: Puzzle, control: Control) -> None:
        self.whole = whole
        self.control = control
        self._has_wrong_area = area_mismatch(whole)
        if self._has_wrong_area:  # That is proof enough, so nothing is encoded.
            return
        rest = without_clues(whole)
        encoding = Encoding.of_puzzle(rest, control, plain=True)
        self._encoding = encoding
        self.names = encoding.cells
        self.problem = encoding.plain_problem(rest)
        self._is_needed = ~encoding.among(rest.optional)  # (cells,)

        # A column has the cells of one placement, and those of each tile are side by side.
        by_tile = encoding.kinds.argsort(kind="stable")
        self._spots = encoding.spots[by_tile].T  # (cells of the largest tile, placements)
        # `_fitting_kinds` has the tiles that fit somewhere. The three other arrays below have an
        # entry for each of those: its first column in `_spots`, and the bounds on its copies.
        sorted_kinds = encoding.kinds[by_tile]
        self._fitting_kinds, self._first_columns = np.unique(sorted_kinds, return_index=True)
        tile_items = self._fitting_kinds + len(self.names)
        self._least_copies = self.problem.low[tile_items]
        self._most_copies = self.problem.high[tile_items]

    def at_sight(self) -> Claim | None:
        """A proof by area, by a tile or cell with no placement, or by a shading that has a name."""
        if self._has_wrong_area:
            return Claim(self.whole, "area")
        return self._by_a_homeless_tile() or self._by_dead_cells() or self._by_a_named_shading()

    def by_weights(self, budget: float) -> Claim | None:
        """The simpler proof by weights: one rounded from fractions, or one in whole numbers."""
        rough = self._suggested(budget)
        if rough is None:
            return None
        weighings = [rough]
        if self._spots.size <= _MOST_CELLS_TO_SIMPLIFY:
            # A tile's own weight must be free to make up for those of a whole placement.
            largest = int(np.abs(rough).max()) * len(self._spots)
            simple = self._suggested(_SIMPLIFYING_BUDGET, largest)
            if simple is not None:
                weighings.append(simple)
        return min(map(self._claim_of, weighings), key=difficulty_of)

    def _by_a_homeless_tile(self) -> Claim | None:
        is_homeless = self.problem.low[len(self.names) :] > 0
        is_homeless[self._fitting_kinds] = False
        if not is_homeless.any():
            return None
        return Claim(self.whole, "no-room", tile=self._encoding.names[is_homeless.argmax()])

    def _by_dead_cells(self) -> Claim | None:
        is_dead = np.append(self._is_needed, True)  # The last is for the padding of small tiles.
        is_dead[self._spots] = False
        dead = self.named(is_dead[:-1])
        return Claim(self.whole, "dead-cell", cells=dead) if dead else None

    def _by_a_named_shading(self) -> Claim | None:
        """A proof by the first named shading that gives one, by counting or else by parity."""
        if not self.names:
            return None
        words_and_flags = named_shadings(self.names, self._encoding.stencils.grid)
        for _, of_one_name in groupby(words_and_flags, itemgetter(0)):
            shadings = [flags.astype(np.int64) for _, flags in of_one_name]
            weighing = self._first_proof(self._weighings_of(shadings))
            if weighing is not None:
                return self._claim_of(weighing)
            for shading in shadings:
                needed = shading * self._is_needed
                if self._has_wrong_parity(needed):
                    return Claim(self.whole, "parity", cells=self.named(needed == 1))
        return None

    def _weighings_of(self, shadings: list[Ints]) -> Iterator[Ints]:
        """Yield the weighings to try for the shadings of one name.

        A shading as it stands may show that the shaded cells are too few for the tiles. Its
        negative may show that they are too many.
        """
        yield from shadings
        yield from (-shading for shading in shadings)
        if self.whole.spares:
            # The number of tiles may vary, so the shaded cells are set off against the others.
            # An unshaded cell weighs -1, and a shaded one so much that the total is about 0.
            balanced = [
                shading * round(len(shading) / max(shading.sum(), 1)) - 1 for shading in shadings
            ]
            yield from balanced
            yield from (-weighing for weighing in balanced)

    def _suggested(self, budget: float, whole_up_to: int | None = None) -> Ints | None:
        """A weighing from a linear programme, in the smallest whole numbers that are a proof."""
        n_cells = len(self.names)
        wanted = farkas.Wanted(self.problem.high, n_cells, budget, whole_up_to)
        suggested, _ = farkas.suggest(self.problem, self.control, wanted)
        if suggested is None:
            return None
        return self._first_proof(roundings(suggested[:n_cells]))

    def _first_proof(self, weighings: Iterable[Ints]) -> Ints | None:
        """Return the first of the weighings that is a proof, or None.

        A cell that may stay empty must not weigh less than 0, so such a weight is raised to 0.
        """
        for weighing in weighings:
            fair = np.where(self._is_needed, weighing, np.maximum(weighing, 0))
            if self._is_too_light(fair):
                return fair
        return None

    def _under_each_spot(self, weighing: Ints) -> Ints:
        """Return the weight that each placement covers. The appended 0 is for the padding."""
        self.control.check()
        sums: Ints = np.append(weighing, 0)[self._spots].sum(axis=0)
        return sums

    def _is_too_light(self, weighing: Ints) -> bool:
        """Whether the region weighs less than the least that the tiles can cover."""
        lightest = np.minimum.reduceat(self._under_each_spot(weighing), self._first_columns)
        copies = np.where(lightest > 0, self._least_copies, self._most_copies)
        least: int = sum(map(mul, lightest.tolist(), copies.tolist()))
        return int(weighing.sum()) < least

    def _has_wrong_parity(self, shading: Ints) -> bool:
        """Whether the tiles always cover a number of shaded cells that has the wrong parity."""
        parities = self._under_each_spot(shading) % 2
        is_always_odd = np.minimum.reduceat(parities, self._first_columns) == 1
        is_always_even = np.maximum.reduceat(parities, self._first_columns) == 0
        has_fixed_copies = self._least_copies == self._most_copies
        if not (is_always_even | (is_always_odd & has_fixed_copies)).all():
            return False
        return bool((shading.sum() + self._least_copies[is_always_odd].sum()) % 2)

    def _claim_of(self, weighing: Ints) -> Claim:
        weights = dict(zip(self.names, weighing.tolist(), strict=True))
        return Claim(self.whole, "weights", weights=weights)
