"""A log's result is used again for the same code, and for no other."""

import importlib
import itertools
import os
import shlex
import sys
import threading
from pathlib import Path

import pytest
from processes import python
from samples import Faulty

import ubongo
from ubongo import ExactCover
from ubongo.benchmark.identity.code import code_of_backend, code_of_program

TWO = {"cases": {"two": ExactCover(["a", "a"])}, "expected": {"two": 2}}
BACKEND = """
{}
class Mine:
    name = "mine"

    def solutions(self, problem, control):
        {}
        return [[k] for k in range(total)]
"""
PYTHON = shlex.join([sys.executable, "-S", "-B"])
seconds = itertools.count(10**9)


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in ("mine", "part", "base", "mine.part"):
        sys.modules.pop(name, None)


def save(name, text):
    """Each save has a date of its own, as Python's cache goes by whole seconds."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (next(seconds),) * 2)
    if text.startswith("#!"):
        path.chmod(0o755)
    importlib.invalidate_caches()


def raced(backend=(), **how):
    (result,) = ubongo.bench(backend, **TWO | {"repeats": 1, "log": "run.jsonl"} | how).results
    return result


def assert_follows(files, race):
    """The last file has a TOTAL, which is right at first, and then wrong."""
    for name, text in files.items():
        save(name, text.replace("TOTAL", "2"))
    first = race()
    assert first.status == "ok", first.message
    save("unrelated.txt", "")
    assert race() == first
    save(name, text.replace("TOTAL", "1"))
    assert race().status == "wrong"


def assert_is_other_code(files, code):
    """The same as `assert_follows`, with no process."""
    digests = []
    for total in "221":
        for name, text in files.items():
            save(name, text.replace("TOTAL", total))
        digests.append(code()[:2])
    assert digests[0] == digests[1] != digests[2]


def test_another_backend_in_the_folder_is_no_part_of_the_code():
    save("mine.py", "import json")
    first = code_of_backend("mine:Mine", (), None, Path("log"))
    save("other.py", "")
    assert code_of_backend("mine:Mine", (), None, Path("log")) == first is not None


def test_a_module_that_only_a_changed_path_would_find_is_not_vouched_for():
    save("mine.py", "import sys\ndef f(): sys.path.append(there()); import part")
    assert code_of_backend("mine:Mine", (), None, Path("log")) is None


BACKENDS = {
    "its own file": {"mine.py": "total = TOTAL"},
    "a sibling imported late": {"mine.py": "def f(): import part", "part.py": "total = TOTAL"},
    "a base class": {"mine.py": "from base import Mine", "base.py": "total = TOTAL"},
    "a package": {"mine/__init__.py": "", "mine/deep/part.py": "total = TOTAL"},
    "a computed name": {"mine.py": "import_module(f'p{x}')", "part.py": "total = TOTAL"},
    "a library": {"mine.py": "lib = CDLL('./libmine.so')", "libmine.so": "\0TOTAL"},
}


@pytest.mark.parametrize("files", BACKENDS.values(), ids=list(BACKENDS))
def test_a_backends_code_is_all_that_it_names(files):
    assert_is_other_code(files, lambda: code_of_backend("mine:Mine", (), None, Path("log")))


@pytest.mark.slow
def test_a_backend_that_is_broken_is_run_again_however_it_finds_its_parts():
    trick = "import sys\nsys.path.append('lib')\ntotal = __import__('pa' + str('rt')).total"
    files = {"mine.py": BACKEND.format(trick, ""), "lib/part.py": "total = TOTAL"}
    assert_follows(files, lambda: raced("mine:Mine", isolate=True))


def test_a_file_that_a_backend_reads_counts_and_one_that_it_writes_does_not():
    work = "total = int(Path('total.txt').read_text()); Path('last').write_text(str(id(control)))"
    files = {"last": "", "mine.py": BACKEND.format("from pathlib import Path", work)}
    assert_follows(files | {"total.txt": "TOTAL"}, lambda: raced("mine:Mine"))


@pytest.mark.slow
def test_an_installed_plug_in_that_is_broken_is_run_again(monkeypatch):
    Path("site-packages").mkdir()
    monkeypatch.syspath_prepend("site-packages")
    files = {
        "site-packages/mine-1.dist-info/METADATA": "Name: mine\nVersion: 1\n",
        "site-packages/mine-1.dist-info/entry_points.txt": "[ubongo.backends]\nplug = mine:Mine",
        "site-packages/mine.py": BACKEND.format("", "from part import total"),
        "site-packages/part.py": "total = TOTAL",
    }
    assert_follows(files, lambda: raced("plug", isolate=True))


PROGRAMS = {
    f"{PYTHON} count.py": {"count.py": "import part", "part.py": "print(TOTAL)"},
    f"{PYTHON} -m mine": {"mine/__init__.py": "", "mine/__main__.py": "print(TOTAL)"},
    f"{PYTHON} -c 'import part'": {"part.py": "print(TOTAL)"},
    "bin/run": {
        "bin/run": '#!/bin/sh\n"$(dirname $0)/inner"',
        "bin/inner": "#!/bin/sh\necho TOTAL",
    },
    "cat total.txt": {"total.txt": "TOTAL"},
}


@pytest.mark.parametrize("command", PROGRAMS, ids=lambda command: command.removeprefix(PYTHON))
def test_a_programs_code_is_all_that_it_names(command):
    words = shlex.split(command)
    assert_is_other_code(PROGRAMS[command], lambda: code_of_program(words, Path("log")))


@pytest.mark.parametrize(
    "command", ["cargo run", f"{PYTHON} -m nowhere", f"{PYTHON} -c 'import no'"]
)
def test_a_program_whose_code_cannot_be_found_has_none(command):
    assert code_of_program(shlex.split(command), Path("log")) is None


@pytest.mark.slow
def test_a_program_that_is_broken_is_run_again():
    command = f"{PYTHON} count.py"
    assert_follows(PROGRAMS[command], lambda: raced(programs={"p": command}))


def test_other_arguments_and_another_class_of_one_name_are_other_code():
    one, two = (code_of_program(["echo", word], Path("log")) for word in "12")
    assert one.digest != two.digest
    save("mine.py", BACKEND.format("", "total = self.n") + "    n = 2\nclass Bad(Mine): n = 1")
    got = [raced(name).status for name in ("mine:Mine", "mine:Bad")]
    assert got == ["ok", "wrong"]


def test_an_object_is_known_by_its_settings_and_by_what_it_encloses():
    def dropping(how_many):
        backend = Faulty(lambda every: every[how_many:])
        backend.lock = threading.Lock()
        return backend

    first = raced(dropping(0))
    assert (raced(dropping(1)).status, raced(dropping(0))) == ("wrong", first)


def test_an_object_that_cannot_be_looked_into_is_always_run_again():
    backend = Faulty(list)
    backend.secret = (k for k in range(3))
    assert raced(backend) != raced(backend)


@pytest.mark.parametrize("imports", [("import part", ""), ("", "import part; ")])
def test_a_module_counts_as_it_was_imported_and_not_only_as_it_is_saved(imports):
    early, late = imports
    save("mine.py", BACKEND.format(early, f"{late}total = part.total()"))
    save("part.py", "def total(): return 2")
    assert raced("mine:Mine").status == "ok"
    save("part.py", "def total(): return 1")
    assert raced("mine:Mine").status == "ok"
    importlib.reload(sys.modules["part"])
    assert raced("mine:Mine").status == "wrong"


def test_an_environment_variable_that_the_code_names_counts(monkeypatch):
    save("mine.py", BACKEND.format("import os", "total = int(os.environ.get('MINE', 2))"))
    first = raced("mine:Mine")
    assert raced("mine:Mine") == first
    monkeypatch.setenv("MINE", "1")
    assert raced("mine:Mine").status == "wrong"


@pytest.mark.slow
def test_a_result_of_code_that_was_changed_during_the_run_is_not_trusted():
    script = "echo 2; echo 'echo 2' > count.sh"
    save("count.sh", script)
    first = raced(programs={"p": "sh count.sh"})
    save("count.sh", script)
    assert first.status == "ok"
    assert raced(programs={"p": "sh count.sh"}) != first


@pytest.mark.slow
def test_a_class_of_a_script_is_the_same_in_another_process():
    script = BACKEND.format("import ubongo", "total = len({'x', 'y', 'z'}) - DROPPED") + (
        "cases = {'two': ubongo.ExactCover(['a', 'a'])}\n"
        "print(ubongo.bench(Mine(), cases=cases, log='run.jsonl').results)"
    )
    first, again, changed = (python(f"DROPPED = {n}\n{script}") for n in (1, 1, 2))
    assert first == again
    assert "it counts 1" in changed


def test_another_problem_count_machine_or_version_is_run_again(monkeypatch):
    seen = [raced("algox")]
    assert raced("algox") == seen[0]
    assert raced("algox", expected={"two": 3}).status == "wrong"
    assert raced("algox", cases={"two": ExactCover(["a"])}).status == "wrong"
    monkeypatch.setattr("ubongo.__version__", "99")
    seen.append(raced("algox"))
    monkeypatch.setattr("os.cpu_count", lambda: 999)
    seen.append(raced("algox"))
    assert len(set(seen)) == 3
