"""A program written against a release keeps working.

Each release's interface.txt is fixed for good. `interface.txt` beside this file is today's; after
an addition, `python tests/release/test_interface.py` writes it anew.
"""

import ast
import dataclasses
import inspect
from pathlib import Path

import click
import pytest

import ubongo
from ubongo._cli import cli

HERE = Path(__file__).parent
LIST = HERE / "interface.txt"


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
        elif issubclass(value, dict):
            yield from (f"{name}[{key!r}]" for key in sorted(value.__annotations__))
        elif issubclass(value, Exception):
            yield f"class {name}: {', '.join(base.__name__ for base in value.__bases__)}"
        else:
            yield f"class {name}{'' if name in ('Backend', 'Cancel') else parameters(value)}"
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


def split(line):
    """A line's name, its positional parameters, and its keyword-only ones."""
    name, literal, choices = line.partition(" = typing.Literal")
    if literal:  # A kind may be added, as a keyword may.
        return name, [], {f"{choice}=" for choice in ast.literal_eval(choices)}
    name, bracket, rest = line.partition("(")
    if not bracket:
        return name, [], set()
    written = ast.unparse(ast.parse(f"def f({rest}: pass").body[0].args)
    positional, _, keywords = f", {written}".partition(", *, ")
    parts = [part for part in positional.split(", ") if part]
    return name, parts, set(keywords.split(", ")) - {""}


def keeps(new, old):
    """Whether every call that fits the old line fits the new one, and means the same."""
    (name, positional, keywords), (old_name, old_positional, old_keywords) = split(new), split(old)
    added = [*positional[len(old_positional) :], *(keywords - old_keywords)]
    # A parameter that had no default may gain one.
    same = [
        a if "=" in b else a.split("=")[0] for a, b in zip(positional, old_positional, strict=False)
    ]
    return (
        (name, same) == (old_name, old_positional)
        and old_keywords <= keywords
        and all("=" in parameter for parameter in added)
    )


@pytest.mark.parametrize(
    "path", sorted(HERE.glob("*/interface.txt")), ids=lambda path: path.parent.name
)
def test_a_released_interface_is_only_added_to(path):
    today = {split(line)[0]: line for line in interface()}
    # The one change that was allowed: "auto" runs "bitboard" wherever that could run before.
    released = path.read_text().replace("backend='bitboard'", "backend='auto'").splitlines()
    assert [old for old in released if not keeps(today.get(split(old)[0], ""), old)] == []


@pytest.mark.parametrize(
    ("new", "kept"),
    [
        ("f(a, b=1, c=2, *, d=3, k=None)", True),
        ("f(a, b=2, *, k=None)", False),
        ("f(a, c=2, b=1, *, k=None)", False),
        ("f(a=0, b=1, *, k=None)", True),
        ("f(a, b=1)", False),
        ("f(a, b=1, *, d, k=None)", False),
    ],
)
def test_only_optional_parameters_count_as_additions(new, kept):
    assert keeps(new, "f(a, b=1, *, k=None)") == kept


def test_nothing_becomes_public_by_accident():
    assert list(interface()) == LIST.read_text().splitlines()


if __name__ == "__main__":
    LIST.write_text("\n".join(interface()) + "\n")
