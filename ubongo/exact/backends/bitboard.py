"""The `bitboard` backend. It begins in plain Python, and hands over to `compiled.py`.

The first turn of a search can be made by `Opening`, in plain Python, or by kernels, to the same
effect. Importing numba and reading the kernels takes as long as hundreds of a game's tasks. So they
are sent for only once a process has done that much, and `Opening` goes on until they are at hand.
Thus a search that ends in its first turn never waits for a compile.

A search that needs a second turn is begun again by the kernels, and waits for them if it must.
"""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar

from ubongo.base.arrays import Rows
from ubongo.base.concurrency import tasks
from ubongo.base.control import Control
from ubongo.base.errors import BackendError
from ubongo.base.wording import error_text, printable
from ubongo.exact.jit.bit_sets import fitted
from ubongo.exact.portfolio.roster import Lineup, Team
from ubongo.exact.portfolio.scheduler import schedule, turn_length
from ubongo.exact.portfolio.strategy import Strategy
from ubongo.exact.portfolio.trace import LOGGER, Trace
from ubongo.exact.portfolio.tuning import Tuning
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.strategies.mrv.dense_problem import suited
from ubongo.exact.strategies.mrv.opening import Opening, setup_steps
from ubongo.exact.work import Goal, Report, Tally

from . import plain
from .engine import Engine

# So many steps of `Opening` take about as long as importing numba and loading the kernels.
OPENING_STEPS = 500_000

# A search that `Opening` could make waits for the import only if it has this many seconds left.
_TIME_TO_WAIT = 2.0
# Even on another thread, the import stalls a call for some tens of milliseconds. So a search with
# less time left than this does not even begin it.
_TIME_TO_STALL = 0.25

_COMPILED = f"{__package__}.compiled"
_ADVICE = "install it again, or use another backend: 'algox' runs everywhere"


@dataclass(frozen=True)
class Handover:
    """The methods of `bitboard`'s engine, each of which chooses between plain Python and kernels.

    With `may_fall_back`, plain Python stands in for a numba that will not load. Its answers are the
    same but come far more slowly, so the cause is logged as a warning. The `helpers` are teams of
    the roster that join in, whichever backend searches.
    """

    may_fall_back: bool
    helpers: tuple[Team, ...] = ()

    # These three are the state of the whole process, since numba is imported only once.
    steps_left: ClassVar[int] = OPENING_STEPS
    compiled: ClassVar[Engine | Exception | None] = None  # The outcome of that import, if tried.
    is_over: ClassVar[bool] = False  # Whether kernels have taken over the work of `Opening`.

    def engine(self) -> Engine:
        """The engine that has these methods. Making it does not import numba."""
        return Engine(
            "bitboard",
            strategies=Lineup("bitboard", *self.helpers),
            schedule=self._schedule,
            batch=self._batch,
            prepare=self._prepare,
            stand_in=plain.engine(),
        )

    def successor(self, control: Control) -> Engine:
        """The engine that takes over from plain Python: the compiled one, or else the plain one."""
        if Handover.compiled is None:
            Handover.compiled = self._import_kernels(control)
            Handover.steps_left = 0
        if isinstance(Handover.compiled, Engine):
            return Handover.compiled
        if not self.may_fall_back:
            raise BackendError(f"{_cause(Handover.compiled)}; {_ADVICE}") from Handover.compiled
        return plain.engine(*self.helpers)

    def _import_kernels(self, control: Control) -> Engine | Exception:
        """The compiled engine, or the error that prevents its import."""
        task = tasks.importing(_COMPILED).wait(control)
        try:
            engine: Engine = task.result().ENGINE
        except Exception as error:  # numba may not suit this numpy, or this machine.
            if self.may_fall_back:
                LOGGER.warning("%s; the far slower 'algox' stands in", _cause(error))
            return error
        return engine

    def _opens_in_python(self, problem: ExactCover, control: Control) -> bool:
        """Whether a problem that suits `Opening` should go to it."""
        steps = setup_steps(problem)
        if steps < Handover.steps_left:
            return True
        if steps >= OPENING_STEPS:  # Its set-up alone would take as long as the import.
            return False
        Handover.is_over = self._has_opening_kernels(control)
        return not Handover.is_over

    def _has_opening_kernels(self, control: Control) -> bool:
        """Whether they are at hand. If not, they are sent for, unless the call is in a hurry."""
        if control.remaining < _TIME_TO_STALL:
            return False
        may_wait = control.remaining >= _TIME_TO_WAIT
        is_imported = Handover.compiled is not None or tasks.importing(_COMPILED).ended.is_set()
        if not is_imported and not may_wait:
            return False
        if self.successor(control) is not Handover.compiled:
            return False
        from .compiled import OPENING_KERNELS

        return all(kernel.is_at_hand(control, may_wait) for kernel in OPENING_KERNELS)

    def _prepare(self, control: Control) -> None:
        self.successor(control).warm_up(control)
        Handover.is_over = isinstance(Handover.compiled, Engine)

    def _schedule(
        self,
        kinds: Iterable[type[Strategy]],
        problem: ExactCover,
        goal: Goal,
        tuning: Tuning,
        trace: Trace,
    ) -> Generator[Report, None, None]:
        """As the scheduler's `schedule`, unless plain Python can end the search in one turn."""
        if (
            not Handover.is_over
            and suited(problem)
            and self._opens_in_python(problem, trace.control)
        ):
            opening = Opening(problem, problem.low, problem.high, trace.control)
            report = opening.first_turn(goal, turn_length(tuning.shortest_turn, tuning))
            Handover.steps_left -= opening.steps
            if report:
                trace.charge("mrv", report.work)  # It is MRV's own first turn.
                trace.finisher = "mrv"
                yield report
                return
        successor = self.successor(trace.control)
        if successor is not Handover.compiled:
            kinds = successor.strategies
        trace.resume()
        yield from schedule(kinds, problem, goal, tuning, trace)

    def _batch(
        self, problem: ExactCover, low: Rows, high: Rows, control: Control
    ) -> Iterator[Tally | None]:
        """A tally for each row of bounds: by `Opening` until the kernels take over."""
        done = 0
        if not Handover.is_over and fitted(problem):
            while done < len(low) and self._opens_in_python(problem, control):
                opening = Opening(problem, low[done], high[done], control)
                yield opening.tally()
                Handover.steps_left -= opening.steps
                done += 1
        if done == len(low):
            return
        if batch := self.successor(control).batch:
            yield from batch(problem, low[done:], high[done:], control)
        else:
            yield from [None] * (len(low) - done)


ENGINE = Handover(may_fall_back=False).engine()


def _cause(failure: Exception) -> str:
    return printable(f"numba cannot be loaded: {error_text(failure)}")
