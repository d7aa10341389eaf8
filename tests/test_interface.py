"""The public interface is a promise, and imports point one way.

A line of public_interface.txt must never change or go, except to gain optional parameters. After an
addition, run `python tests/test_interface.py` to write the list anew.
"""

import ast
import dataclasses
import inspect
from pathlib import Path

import click

import ubongo
from ubongo._cli import cli

LIST = Path(__file__).with_name("public_interface.txt")


def parameters(function):
    found = inspect.signature(function).parameters.values()
    public = [p.replace(annotation=p.empty) for p in found if not p.name.startswith("_")]
    return str(inspect.Signature(public))


def interface():
    for name in ubongo.__all__:
        value = getattr(ubongo, name)
        if inspect.isfunction(value):
            yield name + parameters(value)
        elif not value.__module__.startswith("ubongo"):
            yield f"{name} = {value}"
        elif issubclass(value, Exception):
            yield f"class {name}: {', '.join(base.__name__ for base in value.__bases__)}"
        else:
            yield f"class {name}{'' if name == 'Backend' else parameters(value)}"
            fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
            for member in sorted({*vars(value), *(field.name for field in fields)}):
                if not member.startswith("_"):
                    method = getattr(value, member, None)
                    called = inspect.isfunction(method) or inspect.ismethod(method)
                    yield f"{name}.{member}{parameters(method) if called else ''}"
    for name, command in sorted(cli.commands.items()):
        for parameter in command.params:
            kind = "option" if isinstance(parameter, click.Option) else "argument"
            yield f"ubongo {name}: {kind} {' '.join(parameter.opts)}"


def test_the_public_interface_is_as_listed():
    assert list(interface()) == LIST.read_text().splitlines()


LAYERS = [
    "errors limits names colors grid picture outline",
    "shape tile puzzle deck exact_cover control",
    "encode verify symmetry layout pose",
    "backends",
    "solver distinct parallel",
    "game render files json",
    "audit survey design hints bench conformance export opponent print",
    "cli",
]
NO_SOLVER = {"game", "render", "files", "json", "verify", "layout", "pose"}
SOLVER = {"solver", "distinct", "backends", "encode", "symmetry"}


def test_imports_follow_the_layers():
    level = {name: n for n, names in enumerate(LAYERS) for name in names.split()}
    package, edges = Path(ubongo.__file__).parent, set()
    for path in package.rglob("*.py"):
        parts = path.relative_to(package).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                for target in [node.module] if node.module else [a.name for a in node.names]:
                    edges.add((parts[0][1:], target.split(".")[0][1:]))
    edges = {(a, b) for a, b in edges if "_" not in (a[0], b[0])}
    assert {(a, b) for a, b in edges if level[a] < level[b]} == {("shape", "render")}
    assert not {(a, b) for a, b in edges if a in NO_SOLVER and b in SOLVER}
    assert {b for a, b in edges if a == "backends"} <= {
        "errors",
        "limits",
        "names",
        "exact_cover",
        "control",
    }


if __name__ == "__main__":
    LIST.write_text("\n".join(interface()) + "\n")
