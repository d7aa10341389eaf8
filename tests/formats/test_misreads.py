"""A file is read as it was meant, or refused with its readings. It is never misread in silence."""

import gzip
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import MANUAL_REGION

import ubongo
from ubongo import Board, Deck, InvalidFile, Shape, Tile, load_problems, load_region, parse_deck

TILES = ubongo.load_tiles()


def read(load, content, *more):
    with TemporaryDirectory() as folder:
        path = Path(folder) / "file.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load(path, *more)


@st.composite
def sheets(draw):
    """A region of two or more rows and columns, and how a spreadsheet might save it."""
    cells = draw(st.sets(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=20))
    cells |= {(0, 0), (1, 1)}
    height, width = (1 + max(axis) + draw(st.integers(0, 1)) for axis in zip(*cells, strict=True))
    separator = draw(st.sampled_from([";", ",", "\t", " ", "|", ":", ", ", " ; "]))
    filled = draw(st.sampled_from("#Xx1"))
    gap = draw(st.sampled_from(["", *".0-_"]))
    quote = draw(st.sampled_from(["", '"', "'"]))
    rows = [[filled if (r, c) in cells else gap for c in range(width)] for r in range(height)]
    always = draw(st.booleans())
    lines = [separator.join(f"{quote}{f}{quote}" if f or always else f for f in r) for r in rows]
    end = draw(st.sampled_from(["\n", "\r\n"]))
    text = end.join(lines) + draw(st.sampled_from(["", end, end * 2]))
    return Shape(cells), text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))


@settings(max_examples=600)
@given(sheets())
def test_a_sheet_is_read_as_drawn(sheet):
    region, content = sheet
    try:
        assert read(load_region, content) == region
    except InvalidFile as error:  # Rows that are all alike, with a run of spaces in each.
        refusal = str(error)
        assert "a run of spaces could" in refusal
        assert len({row for row in str(region).split() if "#" in row}) == 1


@settings(max_examples=200)
@given(sheets(), st.data())
def test_a_sheet_that_has_lost_a_field_is_not_read_as_something_else(sheet, data):
    region, _ = sheet
    rows = [list(row) for row in str(region).split("\n")]
    data.draw(st.sampled_from(rows)).pop()
    with pytest.raises(InvalidFile, match="could start a comment, or part the cells"):
        read(load_region, "\n".join(";".join(row) for row in [*rows, rows[0] + ["#", "#"]]))


@pytest.mark.parametrize(
    ("text", "picture"),
    [
        ("0;1;1;1;0\n1;1;1;1;1\n1;1;1;0;1\n1;1;1;0;1", MANUAL_REGION),
        ("sep=;\n;x\nx;x", ".#/##"),
        ("1.0,0.0\n1.000e+00,1\n", "#./##"),
        ("1  1  0\n0  1  1\n", "##./.##"),
        ('"x"\n""\n"x"\n', "#/./#"),
        ("1,1\n=,\n1,0 ; the bottom\n", "##|#."),
        ("###.# ; a comment", "###.#"),
        ("#; one\n#; two\n;;;;;;\n", "#/#"),
        ("; 1\n### ; 1\n#.#;2", "###/#.#"),
        ("  ##\n  #.", "##/#."),
        (" #\n #", "#/#"),
        ("#|#", "#|#"),
        ("#  ; 1\n#  ; 2", "#/#"),
        ("; x\n#\n#", "#/#"),
        ("###;---\n###", "###/###"),
        ("\t#\n\t#\n", "#/#"),
        ("0 1 1\n1 1 1 \n", ".##/###"),
        ("#/#\n#/#", "#/#/#/#"),
    ],
)
def test_regions_keep_their_meaning(text, picture):
    assert read(load_region, text) == Shape.parse(picture)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("###\n  ###\n  ###", "indented unevenly"),
        ("1;1;2\n1;1;1", "line 1: ';' could start a comment, or part the cells"),
        ("###;#.#;###", "could start a comment, or end a row"),
        ("1,1,1\n1,1", "stray ','"),
        *[(t, "';' could start a") for t in ("1,1,0;1,1,1", "1 1 0; 1 1 1", "1,0;1,0\n1,0;0,0")],
        *[
            (t, "could start a comment")
            for t in ("1;2;2\n1;2;0", "x;\u2713\nx;", "1 ; 1 ; 1\n1 ; 1")
        ],
        *[(t, "or end a row") for t in ("##.; ###; .#.", "110; 111", "11;111", "xx;xxx")],
        ("#  #  #\n#  #  #", "a run of spaces could"),
        (gzip.compress(b"<puzzle/>", mtime=0), "compressed with gzip, as BurrTools"),
        (b"PK\x03\x04\x14\x00", r"such as an \.xlsx"),
    ],
)
def test_a_region_that_is_not_clear_is_refused(content, cause):
    with pytest.raises(InvalidFile, match=cause):
        read(load_region, content)


