"""One count on executors, and with checkpoints."""

import json
import math
import shutil
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from exact.test_colors import chain_of_colors, domination
from exact.test_executors import Mortal
from paths import PATHS, many_cores, taking, traced, tuned
from processes import COMMAND, environment
from samples import box, dominoes, filled, pentominoes
from solving.test_properties import ROOMY
from strips import FIXTURES

import ubongo
from ubongo import InvalidFile, SearchCancelled, count
from ubongo.exact.parallel import counting, jobs
from ubongo.exact.parallel.jobs import Job

SUBJECTS = [*ROOMY, chain_of_colors(3), domination(3, 2)]
BOX = pentominoes(3, 4, 5)


class Watched(ThreadPoolExecutor):
    """An executor that counts the jobs it is given."""

    jobs = 0

    def submit(self, *arguments):
        self.jobs += 1
        return super().submit(*arguments)


def pending(path):
    """The number of jobs that a checkpoint has yet to do."""
    accounts = json.loads(path.read_text())["accounts"]
    return sum(len(account["pending"]) for account in accounts.values())


@pytest.mark.slow
def test_an_executor_gives_the_same_numbers(backend):
    numbers = PATHS["jobs that come back in parts"].numbers
    with Watched(2) as pool:
        for subject in SUBJECTS[3:]:
            how = {"backend": tuned(None, backend, **numbers), "executor": pool}
            assert count(subject, **how) == count(subject)
            assert count(subject, limit=5, **how) == min(5, count(subject))
            if isinstance(subject, ubongo.Puzzle):
                assert count(subject, distinct=True, **how) == count(subject, distinct=True)
    assert pool.jobs > 10


@pytest.mark.parametrize("distinct", [False, True])
@pytest.mark.slow
def test_a_count_that_is_stopped_again_and_again_is_exact(tmp_path, distinct):
    def stops_on_the_way(subject, path):
        expected = count(subject, distinct=distinct)
        assert count(subject, distinct=distinct, checkpoint=path, limit=2) == min(2, expected)
        for stops, workers in enumerate((1, 3, 2) * 200):
            cancel = mock.Mock(is_set=partial(has_begun_several_since, len(heard.lines)))
            how = {**eager, "checkpoint": path, "cancel": cancel, "workers": workers}
            with suppress(SearchCancelled):
                assert count(subject, distinct=distinct, **how) == expected
                return stops
        pytest.fail("it never ends")

    def has_begun_several_since(line):
        return sum("begins" in later for later in heard.lines[line:]) > 4

    with taking("jobs that come back in parts") as eager, traced() as heard:
        subjects = enumerate(ROOMY if distinct else SUBJECTS)
        assert sum(stops_on_the_way(subject, tmp_path / str(k)) for k, subject in subjects) > 20


def test_a_finished_count_answers_at_once_and_no_other_takes_its_file(tmp_path):
    path = tmp_path / "run.json"
    assert count(dominoes(6, 6), checkpoint=path) == 6728
    with traced() as heard:
        assert count(dominoes(6, 6), checkpoint=path) == 6728
    assert heard.lines == []
    good = path.read_text()
    for text, cause in [
        (good.replace("1a48", "1a49"), "damaged"),
        (good[:-9], "damaged"),
        ("[1]", "no checkpoint"),
        (good.replace('"format": 2', '"format": 3'), "upgrade ubongo"),
    ]:
        path.write_text(text)
        with pytest.raises(InvalidFile, match=cause):
            count(dominoes(6, 6), checkpoint=path)
        assert path.read_text() == text
    path.write_text(good)
    with pytest.raises(InvalidFile, match="another problem"):
        count(dominoes(3, 3), checkpoint=path)
    with pytest.raises(ubongo.FileError, match="folder does not exist"):
        count(dominoes(2, 2), checkpoint=tmp_path / "no" / "run.json")


def test_a_checkpoint_of_format_1_is_resumed(tmp_path):
    path = Path(shutil.copy(FIXTURES / "checkpoint-1.json", tmp_path))
    assert pending(path) > 0
    with traced() as heard:
        assert count(BOX, checkpoint=path) == 31_520
    assert not heard.times("split into jobs")
    assert pending(path) == 0


def test_a_count_that_lives_on_its_memo_is_not_split():
    with many_cores(), Watched(2) as pool:
        assert count(dominoes(12, 12), workers=8, executor=pool) == 53_060_477_521_960_000
        forty = ubongo.ExactCover(["a"] * 80, bounds={"a": (40, 40)})
        assert count(forty, workers=8, executor=pool, timeout=60) == math.comb(80, 40)
    assert pool.jobs == 0


@pytest.mark.parametrize(
    ("sides", "picture"), [((16, 16), "####"), ((18, 18), "######"), ((10, 12), "####/#...")]
)
def test_threads_do_not_split_a_count_before_its_memo_has_had_a_chance(sides, picture):
    copies = filled(box(*sides), picture)
    with many_cores(), traced() as heard:
        assert count(copies, workers=8) == count(copies) > 0
    assert not heard.times("split into jobs: [^12];|comes back in parts")


