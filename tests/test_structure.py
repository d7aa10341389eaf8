"""Modules talk through named things. import-linter holds the layers: see pyproject.toml."""

import ast
from pathlib import Path

import ubongo

NAMED_TUPLE_METHODS = {"_replace", "_fields", "_make"}


def intrusions(source):
    """The private names that a module uses and does not define."""
    nodes = list(ast.walk(ast.parse(source)))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    own = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    own |= {node.target.id for node in nodes if isinstance(getattr(node, "target", 0), ast.Name)}
    own |= {node.attr for node in attributes if getattr(node.value, "id", "") in ("self", "cls")}
    used = {node.attr for node in attributes}
    used |= {name.name for node in nodes if isinstance(node, ast.ImportFrom) for name in node.names}
    return {n for n in used - own - NAMED_TUPLE_METHODS if n.startswith("_") and n[-2:] != "__"}


def test_no_module_reaches_into_another():
    assert intrusions("from a import _b\nc._d, self._e, c._e") == {"_b", "_d"}
    paths = Path(ubongo.__file__).parent.rglob("*.py")
    found = {path.name: intrusions(path.read_text("utf-8")) for path in paths}
    assert {name: names for name, names in found.items() if names} == {}
