"""The benchmark's results, and their forms: a table, JSON, CSV and charts."""

from __future__ import annotations

import csv
import io
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from statistics import fmean, median
from typing import Any, Literal, NamedTuple

from ubongo.base import checks
from ubongo.base.errors import InvalidType, InvalidValue
from ubongo.base.files.decoding import as_text
from ubongo.base.names import NameMap
from ubongo.base.pickling import Growing
from ubongo.base.wording import brief, plural, printable

from .display import charts
from .display.tables import duration, table

FORMAT = 1  # The version of a report's JSON, and of a log's. A report that names none has this one.
OWN_SUITE = "own"  # The suite of the cases that a caller brings.
STORED_BYTES = 256 * 2**20  # The largest report or log that is read.

FAILED = ("wrong", "error", "disagree", "crash")  # These statuses fail a run.
_HARMLESS = ("ok", "timeout", "skipped", "memory")

_LARGEST_AMOUNT = 1e12  # A stored number of seconds or MiB that reaches this is taken for damage.
_FORMULA_SIGNS = ("=", "+", "-", "@")  # A spreadsheet runs a cell that starts with one of these.


@dataclass(frozen=True)
class BenchResult(Growing):
    """How one backend did on one case.

    It has times only if `status` is "ok", which means that every answer was right. `seconds` has
    each run's whole time, and `search_seconds` the part of it inside the backend. The rest is
    encoding and decoding. The status "disagree" says that another backend gave a different answer
    to a case of your own, and "skipped" that the backend cannot take the case.

    `message` has the cause of a failure. Otherwise it has the answer, for a case of your own; and
    for a built-in case, it says if the case has kept its own task or order.

    `peak_mib` is the most resident memory of an isolated backend and its children, sampled every
    few milliseconds. It is None for a program that ends before the first sample.
    """

    suite: str
    case: str
    backend: str
    status: Literal["ok", "timeout", "wrong", "error", "disagree", "skipped", "crash", "memory"]
    seconds: tuple[float, ...] = ()
    search_seconds: tuple[float, ...] = ()
    message: str = ""
    peak_mib: float | None = None
    task: Literal["count", "first", "list"] = "count"

    @property
    def median(self) -> float | None:
        """The median of `seconds`, or None if there are no times."""
        return median(self.seconds) if self.seconds else None


@dataclass(frozen=True, repr=False)
class BenchReport:
    """The results of a benchmark, with its machine and its time limit.

    `warm_up` has the seconds that each backend took to be imported and compiled.

    A report prints as a table, which ends with each backend's cases solved and its PAR-2. That is
    its mean time, where a case that it did not solve counts as twice the limit. A notebook shows
    `to_svg`.
    """

    results: tuple[BenchResult, ...]
    warm_up: Mapping[str, float]
    machine: Mapping[str, str]
    timeout: float | None = None

    @property
    def ok(self) -> bool:
        """Whether no backend failed or gave a wrong answer. Reaching a limit is no failure."""
        return all(result.status in _HARMLESS for result in self.results)

    @classmethod
    def from_json(cls, text: str | bytes) -> BenchReport:
        """The report that `to_json` wrote, in this release or an earlier one."""
        if not isinstance(text, str | bytes):
            raise InvalidType(f"expected JSON text, not {brief(text)}")
        with stored_data(as_text(text, "the report", STORED_BYTES), "report") as data:
            warm_up = [(name, _amount(seconds)) for name, seconds in data["warm_up"].items()]
            machine = [(name, str(fact)) for name, fact in data["machine"].items()]
            timeout = _amount_or_none(data.get("timeout"))
            results = tuple(map(result_of, checks.instance(data["results"], list, "the results")))
        return cls(results, NameMap("backend", warm_up), NameMap("fact", machine), timeout)

    def to_json(self) -> str:
        """The whole report as JSON text, with a summary for each backend."""
        data = {
            "format": FORMAT,
            "machine": dict(self.machine),
            "warm_up": dict(self.warm_up),
            "timeout": self.timeout,
            "results": [asdict(result) | {"median": result.median} for result in self.results],
            "summary": {
                score.backend: {"solved": len(score.times), "par2": score.par2}
                for score in _scores(self)
            },
        }
        return json.dumps(data, indent=2)

    def to_csv(self) -> str:
        """A row for each result. Text that a spreadsheet would take for a formula gets a `'`."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        text_fields = ["suite", "case", "backend", "task", "status", "message"]
        writer.writerow([*text_fields, "median", "min", "max", "search", "peak_mib"])
        for result in self.results:
            words = [_spreadsheet_text(getattr(result, field)) for field in text_fields]
            least = min(result.seconds, default=None)
            most = max(result.seconds, default=None)
            search = median(result.search_seconds) if result.search_seconds else None
            writer.writerow([*words, result.median, least, most, search, result.peak_mib])
        return text.getvalue()

    def to_svg(self) -> str:
        """A bar chart of the median times, on a logarithmic scale, with a line for the spread."""
        rows = [
            charts.Bar(result.case, result.backend, result.status, result.seconds)
            for result in self.results
        ]
        return charts.bars(rows, self.machine.get("processor", ""))

    def to_cactus(self) -> str:
        """A cactus plot in SVG: how many cases each backend solves, given any time for a case."""
        lines = {}
        cases = 0
        for score in _scores(self):
            label = f"{score.backend}: {score.solved}"
            if score.par2 is not None:
                label += f", PAR-2 {duration(score.par2)}"
            lines[label] = score.times
            cases = score.cases
        return charts.cactus(lines, cases, self.timeout, self.machine.get("processor", ""))

    _repr_svg_ = to_svg

    def __str__(self) -> str:
        waits = [f"{printable(name)} {duration(wait)}" for name, wait in self.warm_up.items()]
        lines = [
            *_table_of_results(self.results),
            "",
            *_notes(self.results),
            f"Import and compile, once: {', '.join(waits)}",
            "",
            *_table_of_scores(self),
        ]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<BenchReport: {plural(len(self.results), 'result')}>"


class _Score(NamedTuple):
    """How one backend did on all its cases."""

    backend: str
    times: list[float]  # The median time of each case that it solved.
    cases: int
    par2: float | None  # It is None if a case is unsolved, and there was no time limit to charge.

    @property
    def solved(self) -> str:
        return f"{len(self.times)} of {self.cases}"


def _scores(report: BenchReport) -> Iterator[_Score]:
    penalty = math.inf if report.timeout is None else 2 * report.timeout
    for backend in dict.fromkeys(result.backend for result in report.results):
        medians = [result.median for result in report.results if result.backend == backend]
        par2 = fmean(penalty if seconds is None else seconds for seconds in medians)
        times = [seconds for seconds in medians if seconds is not None]
        yield _Score(backend, times, len(medians), par2 if par2 < math.inf else None)


def _table_of_scores(report: BenchReport) -> list[str]:
    rows = [["backend", "solved", "PAR-2"]]
    for score in _scores(report):
        rows.append([score.backend, score.solved, duration(score.par2) if score.par2 else "-"])
    return table(rows)


def _table_of_results(results: Sequence[BenchResult]) -> list[str]:
    memory_title = "memory" if any(result.peak_mib for result in results) else ""
    rows = [["case", "backend", "median", "spread", "encoding", "search", memory_title]]
    for result in results:
        peak = f"{math.ceil(result.peak_mib):,} MiB" if result.peak_mib else ""
        rows.append([result.case, result.backend, *_time_cells(result), peak])
    return table(rows)


def _time_cells(result: BenchResult) -> list[str]:
    """A result's median, spread, encoding and search. One with no times shows its status."""
    times = result.seconds
    if not times:
        return [result.status, "", "", ""]
    searching = result.search_seconds or times
    encoding = [whole - part for whole, part in zip(times, searching, strict=True)]
    return [
        duration(median(times)),
        f"{duration(min(times))} to {duration(max(times))}",
        duration(median(encoding)),
        duration(median(searching)),
    ]


