"""Files as people really save them, files with mistakes, and the limits."""

import itertools
import os
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from processes import SUPPORT, python
from samples import DOMINO, box

import ubongo
from ubongo import (
    Board,
    Deck,
    InvalidFile,
    Shape,
    Tile,
    load_deck,
    load_problems,
    load_region,
    load_tiles,
)

PICTURE = "####..\n#####.\n.#####\n#####.\n#...#.\n"
DECK = (
    f'format = 1\ntiles = "duel"\n\n[boards.A1]\nregion = """\n{PICTURE}"""\nrolls = ["A C E O"]\n'
)
TILES = """moves = "rotate"
[tiles]
L = \"""
#.
##
\"""
D = { shape = "##", copies = 2, color = "#123" }
"""
PROBLEMS = ".###.\n; squares=16\n* A C E O ; solutions=1\n\n* B C\n"
READERS = {
    DECK: load_deck,
    TILES: load_tiles,
    PICTURE: load_region,
    PROBLEMS: lambda path: load_problems(path, load_tiles()),
}


@pytest.fixture
def read(tmp_path):
    def read(content, reader=load_deck):
        path = tmp_path / "typed.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return reader(path)

    return read


SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-le"),
    "joined files": lambda text: "\ufeff" + text.replace("\n", "\n\ufeff"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "indented": lambda text: "    " + text.replace("\n", "\n    "),
    "tabs": lambda text: "\t" + text.replace("\n", "\n\t"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "blank lines": lambda text: (
        "\n\n" + text.replace('"""\n', '"""\n\n').replace('\n"""', '\n\n"""') + "\n\n"
    ),
    "ragged": lambda text: text.replace(".\n", "\n"),
    "no last newline": str.rstrip,
}


@pytest.mark.parametrize("text", READERS, ids=["deck", "tiles", "region", "problems"])
@pytest.mark.parametrize("how", SAVED)
def test_every_way_of_saving_gives_the_same(read, text, how):
    assert read(SAVED[how](text), READERS[text]) == read(text, READERS[text])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *[
            ('"A C E O"', row)
            for row in ['"A, C, E, O"', '"ACEO"', '"aceo"', '["A", "c", "E", "O"]']
        ],
        ("boards.A1", "boards.a1"),
        ('"duel"', '"Duel"'),
        ('format = 1\ntiles = "duel"', ""),
        ("region", "Region"),
        ("\n" + PICTURE, PICTURE.replace("\n", "\n    ")),
        *[
            (PICTURE, PICTURE.replace("#", cell).replace(".", gap))
            for cell, gap in ["X-", "x_", "10"]
        ],
        (f'"""\n{PICTURE}"""', str(PICTURE.split())),
    ],
)
def test_every_way_of_typing_gives_the_same(read, old, new):
    assert read(DECK.replace(old, new)) == read(DECK)


def test_what_the_files_mean(read):
    assert read(DECK).puzzle("A1", 1).region == Shape.parse(PICTURE)
    assert read(DECK).boards["A1"].rolls == (("A", "C", "E", "O"),)
    corner = Tile("L", Shape.parse("#./##"), "rotate")
    domino = Tile("D", box(1, 2), "rotate", "#123")
    assert read(TILES, load_tiles).pieces == (corner, domino, domino)
    assert read(PROBLEMS, READERS[PROBLEMS]) == [("A", "C", "E", "O"), ("B", "C")]
    assert list(read(DECK.replace("A1", "B2") + DECK.split("\n\n")[1]).boards) == ["A1", "B2"]


def test_an_exact_name_wins_and_an_ambiguous_one_is_refused(read):
    def rolls(row):
        tiles = "".join(f'{name} = "#"\n' for name in ["f", "F", "AB", "A", "B", "Cd", "cD"])
        return (
            read(f'[tiles]\n{tiles}[boards.x]\nregion = "#"\nrolls = ["{row}"]')
            .boards["x"]
            .rolls[0]
        )

    assert (rolls("fF"), rolls("AB"), rolls("ba")) == (("f", "F"), ("AB",), ("B", "A"))
    for row in ("ABf", "ab", "cd"):
        with pytest.raises(InvalidFile, match=f"board x, roll 1: '{row}' could mean"):
            rolls(row)


