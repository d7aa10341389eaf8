"""The command line."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from processes import COMMAND, environment
from samples import MANUAL_REGION

import ubongo

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and terminals")

HOSTILE = """
[tiles]
"[red]\\u001b[2J\u00e9" = { shape = "##", color = "rebeccapurple" }
[boards."<b>[/x]\\u0007\u4e16"]
region = "##"
rolls = [["[red]\\u001b[2J\u00e9"], ["[red]\\u001b[2J\u00e9", "[red]\\u001b[2J\u00e9"]]
"""


@pytest.fixture(autouse=True)
def files(tmp_path):
    texts = {
        "board.txt": "; from the manual\n" + MANUAL_REGION.replace("/", "\n") + "\n; squares=16\n",
        "foot.txt": "##.\n###\n",
        "big.txt": "##########\n" * 10,
        "dominoes.toml": 'tiles.D = { shape = "##", copies = 50 }',
        "slip.toml": f'[boards.A1]\nregion = "{MANUAL_REGION}"\nrolls = ["C L R", "C L T"]',
        "hostile.toml": HOSTILE,
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, "utf-8")


def test_audit_prints_a_grid_and_a_summary(run):
    status, out, err = run("audit")
    assert (status, err) == (0, "")
    assert ["B9"] + ["1"] * 20 in [line.split() for line in out.splitlines()]
    assert out.endswith("OK: 360 of 360 tasks on 18 boards solved and verified (bitboard).\n")


def test_a_failed_audit_names_the_row_and_its_mends(run):
    status, out, _ = run("audit slip.toml --backend ALL --difficulty")
    assert status == 1
    assert "A1 roll 2: the tiles have 15 cells, but the region has 16" in out
    assert "R in place of T" in out
    report = json.loads(run("audit slip.toml --json --backend algox --backend cpsat")[1])
    assert report["backends"] == ["algox", "cpsat"]
    assert (report["ok"], [task["count"] for task in report["tasks"]]) == (False, [1, 0])


def test_solve_prints_a_cover(run):
    assert run("solve b3 17") == (0, f"{ubongo.solve(ubongo.load_deck().puzzle('B3', 17))}\n", "")
    picture = ".LLC.\nLLRCC\nRLR.C\nRRR.C\n"  # As in ubongo-utils' manual.
    for line in ["board.txt C L R", "board.txt clr", "board.txt C,L,R", "A1 1 --deck slip.toml"]:
        assert run(f"solve {line}") == (0, picture, "")


def test_solve_lists_counts_and_says_why_not(run):
    assert len(run("solve board.txt BCR --all")[1].split("\n\n")) == 2
    assert len(json.loads(run("solve board.txt BCR --all --json")[1])["covers"]) == 2
    assert run(f"solve big.txt {'D' * 50} --tiles dominoes.toml --count")[1] == "258584046368\n"
    assert run("solve board.txt A C")[:2] == (
        1,
        "No cover: the tiles have 10 cells, but the region has 16.\n",
    )
    assert json.loads(run("solve board.txt A C --json")[1])["covers"] == []


def test_a_survey_is_a_problem_file(run):
    status, out, _ = run("survey board.txt 3")
    assert (status, len(out.splitlines())) == (0, 13)
    assert "* B C R ; solutions=2\n" in out
    assert "B C R" not in run("survey board.txt 3 --max-solutions 1")[1]
    Path("problems.txt").write_text(run("survey board.txt 3 --show")[1])
    status, out, _ = run("solve board.txt --file problems.txt --all --json")
    assert (status, sum(len(task["covers"]) for task in json.loads(out))) == (0, 14)
    assert run("solve board.txt --file problems.txt")[1].count("*") == 13
    assert run("survey board.txt 2")[0] == 1


def test_odd_names_survive_a_problem_file(run):
    Path("odd.toml").write_text('[tiles]\n"big L" = "#./##"\n"a;\\"b" = "##"')
    Path("problems.txt").write_text(run("survey foot.txt 2 --tiles odd.toml")[1])
    (task,) = json.loads(run("solve foot.txt -f problems.txt --tiles odd.toml --json")[1])
    assert task["tiles"] == ['a;"b', "big L"]


def test_a_footprint_is_filled_two_layers_high(run):
    out = run("survey foot.txt 2 --tiles 3d --json")[1]
    assert run("survey foot.txt 2 --tiles 3D --layers 2 --json")[1] == out
    sets = json.loads(out)["regions"][0]["sets"]
    assert (len(sets), sum(one["count"] for one in sets)) == (8, 10)
    assert "\n===\n" in run(f"solve foot.txt {' '.join(sets[0]['tiles'])} --tiles 3d")[1]


def test_local_processes_give_the_same_output(run):
    for line in ["audit --json", "survey board.txt foot.txt 3"]:
        assert run(f"{line} --jobs 2") == run(line)


@pytest.mark.slow
def test_generate_gives_the_same_bytes_in_every_process_and_spares_a_file(run):
    line = "generate --seed 7 --boards 2 --rolls 4 -o"
    assert run(f"{line} one.toml")[0] == 0
    other = [*COMMAND, *line.split(), "two.toml", "--jobs", "2"]
    subprocess.run(other, env=environment(PYTHONHASHSEED=5), check=True, capture_output=True)
    assert Path("one.toml").read_bytes() == Path("two.toml").read_bytes()
    assert run(f"{line} slip.toml")[0] == 2
    assert "C L T" in Path("slip.toml").read_text()
    assert run(f"{line} slip.toml --force")[0] == run("audit slip.toml")[0] == 0
    assert run("generate --seed 1 --size 2 --boards 1 -o none.toml")[0] == 1
    assert not Path("none.toml").exists()


def test_print_replaces_only_its_own_files(run):
    Path("slip.toml").write_text(Path("slip.toml").read_text().replace("C L T", "B C R"))
    assert run("print slip.toml -o set.html")[0] == 0
    assert run("print slip.toml -o set.html --paper Letter --cell-mm 12")[0] == 0
    assert "size: letter" in Path("set.html").read_text("utf-8")
    assert run("print -o slip.toml")[0] == 2


def test_export_and_bench_write_their_forms(run):
    assert len(json.loads(run("export")[1])["boards"]) == 18
    status, out, _ = run("bench slip.toml --backend bitboard --backend algox --repeats 2 -o out")
    assert (status, out) == (0, Path("out/bench.txt").read_text())
    data = json.loads(Path("out/bench.json").read_text())
    assert [len(result["seconds"]) for result in data["results"]] == [2, 2]
    assert {"processor", "python", "numba"} <= set(data["machine"])
    assert "algox" in "".join(ElementTree.parse("out/bench.svg").getroot().itertext())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("solve C3 1", "unknown board 'C3'"),
        ("solve B3 17 --tiles duel", "go with a region file"),
        ("bench --use ACE", "go with a region file"),
        ("solve B3 0", "from 1 to 20, not 0"),
        ("solve B3 -1", "from 1 to 20, not -1"),
        ("solve B3 21", "from 1 to 20, not 21"),
        ("solve B3 x", "one roll from 1 to 20"),
        ("solve B3", "one roll from 1 to 20"),
        ("solve B3 1 --al", "--al"),
        ("solve B3 1 --backend fast", "unknown backend 'fast'"),
        ("solve board.txt A Z", "unknown tile 'Z'"),
        ("solve board.txt", "name the tiles"),
        ("solve board.txt A --tiles dual", "did you mean 'duel'"),
        ("solve missing.txt A", "missing.txt: there is no such file"),
        ("solve slip.toml A", "after --deck"),
        ("survey board.txt three", "not a valid integer"),
        ("survey board.txt 3 --layers 0", "layers"),
        ("audit missing.toml", "missing.toml: there is no such file"),
        ("audit .", "cannot be read"),
        ("audit --timeout -1", "timeout"),
        ("audit --jobs 2 --scheduler x", "not both"),
        ("generate --seed 1 -o missing/deck.toml", "folder does not exist"),
        ("bench --suite nope", "unknown suite"),
        ("frobnicate", "No such command"),
    ],
)
def test_bad_input_is_one_message_and_status_2(run, line, cause):
    status, out, err = run(line)
    assert (status, out, err.count("ubongo: ")) == (2, "", 1)
    assert cause in err


def test_a_time_out_is_status_3(run):
    line = f"solve big.txt {'D' * 50} --tiles dominoes.toml --count --backend algox --timeout 0.1"
    assert run(line) == (3, "", "ubongo: no answer within the time limit of 0.1 s\n")


def test_a_region_with_no_tile_named_gets_the_whole_set_if_its_area_fits(run):
    Path("strip.txt").write_text("\n".join(["#" * 20] * 3))
    assert run("solve strip.txt --tiles pentominoes --count") == (0, "8\n", "")
    status, _, err = run("solve strip.txt --count")
    assert (status, "area of 60, so name the tiles" in err) == (2, True)


def test_a_crash_does_not_get_the_status_of_no_cover(run, monkeypatch):
    monkeypatch.setattr("ubongo.solving.solving.count", lambda *_, **__: 1 / 0)
    status, out, err = run("solve B3 17 --count")
    assert (status, out, err.splitlines()[-1]) == (4, "", "ZeroDivisionError: division by zero")


ENDLESS = [*COMMAND, "solve", "big.txt", "D" * 50, "--tiles", "dominoes.toml", "--all"]


@posix
@pytest.mark.parametrize("ending", ["pipe", "ctrl-c"])
@pytest.mark.slow
def test_a_closed_pipe_and_ctrl_c_leave_no_traceback(tmp_path, ending):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(ENDLESS, cwd=tmp_path, preexec_fn=listen, **pipes) as process:
        assert process.stdout.readline()
        if ending == "pipe":
            process.stdout.close()
            assert (process.wait(60), process.stderr.read()) == (141, b"")
        else:
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60)[1] == b"ubongo: interrupted\n"
            assert process.returncode == 130


@posix
@pytest.mark.parametrize("closed", [">&-", "2>&-"])
def test_a_closed_stream_is_no_failure(closed):
    line = ["sh", "-c", f'"$@" {closed}', "sh", *COMMAND, "solve", "B3", "17", "--backend", "algox"]
    done = subprocess.run(line, capture_output=True)
    assert (done.returncode, done.stderr, bool(done.stdout)) == (0, b"", closed == "2>&-")


def on_a_terminal(line, folder, **changes):
    import pty

    ours, theirs = pty.openpty()
    env = environment(TERM="xterm-256color", COLORTERM="truecolor", **changes)
    env.pop("NO_COLOR", None)
    shown = b""
    with subprocess.Popen(
        [*COMMAND, *line.split()], cwd=folder, env=env, stdout=theirs, stderr=theirs
    ):
        os.close(theirs)
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
        except OSError:  # How Linux says that the other side has closed.
            pass
    os.close(ours)
    return shown


@posix
@pytest.mark.slow
def test_a_terminal_gets_colours_and_progress(tmp_path):
    assert b"48;2;44;109;171m" in on_a_terminal("solve board.txt CLR", tmp_path)  # C is #2c6dab.
    slow = f"solve big.txt {'D' * 50} --tiles dominoes.toml --count --backend algox --timeout 0.5"
    assert b"Counting" in on_a_terminal(slow, tmp_path)


@posix
def test_names_stay_text_on_a_terminal_that_is_not_utf_8(tmp_path):
    shown = on_a_terminal("audit hostile.toml --backend algox", tmp_path, PYTHONIOENCODING="ascii")
    assert rb"<b>[/x]\x07\u4e16" in shown
    assert rb"[red]\x1b[2J\xe9" in shown
    assert b"\x1b[2J" not in shown
    assert b"\x07" not in shown
    assert b"Traceback" not in shown


def test_tiles_are_shown_with_their_letters_and_colours(run):
    status, out, _ = run("tiles")
    assert (status, out.split()[:2]) == (0, ["A", "#2c6dab"])
    assert sum(word.count("#") for word in out.split() if set(word) <= set("#.")) == sum(
        len(tile.shape) for tile in ubongo.load_tiles().values()
    )
    assert run("tiles pentominoes --svg")[1].count('class="tile"') == 12
    assert run("tiles -o key.svg")[0] == 0
    assert run("tiles -o key.svg")[0] == 2
    assert Path("key.svg").read_text("utf-8") == ubongo.to_svg(ubongo.load_tiles())
    assert [tile["name"] for tile in json.loads(run("tiles --json")[1])][-1] == "U"


def test_a_file_of_another_kind_is_called_that(run):
    Path("triangles.txt").write_text("^v^v^v\n")
    Path("whole.dlx").write_text("p\np\n")
    for line, words in [("triangles.txt A", "triangle grid"), ("whole.dlx A", "takes no tiles")]:
        status, _, errors = run(f"solve {line}")
        assert (status, words in errors) == (2, True)


def test_bench_covers_a_region_with_the_tiles_of_the_deck(run):
    deck = 'grid = "hex"\n[tiles]\nI = "# # #"\n[boards.A1]\nregion = "# # #"\nrolls = ["I"]\n'
    Path("hex.toml").write_text(deck)
    Path("hex.txt").write_text("#\n #\n  #\n")
    status, printed, _ = run("bench hex.toml hex.txt --repeats 1 --backend algox")
    assert (status, "hex.txt" in printed) == (0, True)
