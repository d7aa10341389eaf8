"""With an empty cache, no call freezes, and none gives another answer."""

import os
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from processes import environment, python

pytestmark = pytest.mark.slow
posix = pytest.mark.skipif(os.name != "posix", reason="it needs fork and signals")

# A kernel that compiles in a moment, but whose compile lasts for as long as the file "hold" exists.
# It leaves a note of each process that compiles it.
SLOW_KERNEL = """
    from __future__ import annotations
    import os, pathlib, time
    from numba.extending import overload
    from ubongo.exact.jit.compiler import Kernel

    def doubled(x):
        raise NotImplementedError

    @overload(doubled)
    def _doubled(x):
        pathlib.Path(f"{os.getpid()}.compiler").touch()
        while os.path.exists("hold"):
            time.sleep(0.01)
        return lambda x: 2 * x

    @Kernel
    def double(x: int) -> int:
        return doubled(x)
"""
START = """
    import glob, logging, os, sys, time, ubongo
    from slow_kernel import double
    logging.getLogger("ubongo").addHandler(logging.NullHandler())

    def compilers():
        return {int(name.partition(".")[0]) for name in glob.glob("*.compiler")}

    def begin_the_compile():
        while not compilers():
            try:
                double.load(ubongo.Control(timeout=0.05))
            except ubongo.SearchTimeout:
                pass

    def answer():
        return double.load(ubongo.Control(timeout=200))(21)
"""


@pytest.fixture
def cold(tmp_path):
    """Runs code after `START`, in a folder with that kernel and a cache that starts empty."""
    (tmp_path / "slow_kernel.py").write_text(textwrap.dedent(SLOW_KERNEL))

    def run(code, **changes):
        whole = textwrap.dedent(START) + textwrap.dedent(code)
        return python(whole, tmp_path, **{"NUMBA_CACHE_DIR": tmp_path / "cache", **changes})

    yield run
    (tmp_path / "hold").unlink(missing_ok=True)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("frozen", [False, True])
def test_a_wait_for_a_compile_can_be_stopped_and_is_explained_once(cold, tmp_path, frozen):
    (tmp_path / "hold").touch()
    code = f"""
        import threading
        from ubongo.exact.jit import waiting
        sys.frozen = {frozen}
        waiting._LONG_WAIT = 0.1
        logging.basicConfig(stream=sys.stdout, format="%(name)s %(levelname)s")
        begin_the_compile()
        cancel, stages = threading.Event(), []
        threading.Timer(0.3, cancel.set).start()
        for how in {{"cancel": cancel, "progress": stages.append}}, {{"timeout": 0.2}}:
            try:
                double.load(ubongo.Control(**how))
            except ubongo.UbongoError as error:
                print(type(error).__name__)
        os.remove("hold")
        print(answer(), stages[0].stage, compilers() == {{os.getpid()}})
    """
    assert cold(code).splitlines() == [
        "ubongo WARNING",
        "SearchCancelled",
        "SearchTimeout",
        f"42 compile {frozen}",
    ]


def test_a_child_whose_parent_has_gone_finishes_its_kernel_and_ends(cold, tmp_path):
    (tmp_path / "hold").touch()
    child = int(cold("begin_the_compile(); print(*compilers())"))
    time.sleep(0.2)
    assert not has_ended(child)
    (tmp_path / "hold").unlink()
    deadline = time.monotonic() + 100
    while not has_ended(child):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert cold("print(answer(), *compilers())") == f"42 {child}"


@posix
def test_a_child_that_is_killed_only_costs_a_compile(cold, tmp_path):
    (tmp_path / "hold").touch()
    code = """
        begin_the_compile()
        os.kill(*compilers(), 9)
        os.remove("hold")
        print(answer(), os.getpid() in compilers())
    """
    assert cold(code) == "42 True"


@posix
def test_cold_processes_share_one_compile(cold, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(cold, ["print(answer())"] * 3)) == ["42"] * 3
    assert len(list(tmp_path.glob("*.compiler"))) == 1


@posix
def test_a_fork_in_mid_compile_gets_the_kernel_too(cold, tmp_path):
    (tmp_path / "hold").touch()
    code = """
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context
        begin_the_compile()
        with ProcessPoolExecutor(2, get_context("fork")) as pool:
            futures = [pool.submit(answer) for _ in range(2)]
            os.remove("hold")
            print([future.result() for future in futures], answer(), len(compilers()))
    """
    assert cold(code, PYTHONWARNINGS="ignore::DeprecationWarning") == "[42, 42] 42 1"


