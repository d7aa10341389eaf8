"""The `bitboard` backend. It begins in plain Python, and hands over to `compiled.py`.

Importing numba and loading the kernels takes as long as hundreds of a game's tasks. So until a
process has done that much, the first turn of a search is made by `Opening`, to the same effect.
A search that needs a second turn is begun again by the kernels, which then take all later ones.
"""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar

from ubongo.base.arrays import Rows
from ubongo.base.control import Control
from ubongo.base.errors import BackendError
from ubongo.base.wording import printable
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

from .engine import Engine

# So many steps of `Opening` take about as long as importing numba and loading the kernels.
OPENING_STEPS = 500_000

_ADVICE = "install it again, or use another backend: 'algox' runs everywhere"


@dataclass(frozen=True)
class Handover:
    """The methods of `bitboard`'s engine, each of which chooses between plain Python and kernels.

    With `may_fall_back`, `algox` stands in for a numba that will not load. Its answers are the
    same but come far more slowly, so the cause is logged as a warning. The `helpers` are teams of
    the roster that join in, whichever backend searches.
    """

    may_fall_back: bool
    helpers: tuple[Team, ...] = ()

    # These two are the state of the whole process, since numba is imported only once.
    steps_left: ClassVar[int] = OPENING_STEPS
    compiled: ClassVar[Engine | Exception | None] = None  # The outcome of that import, if tried.

    def engine(self) -> Engine:
        """The engine that has these methods. Making it does not import numba."""
        return Engine(
            "bitboard",
            strategies=Lineup("bitboard", *self.helpers),
            schedule=self._schedule,
            batch=self._batch,
            prepare=self._prepare,
        )

    def successor(self, control: Control) -> Engine:
        """The engine that takes over from plain Python: the compiled one, or else `algox`."""
        if Handover.compiled is None:
            Handover.compiled = self._import_kernels(control)
            Handover.steps_left = 0
        if isinstance(Handover.compiled, Engine):
            return Handover.compiled
        if not self.may_fall_back:
            raise BackendError(f"{_cause(Handover.compiled)}; {_ADVICE}") from Handover.compiled
        from . import algox

        return algox.ENGINE

    def _import_kernels(self, control: Control) -> Engine | Exception:
        """The compiled engine, imported off the clock, or the error that prevents that."""
        try:
            with control.paused():
                from . import compiled
        except Exception as error:  # numba may not suit this numpy, or this machine.
            if self.may_fall_back:
                LOGGER.warning("%s; the far slower 'algox' stands in", _cause(error))
            return error
        return compiled.ENGINE

    def _prepare(self, control: Control) -> None:
        self.successor(control).warm_up(control)

    def _schedule(
        self,
        kinds: Iterable[type[Strategy]],
        problem: ExactCover,
        goal: Goal,
        tuning: Tuning,
        trace: Trace,
    ) -> Generator[Report, None, None]:
        """As the scheduler's `schedule`, unless plain Python can end the search in one turn."""
        if _can_afford_opening(problem) and suited(problem):
            opening = Opening(problem, problem.low, problem.high, trace.control)
            report = opening.first_turn(goal, turn_length(tuning.shortest_turn, tuning))
            Handover.steps_left -= opening.steps
            if report:
                trace.charge("mrv", report.work)  # It is MRV's own first turn.
                trace.finisher = "mrv"
                yield report
                return
        if self.successor(trace.control) is not Handover.compiled:
            kinds = Lineup("algox", *self.helpers)
        trace.resume()
        yield from schedule(kinds, problem, goal, tuning, trace)

    def _batch(
        self, problem: ExactCover, low: Rows, high: Rows, control: Control
    ) -> Iterator[Tally | None]:
        """A tally for each row of bounds: in plain Python while its steps last, then by kernel."""
        done = 0
        if Handover.steps_left > 0 and fitted(problem):
            while done < len(low) and _can_afford_opening(problem):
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
    return printable(f"numba cannot be loaded: {type(failure).__name__}: {failure}")


def _can_afford_opening(problem: ExactCover) -> bool:
    return setup_steps(problem) < Handover.steps_left
