"""Lets a time limit or a cancel stop a long drawing.

Figures are made by many small functions, some of them cached, so the control is not passed to each.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ubongo.base.control import Control

_CONTROL: ContextVar[Control | None] = ContextVar("control of the drawing", default=None)


@contextmanager
def drawing_under(control: Control) -> Iterator[None]:
    """Make all drawing in the block obey the control.

    The control is checked at the end too, so that a drawing that ends late is not returned.
    """
    token = _CONTROL.set(control)
    try:
        control.check()
        yield
        control.check()
    finally:
        _CONTROL.reset(token)


def stop_if_asked() -> None:
    """Raise if the drawing in hand is out of time or cancelled."""
    if control := _CONTROL.get():
        control.check()
