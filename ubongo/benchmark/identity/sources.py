"""The files that a solver is made of, found by following the names in them.

Python source names the modules that it imports, anywhere in it, and its strings may name files,
modules and environment variables. Any word of another script may name a file. To take in a file too
many only has a result measured again; to miss one would let a broken solver pass.
"""

from __future__ import annotations

import ast
import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import TypeAlias

Stamp: TypeAlias = tuple[int, int]  # A file's size, and the time of its last change.

_CODE_SUFFIX = re.compile(
    r"\.(py[cdwx]?|so(\.\d+)*|dll|dylib|exe|bat|cmd|ps1|sh|jar|class|wasm"
    r"|[ch](pp|c)?|rs|go|java|jl|[cm]?js|ts|lua|pl|rb)$",
    re.IGNORECASE,
)
# A word of a script runs up to a space, a quote, or a sign that a shell gives a meaning.
_WORD = re.compile(r"""[^\s"'`=,;|&<>(){}\[\]]+""")
_PYTHON = re.compile(r"(python|pypy|py)[\d.]*[tw]?")
# This finds the module in a command such as "python3 -O -m module".
_PYTHON_MODULE = re.compile(r"\bpy[\w.]*\s(?:[^\n]*?\s)?-m\s*([\w.]+)")
# These programs find their code by rules of their own, or on another machine.
_LAUNCHERS = re.compile(
    r"bazel|cabal|cargo|conda|docker|dotnet|go|gradlew?|just|make|mvn|npm|npx|podman|ssh|stack|uvx?"
)
# These calls import a module by a name that may be computed.
_LOADERS = re.compile(rb"\b(import_module|__import__|spec_from_file_location|run_path)\(")
_LONGEST_SCRIPT = 2**20  # Only this many bytes of a script are searched for names.
_LONGEST_NAME = 250  # A string of more characters is taken to name no file.


class Untraceable(Exception):
    """Some of a solver's code cannot be found."""


