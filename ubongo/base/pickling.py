"""Lets a dataclass gain fields, and still open its older pickles."""

import dataclasses
from typing import Any


class Growing:
    """A dataclass that pickles its fields in order. Any that a pickle lacks has its default."""

    def __getstate__(self: Any) -> list[Any]:
        return [getattr(self, field.name) for field in dataclasses.fields(self)]

    def __setstate__(self: Any, state: list[Any]) -> None:
        names = [field.name for field in dataclasses.fields(self)]
        vars(self).update(zip(names, state, strict=False))