def test_where_no_cache_can_be_written_a_temporary_one_is_used_and_removed(cold, tmp_path):
    (tmp_path / "cache").touch()  # A file where the folder would go stops the superuser too.
    (tmp_path / "temporary").mkdir()
    code = "print(answer(), os.getpid() in compilers())"
    assert cold(code, TMPDIR=tmp_path / "temporary") == "42 False"
    assert not list((tmp_path / "temporary").iterdir())


def test_a_cache_that_is_read_only_is_still_read(cold):
    cold("answer()")
    code = """
        from ubongo.exact.jit.cache import Folders
        Folders.to_write = None
        print(answer(), len(compilers()))
    """
    assert cold(code) == "42 1"


# Here the real kernels are ordered, but never come.
NEVER_COMPILED = """
    import logging, sys, threading, samples, ubongo
    from ubongo.exact.jit import children
    logging.getLogger("ubongo").addHandler(logging.NullHandler())
    children._queue.order = lambda *_: threading.Event()
"""


def without_kernels(code, folder):
    whole = textwrap.dedent(NEVER_COMPILED) + textwrap.dedent(code)
    return python(whole, folder, NUMBA_CACHE_DIR=folder / "cache")


def test_a_count_goes_on_without_its_kernels_and_a_listing_waits(tmp_path):
    code = """
        rectangle = samples.pentominoes(5, 12)
        how = {"timeout": 200, "checkpoint": "run.json", "workers": 2}
        print(ubongo.count(rectangle, distinct=True, **how), ubongo.count(rectangle, limit=99))
        print(ubongo.count(samples.dominoes(12, 12), backend="bitboard"))
        print('"pending": []' in open("run.json").read())
        try:
            ubongo.solve(rectangle, timeout=0.1)
        except ubongo.SearchTimeout:
            print("it waited")
    """
    assert without_kernels(code, tmp_path).splitlines() == [
        "1010 99",
        "53060477521960000",
        "True",
        "it waited",
    ]


def test_a_game_never_waits_for_a_compile(tmp_path):
    code = """
        from ubongo.exact.backends.bitboard import Handover
        Handover.steps_left = 0
        deck = ubongo.load_deck()
        tasks = [deck.puzzle(*task) for task in deck.tasks()][::9]
        print(all(ubongo.hint(task).place for task in tasks), ubongo.audit().ok)
    """
    assert without_kernels(code, tmp_path) == "True True"


def test_a_call_in_a_hurry_leaves_numba_alone_and_a_later_one_gets_the_kernels():
    code = """
        import sys, time, samples, ubongo
        from ubongo.base import control
        from ubongo.exact.backends.bitboard import Handover
        control.monotonic = lambda: 0.0  # However slow the machine, no limit is reached.
        Handover.steps_left = 0
        square = samples.dominoes(4, 4)
        print(ubongo.count(square, timeout=0.05), "numba" in sys.modules)
        while not Handover.is_over:
            assert ubongo.count(square, timeout=1) == 36
            time.sleep(0.02)
    """
    assert python(code) == "36 False"


@pytest.mark.parametrize(("package", "backend"), [("numba", "auto"), ("ortools", "cpsat")])
def test_an_import_is_on_the_clock_and_the_command_does_not_wait_for_it(tmp_path, package, backend):
    (tmp_path / f"{package}.py").write_text("import time; time.sleep(1000)")
    (tmp_path / "region.txt").write_text("##########\n" * 6)
    line = f"solve region.txt --tiles pentominoes --count --timeout 0.5 --backend {backend}"
    command = [sys.executable, "-m", "ubongo", *line.split()]
    done = subprocess.run(
        command, cwd=tmp_path, env=environment(), capture_output=True, timeout=100
    )
    assert (done.returncode, done.stdout) == (3, b"")


def test_without_numba_auto_sweeps_and_algox_stays_algorithm_x():
    code = """
        import logging, sys
        sys.modules["numba"] = None
        import samples, ubongo
        logging.basicConfig(stream=sys.stdout, level="DEBUG", format="%(message)s")
        print(ubongo.count(samples.dominoes(12, 12), timeout=100))
        print(ubongo.count(samples.pentominoes(4, 15), distinct=True, timeout=100))
        print("by name")
        print(ubongo.count(samples.dominoes(6, 6), backend="algox"))
    """
    by_auto, by_name = python(code).split("by name")
    assert {"53060477521960000", "368"} <= set(by_auto.splitlines())
    assert ("plain sweep finishes" in by_auto, "symmetries used: 4" in by_auto) == (True, True)
    assert ("6728" in by_name, "sweep" in by_name) == (True, False)


def test_the_command_warms_up(run):
    assert run("warm-up") == (0, "The solver is ready.\n", "")
