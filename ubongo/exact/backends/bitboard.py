"""The `bitboard` backend. It begins in plain Python, and hands over to `compiled`.

Importing numba and loading the kernels takes as long as hundreds of a game's tasks. So until a
process has done that much, the first turn of a search is made by `Opening`, to the same effect.
A search that needs a second turn is begun again by the kernels, which then take all later ones.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from ubongo.base.arrays import Rows
from ubongo.base.control import Control
from ubongo.base.errors import BackendError
from ubongo.base.wording import printable
from ubongo.exact.portfolio.scheduler import schedule, turn
from ubongo.exact.portfolio.strategy import Strategy
from ubongo.exact.portfolio.trace import LOGGER, Trace
from ubongo.exact.portfolio.tuning import Tuning
from ubongo.exact.problem.exact_cover import ExactCover
from ubongo.exact.strategies.mrv.dense_problem import fitted, suited
from ubongo.exact.strategies.mrv.opening import Opening, setup_steps
from ubongo.exact.strategies.provers.strategy import Parity
from ubongo.exact.work import Goal, Report, Tally

from .engine import Engine


@dataclass(frozen=True)
class Handover:
    """The methods of an `Engine`.

    With `may_fall_back`, `algox` stands in for a numba that will not load. Its answers are the
    same but come far more slowly, so the cause is logged as a warning.
    """

    may_fall_back: bool
    steps_left: ClassVar[int] = 500_000  # Of `Opening`, in this process.
    _compiled: ClassVar[Engine | Exception | None] = None

    def engine(self) -> Engine:
        ours = Engine("bitboard", strategies=(Parity,), schedule=self._schedule)
        return replace(ours, batch=self._batch, prepare=self._prepare)

    def successor(self, control: Control) -> Engine:
        if Handover._compiled is None:
            try:
                with control.paused():
                    from .compiled import ENGINE as found
                Handover._compiled = found
            except Exception as error:  # numba may not suit this numpy, or this machine.
                Handover._compiled = error
                if self.may_fall_back:
                    LOGGER.warning("%s; the far slower 'algox' stands in", _cause(error))
            Handover.steps_left = 0
        if isinstance(Handover._compiled, Engine):
            return Handover._compiled
        if not self.may_fall_back:
            raise BackendError(f"{_cause(Handover._compiled)}; {ADVICE}") from Handover._compiled
        from .algox import ENGINE as plain

        return plain

    def _prepare(self, control: Control) -> None:
        self.successor(control).warm_up(control)

    def _schedule(
        self,
        kinds: Sequence[type[Strategy]],
        problem: ExactCover,
        goal: Goal,
        tuning: Tuning,
        trace: Trace,
    ) -> Generator[Report, None, None]:
        if _can_afford(problem) and suited(problem):
            first = Opening(problem, problem.low, problem.high, trace.control)
            report = first.first_turn(goal, turn(0, tuning))
            Handover.steps_left -= first.steps
            if report:
                trace.charge("mrv", report.work)
                trace.finisher = "mrv"
                yield report
                return
        every = dict.fromkeys([*self.successor(trace.control).strategies, *kinds])
        trace.resume()
        yield from schedule(list(every), problem, goal, tuning, trace)

    def _batch(
        self, problem: ExactCover, low: Rows, high: Rows, control: Control
    ) -> Iterator[Tally | None]:
        done, fits = 0, Handover.steps_left > 0 and fitted(problem)
        while fits and done < len(low) and _can_afford(problem):
            task = Opening(problem, low[done], high[done], control)
            yield task.tally()
            Handover.steps_left, done = Handover.steps_left - task.steps, done + 1
        if done < len(low):
            batch = self.successor(control).batch
            rest = low[done:], high[done:]
            yield from batch(problem, *rest, control) if batch else [None] * len(low[done:])


ADVICE = "install it again, or use another backend: 'algox' runs everywhere"
ENGINE = Handover(may_fall_back=False).engine()


def _cause(failure: Exception) -> str:
    return printable(f"numba cannot be loaded: {type(failure).__name__}: {failure}")


def _can_afford(problem: ExactCover) -> bool:
    return setup_steps(problem) < Handover.steps_left