def test_all_mistakes_come_in_one_go(read):
    text = 'nmae = "x"\n' + DECK.replace(".#####", ".##?##").replace('O"]', 'O", "A C E 0", 5]')
    with pytest.raises(InvalidFile) as caught:
        read(text + '[boards.A2]\nregoin = "##"\nrolls = ["ACZ"]\n[boards.A3]\nregion = "#"')
    assert "typed.txt has 7 mistakes" in str(caught.value)
    starts = [
        "line 1: unknown key 'nmae' (did you mean 'name'?)",
        "board A1, region: row 3 has a stray '?' in column 4",
        "board A1, roll 2: unknown tile '0' (did you mean 'O'?)",
        "board A1, roll 3: expected tile names",
        "board A2: unknown key 'regoin' (did you mean 'region'?)",
        "board A2, roll 1: in 'ACZ', unknown tile 'Z'",
        "board A3: the key 'rolls' is missing",
    ]
    assert [m[: len(s)] for m, s in zip(caught.value.mistakes, starts, strict=True)] == starts


@pytest.mark.parametrize(
    ("content", "reader", "cause"),
    [
        *[(" \n", reader, "the file is empty") for reader in READERS.values()],
        (
            DECK.replace("format = 1", "format = 2\nnovel = 1"),
            load_deck,
            "format 2, newer.*upgrade",
        ),
        (DECK.replace("format = 1", "FORMAT = 2"), load_deck, "format 2, newer.*upgrade"),
        (DECK, load_tiles, ": this is a deck: use [^\n]*$"),
        ('[tiles]\nMoves = "Rotate"\nD = "##"', load_tiles, "this line goes above"),
        ("##\n==\n\n==\n##\n", load_region, "line 4: layer 2 has no rows"),
        (DECK.replace('"duel"', "duel"), load_deck, "line 2.*between quotes"),
        (DECK.replace('"duel"', "\u201cduel\u201d"), load_deck, "line 2.*straight quotes"),
        (DECK + "[board.A2]", load_deck, "line 13: unknown key 'board'"),
        (DECK + "[rolls]", load_deck, "line 13: unknown key 'rolls'"),
        (DECK.replace('"""\nrolls', "rolls"), load_deck, "ends the picture from line 5"),
        (DECK.replace('"""\nrolls', "rolls") + DECK[26:], load_deck, "the picture from line 5"),
        (DECK.replace('"duel"', '"dual"'), load_deck, "did you mean 'duel'"),
        (DECK + DECK.split("\n\n")[1], load_deck, "twice.*line 13"),
        (b"#\n#\xe9", load_region, "line 2: this is not UTF-8"),
        ("##\n# #\n", load_region, "line 2: row 2 has a stray ' '"),
        (" ##\n##\n", load_region, "line 2: the rows are indented unevenly"),
        ("* A C\n* A ?", READERS[PROBLEMS], r"line 2: unknown tile '\?'"),
        (PICTURE, READERS[PROBLEMS], "no line names a task"),
        ('tiles."" = "#"\n' + DECK.split("\n\n")[1], load_deck, "must not be empty"),
        (TILES.replace("copies", "copys"), load_tiles, "tile D: unknown key 'copys'"),
        (TILES.replace("= 2", "= 0"), load_tiles, "tile D: copies must be at least 1"),
    ],
)
def test_a_mistake_gets_its_file_place_and_cause(read, content, reader, cause):
    with pytest.raises(InvalidFile, match=f"(?s)typed.txt.*{cause}"):
        read(content, reader)


SCRAPS = st.sampled_from(
    [*"\"'[]{}=,.#|/;*\\\n \0", '"""', "1e999", "true", "9" * 5000, "[[boards]]", "tiles"]
)


@pytest.mark.parametrize("text", READERS, ids=["deck", "tiles", "region", "problems"])
@settings(max_examples=250)
@given(data=st.data())
def test_damage_brings_only_an_ubongo_error(read, text, data):
    damaged = text.encode()
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(damaged)))
        scrap = data.draw(st.binary(max_size=4) | SCRAPS.map(str.encode))
        damaged = (
            damaged[:start] + scrap + damaged[start + data.draw(st.sampled_from([0, 1, 5, 999])) :]
        )
    with suppress(ubongo.UbongoError):
        assert read(damaged, READERS[text])


