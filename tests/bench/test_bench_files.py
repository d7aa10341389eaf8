"""`ubongo bench` leaves out no problem or count, and replaces no file unasked."""

from pathlib import Path

import pytest

from ubongo.cli.bench.files import read_cases

TWO = "a\na\na\n"
RACE = "bench set --backend algox --repeats 1"


@pytest.fixture(autouse=True)
def _with_a_folder(run):
    Path("set").mkdir()
    Path("set/two.dlx").write_text(TWO)


@pytest.fixture
def _no_work(monkeypatch):
    monkeypatch.setattr("ubongo.benchmark.run._start", lambda *_, **__: pytest.fail("it ran"))


@pytest.mark.usefixtures("_no_work")
@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"counts.json": '{"gone.dlx": 1}'}, "gone.dlx, which counts.json names: there is no such"),
        ({"counts.json": '{"gone.dlx": null}'}, "gone.dlx, which"),
        ({"counts.json": '{"bad.dlx": 1}', "bad.dlx": "a\nb\n"}, "names: line 2"),
        ({"counts.json": '{"notes.txt": 1}', "notes.txt": "Some notes."}, "notes.txt, which"),
        ({"bad.XC": "a\nb\n"}, "bad.XC: line 2"),
        ({"slip.txt": "; my best region so far\n###\n#%#\n"}, "slip.txt: "),
        ({"counts.json": '{"two.dlx": 2, "./two.dlx": 3}'}, "named twice"),
        ({"counts.json": "{}", "counts.json.txt": "{}"}, "keep one"),
    ],
)
def test_a_folder_with_a_problem_that_cannot_be_read_is_refused(run, files, words):
    for name, text in files.items():
        Path("set", name).write_text(text)
    status, _, error = run(RACE)
    assert status == 2
    assert words in error


@pytest.mark.parametrize("file", ["counts.JSON", "Counts.json", "counts.json.txt"])
@pytest.mark.parametrize("key", ["two.dlx", "./two.dlx"])
def test_the_counts_are_found_however_they_are_spelled(file, key):
    Path("set", file).write_text(f'{{"{key}": 3}}')
    assert read_cases(["set"], str) == ({"two.dlx": str(Path("set/two.dlx"))}, {"two.dlx": 3})
    assert read_cases(["set/two.dlx"], str)[1] == {"set/two.dlx": 3}


def test_a_single_file_has_the_count_of_its_name_in_another_case():
    Path("set/counts.json").write_text('{"Two.DLX": 3}')
    assert read_cases(["set/two.dlx"], str)[1] == {"set/two.dlx": 3}


@pytest.mark.slow
def test_a_report_is_replaced_only_by_force(run):
    assert run(f"{RACE} -o set --log set/run.jsonl")[0] == 0
    first = Path("set/bench.json").read_text()
    status, out, error = run(f"{RACE} -o set")
    assert (status, out, Path("set/bench.json").read_text()) == (2, "", first)
    assert "--force" in error
    status, out, error = run(f"{RACE} -o set --force --compare set")
    assert (status, error) == (0, "")
    assert "0 not in it" in out
    assert Path("set/bench.json").read_text() != first


@pytest.mark.usefixtures("_no_work")
@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("-o mine", "bench.csv exists already"),
        ("-o set/two.dlx --force", "cannot be a folder"),
        ("-o odd --force", "is a folder"),
        ("-o new --log new/bench.json --force", "would replace it"),
        ("mine/bench.txt -o mine --force", "would replace it"),
        ("--log set/two.dlx", "left as it is"),
        ("--log set", "is a folder"),
        ("--compare set/two.dlx", "no benchmark's report"),
        ("--compare set", "no such file"),
    ],
)
def test_a_file_that_is_something_else_is_refused_before_any_work(run, more, words):
    Path("odd/cactus.svg").mkdir(parents=True)
    Path("mine").mkdir()
    Path("mine/bench.csv").write_text("my figures")
    if "bench.txt" in more:
        Path("mine/bench.txt").write_text(TWO)
    before = {path: path.read_text() for path in Path().rglob("*") if path.is_file()}
    status, _, error = run(f"{RACE} {more}")
    assert status == 2
    assert words in error
    assert {path: path.read_text() for path in Path().rglob("*") if path.is_file()} == before


@pytest.mark.slow
def test_all_and_a_class_are_both_raced(run, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    monkeypatch.setattr("ubongo.cli.bench.command.available_backends", lambda: ("algox",))
    out = run("bench set --backend all --backend unruly:Sound --repeats 1")[1]
    assert [line.split()[0] for line in out.splitlines()[-2:]] == ["algox", "sound"]
