"""Modules talk through named things. import-linter holds the layers: see pyproject.toml."""

import ast
import inspect
import typing
from pathlib import Path

import ubongo

PUBLIC_IN_PYTHON = {"_replace", "_fields", "_make", "_exit"}


def intrusions(source):
    """The private names that a module uses and does not define."""
    nodes = list(ast.walk(ast.parse(source)))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.target.id for node in nodes if isinstance(getattr(node, "target", 0), ast.Name)}
    own |= {node.attr for node in attributes if getattr(node.value, "id", "") in ("self", "cls")}
    used = {node.attr for node in attributes}
    used |= {name.name for node in nodes if isinstance(node, ast.ImportFrom) for name in node.names}
    return {n for n in used - own - PUBLIC_IN_PYTHON if n.startswith("_") and n[-2:] != "__"}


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
