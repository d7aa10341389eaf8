"""Like calls take like keywords, and the keywords do their work."""

import inspect
import threading
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest
from samples import dominoes

import ubongo
from ubongo import Puzzle, Shape
from ubongo.exact.backends.registry import resolve

DECK = ubongo.load_deck()
TASK, REGIONS = DECK.puzzle("B3", 17), [board.region for board in DECK.boards.values()][:4]
SMALL = {"tiles": ubongo.load_tiles("classic"), "sizes": [3], "boards": 2, "rolls": 2}
CALLS = {
    "audit": lambda **how: [(task, task.cover) for task in ubongo.audit(**how).tasks],
    "survey": lambda **how: ubongo.survey(TASK.region, DECK.tiles, 5, **how),
    "survey_many": lambda **how: list(ubongo.survey_many(REGIONS, DECK.tiles, 4, **how)),
    "hint": lambda **how: ubongo.hint(TASK, **how),
    "can_finish": lambda **how: ubongo.can_finish(TASK, [], **how),
    "cheapest": lambda **how: ubongo.cheapest(TASK, lambda _: 1, **how),
    "generate_challenge": lambda **how: ubongo.generate_challenge(dominoes(4, 4), 1, **how),
    "generate_deck": lambda **how: ubongo.generate_deck(1, **SMALL, **how),
    "export_deck": lambda **how: ubongo.export_deck(**how),
    "to_html": lambda **how: ubongo.to_html([TASK], **how),
}


@pytest.fixture(autouse=True)
def _two_cores():
    with mock.patch("os.sched_getaffinity", return_value={0, 1}, create=True):
        yield


def watching(threads):
    """The default engine, eager to share, which notes the threads that it searches on."""
    engine = resolve("auto", ubongo.Control())

    def schedule(*arguments):
        threads.add(threading.current_thread())
        return engine.schedule(*arguments)

    tuning = replace(engine.tuning, thread_price=1)
    return replace(engine, schedule=schedule, batch=None, tuning=tuning)


def test_what_can_be_cancelled_has_a_time_limit_and_progress():
    functions = filter(inspect.isfunction, (getattr(ubongo, name) for name in ubongo.__all__))
    takes = {one.__name__: set(inspect.signature(one).parameters) for one in functions}
    long = {name: own for name, own in takes.items() if "cancel" in own}
    assert len(long) > 15
    assert [n for n, own in long.items() if not {"timeout", "progress"} <= own] == []
    shared = [n for n, own in long.items() if own & {"executor", "backend"}]
    assert [n for n in shared if "workers" not in takes[n]] == ["warm_up"]  # It uses every core.


@pytest.mark.parametrize("name", CALLS)
def test_workers_change_no_answer(name):
    assert CALLS[name](workers=2) == CALLS[name]()
    with pytest.raises(ubongo.InvalidValue, match="workers must be"):
        CALLS[name](workers=0)


@pytest.mark.parametrize("name", ["survey", "survey_many"])
def test_a_survey_is_shared_among_threads_that_all_end(name):
    threads = set()
    assert CALLS[name](workers=2, backend=watching(threads)) == CALLS[name]()
    assert {one.is_alive() for one in threads - {threading.current_thread()}} == {False}


def test_an_audit_is_shared_among_threads():
    regions, threads = [Shape.box(2, 2).moved((0, 2 * n)) for n in range(2)], set()
    tiles = [ubongo.Tile("D", "##")]
    boards = [ubongo.Board(f"A{n}", one, [["D", "D"]], tiles) for n, one in enumerate(regions)]
    report = ubongo.audit(ubongo.Deck(tiles, boards), backend=watching(threads), workers=2)
    assert [task.count for task in report.tasks] == [2, 2]
    assert threading.current_thread() not in threads


def test_a_shared_survey_keeps_to_the_number_of_tiles():
    tiles = [ubongo.Tile(name, "#" * n) for n, name in enumerate("ABC", 1)] * 4
    sets = ubongo.survey(Shape.box(3, 4), tiles, 6, workers=2, backend=watching(set()))
    assert sets == {
        names: ubongo.count(Puzzle(Shape.box(3, 4), [tiles["ABC".index(n)] for n in names]))
        for names in map(tuple, ["AAACCC", "AABBCC", "ABBBBC"])
    }


@pytest.mark.parametrize(
    "call",
    [
        CALLS["survey_many"],
        lambda **how: CALLS["survey_many"](workers=2, **how),
        lambda **how: ubongo.difficulty(TASK, **how),
        lambda **how: ubongo.opponent_time(TASK, seed=1, **how),
        lambda **how: ubongo.generate_puzzle(1, 40, **how),
    ],
)
def test_progress_rises_to_the_end(call):
    seen = []
    with mock.patch("ubongo.base.control._REPORT_EVERY", 0):
        call(progress=seen.append)
    fractions = [one.fraction for one in seen]
    assert (fractions, fractions[-1]) == (sorted(fractions), 1)
    assert any(0 < one < 1 for one in fractions)


def test_the_commands_take_workers(run):
    Path("region").write_text(str(REGIONS[0]))
    for line in ("audit", "survey region 4", "survey region region 4"):
        assert run(f"{line} --workers 2") == run(line)
        assert run(f"{line} --workers 0")[0] == 2


def test_the_check_of_a_backend_reports_progress_and_can_be_cancelled():
    seen, cancel = [], threading.Event()
    ubongo.check_backend("algox", progress=seen.append, cancel=cancel)
    assert seen[-1].fraction == 1
    cancel.set()
    with pytest.raises(ubongo.SearchCancelled):
        ubongo.check_backend("algox", cancel=cancel)
