"""The manual's examples run, and its generated parts are current.

A `pycon` block is a doctest. A `console` block is `$ ubongo ...` lines with their output. A block
after `<!-- file: NAME -->` is saved under that name first. A docstring's example runs as if
after `from ubongo import *`.
"""

import ast
import builtins
import concurrent.futures
import doctest
import random
import re
import runpy
import typing
from pathlib import Path

import numpy.typing
import pytest

import ubongo

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?:<!-- file: (\S+) -->\n)?^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
SOURCES = sorted((ROOT / "ubongo").rglob("*.py"))
WITH_EXAMPLES = [path for path in SOURCES if ">>> " in path.read_text("utf-8")]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def after_running(examples, names, path):
    test = doctest.DocTestParser().get_doctest(examples, names, path.name, str(path), 0)
    report = []
    doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False)
    assert "".join(report) == ""
    return test.globs


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: path.name)
def test_the_examples_in_docstrings_run(path, run):
    documented = ast.Module | ast.ClassDef | ast.FunctionDef
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, documented) and (text := ast.get_docstring(node)):
            after_running(text, {name: getattr(ubongo, name) for name in ubongo.__all__}, path)


def test_the_first_names_have_examples():
    first = "Shape Tile Puzzle solve count covers verify hint audit load_deck load_tiles GameState"
    assert [name for name in first.split() if ">>>" not in getattr(ubongo, name).__doc__] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, run):
    text, names = page.read_text("utf-8"), {}
    for file, language, body in BLOCK.findall(text):
        assert language != "python", "make it a pycon block, so that it runs"
        if file:
            Path(file).write_text(body, "utf-8")
        elif language == "pycon":
            names = after_running(body, names, page)
        elif language == "console":
            for line, expected in re.findall(r"^\$ ubongo (.*)\n((?:(?!\$ ).*\n)*)", body, re.M):
                shown = "".join(run(line)[1:])
                assert doctest.OutputChecker().check_output(expected, shown, FLAGS), shown
    for link in re.findall(r'(?:\]\(|src=")(?!http)([^)#"]+)', BLOCK.sub("", text)):
        assert (page.parent / link).exists(), link


def test_the_generated_parts_are_current():
    pages = runpy.run_path(str(ROOT / "docs" / "make.py"))["pages"](ROOT / "docs")
    for path, content in pages.items():
        assert path.read_text("utf-8") == content, "run python docs/make.py"
    reference = pages[ROOT / "docs" / "api.md"]
    assert [n for n in ubongo.__all__ if not re.search(f"### {n}\n|- `{n}`", reference)] == []
    signatures = " ".join(code for code in reference.split("`")[1::2] if re.search(": |->", code))
    homes = [ubongo, builtins, typing, numpy.typing, concurrent.futures, random]
    types = set(re.findall(r"(?<!['\w])[A-Z][a-z]\w+", signatures))
    assert [name for name in types if not any(hasattr(home, name) for home in homes)] == []
    assert ": \n" not in reference, "a public method has no docstring"
