"""`refute`: the simplest reason that a puzzle has no cover.

The mathematics is that of the solver's own proofs, in `exact/`. Here they are made fit for people:
a shading with a name if one works, and otherwise as few cells and as small weights as can be found.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import compress, groupby
from operator import itemgetter, neg
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ubongo.base.arrays import Flags, Ints, chunked
from ubongo.base.control import Cancel, Control, OnProgress
from ubongo.exact import search
from ubongo.exact.backends.protocol import Backend
from ubongo.exact.backends.registry import DEFAULT, resolve
from ubongo.exact.metering import OutOfWork, metered
from ubongo.exact.problem.exact_cover import ExactCover, exactly_once, owners_of
from ubongo.exact.strategies.provers import farkas, parity
from ubongo.exact.work import WORK_IN_A_SECOND
from ubongo.model.proofs import items
from ubongo.model.proofs.explaining import is_shading
from ubongo.model.proofs.refutation import Refutation
from ubongo.model.proofs.shadings import named_shadings
from ubongo.model.puzzle import Puzzle, unlaid

from .encoding.area import area_mismatch
from .encoding.encode import Encoding
from .subjects import kind_of, subject_of

# The work of elimination, and of the linear programme: before a search, and once it has found none.
_BRIEFLY, _AT_LENGTH = WORK_IN_A_SECOND // 10, 10 * WORK_IN_A_SECOND
_TO_SIMPLIFY = WORK_IN_A_SECOND // 10  # The work of looking for smaller weights...
_MOST_TO_SIMPLIFY = 20_000  # ...among placements with this many cells in all.
_TRIED_TOGETHER = 10  # changes to a shading
_SMALL_WEIGHT = 128


def refute(
    puzzle: Puzzle | ExactCover,
    *,
    backend: str | Backend = DEFAULT,
    timeout: float | None = None,
    workers: int = 1,
    cancel: Cancel | None = None,
    progress: OnProgress | None = None,
) -> Refutation | None:
    """A proof that the puzzle has no cover, or None if it has one. The rest is as for `solve`.

    It is of the first kind that applies, but of "parity" and "weights" the simpler to read.
    Without OR-Tools, weights are found only where they are a named shading, such as a chessboard.
    The proof for an `ExactCover` names its items.

    >>> print(refute(Puzzle(Shape.box(2, 2), [Tile("I", "####")])))
    Tile I must be used, but it fits nowhere.
    """
    control = Control(timeout=timeout, workers=workers, cancel=cancel, progress=progress)
    engine = resolve(backend, control)
    kind_of(puzzle)
    if isinstance(puzzle, Puzzle) and area_mismatch(puzzle):
        return Refutation(puzzle, "area")
    prover = _Tiles(puzzle, control) if isinstance(puzzle, Puzzle) else _Items(puzzle, control)
    if proof := prover.at_sight():
        return proof
    subject = subject_of(puzzle, control)
    first = partial(search.first, subject.problem, control=control, planner=subject.planner)
    with suppress(OutOfWork):  # On a large problem that is easy, even brief algebra takes seconds.
        if engine.strategies and first(metered(engine, _BRIEFLY)) is not None:
            return None
    if (proof := prover.by_algebra(_BRIEFLY)) or first(engine) is not None:
        return proof
    return prover.by_algebra(_AT_LENGTH) or Refutation(puzzle, "search")


def explain(puzzle: Puzzle, control: Control) -> Refutation:
    """The same for a puzzle in which a search has already found no cover."""
    if area_mismatch(puzzle):
        return Refutation(puzzle, "area")
    prover = _Tiles(puzzle, control)
    return prover.at_sight() or prover.by_algebra(_AT_LENGTH) or Refutation(puzzle, "search")


class _Prover(ABC):
    """Looks for proofs that speak of `_cells`, which are the first items of `_problem`."""

    _puzzle: Puzzle | ExactCover
    _problem: ExactCover
    _cells: Sequence[Any]
    _control: Control

    @abstractmethod
    def _least_weights(self, budget: float) -> Refutation | None: ...

    def by_algebra(self, budget: float) -> Refutation | None:
        """The simpler of a proof by parity and one by weights."""
        proofs = [self._least_weights(budget), self._least_parity(budget)] if self._cells else []
        return min(filter(None, proofs), key=_difficulty, default=None)

    def _least_parity(self, budget: float) -> Refutation | None:
        if not (found := parity.colorings(self._problem, budget, self._control)):
            return None
        (marks, changes), of_cells = found, (1 << len(self._cells)) - 1
        for some in chunked(changes, _TRIED_TOGETHER):
            self._control.check()
            choices = [marks & of_cells]
            for change in some:
                choices += [choice ^ change & of_cells for choice in choices]
            marks = min(choices, key=int.bit_count)
        chosen = (cell for number, cell in enumerate(self._cells) if marks >> number & 1)
        return Refutation(self._puzzle, "parity", cells=frozenset(chosen))

    def _chosen(self, flags: Flags) -> frozenset[Any]:
        return frozenset(compress(self._cells, flags.tolist()))


class _Tiles(_Prover):
    _puzzle: Puzzle

    def __init__(self, puzzle: Puzzle, control: Control) -> None:
        self._puzzle, self._control = puzzle, control
        rest = unlaid(puzzle)
        self._encoding = encoding = Encoding.of_puzzle(rest, control, plain=True)
        self._cells, self._problem = encoding.cells, encoding.plain_problem(rest)
        self._is_needed = ~encoding.among(rest.optional)
        order = encoding.kinds.argsort(kind="stable")
        self._spots = encoding.spots[order].T
        # The tiles that fit somewhere, and where the placements of each start.
        fitting, self._firsts = np.unique(encoding.kinds[order], return_index=True)
        self._homeless = np.delete(np.arange(len(encoding.names)), fitting) + len(self._cells)
        tiles = fitting + len(self._cells)
        self._low, self._high = self._problem.low[tiles], self._problem.high[tiles]

    def at_sight(self) -> Refutation | None:
        """A tile or cell with no placement, or a shading that has a name."""
        for item in self._homeless[self._problem.low[self._homeless] > 0].tolist():
            name = self._encoding.names[item - len(self._cells)]
            return Refutation(self._puzzle, "no-room", tile=name)
        is_dead = np.append(self._is_needed, True)  # The last is for the padding.
        is_dead[self._spots] = False
        if is_dead[:-1].any():
            return Refutation(self._puzzle, "dead-cell", cells=self._chosen(is_dead[:-1]))
        named = named_shadings(self._cells, self._encoding.stencils.grid) if self._cells else ()
        for _, group in groupby(named, itemgetter(0)):
            shadings = [flags.astype(np.int64) for _, flags in group]
            # With spares, the shaded cells may have to be set off against the others.
            offset = [one * round(len(one) / max(one.sum(), 1)) - 1 for one in shadings]
            for weighings in (shadings, offset if self._puzzle.spares else []):
                for weighing in self._proving([*weighings, *map(neg, weighings)]):
                    return self._by_weights(weighing)
            for shading in filter(self._has_wrong_parity, map(self._is_needed.__mul__, shadings)):
                return Refutation(self._puzzle, "parity", cells=self._chosen(shading == 1))
        return None

    def _least_weights(self, budget: float) -> Refutation | None:
        if (rough := self._suggested(budget)) is None:
            return None
        candidates = [rough]
        if self._spots.size <= _MOST_TO_SIMPLIFY:
            # A tile's own weight must be free to make up for those of a whole placement.
            largest = int(np.abs(rough).max()) * len(self._spots)
            if (simple := self._suggested(_TO_SIMPLIFY, largest)) is not None:
                candidates.append(simple)
        return min(map(self._by_weights, candidates), key=_difficulty)

    def _suggested(self, budget: float, whole_up_to: int | None = None) -> Ints | None:
        """The cells' weights from a programme, in the smallest whole numbers that are a proof."""
        problem, count = self._problem, len(self._cells)
        wanted = farkas.Wanted(problem.high, count, budget, whole_up_to)
        found, _ = farkas.suggest(problem, self._control, wanted)
        if found is None:
            return None
        return next(self._proving(_roundings(np.nan_to_num(found[:count]))), None)

    def _proving(self, weighings: Iterable[Ints]) -> Iterator[Ints]:
        """Those that are a proof, once no cell that may stay empty weighs less than nothing."""
        fair = (np.where(self._is_needed, one, np.maximum(one, 0)) for one in weighings)
        return filter(self._is_too_light, fair)

    def _sums(self, weighing: Ints) -> Ints:
        """The weight under each placement."""
        self._control.check()
        sums: Ints = np.append(weighing, 0)[self._spots].sum(axis=0)
        return sums

    def _is_too_light(self, weighing: Ints) -> bool:
        lightest = np.minimum.reduceat(self._sums(weighing), self._firsts)
        copies = np.where(lightest > 0, self._low, self._high)
        least = sum(map(int.__mul__, lightest.tolist(), copies.tolist()))
        return int(weighing.sum()) < least

    def _has_wrong_parity(self, shading: Ints) -> bool:
        parities = self._sums(shading) % 2
        always, ever = (way.reduceat(parities, self._firsts) for way in (np.minimum, np.maximum))
        is_fixed = (ever == 0) | ((always == 1) & (self._low == self._high))
        return bool(is_fixed.all() and (shading.sum() + (always * self._low).sum()) % 2)

    def _by_weights(self, weighing: Ints) -> Refutation:
        by_cell = dict(zip(self._cells, weighing.tolist(), strict=True))
        return Refutation(self._puzzle, "weights", weights=by_cell)


