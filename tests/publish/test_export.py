"""The JSON forms that take a search, and the computer opponent's time."""

import json
import statistics
from pathlib import Path
from unittest import mock

import pytest
from strips import DECK

from ubongo import (
    BackendError,
    Board,
    Deck,
    InvalidValue,
    Placement,
    Puzzle,
    Shape,
    Tile,
    Unsolvable,
    difficulty,
    export_deck,
    from_data,
    hint,
    load_deck,
    opponent_time,
    save_deck,
    to_data,
    to_html,
    verify,
)

DOMINO = Tile("D", Shape.parse("##"))


def test_the_export_alone_is_enough_to_rebuild_and_check_every_task():
    data = json.loads(json.dumps(export_deck()))
    assert (data["format"], data["fingerprint"]) == (1, load_deck().fingerprint)
    tiles = {t["name"]: Tile(t["name"], Shape(t["cells"])) for t in data["tiles"]}
    verdicts = [
        verify(
            Puzzle(from_data(Shape, board["region"]), [tiles[name] for name in roll["tiles"]]),
            from_data(list[Placement], roll["cover"]),
        ).ok
        for board in data["boards"]
        for roll in board["rolls"]
    ]
    assert verdicts == [True] * 360


def test_an_export_has_copies_counts_and_reasons():
    tiles = [DOMINO] * 2
    data = export_deck(Deck(tiles, [Board("X", Shape.parse("##/##"), [["D", "D"], ["D"]], tiles)]))
    good, bad = data["boards"][0]["rolls"]
    assert (data["tiles"][0]["copies"], from_data(Tile, data["tiles"][0])) == (2, DOMINO)
    assert (good["roll"], good["count"], good["reason"]) == (1, 2, None)
    assert (bad["roll"], bad["count"], bad["cover"]) == (2, 0, None)
    assert "2 cells" in bad["reason"]


@pytest.mark.parametrize("publish", [export_deck, to_html])
def test_a_backends_wrong_cover_is_never_published_as_no_cover(publish):
    class Wrong:
        name = "wrong"

        def solutions(self, problem, control):
            yield [0]

    with pytest.raises(BackendError, match="board A1, roll 1: "):
        publish(Deck(DECK.tiles, [DECK.boards["A1"]]), backend=Wrong())


def test_a_hint_has_a_json_form():
    advice = hint(Puzzle(Shape.parse("##"), [DOMINO]), [Placement("D", [(0, 1), (0, 2)])])
    assert to_data(advice) == {
        "remove": [{"tile": "D", "cells": [[0, 1], [0, 2]]}],
        "place": {"tile": "D", "cells": [[0, 0], [0, 1]]},
    }


def test_the_opponent_takes_the_typical_time_give_or_take_its_luck():
    one_try = Puzzle(Shape.parse("##"), [DOMINO])
    times = [opponent_time(one_try, seed=seed) for seed in range(300)]
    assert len(set(times)) == 300
    assert statistics.median(times) == pytest.approx(3 + 5, rel=0.05)
    assert 4 < min(times) < max(times) < 16
    assert opponent_time(one_try, seed=7, speed=2) == times[7] / 2


def test_the_opponent_takes_longer_over_a_harder_puzzle():
    easy = DECK.puzzle("A1", 1)
    hard = load_deck().puzzle("B9", 1)
    assert difficulty(easy) < difficulty(hard)
    assert opponent_time(easy, seed=1) < opponent_time(hard, seed=1)


def test_the_opponent_refuses_what_makes_no_sense():
    with pytest.raises(InvalidValue, match="the speed"):
        opponent_time(DECK.puzzle("A1", 1), seed=1, speed=0)
    with pytest.raises(InvalidValue, match="the seed"):
        opponent_time(DECK.puzzle("A1", 1), seed=None)
    with pytest.raises(Unsolvable):
        opponent_time(Puzzle(Shape.parse("#"), [DOMINO]), seed=1)


def test_an_export_is_written_to_a_file_as_it_is_printed(run):
    save_deck(DECK, "deck.toml")
    for line, name in [("deck.toml", "a.json"), ("deck.toml", "a.json"), ("--dlx B3 17", "a.dlx")]:
        assert run(f"export {line} -o {name}") == (0, f"Wrote {name}.\n", "")
        assert Path(name).read_text() == run(f"export {line}")[1] == run(f"export {line} -o -")[1]


def test_an_export_replaces_another_file_only_by_force_and_only_whole(run, monkeypatch):
    Path("a.json").write_text("{}")
    assert "exists already" in run("export -o a.json")[2]
    assert "folder does not exist" in run("export -o no/a.json")[2]
    assert "is a folder" in run("export --output=")[2]
    assert run("export -o a.json --force --timeout 0")[0] == 3
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", mock.Mock(side_effect=OSError(28, "No space left")))
        assert "No space left" in run("export -o a.json --force")[2]
    assert [path.read_text() for path in Path().iterdir()] == ["{}"]
    assert run("export -o a.json --force")[0] == 0
    assert json.loads(Path("a.json").read_text()) == export_deck()
