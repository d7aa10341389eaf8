"""The print-and-play set."""

import re
from xml.etree import ElementTree

import pytest

import ubongo
from ubongo import Board, Deck, InvalidValue, LimitExceeded, Shape, Tile, load_tiles, to_html

TILES = [Tile("D", Shape.parse("##"), "rotate")] * 2 + [Tile("I", Shape.parse("#/#/#"))]


def deck(region="##/##", rolls=("DD", "I"), tiles=TILES, name="One"):
    return Deck(tiles, [Board(name, Shape.parse(region), map(list, rolls), tiles)], name)


def pages(html):
    """Each page's heading and picture."""
    roots = map(ElementTree.fromstring, re.findall("<section>(.*?)</section>", html))
    return [(root[0].text, root) for root in roots]


def words(root):
    return " ".join(text.text for text in root.findall(".//{*}text"))


def tiles_on(root):
    return [tile[0].text for tile in root.findall(".//*[@class='tile']")]


def test_the_built_in_set_has_a_page_a_board_and_says_that_its_boards_are_generated():
    found = pages(to_html(paper="letter"))
    boards = [f"Board {side}{number}" for side in "AB" for number in range(1, 10)]
    assert [heading for heading, _ in found[1:19]] == boards
    assert "not the ones in the box" in words(found[0][1])
    for player in (1, 2):
        own = [root for heading, root in found if f"player {player}" in heading]
        assert sorted(name for root in own for name in tiles_on(root)) == list(load_tiles())
    solutions = [root for heading, root in found if heading.startswith("Solutions")]
    assert sum(len(tiles_on(root)) for root in solutions) == 180 * 4 + 180 * 5


def test_a_deck_of_ones_own_has_its_copies_moves_and_unsolvable_rows():
    first, board, one, two, solutions = (root for _, root in pages(to_html(deck())))
    assert "a coin" in words(first)
    assert "no solution to 1 task in this deck: One roll 2." in words(first)
    assert len(board.findall(".//*[@class='struck']")) == 1
    assert "generated" not in words(first).lower()
    assert tiles_on(board) == ["D", "I"]
    assert tiles_on(one) == tiles_on(two) == ["D", "D", "I"]
    assert "do not flip" in words(one)
    assert "One: 2 No solution" in words(solutions)


def test_a_long_table_runs_on_over_pages():
    found = pages(to_html(deck(rolls=["DD"] * 200)))
    table = " ".join(words(root) for heading, root in found if heading.startswith("Board"))
    assert re.findall(r"(\d+) D", table) == [str(roll) for roll in range(1, 201)]


def test_a_solid_is_printed_as_a_footprint_or_else_layer_by_layer():
    assert "2 layers high" in words(pages(to_html(deck("##|##")))[1][1])
    assert "layer 0 (top) layer 1" in words(pages(to_html(deck("#..|###")))[1][1])


def test_names_stay_text():
    name = "</title><script>\x00"
    html = to_html(deck("#", [[name]], [Tile(name, Shape.parse("#"))], name))
    assert "<script" not in html
    assert pages(html)[1][0] == "Board </title><script>\\x00"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cell_mm": 70}, "tile I does not fit on A4 paper .* largest that fits is 62.3 mm"),
        ({"cell_mm": 0}, "at least 3 mm"),
        ({"cell_mm": float("nan")}, "finite"),
        ({"paper": "a3"}, "unknown paper"),
        ({"deck": deck("#" * 100)}, "board One does not fit .* too large to print"),
        ({"deck": "deck.toml"}, "must be of type Deck"),
    ],
)
def test_what_cannot_be_printed_is_refused(options, cause):
    with pytest.raises(InvalidValue, match=cause):
        to_html(**{"deck": deck()} | options)


def test_a_set_too_large_to_draw_is_refused_before_it_is_solved():
    with pytest.raises(LimitExceeded, match="cells to draw"):
        to_html(deck("/".join(["#" * 12] * 12), ["D"] * 10_000))


@pytest.mark.parametrize(("paper", "cell"), [("a4", 62.3), ("letter", 12.5)])
def test_chromium_prints_true_sizes_and_one_sheet_a_page(browser, paper, cell):
    html = to_html(deck(rolls=["DD"] * 70), cell_mm=cell, paper=paper)
    page = browser.new_page()
    page.set_content(html)
    pdf = page.pdf(prefer_css_page_size=True)
    assert len(re.findall(rb"/Type /Page\b", pdf)) == len(pages(html))

    def millimetres(selector):
        script = "node => node.getBoundingClientRect().width"
        return page.eval_on_selector(selector, script) * 25.4 / 96

    assert millimetres(".ruler") == pytest.approx(50, abs=0.05)
    assert millimetres(".region") == pytest.approx(2 * cell, abs=0.05)
    assert millimetres("section:has-text('player 1') .tile path") == pytest.approx(
        2 * cell, abs=0.05
    )
    overflowing = """sheets => sheets.filter(svg => {
        const box = svg.getBBox(), frame = svg.viewBox.baseVal;
        return box.x + box.width > frame.width + 0.1 || box.y + box.height > frame.height + 0.1;
    }).length"""
    assert page.eval_on_selector_all("svg", overflowing) == 0


def test_the_points_to_win_can_be_reached():
    deck = ubongo.load_deck()
    for boards, words in [(1, "One point wins"), (4, "Two points win"), (9, "Five points win")]:
        assert words in " ".join(
            re.sub(
                "<[^>]*>", " ", to_html(Deck(deck.tiles, list(deck.boards.values())[:boards]))
            ).split()
        )


def test_a_deck_is_printed_as_typed_for_proofreading():
    page = to_html(proofread=True)
    assert page.count("<section>") == 1 + 18
    assert "Board B3: 27 cells in 6 rows" in page
    assert "Solutions" not in page


@pytest.mark.parametrize(
    ("rolls", "words"),
    [(1, "need no die"), (2, "a coin"), (7, "8 faces. If the table has no"), (21, "two ten-sided")],
)
def test_the_instructions_name_a_die_that_exists_and_solutions_can_be_left_out(rolls, words):
    first = ubongo.load_deck().boards["A1"]
    board = ubongo.Board("A1", first.region, (first.rolls * 2)[:rolls], first.tiles)
    page = to_html(Deck(first.tiles, [board]), solutions=False)
    assert words in " ".join(re.sub("<[^>]*>", " ", page).split())
    assert "olutions" not in page


def test_the_instructions_claim_nothing_that_the_deck_lacks():
    def instructions(deck):
        return " ".join(words(pages(to_html(deck, solutions=False))[0][1]).split())

    flat = Shape.parse("##")
    solid = Shape.parse("#|#")
    two_sides = Deck(TILES, [Board(name, flat, [["D"]], TILES) for name in ("A1", "B1")])
    cubes = [Tile("D", solid)]
    for phrase in ["Roll the die", "roll again", "harder", "cut the tiles out"]:
        assert phrase in instructions(ubongo.load_deck())
        other = Deck(cubes, [Board("A1", solid, [["D"]], cubes)]) if "cut" in phrase else two_sides
        assert phrase not in instructions(other)
