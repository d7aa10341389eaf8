"""Lets older pickles open."""

import dataclasses
from typing import Any


class Growing:
    """For a dataclass that has gained fields. One that an older pickle lacks has its default."""

    def __getstate__(self: Any) -> list[Any]:
        return [getattr(self, field.name) for field in dataclasses.fields(self)]

    def __setstate__(self: Any, state: list[Any]) -> None:
        names = [field.name for field in dataclasses.fields(self)]
        vars(self).update(zip(names, state, strict=False))
