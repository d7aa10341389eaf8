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

_CODE = re.compile(
    r"\.(py[cdwx]?|so(\.\d+)*|dll|dylib|exe|bat|cmd|ps1|sh|jar|class|wasm"
    r"|[ch](pp|c)?|rs|go|java|jl|[cm]?js|ts|lua|pl|rb)$",
    re.IGNORECASE,
)
_WORD = re.compile(r"""[^\s"'`=,;|&<>(){}\[\]]+""")
_PYTHON = re.compile(r"(python|pypy|py)[\d.]*[tw]?")
# These find their code by rules of their own, or on another machine.
_LAUNCHERS = re.compile(
    r"bazel|cabal|cargo|conda|docker|dotnet|go|gradlew?|just|make|mvn|npm|npx|podman|ssh|stack|uvx?"
)
_LOADERS = re.compile(rb"\b(import_module|__import__|spec_from_file_location|run_path)\(")
_LONGEST_SCRIPT = 2**20  # bytes
_LONGEST_NAME = 250  # characters


class Untraceable(Exception):
    """Some of a solver's code cannot be found."""


class Sources:
    """The `files` found so far, and the other `facts` that tell one solver from another."""

    def __init__(self, ignored: Sequence[Path] = ()) -> None:
        self._ignored = ignored
        self.files: set[Path] = set()
        self.facts: set[str] = set()
        self._modules: set[tuple[str, tuple[Path, ...]]] = set()

    def add_module(self, name: str, folders: Sequence[Path] = (), is_own: bool = False) -> bool:
        """Take in a module's whole package, and say whether it was found.

        The `folders` are searched first. An installed package is known by the sizes and dates of
        its files, which is quick, unless it `is_own`: the one that the solver is named by.
        """
        top = name.partition(".")[0]
        if top in ("ubongo", "__main__"):
            return True
        spec = _spec_of(top, folders)
        if spec is None or not top:
            return top in sys.stdlib_module_names
        places = list(spec.submodule_search_locations or [spec.origin or ""])
        if spec.origin in ("built-in", "frozen") or all(map(_is_standard, places)):
            return True
        if (top, tuple(folders)) in self._modules:
            return True
        self._modules.add((top, tuple(folders)))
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
            # A folder may be a class path, or a Python program.
            if os.path.isdir(word) and not here.is_relative_to(Path(word).resolve()):
                for file in files_under(Path(word)):
                    self.add_file(file)
        if program == "java":
            for file in here.glob("*.class"):
                self.add_file(file)
        if _PYTHON.fullmatch(program) and "-c" in words[:-1]:
            self._add_python(words[words.index("-c") + 1].encode(), here, [here])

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
        elif b"\0" not in content:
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
        words = _WORD.findall(text)
        for word in set(words):
            self.add_text(word.removeprefix("$"), folder)
            if word.isidentifier() and (program := shutil.which(word)):
                self.facts.add(f"{program} {stamp(Path(program))}")
        for module in re.findall(r"\bpy[\w.]*\s(?:[^\n]*?\s)?-m\s*([\w.]+)", text):
            if not self.add_module(module, [Path.cwd()], is_own=True):
                raise Untraceable

    def _add_python(self, source: bytes, folder: Path, folders: Sequence[Path]) -> None:
        try:
            tree = ast.parse(source)
        except (SyntaxError, ValueError):  # It cannot run, so it imports nothing.
            return
        # A source that imports by a computed name may mean any module beside it.
        if _LOADERS.search(source) and not is_installed(str(folder)):
            for file in folder.glob("*.py"):
                self.add_file(file, folders)
        # An import may fail harmlessly inside a block, or in an unused module of a package.
        needed = [] if (folder / "__init__.py").exists() else tree.body
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.add_text(node.value, folder)
            for name in _imported_by(node):
                is_found = self.add_module(name, folders)
                if not is_found and (node in needed or b"sys.path" in source):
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
    return bool(_CODE.search(path.name)) or os.access(path, os.X_OK)


def is_installed(place: str) -> bool:
    """Whether a module's file or folder belongs to Python, or to an installed package."""
    return _is_in_site(place) or _is_standard(place)


def stamp(path: Path) -> tuple[int, int] | None:
    """A file's size and the time of its last change, or None if it has gone."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _is_in_site(place: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(place).parts)


def _is_standard(place: str) -> bool:
    return Path(place).is_relative_to(sysconfig.get_path("stdlib")) and not _is_in_site(place)


def _spec_of(top: str, folders: Sequence[Path]) -> ModuleSpec | None:
    """Where a top-level module is. Nothing is imported to find out."""
    nearby = PathFinder.find_spec(top, list(map(str, folders)))
    if nearby and nearby.origin:
        return nearby
    try:
        return find_spec(top) or nearby
    except (ImportError, ValueError):  # It was made in memory.
        return None
