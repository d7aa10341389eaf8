"""What the audit makes of slips in typing a box."""

import json

import pytest
from samples import deck_of

import ubongo
from ubongo import Board, CellMend, Deck, Mend, Shape, audit, load_deck

DECK = load_deck()
B3 = DECK.boards["B3"]
OUTSIDE = (0, 0)
INSIDE = (3, 3)


def typed(board=B3, cells=(), rolls=()):
    """A deck of one board, with these cells changed and these first rolls."""
    region = Shape(board.region.cells.symmetric_difference(cells))
    table = [*map(list, rolls), *board.rolls[len(rolls) :]]
    return Deck(board.tiles, [Board(board.name, region, table, board.tiles)])


@pytest.mark.parametrize(
    ("cells", "mend", "words"),
    [
        ([OUTSIDE], CellMend(OUTSIDE, None), "every roll has 27 cells, but the region has 28"),
        ([INSIDE], CellMend(None, INSIDE), "every roll has 27 cells, but the region has 26"),
        ([OUTSIDE, INSIDE], CellMend(OUTSIDE, INSIDE), "rolls have no cover, so check the region"),
    ],
)
@pytest.mark.slow
def test_one_wrong_cell_is_one_finding(cells, mend, words):
    report = audit(typed(cells=cells))
    (region,) = report.suspect_regions
    assert (region.board, region.mends) == ("B3", (mend,))
    assert words in str(region)
    assert not report.ok
    assert not any(task.mends for task in report.tasks)


def test_a_slip_in_a_row_does_not_hide_one_in_the_region():
    (region,) = audit(typed(cells=[OUTSIDE], rolls=["ABC", "ABDFH"])).suspect_regions
    assert "19 of 20 rolls have 27 cells" in str(region)
    assert list(map(str, region.mends)) == ["remove the cell at row 1, column 1"]


def test_a_region_that_is_further_off_is_blamed_with_no_mend():
    (region,) = audit(typed(cells=[OUTSIDE, (0, 5)])).suspect_regions
    assert region.mends == ()


def test_a_footprint_is_mended_as_it_was_typed():
    deck = ubongo.generate_deck(1, tiles=ubongo.load_tiles("3d"), sizes=[3], boards=1, rolls=3)
    (board,) = deck.boards.values()
    _, *cell = min(board.region.cells)
    (region,) = audit(typed(board, [(0, *cell), (1, *cell)])).suspect_regions
    assert CellMend(None, tuple(cell)) in region.mends


def test_wrong_rows_alone_do_not_blame_the_region():
    report = audit(typed(rolls=["ABDFH", "ABC"]))
    assert report.suspect_regions == ()
    assert [(task.reason, task.refutation.check()) for task in report.tasks[:2]] == [
        (str(ubongo.refute(report.deck.puzzle("B3", roll))), True) for roll in (1, 2)
    ]


def test_one_wrong_letter_typed_twice_does_not_either():
    board = Board(
        "A1", Shape.parse(".###./#####/###.#/###.#"), map(list, ["CLR", "CLT", "BCT"]), DECK.tiles
    )
    report = audit(Deck(DECK.tiles, [board]))
    assert (report.suspect_regions, Mend("T", "R") in report.tasks[1].mends) == ((), True)


@pytest.mark.slow
def test_the_likeliest_mend_comes_first():
    """A tile typed for another of its colour and size is mostly put right by the first mend."""
    firsts = []
    for roll in B3.rolls[:8]:
        for meant, slip in (
            (a, b) for a in roll for b in DECK.tiles.values() if b.name not in roll
        ):
            right = DECK.tiles[meant]
            if (right.color, len(right.shape)) == (slip.color, len(slip.shape)):
                row = [slip.name if name == meant else name for name in roll]
                (task,) = audit(Deck(B3.tiles, [Board("B3", B3.region, [row], B3.tiles)])).tasks
                firsts += [mend == Mend(slip.name, meant) for mend in task.mends[:1]]
    assert sum(firsts) > 0.6 * len(firsts) > 5


def test_among_tiles_of_one_colour_a_like_shape_comes_first():
    tiles = {"X": "#####/#....", "far": "##/##/##", "near": "#####/.#...", "m": "#"}
    box = [ubongo.Tile(name, Shape.parse(art), color="red") for name, art in tiles.items()]
    board = Board("A1", Shape.parse("#####/.###./.###."), [["X", *"mmmmm"]], box)
    mends = audit(Deck(box, [board])).tasks[0].mends
    assert [mend.add for mend in mends] == ["near", "far"]


def test_the_command_prints_one_finding_and_the_json_has_a_proof(run, tmp_path):
    ubongo.save_deck(typed(cells=[OUTSIDE]), tmp_path / "region.toml")
    status, out, _ = run("audit region.toml")
    assert (status, out.count("check: ")) == (1, 1)
    assert "remove the cell at row 1, column 1" in out
    data = json.loads(run("audit region.toml --json")[1])
    (mend,) = data["suspect_regions"][0]["mends"]
    assert (mend["remove"], mend["add"], mend["message"] in out) == ([0, 0], None, True)
    assert data["tasks"][0]["refutation"]["kind"] == "area"


def test_many_warnings_are_summed_up_by_kind(run, tmp_path):
    ubongo.save_deck(typed(rolls=[B3.rolls[0]] * 300), tmp_path / "same.toml")
    summary = run("audit same.toml")[1]
    whole = run("audit same.toml --warnings")[1]
    assert "check: B3 roll 2 has the same tiles as roll 1 (and 298 more like it)" in summary
    assert (summary.count("warning: "), whole.count("warning: ")) == (1, 300)
    ubongo.save_deck(deck_of({"D": "##"}, A1=("##/##", *["DD"] * 30)), tmp_path / "many.toml")
    assert "warning: 30 several-covers, such as: A1 roll 1 has 2" in run("audit many.toml")[1]


@pytest.mark.parametrize(
    ("grid", "tile", "picture", "words"),
    [
        ("hex", "# # #", "# # #/ # # #/# # #/ # # #/. # #", "row 5, column 1"),
        ("hex", "# # #", " # # #/# # #/ # # #/# # #/ # . #", "row 5, column 4"),
        ("triangle", "^v^", "v^v/^v^/v^v/^v^/v.v", "row 5, column 2"),
        ("triangle", "^v^", "^v^/v^v/^v^/v^v/^.^", "row 5, column 2"),
    ],
)
def test_a_mend_names_a_place_in_the_picture_as_it_was_typed(grid, tile, picture, words):
    tiles = [ubongo.Tile(name, Shape.parse(tile, grid=grid)) for name in "ABCDE"]
    board = Board("A1", Shape.parse(picture, grid=grid), [tuple("ABCDE")] * 2, tiles)
    (region,) = audit(Deck(tiles, [board])).suspect_regions
    assert f"add a cell at {words}" in map(str, region.mends)
