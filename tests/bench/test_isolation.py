"""A backend or a program in a process of its own can fail only its own rows."""

import json
import shlex
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from processes import COMMAND, environment

import ubongo
from ubongo import ExactCover
from ubongo.benchmark.solvers.outcomes import Failure
from ubongo.benchmark.solvers.programs import Program

CASES = {"four": ExactCover(["a"] * 4), "two": ExactCover(["a"] * 2)}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(Path(__file__).parent)


def children():
    return list(map(int, Path("children").read_text().split())) if Path("children").exists() else []


def python_with(code):
    return shlex.join([sys.executable, "-S", "-c", code])


@pytest.mark.slow
def test_a_hang_is_one_result_and_leaves_no_process():
    report = ubongo.bench("unruly:Unruly", cases=CASES, isolate=True, timeout=1)
    hang, good = report.results
    assert (hang.status, good.status) == ("timeout", "ok")
    assert hang.message.endswith("killed")
    assert report.ok
    assert list(map(psutil.pid_exists, children())) == [False]


@pytest.mark.slow
def test_a_crash_or_a_hoard_is_one_result_and_leaves_no_process(capfd):
    cases = {str(n): ExactCover(["a"] * n) for n in (5, 6, 2)}
    report = ubongo.bench("unruly:Unruly", cases=cases, isolate=True, timeout=60, memory=120)
    crash, hoard, good = report.results
    assert [one.status for one in report.results] == ["crash", "memory", "ok"]
    assert crash.message.endswith("SIGSEGV")
    assert 10 < good.peak_mib < 120 < hoard.peak_mib
    assert not report.ok
    assert replace(report, results=(hoard, good)).ok
    assert list(map(psutil.pid_exists, children())) == [False]
    out, error = capfd.readouterr()
    assert not out
    assert "unruly.py" in error
    assert "This must not spoil the JSON." in error


@pytest.mark.slow
def test_a_peak_just_past_the_limit_is_reported_as_past_it(monkeypatch):
    where = "ubongo.benchmark.solvers.process.SolverProcess.resident_mib"
    monkeypatch.setattr(where, lambda *_: 120.01)
    report = ubongo.bench("algox", cases=CASES, isolate=True, memory=120)
    assert [(one.status, one.peak_mib) for one in report.results] == [("memory", 120.1)] * 2


@pytest.mark.slow
def test_nothing_outlives_a_benchmark_that_is_killed():
    Path("four.dlx").write_text(CASES["four"].to_dlx())
    line = [*COMMAND, "bench", "four.dlx", "--backend", "unruly:Unruly", "--timeout", "100"]
    places = f"{Path(__file__).parent}:{Path(ubongo.__file__).parents[1]}"
    with subprocess.Popen(line, env=environment(PYTHONPATH=places)) as process:
        while not children() and process.poll() is None:
            time.sleep(0.02)
        _keeper, *rest = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    assert len(rest) == 2
    assert psutil.wait_procs(rest, 30)[1] == []


@pytest.mark.slow
def test_a_class_of_a_notebook_is_isolated_and_raced_with_a_program(monkeypatch):
    class Local:
        name = "local"

        def solutions(self, problem, control):
            return ([option] for option in range(problem.n_options))

    monkeypatch.setattr("__main__.Local", Local, raising=False)
    lines = python_with("import sys; print(len(sys.stdin.readlines()) - 1, 'solutions')")
    how = {"programs": {"lines": lines}, "shuffles": 2, "repeats": 1, "isolate": True}
    report = ubongo.bench("__main__:Local", "audit", cases=CASES, expected={"four": 4}, **how)
    assert [(r.backend, r.status, len(r.seconds)) for r in report.results] == [
        ("local", "wrong", 0),
        ("lines", "skipped", 0),
        *[("local", "ok", 2), ("lines", "ok", 2)] * 2,
    ]


@pytest.mark.slow
def test_a_folder_is_raced_against_its_counts(run):
    Path("set").mkdir()
    Path("set/four.txt").write_text("a\n" * 5)
    Path("set/two.xc").write_text("a\n" * 3)
    Path("set/README.txt").write_text("These are my problems.")
    Path("set/notes.md").write_text("Not a problem.")
    Path("set/counts.json").write_text('{"four.txt": {"count": 4, "by": "me"}, "two.xc": 3}')
    status, out, error = run("bench set --backend unruly:Sound --json -o out")
    rows = [(r["case"], r["status"]) for r in json.loads(out)["results"]]
    assert (status, rows) == (1, [("four.txt", "ok"), ("two.xc", "wrong")])
    assert "README.txt is left out" in error
    assert "sound: 1 of 2" in Path("out/cactus.svg").read_text()
    assert len(Path("out/bench.csv").read_text().splitlines()) == 3


@pytest.mark.parametrize(
    ("out", "error", "status", "answer"),
    [
        ("", "Altogether 92 solutions, 1021+3456 mems, 7 updates.", 0, 92),
        ("1 solution so far\n1,234 solutions\n5", "", 20, 1234),
        ("a b\n92\n\n", "took 3 s", 0, 92),
        ("0", "", 1, 0),
        ("c counter: [solutions] = 92\nc counter: [updates] = 7", "", 0, 92),
        ("counter: [updates] = 7", "", 0, 0),
        ("Number of solutions: 1,234.\ntime: 3", "", 0, 1234),
        ('{"solutions": 92, "nodes": 5}', "", 0, 92),
        ("solutions=92 nodes=5", "", 0, 92),
        ("Time for 92 solutions: 15 ms", "", 0, 92),
        ("92 solutions", "50 solutions so far", 0, 92),
        ("No solutions found.", "", 1, 0),
        ("Solution: 3\nsolutions: 1 2 3\nsolutions: 2.5", "", 0, "error"),
        ("92\ndone", "", 0, "error"),
        ("2.5 solutions", "", 0, "error"),
        ("3 solutions", "out of memory", 1, "crash"),
    ],
)
def test_a_programs_answer_is_read(out, error, status, answer):
    code = f"import sys; print({out!r}); print({error!r}, file=sys.stderr); sys.exit({status})"
    try:
        got = Program("p", python_with(code)).run(print, None, CASES["two"], 10).answer
    except Failure as failure:
        got = failure.args[0]
    assert got == answer