def deck_with(region):
    return parse_deck(f'[boards.A1]\nregion = {region}\nrolls = ["A"]').boards["A1"].region


def test_pictures_in_a_deck_are_held_to_the_same():
    assert deck_with('"""\n0;1\n1;1\n"""') == Shape.parse(".#/##")
    assert deck_with('"""###\n    ###\n    ###"""') == Shape.parse("###/###/###")
    for uneven in ('"""\n###\n  ###\n  ###"""', '["###", "  ###", "  ###"]'):
        with pytest.raises(InvalidFile, match="indented unevenly"):
            deck_with(uneven)


@pytest.mark.parametrize(
    "line",
    [
        '"* B, C, R"',
        '"* B, C, R",,',
        "\u200b* B C R",
        "\u2060\u00a0 *B C R",
        "*,B,C,R",
        "* B C R ; solutions=2",
        "* B C R; hard",
        "* B C R ; A",
    ],
)
def test_a_task_is_not_dropped(line):
    text = (
        f"* C L R\n{line}\n# * A\n; * A\nsee * below\n(*) a note\n2 * A means two\n--- *** A side\n"
    )
    assert read(load_problems, text, TILES) == [tuple("CLR"), tuple("BCR")]


@pytest.mark.parametrize(
    "line",
    [
        "* C; L; R",
        "* C;L;R",
        "*;C;L;R",
        "* C L; R",
        "* CL;RS",
        "* C; L, R.",
        "* B C R;* C L R",
        '"* B C R";"* C L R"',
        "A1,* B C R",
        "A1;* B C R",
        '"A1"\t"* B, C, R"',
        "* C ; l ; r",
        "- * BCR",
        "2. * B C",
        "\u2022 B C",
    ],
)
def test_a_line_with_two_readings_is_refused(line):
    with pytest.raises(InvalidFile, match=r"line 2: .*could .*, or |could be a task or a remark"):
        read(load_problems, f"* C L R\n{line}\n", TILES)


NAMES = st.lists(st.sampled_from([*"a \"'\\\t\r\n\ufeff\u2028;,#", '"' * 3, "region"]), min_size=1)


@given(NAMES.map("".join), NAMES.map("".join), NAMES.map("".join))
def test_any_name_comes_back_from_a_deck_file(tile, board, title):
    tiles = [Tile(tile[:200], Shape.parse("##")), Tile("m", Shape.parse("#"))]
    rolls = [[tile[:200]], [tile[:200], "m"]]
    deck = Deck(tiles, [Board(board[:200], Shape.parse("#/#"), rolls, tiles)], title)

    def again(path):
        ubongo.save_deck(deck, path, overwrite=True)
        return ubongo.load_deck(path)

    assert read(again, "") == deck


def test_layers_stack_the_footprints_of_a_deck():
    boards = "".join(f'[boards.A{n}]\nregion = "##/##"\nrolls = ["A B"]\n' for n in range(1, 10))
    with pytest.raises(InvalidFile, match=r"A1 and 8 more.*'layers = 2'") as caught:
        parse_deck(f'tiles = "3d"\n{boards}')
    assert len(caught.value.mistakes) == 1
    deck = parse_deck(f'tiles = "3d"\nlayers = 3\n{boards}')
    assert deck.boards["A9"].region == Shape.parse("##/##").stacked(3)
    with pytest.raises(InvalidFile, match="layers: their number must be"):
        parse_deck(f"layers = 0\n{boards}")
