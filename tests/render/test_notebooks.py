"""What a notebook shows for the value that ends a cell."""

from xml.etree import ElementTree

import pytest

import ubongo
from ubongo import Board, Deck, Shape, Tile, audit

DECK = ubongo.load_deck()
DOT = Tile("D", "#")


def shown(value):
    root = ElementTree.fromstring(value._repr_svg_().encode())
    tags = {node.tag.partition("}")[2] for node in root.iter()}
    assert tags <= {"svg", "title", "g", "rect", "path", "circle", "text"}
    return [node.text for node in root.iterfind(".//{*}text")]


def test_a_tile_set_and_a_deck_show_all_that_they_hold():
    assert shown(DECK.tiles) == list(DECK.tiles)
    assert shown(DECK) == [DECK.name, *DECK.boards, *DECK.tiles]


def test_an_audit_shows_each_count_and_why_a_task_fails():
    region = Shape.parse(".###./#####/###.#/###.#")
    rolls = ["CLR", "BCR", "CLT"]
    report = audit(Deck(DECK.tiles, [Board("A1", region, map(list, rolls), DECK.tiles)]))
    verdict, failure, *rest = shown(report)
    grid = rest[rest.index("Covers of each task:") + 1 :]
    assert verdict == "FAILED: 2 of 3 tasks solved and verified"
    assert grid == ["roll", "1", "2", "3", "A1", "1", "2", "X"]
    assert failure.startswith("A1 roll 3: the tiles have 15 cells")
    assert report.tasks[0]._repr_svg_() == ubongo.to_svg(report.tasks[0].cover)
    assert shown(report.tasks[2])[-1].startswith("the tiles have 15 cells")


@pytest.mark.parametrize("name", ['"><b>&', "]]><!--", "a\x00\x1b", "\ud800"])
def test_names_stay_text(name):
    tile = Tile(name, "#")
    deck = Deck([tile], [Board(name, tile.shape, [[name], []], [tile])], name)
    for value in (deck, deck.tiles, audit(deck)):
        assert (name if name.isprintable() else ascii(name)[1:-1]) in shown(value)


def test_a_failure_is_in_sight_however_many_boards_there_are():
    boards = [Board(f"A{n}", DOT.shape, [["D"] * (1 + n // 299)] * 2, [DOT]) for n in range(300)]
    deck = Deck([DOT], boards)
    assert "240 boards not shown" in shown(deck)
    assert {"A299", "Covers of each task; 552 not shown:"} <= set(shown(audit(deck)))


def test_what_is_huge_stays_small():
    wide = Shape.box(220, 220)
    bar = Tile("I", "#" * 1000)
    table = Board("A", bar.shape, [["I"]] * 2000, [bar])
    for value in (wide, table):
        assert "too large to show" in " ".join(shown(value))