def _notes(results: Sequence[BenchResult]) -> list[str]:
    """A line for each message of a case, with the backends that gave it.

    Failures come last, where the eye falls.
    """
    backends_by_note: dict[tuple[bool, str, str], list[str]] = {}
    for result in results:
        if result.message:
            note = (result.status in FAILED, result.case, result.message)
            backends_by_note.setdefault(note, []).append(result.backend)
    harmless: list[str] = []
    failures: list[str] = []
    for (has_failed, case, message), backends in backends_by_note.items():
        lines = failures if has_failed else harmless
        lines.append(printable(f"{case} on {', '.join(backends)}: {message}"))
    return harmless + failures


def _spreadsheet_text(text: str) -> str:
    cell = printable(text)
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_SIGNS) else cell


@contextmanager
def stored_data(text: str, what: str) -> Iterator[Any]:
    """The JSON data of a report, or of a log's line, for a `with` block to read.

    The block needs no checks of its own: a missing key or a wrong type in it is reported as damage.
    """
    try:
        data = json.loads(text)
        version = data.get("format", FORMAT)
        if version == FORMAT:
            yield data
            return
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise InvalidValue(f"this is no benchmark's {what} in JSON, or it is damaged") from None
    raise InvalidValue(f"this has format {brief(version)}, not {FORMAT}; upgrade ubongo")


def result_of(data: Any) -> BenchResult:
    """A result from its JSON form. Call it in a block of `stored_data`, which words its errors."""
    words = {key: data[key] for key in ("suite", "case", "backend", "status", "message")}
    words["task"] = data.get("task", "count")
    if not all(isinstance(word, str) for word in words.values()):
        raise ValueError
    if words["status"] not in _HARMLESS + FAILED:
        raise ValueError
    seconds = tuple(map(_amount, data["seconds"]))
    search_seconds = tuple(map(_amount, data["search_seconds"]))
    if search_seconds and len(search_seconds) != len(seconds):
        raise ValueError
    peak_mib = _amount_or_none(data.get("peak_mib"))
    return BenchResult(**words, seconds=seconds, search_seconds=search_seconds, peak_mib=peak_mib)


def _amount(value: object) -> float:
    """A stored number of seconds or MiB."""
    number = checks.finite(value, "a time or a size")
    if not 0 <= number < _LARGEST_AMOUNT:
        raise ValueError
    return number


def _amount_or_none(value: object) -> float | None:
    return None if value is None else _amount(value)
