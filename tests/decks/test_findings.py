"""The audit's first lines, for decks that are typed with an owner's slips."""

import json
from pathlib import Path

import pytest

import ubongo
from ubongo import Board, Deck, Shape, Tile, audit

DECK = ubongo.load_deck()
REGIONS = {name: board.region for name, board in DECK.boards.items()}
TABLES = {name: list(board.rolls) for name, board in DECK.boards.items()}


def typed(names, regions=(), tables=()):
    """These built-in boards, with some other regions and tables."""
    regions = REGIONS | dict(regions)
    tables = TABLES | dict(tables)
    boards = [Board(name, regions[name], tables[name], DECK.tiles) for name in names.split()]
    return Deck(DECK.tiles, boards)


def of_lengths(**lengths):
    return typed(" ".join(lengths), tables={name: TABLES[name][:n] for name, n in lengths.items()})


def test_a_skipped_row_is_told_first_and_last_and_in_every_form(run):
    deck = typed("A1 A2 A3", tables={"A1": TABLES["A1"][:7] + TABLES["A1"][8:]})
    words = "A1 has 19 rolls where the others have 20"
    ubongo.save_deck(deck, "deck.toml")
    status, out, _ = run("audit deck.toml")
    first, *_, last = out.splitlines()
    assert (status, words in first, words in last) == (0, True, True)
    report = audit(deck)
    data = json.loads(run("audit deck.toml --json")[1])
    assert data["findings"] == list(report.findings) == [first.removeprefix("check: ")]
    assert [(one["kind"], one["board"]) for one in data["warnings"]] == [("odd-table", "A1")]
    assert words in repr(report)
    assert f">{words}" in report._repr_svg_()


@pytest.mark.parametrize(
    ("lengths", "odd"),
    [
        ({"A1": 19}, ["A1"]),
        ({"A1": 20, "A2": 19}, ["A2"]),
        ({"A1": 19, "A2": 19, "A3": 20}, ["A1", "A2"]),
        ({"A1": 20, "A2": 10, "A3": 20}, ["A2"]),
        ({"A1": 20, "A2": 20, "B1": 6, "B2": 5, "B3": 6}, ["B2"]),
        ({"A1": 6}, []),
        ({"A1": 20, "A2": 12}, []),
        ({"A1": 6, "A2": 12, "A3": 20}, []),
        ({"A1": 18, "A2": 18, "A3": 18}, []),
        ({"A1": 20, "A2": 20, "A3": 20, "B1": 12}, []),
        ({"A1": 6, "A2": 6, "A3": 6, "A4": 12, "A5": 12}, []),
    ],
)
def test_only_a_table_that_stands_out_is_odd(lengths, odd):
    assert [finding.split()[0] for finding in audit(of_lengths(**lengths)).findings] == odd


@pytest.mark.parametrize(
    ("names", "missing"),
    [
        ("A1 A2 A4", ["A3"]),
        ("A2 A3 A4", ["A1"]),
        ("A1 A2 A3 B1 B2 B3 B4", ["A4"]),
        ("B3", []),
        ("A1 A9", []),
        ("A1 A2 A3 A4 B1", []),
    ],
)
def test_a_missing_board_is_named(names, missing):
    assert [finding.split()[1] for finding in audit(typed(names)).findings] == missing


@pytest.mark.parametrize("rest", [6, 7], ids=["inserted", "in place of the next"])
def test_a_doubled_row_is_one_finding(rest):
    table = TABLES["A2"]
    (finding,) = audit(
        typed("A1 A2", tables={"A2": [*table[:6], table[5], *table[rest:]]})
    ).findings
    assert "A2 roll 7 has the same tiles as roll 6" in finding


@pytest.mark.slow
def test_a_wrong_region_is_one_line_and_its_proofs_are_in_the_json(run):
    ubongo.save_deck(typed("A1 A2 A3", regions={"A3": REGIONS["A4"]}), "deck.toml")
    status, out, _ = run("audit deck.toml")
    lines = out.splitlines()
    assert lines[:2] == ["check: A3: 19 of 20 rolls have no cover, so check the region.", ""]
    assert (status, len(lines) < 12) == (1, True)
    tasks = json.loads(run("audit deck.toml --json")[1])["tasks"]
    assert sum(task["refutation"] is not None for task in tasks) == 19
    assert not any(task["mends"] for task in tasks)
    assert run(lines[-2].partition("ubongo ")[2])[1].startswith("No cover")