class _Items(_Prover):
    def __init__(self, problem: ExactCover, control: Control) -> None:
        self._puzzle = self._problem = problem
        self._cells, self._control = problem.labels, control

    def at_sight(self) -> Refutation | None:
        problem = self._problem
        dead = self._chosen(np.bincount(problem.entries, minlength=problem.n_items) < problem.low)
        return Refutation(problem, "dead-cell", cells=dead) if dead else None

    def _least_weights(self, budget: float) -> Refutation | None:
        problem, owners = self._problem, owners_of(self._problem)
        most = problem.high.copy()
        most[problem.entries[problem.colors > 0]] = problem.n_options
        found, _ = farkas.suggest(problem, self._control, farkas.Wanted(most, len(most), budget))
        for weights in () if found is None else _roundings(np.nan_to_num(found)):
            self._control.check()
            sums = np.zeros(problem.n_options, np.int64)
            np.add.at(sums, owners, weights[problem.entries])
            weights -= exactly_once(problem) * sums.min(initial=0)  # That makes up for rounding.
            if (weights * np.where(weights > 0, most, problem.low).astype(float)).sum() < 0:
                given = {item: w for item, w in zip(problem.labels, weights, strict=True) if w}
                proof = Refutation(problem, "weights", weights=given)
                if items.holds(proof, self._control):
                    return proof
        return None


def _roundings(suggested: NDArray[np.float64]) -> Iterator[Ints]:
    """Whole numbers in about the same proportions, the smallest first."""
    unit = np.abs(suggested).max() or 1
    for largest in (*range(1, _SMALL_WEIGHT + 1), *(2**bits for bits in range(8, 41))):
        yield np.rint(suggested / unit * largest).astype(np.int64)


def _difficulty(proof: Refutation) -> int:
    """How much a reader must hold in mind. Different weights are harder than a shading."""
    sizes = [abs(weight) for weight in proof.weights.values()]
    return len(proof.cells) + sum(sizes) * (1 if is_shading(proof) else 2)
