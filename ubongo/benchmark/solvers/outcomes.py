"""What comes of one run of a solver: its news on the way, and a `Run` or a `Failure` at the end."""

from __future__ import annotations

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ubongo.base.errors import SearchTimeout
from ubongo.exact.backends.engine import WrongSolution
from ubongo.exact.problem.rewriting import Unsupported

# A solver calls this with a kind of news and its value. The kinds are its "name", the "code" that
# it runs, the "progress" of its warm-up, and the seconds that are "left" on a run's clock.
Tell: TypeAlias = Callable[[str, Any], object]

_LONGEST_CAUSE = 500  # A backend's error is cut to this many characters.


class Run(NamedTuple):
    """A run that has ended with an answer: its whole time, and the part inside the solver."""

    answer: Any
    seconds: float
    search_seconds: float


@dataclass(eq=False)
class Failure(Exception):
    """Why a result has no time. The fields are those of a `BenchResult`."""

    status: str
    message: str


@contextmanager
def as_failures(timeout: float | None = None) -> Iterator[None]:
    """Turn any error in the block into a `Failure`, so that one solver's fault costs no other.

    A `SearchTimeout` is an error like any other, unless the block has a `timeout`.
    """
    try:
        yield
    except Unsupported as error:
        raise Failure("skipped", str(error)) from None
    except WrongSolution as error:
        raise Failure("wrong", str(error)) from None
    except (Exception, SystemExit) as error:
        if isinstance(error, SearchTimeout) and timeout is not None:
            raise out_of_time(timeout) from None
        status = "memory" if isinstance(error, MemoryError) else "error"
        cause = f"{type(error).__name__}: {str(error)[:_LONGEST_CAUSE]}"
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise Failure(status, f"{cause} ({Path(place.filename).name}:{place.lineno})") from None


def out_of_time(timeout: float) -> Failure:
    return Failure("timeout", f"no answer within the time limit of {timeout:g} s")
