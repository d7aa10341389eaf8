"""Modules talk through named things. import-linter holds the layers: see pyproject.toml."""

import ast
import inspect
import pkgutil
import pydoc
import re
import typing
from importlib import import_module
from pathlib import Path

import click
from processes import python

import ubongo
from ubongo import cli

PUBLIC_IN_PYTHON = {"_replace", "_fields", "_make", "_exit"}
# numba has no public way to turn a compiled function into data and back, which our cache must do.
NEEDED_OF_NUMBA = {"_reduce", "_rebuild"}


def intrusions(source):
    """The private names that a module uses and does not define."""
    nodes = list(ast.walk(ast.parse(source)))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.target.id for node in nodes if isinstance(getattr(node, "target", 0), ast.Name)}
    own |= {node.attr for node in attributes if getattr(node.value, "id", "") in ("self", "cls")}
    used = {node.attr for node in attributes}
    used |= {name.name for node in nodes if isinstance(node, ast.ImportFrom) for name in node.names}
    foreign = used - own - PUBLIC_IN_PYTHON - NEEDED_OF_NUMBA
    return {name for name in foreign if name.startswith("_") and not name.endswith("__")}


def test_no_module_reaches_into_another():
    assert intrusions("from a import _b\nc._d, self._e, c._e") == {"_b", "_d"}
    paths = Path(ubongo.__file__).parent.rglob("*.py")
    found = {path.name: intrusions(path.read_text("utf-8")) for path in paths}
    assert {name: names for name, names in found.items() if names} == {}


def test_the_annotations_of_every_public_function_can_be_evaluated():
    public = [getattr(ubongo, name) for name in ubongo.__all__]
    classes = [kind for one in public if isinstance(one, type) for kind in one.__mro__]
    members = [value for kind in classes for value in vars(kind).values()]
    members = [getattr(one, "fget", None) or getattr(one, "__func__", one) for one in members]
    members = [getattr(one, "func", one) for one in members]
    ours = [
        one
        for one in [*public, *members]
        if (inspect.isfunction(one) or isinstance(one, type))
        and one.__module__.startswith("ubongo")
    ]
    assert len(ours) > 300
    assert sum(bool(typing.get_type_hints(one)) for one in ours) > 250


def test_the_public_names_are_those_of_the_stub():
    stub = ast.parse(Path(ubongo.__file__).with_suffix(".pyi").read_text("utf-8"))
    imports = [node for node in stub.body if isinstance(node, ast.ImportFrom)]
    assert ubongo.__all__ == sorted(one.asname for node in imports for one in node.names)
    assert set(ubongo.__all__) <= set(dir(ubongo))


def test_python_can_show_the_source_and_help_of_every_public_class_and_function():
    public = {name: getattr(ubongo, name) for name in ubongo.__all__}
    own = {name: value for name, value in public.items() if value.__module__.startswith("ubongo")}
    assert len(own) > 80
    for name, value in own.items():
        assert re.search(rf"(class|def) {name}\b", inspect.getsource(value))
        assert inspect.getdoc(value).splitlines()[0] in pydoc.render_doc(value)
    assert len(typing.get_overloads(ubongo.solve)) == 2


def test_no_folder_is_a_heap_and_each_says_what_to_read_first():
    for start in Path(ubongo.__file__).parent.glob("*/**/__init__.py"):
        assert len(list(start.parent.glob("*.py"))) <= 16, start
        named = re.findall(r"`([\w/]+\.py|\w+/)`", ast.get_docstring(ast.parse(start.read_bytes())))
        assert any((start.parent / name).exists() for name in named), start


def test_the_table_of_commands_has_each_one_and_the_help_shows_it(run):
    found = {}
    for module in pkgutil.walk_packages(cli.__path__, "ubongo.cli."):
        for name, value in vars(import_module(module.name)).items():
            if isinstance(value, click.Command):
                found[value.name] = f"{module.name.removeprefix('ubongo.cli.')}:{name}"
    assert found == {name: home for name, (home, _) in cli._COMMANDS.items()}
    lines = run("--help")[1].partition("Commands:\n")[2].splitlines()
    assert [line.split(None, 1) for line in lines] == [
        [name, cli._COMMANDS[name][1]] for name in sorted(found)
    ]
    for name in found:
        assert run(f"{name} --help")[1].startswith(f"Usage: ubongo {name} ")


def test_an_import_and_the_help_load_neither_numpy_nor_numba():
    code = """
        import contextlib, runpy, sys, ubongo
        print("click" in sys.modules)
        sys.argv[1:] = ["--help"]
        with contextlib.suppress(SystemExit):
            runpy.run_module("ubongo", run_name="__main__")
        print({"numpy", "numba", "ortools", "rich"} & set(sys.modules))
    """
    first, *shown, last = python(code).splitlines()
    assert (first, "Commands:" in shown, last) == ("False", True, "set()")
