"""Backends that misbehave on a problem with more than three options. A process imports them."""

import ctypes
import re
import subprocess
import sys
import time
from pathlib import Path

import ubongo


class Sound:
    def __init__(self):
        self.name = type(self).__name__.lower()

    def solutions(self, problem, control):
        if problem.n_options > 3:
            self.misbehave()
        yield from ubongo.covers(problem, backend="algox")

    def misbehave(self):
        print("This must not spoil the JSON.")


def leave_a_child():
    code = "import time; time.sleep(100)"
    child = subprocess.Popen([sys.executable, "-S", "-c", code], start_new_session=True)
    with Path("children").open("a") as file:
        print(child.pid, file=file)


class Hangs(Sound):
    def misbehave(self):
        leave_a_child()
        re.match("(a+)+b", "a" * 100)  # No other thread runs meanwhile.


class Crashes(Sound):
    def misbehave(self):
        leave_a_child()
        ctypes.string_at(0)


class Hoards(Sound):
    def misbehave(self):
        self.hoard = b"x" * 200 * 2**20
        time.sleep(100)


class Unprepared(Sound):
    def prepare(self, control):
        raise RuntimeError("no licence")
