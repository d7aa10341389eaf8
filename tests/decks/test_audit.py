"""The audit, on good decks, bad decks and bad backends."""

import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import DOMINO, FLAT, Faulty, box, deck_of, regions

import ubongo
from ubongo import Board, Deck, Mend, Shape, Tile, audit, load_deck, verify


@pytest.mark.slow
def test_all_360_tasks_have_one_cover_on_which_the_backends_agree():
    deck = load_deck()
    report = audit(deck, backend=["bitboard", "algox", "cpsat"])
    assert report.ok
    assert report.warnings == ()
    assert [(task.board, task.roll) for task in report.tasks] == list(deck.tasks())
    assert [task.count for task in report.tasks] == [1] * 360
    assert all(verify(deck.puzzle(task.board, task.roll), task.cover) for task in report.tasks)
    assert audit().tasks == report.tasks


@settings(max_examples=40)
@given(st.lists(regions, min_size=1, max_size=4), st.data())
def test_any_deck_gets_the_counts_of_brute_force(shapes, data):
    tiles = [Tile(str(number), Shape.parse(art)) for number, art in enumerate(FLAT)]

    def row(area):
        names = []
        while area > 0:
            names.append(data.draw(st.sampled_from([t for t in tiles if len(t.shape) <= area + 1])))
            area -= len(names[-1].shape)
        return [tile.name for tile in names[:6]]

    boards = [
        Board(str(n), s, [row(len(s)) for _ in range(3)], tiles) for n, s in enumerate(shapes)
    ]
    deck = Deck(tiles, boards)
    for task in audit(deck).tasks:
        expected = oracle.covers(deck.puzzle(task.board, task.roll))
        assert task.count == len(expected)
        assert oracle.plain(task.cover) in expected if expected else task.reason


def test_a_large_task_is_counted_in_full():
    deck = Deck([DOMINO], [Board("big", box(10, 10), [["D"] * 50], [DOMINO])])
    (task,) = audit(deck).tasks
    assert (task.count, task.ok) == (258_584_046_368, True)


def test_an_unsolvable_row_gets_its_reason_and_mends(backend):
    tiles = {"I": "###", "J": "###", "D": "##", "T": "###/.#.", "L": "###/#..", "m": "#"}
    report = audit(deck_of(tiles, A1=("###/###", "ID", "TD", "IJ", "IJm")), backend=backend)
    short, misfit, good, long = report.tasks
    assert not report.ok
    assert (short.count, short.cover, good.count) == (0, None, 2)
    assert short.reason == "the tiles have 5 cells, but the region has 6"
    assert set(short.mends) == {Mend("I", "L"), Mend("D", "J"), Mend(None, "m")}
    assert misfit.reason.startswith("Shade the region like a chessboard")
    assert list(map(str, misfit.mends)) == ["L in place of T"]
    assert Mend("m", None) in long.mends


def test_a_designer_is_warned():
    tiles = {"S": ".##/##.", "Z": "##./.##", "D": "##", "U": "#.#/###"}
    deck = deck_of(tiles, A1=(".##/##.", "S", "Z", "S"), A2=("#./##/.#", "DD"), A3=("##/##", "DD"))
    assert audit(deck).ok
    assert [(w.kind, w.message) for w in audit(deck).warnings] == [
        ("repeated-set", "A1 roll 3 has the same tiles as roll 1"),
        ("too-many-copies", "A2 roll 1 uses tile D 2 times, but the set has 1"),
        ("several-covers", "A3 roll 1 has 2 covers"),
        ("too-many-copies", "A3 roll 1 uses tile D 2 times, but the set has 1"),
        ("boards-alike", "boards A1 and A2 have the same region, if turned or flipped"),
        ("unused-tile", "no roll uses tile U"),
        ("mirror-tiles", "tile Z is the mirror image of tile S"),
    ]


def test_a_roll_far_harder_than_the_others_is_pointed_out():
    tiles = {"I": "######", "J": "######", "a": "#", "b": "##", "c": "###"}
    deck = deck_of(tiles, A1=("######", "I", "J", "abc"))
    assert audit(deck).tasks[2].difficulty is None
    report = audit(deck, difficulty=True)
    assert [task.difficulty for task in report.tasks] == [1, 1, 3]
    assert [w.roll for w in report.warnings if w.kind == "hard-roll"] == [3]


SQUARE = deck_of({"D": "##"}, A1=("##/##", "DD"))


@pytest.mark.parametrize(
    "spoil", [lambda all: [all[0][1:]], lambda _: [[0, 99]], lambda _: [[-1, 0]]]
)
def test_a_wrong_cover_fails_the_audit(spoil):
    (task,) = audit(SQUARE, backend=Faulty(spoil)).tasks
    assert (task.ok, task.cover) == (False, None)
    assert "cover is wrong" in task.reason
    for call in (ubongo.solve, ubongo.count, ubongo.hint):
        with pytest.raises(ubongo.BackendError, match="wrong solution"):
            call(SQUARE.puzzle("A1", 1), backend=Faulty(spoil))


@pytest.mark.parametrize("spoil", [lambda all: all[:1], lambda all: all[:1] * 2, lambda _: []])
def test_backends_that_differ_fail_the_audit_and_the_check(spoil):
    for pair in (["bitboard", Faulty(spoil)], [Faulty(spoil), "bitboard"]):
        assert "disagree" in audit(SQUARE, backend=pair).tasks[0].reason
    with pytest.raises(ubongo.BackendError, match="dominoes on 4x4"):
        ubongo.check_backend(Faulty(spoil))


def test_a_backend_that_ignores_its_control_fails_the_check():
    with pytest.raises(ubongo.BackendError, match=r"checks:\n  cancelling: .*control.check"):
        ubongo.check_backend(Faulty(list))


def test_a_backend_is_not_trusted_for_its_module_nor_probed_for_private_abilities():
    class Impostor(Faulty):
        __module__ = "ubongo.backends"
        first = slices = trusted = True

    with pytest.raises(ubongo.BackendError, match="wrong solution"):
        ubongo.solve(SQUARE.puzzle("A1", 1), backend=Impostor(lambda _: [[0]]))