class Sources:
    """Collects a solver's `files`, and the other `facts` that tell one solver from another.

    Each `add_` method takes in one thing and all that it leads to, and may raise `Untraceable`.
    """

    def __init__(self, ignored: Sequence[Path] = ()) -> None:
        self._ignored = ignored
        self.files: set[Path] = set()
        self.facts: set[str] = set()
        # Each package that has been taken in, with the folders in which it was sought.
        self._packages: set[tuple[str, tuple[Path, ...]]] = set()

    def add_module(self, name: str, folders: Sequence[Path] = (), is_own: bool = False) -> bool:
        """Take in a module's whole package, and say whether it was found.

        The `folders` are searched first. An installed package is known by the sizes and dates of
        its files, which is quick, unless it `is_own`: the one that the solver is named by.
        """
        package = name.partition(".")[0]
        if package in ("ubongo", "__main__"):
            return True
        spec = _spec_of(package, folders)
        if spec is None or not package:
            return package in sys.stdlib_module_names  # It may be one for another system.
        places = list(spec.submodule_search_locations or [spec.origin or ""])
        if spec.origin in ("built-in", "frozen") or all(map(_is_standard, places)):
            return True
        if (package, tuple(folders)) in self._packages:
            return True
        self._packages.add((package, tuple(folders)))

        files = [file for place in places for file in files_under(Path(place))]
        if is_own or not all(map(is_installed, places)):
            for file in files:
                self.add_file(file, folders)
        else:
            self.facts.update(f"{file} {stamp(file)}" for file in files)
        return bool(files)

    def add_command(self, words: Sequence[str]) -> None:
        """Take in a program, and what its arguments name."""
        self.facts.add(repr(words))
        program = Path(words[0]).stem.lower()
        if _LAUNCHERS.fullmatch(program):
            raise Untraceable
        here = Path.cwd()
        self.add_file(Path(shutil.which(words[0]) or words[0]))
        self._add_script(" ".join(words), here)
        for word in words[1:]:
            self.add_text(word, here)
            # A folder may be a class path, or a Python program; but not if we are working in it.
            if os.path.isdir(word) and not here.is_relative_to(Path(word).resolve()):
                for file in files_under(Path(word)):
                    self.add_file(file)
        if program == "java":
            for file in here.glob("*.class"):
                self.add_file(file)
        if _PYTHON.fullmatch(program) and "-c" in words[:-1]:
            source = words[words.index("-c") + 1]
            self._add_python(source.encode(), here, [here])

    def add_file(self, path: Path, folders: Sequence[Path] | None = None) -> None:
        """Take in a file, and what it names. Its imports are sought in `folders`, or beside it."""
        path = path.resolve()
        if path in self.files or path in self._ignored:
            return
        self.files.add(path)
        if not is_code(path):
            return
        with path.open("rb") as file:
            content = file.read(_LONGEST_SCRIPT)
        if path.suffix.lower() in (".py", ".pyw") or re.match(rb"#!.*python", content):
            nearby = [path.parent] if folders is None else folders
            self._add_python(path.read_bytes(), path.parent, nearby)
        elif b"\0" not in content:  # A binary file names nothing that we could follow.
            self._add_script(content.decode(errors="replace"), path.parent)

    def add_text(self, text: str, folder: Path) -> None:
        """Take in the file or the environment variable that a string names, if there is one."""
        if not 0 < len(text) <= _LONGEST_NAME or not text.isprintable():
            return
        if text in os.environ and text != "PATH":
            self.facts.add(f"{text}={os.environ[text]}")
        # The name may be joined to a folder's, as in "$HERE/solver", or lack its suffix.
        names = {text, os.path.expanduser(text), text.partition("/")[2]}
        names |= {name + suffix for name in names for suffix in (".py", ".js")}
        for place in {base / name for base in (folder, Path.cwd()) for name in names}:
            if os.path.isfile(place):
                self.add_file(place)

    def _add_script(self, text: str, folder: Path) -> None:
        """Take in the files, variables and programs that the words of a script may name."""
        for word in set(_WORD.findall(text)):
            self.add_text(word.removeprefix("$"), folder)
            program = shutil.which(word) if word.isidentifier() else None
            if program:
                self.facts.add(f"{program} {stamp(Path(program))}")
        for module in _PYTHON_MODULE.findall(text):
            if not self.add_module(module, [Path.cwd()], is_own=True):
                raise Untraceable

    def _add_python(self, source: bytes, folder: Path, folders: Sequence[Path]) -> None:
        """Take in what Python source in `folder` names. Its imports are sought in `folders`."""
        try:
            tree = ast.parse(source)
        except (SyntaxError, ValueError):  # It cannot run, so it imports nothing.
            return
        # A source that imports by a computed name may mean any module beside it.
        if _LOADERS.search(source) and not is_installed(str(folder)):
            for file in folder.glob("*.py"):
                self.add_file(file, folders)
        # A module that we cannot find may be one that the solver does without: an import may fail
        # harmlessly inside a block, or in an unused module of a package. But if the source changes
        # `sys.path`, the solver may find what we cannot.
        is_in_a_package = (folder / "__init__.py").exists()
        sure_to_run = [] if is_in_a_package else tree.body
        may_change_the_path = b"sys.path" in source
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.add_text(node.value, folder)
            for name in _imported_by(node):
                is_found = self.add_module(name, folders)
                if not is_found and (node in sure_to_run or may_change_the_path):
                    raise Untraceable


def _imported_by(node: ast.AST) -> list[str]:
    """The modules that a statement imports from outside its own package."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom) and node.module and not node.level:
        return [node.module]
    return []


def files_under(place: Path) -> Iterator[Path]:
    """A file itself, or the files in a folder at any depth, less hidden ones and caches."""
    if place.is_file():
        yield place
    for folder, subfolders, names in os.walk(place):
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "__pycache__"))]
        paths = (Path(folder, name) for name in names if not name.startswith("."))
        yield from filter(Path.is_file, paths)


def is_code(path: Path) -> bool:
    """Whether a file holds code. Any other is data, which a solver may read or write."""
    return bool(_CODE_SUFFIX.search(path.name)) or os.access(path, os.X_OK)


def is_installed(place: str) -> bool:
    """Whether a module's file or folder belongs to Python, or to an installed package."""
    return _is_in_site(place) or _is_standard(place)


def stamp(path: Path) -> Stamp | None:
    """A file's size and the time of its last change, or None if it has gone."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _is_in_site(place: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(place).parts)


def _is_standard(place: str) -> bool:
    """Whether a file or folder is in Python's standard library."""
    return Path(place).is_relative_to(sysconfig.get_path("stdlib")) and not _is_in_site(place)


def _spec_of(package: str, folders: Sequence[Path]) -> ModuleSpec | None:
    """Where a top-level module is, in `folders` or else on `sys.path`. Nothing is imported."""
    nearby = PathFinder.find_spec(package, list(map(str, folders)))
    if nearby and nearby.origin:
        return nearby
    try:
        return find_spec(package) or nearby
    except (ImportError, ValueError):  # It was made in memory.
        return None