@pytest.mark.parametrize(
    ("slip", "endings"),
    [
        (
            {"regions": {"A1": REGIONS["B1"], "B1": REGIONS["A1"]}},
            ["swapped with that of B1.", "swapped with that of A1."],
        ),
        ({"regions": {"A1": REGIONS["B1"]}}, ["It is the same as that of B1."]),
        ({"tables": {"A1": TABLES["B1"]}}, ["it fits the region of B1."]),
        (
            {"tables": {"A1": TABLES["A1"][:12] + TABLES["B1"][12:]}},
            ["rolls 13 to 20 have no cover, so check those rows and the region."],
        ),
    ],
)
def test_a_mix_up_of_two_boards_is_named(slip, endings):
    for workers in (1, 2):
        findings = audit(typed("A1 B1", **slip), workers=workers).findings
        assert [one[-len(end) :] for one, end in zip(findings, endings, strict=True)] == endings


def test_a_transposed_region_matters_only_for_tiles_that_cannot_be_flipped():
    def findings(moves):
        tiles = [Tile(name, "###../..###/....#", moves) for name in "ABC"]
        region = Shape((col, row) for row, col in tiles[0].shape)
        return audit(Deck(tiles, [Board("A1", region, [["A"], ["B"], ["C"]], tiles)])).findings

    assert findings("flip") == ()
    assert "as when rows are typed for columns" in findings("rotate")[0]


def test_a_tile_that_is_mistaken_throughout_is_one_finding():
    names = ["A1", "A2", "A3"]
    tables = {name: [[x.replace("G", "X") for x in row] for row in TABLES[name]] for name in names}
    tiles = [*DECK.tiles.values(), Tile("X", "##")]
    deck = Deck(tiles, [Board(name, REGIONS[name], tables[name], tiles) for name in names])
    (finding,) = audit(deck).findings
    assert finding.startswith("Tile X: ")


def test_several_slips_are_a_line_each_and_very_many_are_cut_short(run):
    short = Shape(sorted(REGIONS["A1"].cells)[1:])
    tables = {"A2": [TABLES["A2"][0][1:], *TABLES["A2"][1:]], "A4": TABLES["A4"][1:]}
    findings = audit(typed("A1 A2 A4", {"A1": short}, tables)).findings
    starts = ["A1: every roll", "A2 roll 1: the", "A4 has 19 roll", "board A3 is mi"]
    assert [finding[:14] for finding in findings] == starts
    tables = {name: [table[0][1:], *table[1:]] for name, table in TABLES.items()}
    ubongo.save_deck(typed(" ".join(TABLES), tables=tables), "deck.toml")
    assert "... and 6 more, which --warnings lists." in run("audit deck.toml")[1]
    assert run("audit deck.toml --warnings")[1].count("check: ") == 18


def test_a_deck_with_no_cover_for_a_task_is_not_printed_and_its_export_fails(run):
    table = [*TABLES["B1"][:3], *TABLES["A1"][3:6], TABLES["B1"][6]]
    ubongo.save_deck(typed("A1", tables={"A1": table}), "deck.toml")
    for line in ["print -o set.html", "print -o set.html --no-solutions", "export -o deck.json"]:
        status, _, err = run(f"{line} deck.toml")
        assert (status, "no cover for A1 rolls 1 to 3, 7." in err) == (1, True)
    assert not Path("set.html").exists()
    assert json.loads(Path("deck.json").read_text())["boards"][0]["rolls"][0]["reason"]
    assert run("print deck.toml -o set.html --proofread")[0] == 0


def test_a_swap_is_named_although_one_cell_would_mend_one_of_the_regions():
    report = audit(typed("A2 A3", regions={"A2": REGIONS["A3"], "A3": REGIONS["A2"]}))
    assert [suspect.mends for suspect in report.suspect_regions] == [(), ()]
    assert all("swapped with" in suspect.message for suspect in report.suspect_regions)
