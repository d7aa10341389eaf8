"""Backends that misbehave, each time by the number of options. A process imports them."""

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
        print("This must not spoil the JSON.")
        yield from ubongo.covers(problem, backend="algox")


def leave_a_child():
    code = "import time; time.sleep(100)"
    child = subprocess.Popen([sys.executable, "-S", "-c", code], start_new_session=True)
    with Path("children").open("a") as file:
        print(child.pid, file=file)


class Unruly(Sound):
    def solutions(self, problem, control):
        match problem.n_options:
            case 4:
                leave_a_child()
                re.match("(a+)+b", "a" * 100)  # No other thread runs meanwhile.
            case 5:
                leave_a_child()
                ctypes.string_at(0)
            case 6:
                self.hoard = b"x" * 100 * 2**20
                time.sleep(100)
        return super().solutions(problem, control)


class Unprepared(Sound):
    def prepare(self, control):
        raise RuntimeError("no licence")
