"""OR-Tools where it will not load, and its child process among signals and stray output."""

import os
import signal
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager, suppress

import psutil
import pytest
from processes import environment, leaving_no_thread, python

from ubongo.base.concurrency.child import Child, ChildEnded

pytestmark = pytest.mark.slow
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

LARGE = """
    import ubongo
    large = ubongo.ExactCover(["ab", "a", "b", *([k] for k in range(8_000))])
"""


def test_an_or_tools_that_will_not_load_is_reported_by_every_use(tmp_path):
    (tmp_path / "ortools").mkdir()
    (tmp_path / "ortools" / "__init__.py").write_text("raise ImportError('bad\\nprotobuf')")
    code = """
        import samples, ubongo
        from ubongo.exact.strategies.provers.strategy import CpSat
        from ubongo.exact.strategies.provers import farkas
        from paths import Slow, tuned
        large = ubongo.ExactCover([k] for k in range(8_000))
        control = ubongo.Control()
        for use in [
            lambda: ubongo.refute(ubongo.ExactCover(["ab", "bc"])),
            lambda: ubongo.solve(samples.pigeons(12), backend=tuned([Slow, CpSat], cpsat_price=1)),
            lambda: farkas.suggest(large, control, farkas.Wanted(large.high, 8_000, 1e8)),
            lambda: ubongo.cheapest(samples.tangled(0, 60, 600), lambda k: k * k % 97, timeout=60),
            lambda: ubongo.audit(backend="all"),
        ]:
            try:
                print(use())
            except ubongo.BackendError as error:
                print("cannot be loaded: ImportError: bad" in str(error))
    """
    assert python(code, tmp_path).split() == ["True"] * 5


def test_the_child_may_print_anything(tmp_path):
    noise = "import sys; print('hello' * 50_000, flush=True); sys.stderr.write('x' * 200_000)"
    (tmp_path / "sitecustomize.py").write_text(noise)
    code = f"""{LARGE}
    import os
    os.environ.update(PYTHONPATH={str(tmp_path)!r}, PYTHONVERBOSE="1", PYTHONINSPECT="1")
    print(ubongo.count(large, backend="cpsat", timeout=60))
    """
    assert python(code) == "2"


@contextmanager
def parent_of_a_child(code):
    """A process in a group of its own, and its child, once the process has printed a line."""
    command = [sys.executable, "-u", "-c", textwrap.dedent(code)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment(), start_new_session=True, **pipes) as parent:
        try:
            parent.stdout.readline()
            family = psutil.Process(parent.pid).children()
            (child,) = [one for one in family if os.getpgid(one.pid) != parent.pid]
            yield parent, child
        finally:
            with suppress(ProcessLookupError):
                os.killpg(parent.pid, signal.SIGKILL)


@posix
def test_ctrl_c_to_the_group_is_left_to_the_parent():
    code = """
        import signal, samples, ubongo
        signal.signal(signal.SIGINT, lambda *_: None)
        options = [[(k, "a")] for k in range(14) for _ in range(2)] + [[k] for k in range(8_000)]
        found = ubongo.covers(ubongo.ExactCover(options), backend="cpsat")
        print(len(next(found)))
        input()
        print(len([next(found) for _ in range(50)]))
    """
    with parent_of_a_child(code) as (parent, _):
        os.killpg(parent.pid, signal.SIGINT)
        assert parent.communicate("\n", timeout=60)[0] == "50\n"


@posix
def test_a_killed_parent_leaves_no_child_even_if_a_fork_of_it_lives_on():
    code = """
        import os, time, warnings
        from exact.test_ortools import Child, wait_for_ever
        warnings.simplefilter("ignore")  # Of a fork with threads.
        child = Child(wait_for_ever)
        child.receive()
        if os.fork():
            print()
        time.sleep(60)
    """
    tests = os.path.dirname(os.path.dirname(__file__))
    code = f"import sys; sys.path.append({tests!r})\n{textwrap.dedent(code)}"
    with parent_of_a_child(code) as (parent, child):
        parent.kill()
        deadline = time.monotonic() + 30
        with suppress(psutil.NoSuchProcess):
            while child.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline
                time.sleep(0.01)


def wait_for_ever(parent):
    parent.send("ready")
    time.sleep(60)


def divide(parent):
    print("working", end="", flush=True)
    while True:
        parent.send(12 // parent.receive())


def test_a_child_answers_until_it_fails_and_then_says_why():
    with leaving_no_thread(), Child(divide) as child:
        child.send(4)
        assert child.receive() == 3
        child.send(0)
        with pytest.raises(ChildEnded, match=r"^ZeroDivisionError: "):
            child.receive()
        with pytest.raises(ChildEnded, match=r"^ZeroDivisionError: "):
            child.send(1)