VALUES = st.recursive(
    st.sampled_from(["##", "#|#", "A", "duel", "3d", "", "flip", 0, 1, -1, 1.5, True]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["A", "", "shape", "copies", "moves", "color", "region", "rolls"]),
            inner,
        )
    ),
    max_leaves=6,
)


@settings(max_examples=300)
@given(
    st.dictionaries(
        st.sampled_from(["format", "name", "tiles", "moves", "region", "rolls"]), VALUES, max_size=2
    )
)
def test_values_of_the_wrong_type_bring_only_an_ubongo_error(read, changes):
    import tomli_w

    board = {key: changes.pop(key, usual) for key, usual in [("region", "##"), ("rolls", ["A"])]}
    with suppress(ubongo.UbongoError):
        assert (
            len(ubongo.audit(read(tomli_w.dumps({**changes, "boards": {"A1": board}}))).tasks) > 0
        )


def test_a_saved_deck_comes_back_whole(tmp_path):
    tiles = [
        DOMINO,
        DOMINO,
        Tile('a "b", c', box(1, 1, 2), "slide", "teal"),
        Tile("\x1b", box(1, 1)),
    ]
    boards = [
        Board("z.y", box(1, 2).moved((2, 1)), [["D"], ["\x1b", "\x1b"]], tiles),
        Board("a", box(1, 2, 2), [['a "b", c', "D"]], tiles),
    ]
    for deck in (Deck(tiles, boards, 'My "box"\n'), load_deck()):
        ubongo.save_deck(deck, tmp_path / "deck.toml", overwrite=True)
        assert load_deck(tmp_path / "deck.toml") == deck


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "deck.toml"
    path.write_text("old")
    with pytest.raises(FileExistsError):
        ubongo.save_deck(load_deck(), path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ubongo.FileError, match="No space"):
        ubongo.save_deck(load_deck(), path, overwrite=True)
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["deck.toml"])


def too_much(folder):
    """Calls that are past a limit."""
    far = Shape([(0, 0), (10**9, 10**9)])
    texts = [
        "#" * (5 * 2**20),
        "a = " + "[" * 100_000,
        "a = " + "{a=" * 100_000,
        "a." * 500_000 + "a = 1",
        f'[boards.A1]\nregion = "{"#" * 200_000}"',
        'tiles.D = { shape = "##", copies = 1000000000 }',
        "[tiles]\n" + "".join(f't{n} = "#"\n' for n in range(2000)),
    ]
    for number, text in enumerate(texts):
        path = folder / f"{number}.toml"
        path.write_text(text)
        yield lambda path=path: load_deck(path)
    yield lambda: load_region("/dev/zero")
    yield from (far.to_matrix, far.__str__, lambda: ubongo.Puzzle(far, [DOMINO]))
    yield lambda: Shape((n, 0) for n in itertools.count())
    yield lambda: ubongo.Puzzle(box(1, 2), itertools.repeat(DOMINO))
    yield lambda: ubongo.ExactCover(itertools.repeat(["a"]))
    yield lambda: Tile("T", box(40, 40))
    yield lambda: ubongo.solve(
        ubongo.Puzzle(box(300, 300), [], load_tiles("pentominoes").pieces * 1500), backend="algox"
    )


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's caps on memory and time")
@pytest.mark.slow
def test_past_a_limit_comes_a_refusal_under_a_cap_on_memory_and_time(tmp_path):
    code = """
        import pathlib, resource, test_files, ubongo
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        for call in test_files.too_much(pathlib.Path()):
            try:
                call()
            except ubongo.LimitExceeded as error:
                print("limit" in str(error))
    """
    assert (
        python(
            code,
            tmp_path,
            PYTHONPATH=f"{SUPPORT}{os.pathsep}{Path(__file__).parent}",
            OPENBLAS_NUM_THREADS=1,
        ).split()
        == ["True"] * 16
    )


def test_a_sparse_region_needs_no_grid():
    region = Shape([(0, 0), (0, 1), (99_998, 99_998), (99_999, 99_998)])
    assert ubongo.count(ubongo.Puzzle(region, [DOMINO] * 2), distinct=True) == 1
