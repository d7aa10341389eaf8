"""The symmetries of a puzzle, as permutations of its cells and of its options.

A row of three cells has two symmetries: the identity, and the reversal. Several of the grid's
rotations and reflections reverse the row, but they move its cells alike, so they count as one.

>>> from ubongo.base.control import Control
>>> from ubongo.solving.encoding.encode import Encoding
>>> from ubongo.solving.symmetry.group import Group
>>> puzzle = Puzzle(Shape.box(1, 3), [Tile("D", "##"), Tile("O", "#")])
>>> group = Group(Encoding.of_puzzle(puzzle, Control()), Control())
>>> group.permutations.tolist()  # -1 is PADDING
[[0, 1, 2, -1], [2, 1, 0, -1]]

Options 0 and 1 are the two places of D, and options 2 to 4 are the three places of O. The reversal
swaps those of D, and leaves O in the middle where it is:

>>> group.images(1).tolist()
[1, 0, 4, 3, 2]
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from ubongo.base.arrays import Flags, Ints, Rows, chunked, scrambled
from ubongo.base.control import Control
from ubongo.base.errors import LimitExceeded
from ubongo.grids.keys import look_up
from ubongo.model.puzzle import Puzzle, bans_of, supplies_of, with_rules
from ubongo.solving.encoding.encode import GAP, Encoding
from ubongo.solving.encoding.stencils import CHUNK, PADDING

from .twins import Twins, has_a_mirror, region_symmetries

IDENTITY = 0  # Its number, both in a `Group` and in a grid.


class _OptionIndex(NamedTuple):
    """A table to find an option by its unique checksum, which is the sum of its items' codes."""

    codes: Ints  # (items + 1,) A random-looking number for each item, and last for `PADDING`.
    checksums: Ints  # (options,) Sorted.
    options: Ints  # (options,) The option that has each of those checksums.


