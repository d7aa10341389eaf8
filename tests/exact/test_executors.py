"""Batch jobs on executors, and backends from other packages."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

import pytest
from processes import COMMAND, SUPPORT, environment, python

import ubongo
from ubongo import audit, generate_deck, load_deck, survey, survey_many
from ubongo.exact.parallel import runner

DECK = load_deck()
REGIONS = [board.region for board in DECK.boards.values()][:9]


def jobs(executor):
    """The results of every kind of batch that can go to an executor."""
    return (
        audit(executor=executor),
        audit(
            ubongo.Deck(DECK.tiles, list(DECK.boards.values())[:3]),
            difficulty=True,
            executor=executor,
        ),
        list(survey_many(REGIONS * 14, DECK.tiles, 4, executor=executor)),
        generate_deck(5, boards=2, rolls=3, executor=executor),
    )


@pytest.mark.slow
def test_threads_give_the_serial_result():
    with ThreadPoolExecutor(3) as pool:
        assert jobs(pool) == jobs(None)
    assert dict(jobs(None)[2]) == {region: survey(region, DECK.tiles, 4) for region in REGIONS}


def test_only_so_many_chunks_are_in_flight_and_the_rest_are_withdrawn():
    read = []
    go = threading.Event()

    def endless():
        for region in cycle(REGIONS):
            read.append(region)
            yield region

    with ThreadPoolExecutor(1) as pool:
        pool.submit(go.wait)
        with pytest.raises(ubongo.SearchTimeout):
            next(survey_many(endless(), DECK.tiles, 4, executor=pool, timeout=0.5))
        go.set()
    assert 0 < len(read) <= runner.IN_FLIGHT * 100
    assert len(list(islice(survey_many(endless(), DECK.tiles, 4), 3))) == 3


class Mortal:
    """Kills the first worker that searches with it. Otherwise it is the default backend."""

    name = "mortal"

    def __init__(self, tombstone):
        self.tombstone = tombstone

    def solutions(self, problem, control):
        if not os.path.exists(self.tombstone):
            Path(self.tombstone).touch()
            os._exit(1)
        return ubongo.covers(problem)


@pytest.mark.slow
def test_a_dask_cluster_gives_the_serial_result_even_if_a_worker_dies(tmp_path, run):
    from distributed import Client, LocalCluster

    settings = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "local_directory": str(tmp_path),
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster,
        Client(cluster) as client,
    ):
        executor = client.get_executor()
        assert jobs(executor) == jobs(None)
        line = [*COMMAND, "audit", "--json", "--scheduler", cluster.scheduler_address]
        assert subprocess.run(line, capture_output=True, text=True).stdout == run("audit --json")[1]
        mortal = Mortal(str(tmp_path / "tombstone"))
        found = list(survey_many(REGIONS * 25, DECK.tiles, 4, executor=executor, backend=mortal))
    assert (tmp_path / "tombstone").exists()
    assert found == list(survey_many(REGIONS, DECK.tiles, 4)) * 25


@pytest.mark.slow
def test_a_plug_in_works_everywhere_and_a_broken_one_breaks_only_itself(tmp_path):
    source = SUPPORT / "plug_in"
    site = tmp_path / "site"
    install = ["install", "--quiet", "--no-index", "--no-build-isolation", "--target", site, source]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    code = """
        import ubongo
        print(*ubongo.available_backends())
        ubongo.check_backend("tiny")
        print(ubongo.count(ubongo.load_deck().puzzle("A1", 1), backend="tiny"))
        try:
            ubongo.warm_up("broken")
        except ubongo.BackendError as error:
            print(error)
    """
    assert python(code, PYTHONPATH=site).splitlines() == [
        "algox bitboard cpsat broken tiny",
        "1",
        "backend 'broken' cannot be loaded: ModuleNotFoundError: No module named 'not_installed'",
    ]
    ubongo.save_deck(ubongo.Deck(DECK.tiles, [DECK.boards["A1"]]), tmp_path / "deck.toml")
    line = [*COMMAND, "audit", tmp_path / "deck.toml", "--backend", "all", "--json"]
    done = subprocess.run(line, env=environment(PYTHONPATH=site), capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (
        0,
        "ubongo: left out, as they cannot be loaded: broken\n",
    )
    assert json.loads(done.stdout)["backends"] == ["algox", "bitboard", "cpsat", "tiny"]


def test_a_plug_in_gets_the_whole_task_with_the_workers_and_the_deadline():
    calls = []

    class Parallel:
        name = "parallel"

        def solutions(self, problem, control):
            calls.append((control.workers, control.remaining <= 60))
            return ubongo.covers(problem)

    assert ubongo.count(DECK.puzzle("A1", 1), backend=Parallel(), workers=4, timeout=60) == 1
    assert calls == [(4, True)]
