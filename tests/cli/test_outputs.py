"""The files that commands write: their forms, and what may be replaced."""

import json
from pathlib import Path

import pytest

DECK = '[boards.A1]\nregion = ".###./#####/###.#/###.#"\nrolls = ["C L R"]\n'
CHALLENGES = "challenges region.txt B C R -n 1"


@pytest.fixture(autouse=True)
def files(tmp_path):
    texts = {
        "deck.toml": DECK,
        "other.toml": DECK.replace("C L R", "B C R"),
        "region.txt": ".###./#####/###.#/###.#",
        "tiles.toml": 'tiles.D = "##"',
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, "utf-8")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (CHALLENGES, "print deck.toml"),
        ("print deck.toml", CHALLENGES),
        (CHALLENGES, "print deck.toml --proofread"),
        (f"{CHALLENGES} --json", "export deck.toml"),
        ("export deck.toml", "print deck.toml"),
        ("export deck.toml", "tiles --json"),
        ("tiles soma", "tiles"),
    ],
)
def test_another_output_is_replaced_only_by_force(run, first, second):
    assert run(f"{first} -o out")[0] == 0
    before = Path("out").read_bytes()
    status, _, err = run(f"{second} -o out")
    assert (status, "--force" in err, Path("out").read_bytes()) == (2, True, before)
    assert run(f"{second} -o out --force")[0] == 0
    assert Path("out").read_bytes() != before


@pytest.mark.parametrize("command", ["print", "print --proofread", "export"])
def test_a_deck_that_was_changed_is_written_again_to_the_same_file(run, command):
    assert run(f"{command} deck.toml -o out")[0] == 0
    before = Path("out").read_bytes()
    assert run(f"{command} other.toml -o out")[0] == 0
    assert Path("out").read_bytes() != before


@pytest.mark.parametrize(
    "line",
    [
        "print deck.toml -o deck.toml",
        "export deck.toml -o ./deck.toml",
        f"{CHALLENGES} -o region.txt",
        "tiles tiles.toml -o tiles.toml",
        "generate --seed 1 --tiles tiles.toml -o tiles.toml",
    ],
)
def test_an_input_is_never_replaced(run, line):
    status, _, err = run(f"{line} --force")
    assert (status, "is read by this command" in err) == (2, True)


@pytest.mark.parametrize(
    "line",
    [
        "print missing.toml -o set.pdf",
        "print missing.toml -o set.SVG",
        "challenges missing.txt -o c.pdf",
        "challenges missing.txt --json -o c.html",
        "tiles missing.toml -o key.png",
        "tiles missing.toml --svg -o key.json",
        "tiles missing.toml --json -o key.svg",
        "export missing.toml -o task.dlx",
        "export missing.toml --dlx A1 1 -o task.json",
        "generate --seed 1 --tiles missing.toml -o deck.json",
    ],
)
def test_a_form_that_cannot_be_written_is_refused_before_anything_is_read(run, line):
    status, _, err = run(line)
    assert (status, "end the name with" in err) == (2, True)


@pytest.mark.parametrize("line", [CHALLENGES, "tiles soma"])
def test_the_name_chooses_the_form(run, line, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("a.txt", "a.JSON", "plain", "a.mine"):
        assert run(f"{line} -o {name}")[0] == 0
    assert Path("a.txt").read_text() == run(line)[1]
    assert json.loads(Path("a.JSON").read_text()) == json.loads(run(f"{line} --json")[1])
    assert Path("plain").read_text("utf-8")[0] == Path("a.mine").read_text("utf-8")[0] == "<"


def test_a_dash_is_standard_output(run):
    assert run("print deck.toml -o -")[1].startswith("<!doctype html>")
    assert run("generate --seed 1 -o -")[0] == 2
    assert not Path("-").exists()