def test_jobs_go_to_threads_only_once_the_count_is_worth_it():
    def places(worth, expected):
        """Whether each job of 4x15, in turn, was done on the caller's thread."""
        problem = ubongo.encode(pentominoes(4, 15)).problem
        parts = jobs.parts_of(Job.of(problem, 1, 0), 6)
        parts = [replace(part, expected=expected) for part in parts]
        so_far = counting.PartialCount(0, parts, 6 * expected)
        how = tuned(thread_price=worth), 2, counting.Sharing(), ubongo.Control()
        with traced() as heard:
            assert counting.add_up(problem, so_far, None, *how) == 4 * 368
        return ["on a thread" not in line for line in heard.lines if "begins" in line]

    assert places(worth=1e12, expected=1) == [True] * 6
    assert places(worth=100, expected=100) == [False] * 6
    assert places(worth=100, expected=1) == [True] + [False] * 5  # The guess was far too low.


def kill_under_way(command, checkpoint):
    """Kill the command once its checkpoint has both a part of the count and jobs to do."""
    text = ""
    while '"total": "0"' in text or "weight" not in text:
        assert command.poll() is None
        time.sleep(0.005)
        text = checkpoint.read_text() if checkpoint.exists() else ""
    command.kill()


@pytest.mark.slow
def test_after_a_kill_the_command_goes_on_in_other_processes(tmp_path):
    (tmp_path / "box").write_text(str(BOX.region))
    path = tmp_path / "run.json"
    line = [*COMMAND, "solve", tmp_path / "box", "FILNPTUVWXYZ", "--tiles=pentominoes", "--count"]
    with subprocess.Popen([*line, "--checkpoint", path]) as first:
        kill_under_way(first, path)
    assert pending(path) > 0
    assert subprocess.check_output([*line, "--checkpoint", path, "--jobs=2"]).split() == [b"31520"]


@pytest.mark.slow
def test_the_workers_of_a_killed_command_end_too(tmp_path):
    (tmp_path / "box").write_text("##########\n" * 8)
    line = [*COMMAND, "solve", "box", "ABCDEFGHIJKLOTU", "--count", "--jobs=2", "--checkpoint=run"]
    with subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.PIPE) as command:
        kill_under_way(command, tmp_path / "run")
        assert command.communicate(timeout=60)[0] == b""  # Each worker holds that pipe open.


@pytest.mark.slow
def test_a_process_that_dies_is_an_error_and_no_count(tmp_path):
    mortal = Mortal(str(tmp_path / "tombstone"))
    with ProcessPoolExecutor(1) as pool, pytest.raises(RuntimeError, match="terminated abruptly"):
        count(dominoes(4, 4), backend=mortal, executor=pool)


@pytest.mark.slow
def test_a_dask_worker_may_die_but_a_lost_or_useless_cluster_is_one_line(
    tmp_path, run, monkeypatch
):
    from distributed import Client, LocalCluster

    Path("many.dlx").write_text(domination(9, 6).to_dlx())
    settings = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    cluster = LocalCluster(n_workers=1, threads_per_worker=1, **settings)
    line = ["solve", "many.dlx", "--count", "--scheduler", cluster.scheduler_address]
    with cluster:
        with Client(cluster) as client:
            mortal = Mortal(str(tmp_path / "tombstone"))
            assert count(dominoes(4, 6), backend=mortal, executor=client.get_executor()) == 281
            assert (tmp_path / "tombstone").exists()
            client.run(
                exec, "import sys; sys.kept, sys.modules['ubongo'] = sys.modules['ubongo'], None"
            )
            status, _, error = run(" ".join(line))
            assert (status, "cannot import ubongo" in error) == (4, True)
            client.run(exec, "import sys; sys.modules['ubongo'] = sys.kept")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        counting = subprocess.Popen([*COMMAND, *line], env=environment(), **pipes)
        while counting.poll() is None and not any(
            "unpickled" in str(key) for key in list(cluster.scheduler.tasks)
        ):
            time.sleep(0.02)
    out, error = counting.communicate(timeout=100)
    assert (counting.returncode, out, "Traceback" in error) == (4, "", False)
    assert error.endswith("was lost\n")


@pytest.mark.slow
def test_a_job_that_always_thinks_its_end_near_is_split_all_the_same():
    problem = domination(8, 5)
    with Watched(1) as pool:
        assert count(problem, executor=pool) == 4860
    assert pool.jobs > 5


@pytest.mark.parametrize("enough", [0, 2, 3.5, 99])
def test_parts_that_share_an_items_options_add_up(enough):
    problem = ubongo.encode(pentominoes(3, 20)).problem
    parts = jobs.parts_of(Job.of(problem, 1e12, 0), enough)
    fewest = np.bincount(problem.entries).min()
    assert len(parts) == min(max(math.ceil(enough), 2), fewest)
    assert sum(count(part.problem()) for part in parts) == 8