class Group:
    """The symmetries of the region that keep each tile's orientations, and the puzzle's rules.

    An *element* is the number of a symmetry in this group, which is not the number that the grid
    gives it. Nothing is worked out until it is needed, as most searches end without symmetry.
    """

    def __init__(self, encoding: Encoding, control: Control) -> None:
        self.encoding = encoding
        self._control = control
        self._images: dict[int, Ints] = {}

    def __len__(self) -> int:
        return len(self.item_permutations)

    # Finding the symmetries

    @cached_property
    def item_permutations(self) -> Rows:
        """The item to which each element maps each item, in shape (elements, items + 1).

        The items are the cells and then the kinds. The last column maps `PADDING` to itself, so
        that a row can be applied to padded spots.
        """
        return _without_repeats(self._symmetries())

    @cached_property
    def permutations(self) -> Rows:
        """The same without the columns of the kinds, in shape (elements, cells + 1)."""
        return np.delete(self.item_permutations, np.s_[len(self.encoding.cells) : -1], axis=1)

    def _symmetries(self) -> Rows:
        """Return a permutation of the items for each symmetry. The same one may come again."""
        twins = Twins(self.encoding.stencils, self._control)
        kinds = range(len(self.encoding.stencils.tiles))
        candidates = _without_repeats(
            self._item_permutation(cells, {})
            for symmetry, cells in region_symmetries(self.encoding, self._control)
            if all(twins.keeps(symmetry, kind) for kind in kinds)
        )
        return candidates[self._keep(candidates, self.encoding.invariants())]

    def _item_permutation(self, cells: Ints, twins: dict[int, int]) -> Ints:
        """Join a permutation of the cells to one of the kinds. A kind that has no twin stays."""
        kinds = [len(cells) + twins.get(kind, kind) for kind in range(len(self.encoding.sizes))]
        return np.concatenate([cells, [*kinds, PADDING]])

    def _keep(self, permutations: Rows, invariants: Iterator[tuple[Ints, Rows]]) -> Flags:
        """Return whether each permutation maps each of some sets of placements onto itself.

        The first permutation is the identity. A set is given by its kinds and spots.
        """
        is_kept = np.ones(len(permutations), bool)
        while is_kept[1:].any():  # An invariant may be costly, so none is made in vain.
            invariant = next(invariants, None)
            if invariant is None:
                break
            kinds, spots = invariant
            placements = np.column_stack([len(self.encoding.cells) + kinds, spots])
            # An item's *load* is the number of these placements that hold it. Most permutations
            # fail the quick test that each item has the same load as its image.
            columns = permutations.shape[1]
            items = placements.ravel() % columns  # This turns `PADDING` into the last column.
            loads = np.bincount(items, minlength=columns)
            is_kept &= (loads[permutations] == loads).all(axis=1)
            others = np.flatnonzero(is_kept)[1:]
            original = _as_set(placements) if len(others) else None
            for row in others:
                self._control.check()
                is_kept[row] = _as_set(permutations[row].take(placements)) == original
        return is_kept

    # The structure of the group

    def product(self, outer: int, inner: int) -> int:
        """Return the element that has the effect of `inner` and then `outer`."""
        if outer == IDENTITY:
            return inner
        if inner == IDENTITY:
            return outer
        composed = self.item_permutations[outer][self.item_permutations[inner]]
        return self._element_by_bytes[composed.tobytes()]

    def conjugacy_classes(self) -> Iterator[list[int]]:
        """Yield the sets of elements that are alike, such as the quarter turns about any axis.

        The class of the identity comes first.
        """
        permutations = self.item_permutations
        inverses = permutations[:, :-1].argsort(axis=1)  # (elements, items)
        seen: set[int] = set()
        for element, permutation in enumerate(permutations):
            if element in seen:
                continue
            self._control.check()
            # Row g undoes g, then applies this element, and then applies g.
            conjugates = np.take_along_axis(permutations, permutation[inverses], axis=1)
            padded = (np.append(conjugate, PADDING) for conjugate in conjugates)
            members = {self._element_by_bytes[conjugate.tobytes()] for conjugate in padded}
            seen |= members
            yield sorted(members)

    @cached_property
    def _element_by_bytes(self) -> dict[bytes, int]:
        """Each element, by the bytes of its row of `item_permutations`."""
        return {row.tobytes(): element for element, row in enumerate(self.item_permutations)}

    # How the symmetries move the options

    def images(self, element: int) -> Ints:
        """Return the option to which an element maps each option, in shape (options,)."""
        if element not in self._images:
            options = np.arange(len(self.encoding.kinds))
            if element == IDENTITY:
                self._images[element] = options
            else:
                self._images[element] = self.images_of([element], options)[0]
        return self._images[element]

    def images_of(self, elements: Sequence[int], options: Ints) -> Rows:
        """Return the images of some options under some elements, in shape (elements, options).

        The image of an option is an option, so its checksum is enough to tell which.
        """
        index = self._option_index
        items = self._items_of(options)
        images = []
        for chunk in chunked(elements, max(1, CHUNK // max(items.size, 1))):
            self._control.check()
            moved_codes = index.codes[self.item_permutations[chunk]]  # (chunk, items + 1)
            checksums = moved_codes.take(items, axis=1).sum(axis=-1)  # (chunk, options)
            places, is_found = look_up(index.checksums, checksums)
            if not is_found.all():
                # The encoder has saved room by keeping a huge tile off the cells of its twin.
                raise LimitExceeded("the tiles have too many placements to count up to mirrors")
            images.append(index.options[places])
        return np.concatenate(images)

    @cached_property
    def _option_index(self) -> _OptionIndex:
        """The options by checksum. If two have the same one, other codes are tried."""
        encoding = self.encoding
        n_items = len(encoding.cells) + len(encoding.sizes)
        items = self._items_of(slice(None))
        salt = 0
        while True:
            codes = scrambled(n_items + 1, salt)
            checksums = codes[items].sum(axis=1)
            options = checksums.argsort()
            sorted_checksums = checksums[options]
            are_all_different = np.diff(sorted_checksums).all()
            if are_all_different:
                return _OptionIndex(codes, sorted_checksums, options)
            salt += 1

    def _items_of(self, options: Ints | slice) -> Rows:
        """Return a row for each option, with the item of its kind and then its spot."""
        kind_items = len(self.encoding.cells) + self.encoding.kinds[options]
        return np.column_stack([kind_items, self.encoding.spots[options]])


class MirrorGroup(Group):
    """A puzzle's group, with the symmetries added that turn each tile into its twin.

    The elements of the ordinary group keep their numbers.
    """

    def __init__(self, ordinary: Group, puzzle: Puzzle) -> None:
        super().__init__(ordinary.encoding, ordinary._control)
        self._ordinary = ordinary
        self._puzzle = puzzle

    def _symmetries(self) -> Rows:
        encoding = self.encoding
        twins = Twins(encoding.stencils, self._control)
        supplies = supplies_of(self._puzzle).values()
        copies = {kind: (supply.low, supply.high) for kind, supply in enumerate(supplies)}
        by_symmetry = {}
        for symmetry, cells in region_symmetries(encoding, self._control):
            pairing = twins.pairing(symmetry, copies)
            if pairing is not None:
                by_symmetry[symmetry] = self._item_permutation(cells, pairing)

        candidates = np.array(list(by_symmetry.values()))
        is_kept = self._keep(candidates, self._rules())
        ordinary = self._ordinary.item_permutations
        if not has_a_mirror(compress(by_symmetry, is_kept), encoding.stencils.grid):
            return ordinary
        return np.concatenate([ordinary, candidates[is_kept]])

    def _rules(self) -> Iterator[tuple[Ints, Rows]]:
        """Yield the clues, the optional cells as gaps, and all the placements that are not banned.

        Unlike the encoding's own invariants, these sets stay the same when twins change places.
        """
        encoding = self.encoding
        puzzle = self._puzzle
        if puzzle.clues:
            clues = encoding.options_of(puzzle.clues)
            yield encoding.kinds[clues], encoding.spots[clues]
        if puzzle.optional:
            cells = np.flatnonzero(encoding.among(puzzle.optional))
            yield np.full_like(cells, encoding.names.index(GAP)), cells[:, None]
        if puzzle.banned:
            only_bans = with_rules(puzzle, (), frozenset(), bans_of(puzzle).starts)
            allowed = Encoding.of_puzzle(only_bans, self._control, plain=True)
            yield allowed.kinds, allowed.spots


def _without_repeats(permutations: Iterable[Ints]) -> Rows:
    return np.array(list({row.tobytes(): row for row in permutations}.values()))


def _as_set(placements: Rows) -> set[bytes]:
    """Return placements in a form that ignores their order, and the order of their items."""
    return set(map(np.ndarray.tobytes, np.sort(placements).astype(np.int32)))
