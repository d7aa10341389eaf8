"""Families of exact-cover problems with many symmetries, none of which is taken out beforehand."""

from __future__ import annotations

from itertools import combinations, product

from ubongo import ExactCover


def steiner_triples(points: int) -> ExactCover:
    """Triples of points, so that each pair is in just one (OEIS A001201)."""
    return ExactCover(list(combinations(triple, 2)) for triple in combinations(range(points), 3))


def latin_squares(side: int) -> ExactCover:
    """Each symbol stands once in each row and column (OEIS A002860)."""
    return ExactCover(
        [("cell", row, col), ("row", row, symbol), ("col", col, symbol)]
        for row, col, symbol in product(range(side), repeat=3)
    )


def tournaments(teams: int) -> ExactCover:
    """Each team plays once in each round, and meets each other team once (OEIS A036981)."""
    return ExactCover(
        [("match", *pair), *(("plays", team, round_) for team in pair)]
        for pair, round_ in product(combinations(range(teams), 2), range(teams - 1))
    )
