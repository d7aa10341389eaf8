"""`interface.txt` lists the public interface, so that it never changes by accident.

After a change that is meant, `python tests/release/test_interface.py` writes the list anew. If a
line goes or changes its meaning, docs/changelog.md must give the upgrade step.
"""

import dataclasses
import inspect
import re
from pathlib import Path

import click

import ubongo
from ubongo.cli import cli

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
            yield re.sub(r"ubongo[a-z_.]*\.", "ubongo.", f"{name} = {value}")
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


def test_the_interface_is_the_one_that_is_listed():
    assert list(interface()) == LIST.read_text().splitlines()


if __name__ == "__main__":
    LIST.write_text("\n".join(interface()) + "\n")
