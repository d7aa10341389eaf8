"""Counts that share a checkpoint, and clusters whose workers come and go."""

import json
import subprocess
import sys
import threading
import time
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import pytest
from exact.test_colors import domination
from processes import environment
from samples import dominoes, pentominoes

import ubongo
from ubongo import InvalidFile, count
from ubongo.exact.checkpoint import Checkpoint
from ubongo.exact.parallel import runner
from ubongo.exact.parallel.counting import PartialCount
from ubongo.exact.parallel.jobs import Job
from ubongo.solving.subjects import fingerprint

PROBLEM = ubongo.encode(dominoes(4, 4)).problem


def so_far(total, left):
    """A count of `PROBLEM` with this share of its work left."""
    jobs = [Job(PROBLEM, PROBLEM.starts[:1], left)] if left else []
    return PartialCount(total, jobs, 1.0)


@pytest.mark.parametrize(("ahead", "behind"), [(0, 0.5), (0.25, 0.5), (0, 1e-30)])
def test_a_count_that_is_behind_does_not_undo_one_that_is_ahead(tmp_path, ahead, behind):
    path = tmp_path / "run.json"
    quick = Checkpoint(path, fingerprint(PROBLEM))
    slow = Checkpoint(path, fingerprint(PROBLEM))
    for store, state in [(slow, so_far(1, 0.9)), (quick, so_far(36, ahead))]:
        store.note(PROBLEM, state)
        store.save()
    slow.note(PROBLEM, so_far(2, behind))
    slow.save()
    assert Checkpoint(path, fingerprint(PROBLEM)).find(PROBLEM).total == 36


def test_counts_of_one_puzzle_keep_each_others_accounts(tmp_path):
    path, puzzle = tmp_path / "run.json", pentominoes(3, 20)
    earlier = Checkpoint(path, fingerprint(puzzle))
    assert count(puzzle, checkpoint=path) == 8
    finished = json.loads(path.read_text())["accounts"]
    earlier.note(PROBLEM, so_far(1, 0.5))
    earlier.save()
    assert finished
    assert json.loads(path.read_text())["accounts"].items() > finished.items()


def test_of_different_problems_that_start_together_one_gets_the_file(tmp_path):
    together = threading.Barrier(4)

    def start(width):
        together.wait()
        try:
            return Checkpoint(tmp_path / "run.json", fingerprint(dominoes(2, width)))
        except InvalidFile as error:
            return str(error)

    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(start, range(1, 5)))
    assert sum("checkpoint of another problem" in str(one) for one in outcomes) == 3
    assert [path.name for path in tmp_path.iterdir()] == ["run.json"]


def test_a_file_that_takes_a_running_counts_place_is_left_alone(tmp_path):
    path = tmp_path / "run.json"
    running = Checkpoint(path, fingerprint(PROBLEM))
    path.unlink()
    assert count(dominoes(2, 5), checkpoint=path) == 8
    before = path.read_text()
    with pytest.raises(InvalidFile, match="another problem"):
        running.note(PROBLEM, so_far(1, 0.5))
    assert path.read_text() == before


def test_a_worker_with_another_version_gives_no_answer():
    class Elsewhere(ThreadPoolExecutor):
        def submit(self, *call):
            with mock.patch.object(runner, "__version__", "0.0.1"):
                future = super().submit(*call)
                future.exception()
            return future

    with Elsewhere(1) as pool, pytest.raises(BrokenExecutor, match=r"a worker has ubongo 0\.0\.1"):
        ubongo.audit(executor=pool)


@pytest.mark.slow
def test_a_cluster_with_no_worker_left_is_waited_for_and_then_given_up(tmp_path, monkeypatch):
    from distributed import Client, LocalCluster

    monkeypatch.chdir(tmp_path)
    Path("many.dlx").write_text(domination(8, 5).to_dlx())
    settings = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}

    def started(*words, **pipes):
        process = subprocess.Popen([sys.executable, *words], env=environment(), text=True, **pipes)
        processes.enter_context(process)
        processes.callback(process.kill)
        return process

    def new_worker():
        words = f"{address} --host 127.0.0.1 --no-nanny --nthreads 1 --no-dashboard".split()
        return started("-m", "distributed.cli.dask_worker", *words, "--local-directory", ".")

    def kill_in_mid_count(worker, seconds):
        """Start a count that waits so long. A nap holds up its jobs until the worker is dead."""
        client.wait_for_workers(1, timeout=60)
        nap = client.submit(time.sleep, 100, pure=False)
        code = f"from ubongo.cli import executors as e, main; e._RETURN_SECONDS = {seconds}; main()"
        words = f"solve many.dlx --count --checkpoint run.json --scheduler {address}".split()
        command = started("-c", code, *words, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        while command.poll() is None and len(cluster.scheduler.tasks) < 2:
            time.sleep(0.01)
        worker.kill()
        assert command.stderr.readline().endswith(f"no workers left; waiting {seconds} s for one\n")
        nap.cancel()
        return command

    with (
        LocalCluster(n_workers=0, **settings) as cluster,
        Client(cluster) as client,
        ExitStack() as processes,
    ):
        address = cluster.scheduler_address
        command = kill_in_mid_count(new_worker(), 0.5)
        given_up = f"ubongo: the Dask cluster at {address!r} has had no workers for 0.5 s\n"
        assert (command.wait(60), command.stdout.read(), command.stderr.read()) == (4, "", given_up)
        (account,) = json.loads(Path("run.json").read_text())["accounts"].values()
        assert account["pending"]

        command = kill_in_mid_count(new_worker(), 100)
        new_worker()
        assert (command.wait(100), command.stdout.read()) == (0, "4860\n")
        assert command.stderr.read().endswith("has a worker again\n")
