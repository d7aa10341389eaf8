"""The statuses with which processes end. This imports little, so that the keeper starts quickly."""

from __future__ import annotations

import signal

_SIGNAL_BASE = 128


def as_in_a_shell(status: int) -> int:
    """A child's status as one to exit with. Python negates a signal, and a shell adds 128 to it."""
    return _SIGNAL_BASE - status if status < 0 else status


def describe_status(status: int) -> str:
    """How a process ended, in words, from its status in either form."""
    for cause in signal.Signals:
        if as_in_a_shell(status) == _SIGNAL_BASE + cause:
            return f"it died of {cause.name}"
    return f"it ended with status {status}"
