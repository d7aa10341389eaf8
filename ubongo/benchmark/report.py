"""The benchmark's results: as tables, JSON and CSV, and beside an earlier run's."""

from __future__ import annotations

import csv
import io
import json
import math
import os
import platform
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean, median
from typing import Any, Literal

from ubongo.base import checks
from ubongo.base.errors import InvalidType, InvalidValue
from ubongo.base.files.decoding import as_text
from ubongo.base.names import NameMap
from ubongo.base.pickling import Growing
from ubongo.base.wording import brief, plural, printable

from . import charts
from .charts import duration

FORMAT = 1  # Of a report and of a log. A report that names none has this.
OWN = "own"  # The suite of a caller's cases.
STORED_BYTES = 256 * 2**20

_HARMLESS = "ok", "timeout", "skipped", "memory"
_FAILED = "wrong", "error", "disagree", "crash"
_NOISE, _SHORT_NOISE = 1.2, 2  # The factors by which times vary anyway; the second, below 10 ms.


@dataclass(frozen=True)
class BenchResult(Growing):
    """One case on one backend. It has times only if `status` is "ok": every answer was right.

    `seconds` has each run's whole time, and `search_seconds` the part inside the backend. The
    rest is encoding and decoding. For a case of your own, `message` has the answer, and "disagree"
    says that another backend's differs. For a built-in case, it says if the case has kept its own
    task or order. "skipped" is for a case that the backend cannot take.

    `peak_mib` is the resident memory of an isolated backend and its children, sampled every few
    milliseconds. A program that ends before it is seen has None.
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
        """The median of the whole times."""
        return median(self.seconds) if self.seconds else None


@dataclass(frozen=True, repr=False)
class BenchReport:
    """The results, each backend's seconds of import and compile, the machine, and the time limit.

    It prints as a table, which ends with each backend's cases solved and its PAR-2: the mean
    time, with twice the limit for a case that it did not solve. A notebook shows `to_svg`.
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
        with stored(as_text(text, "the report", STORED_BYTES), "report") as data:
            waits = [(name, _amount(seconds)) for name, seconds in data["warm_up"].items()]
            facts = [(name, str(fact)) for name, fact in data["machine"].items()]
            limit = None if data.get("timeout") is None else _amount(data["timeout"])
            results = tuple(map(result_of, checks.instance(data["results"], list, "the results")))
        return cls(results, NameMap("backend", waits), NameMap("fact", facts), limit)

    def to_json(self) -> str:
        """Everything, as JSON text."""
        data = {
            "format": FORMAT,
            "machine": dict(self.machine),
            "warm_up": dict(self.warm_up),
            "timeout": self.timeout,
            "results": [asdict(result) | {"median": result.median} for result in self.results],
            "summary": {
                n: {"solved": len(times), "par2": par2} for n, times, _, par2 in _scores(self)
            },
        }
        return json.dumps(data, indent=2)

    def to_csv(self) -> str:
        """A row for each result. Text that a spreadsheet would take for a formula gets a `'`."""
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        words = ["suite", "case", "backend", "task", "status", "message"]
        writer.writerow([*words, "median", "min", "max", "search", "peak_mib"])
        for one in self.results:
            cells = [printable(getattr(one, word)) for word in words]
            cells = ["'" * cell.lstrip().startswith(tuple("=+-@")) + cell for cell in cells]
            spread = min(one.seconds, default=None), max(one.seconds, default=None)
            search = median(one.search_seconds) if one.search_seconds else None
            writer.writerow([*cells, one.median, *spread, search, one.peak_mib])
        return text.getvalue()

    def to_svg(self) -> str:
        """A bar chart of the median times, on a logarithmic scale, with a line for the spread."""
        rows = [(one.case, one.backend, one.status, one.seconds) for one in self.results]
        return charts.bars(rows, self.machine.get("processor", ""))

    def to_cactus(self) -> str:
        """A cactus plot in SVG: how many cases each backend solves within any time for each."""
        lines, cases = {}, 0
        for name, times, cases, par2 in _scores(self):
            score = "" if par2 is None else f", PAR-2 {duration(par2)}"
            lines[f"{name}: {len(times)} of {cases}{score}"] = times
        return charts.cactus(lines, cases, self.timeout, self.machine.get("processor", ""))

    _repr_svg_ = to_svg

    def __str__(self) -> str:
        has_peaks = any(result.peak_mib for result in self.results)
        rows = [["case", "backend", "median", "spread", "encoding", "search", "memory" * has_peaks]]
        said: dict[tuple[bool, str, str], list[str]] = {}
        for one in self.results:
            cells = [one.status, "", "", ""]
            if times := one.seconds:
                inside = one.search_seconds or times
                outside = [whole - part for whole, part in zip(times, inside, strict=True)]
                spread = f"{duration(min(times))} to {duration(max(times))}"
                parts = duration(median(outside)), duration(median(inside))
                cells = [duration(median(times)), spread, *parts]
            peak = f"{math.ceil(one.peak_mib):,} MiB" if one.peak_mib else ""
            rows.append([one.case, one.backend, *cells, peak])
            if one.message:
                about = one.status in _FAILED, one.case, one.message
                said.setdefault(about, []).append(one.backend)
        last = sorted(said, key=lambda about: about[0])  # Failures go where the eye falls.
        notes = [printable(f"{key[1]} on {', '.join(said[key])}: {key[2]}") for key in last]
        waits = ", ".join(f"{printable(name)} {duration(s)}" for name, s in self.warm_up.items())
        summary = [["backend", "solved", "PAR-2"]]
        for name, solved, cases, par2 in _scores(self):
            summary.append([name, f"{len(solved)} of {cases}", duration(par2) if par2 else "-"])
        once = f"Import and compile, once: {waits}"
        return "\n".join([*_table(rows), "", *notes, once, "", *_table(summary)])

    def __repr__(self) -> str:
        return f"<BenchReport: {plural(len(self.results), 'result')}>"


def changes(earlier: BenchReport, report: BenchReport) -> str:
    """What got faster, slower or wrong. Times whose spreads overlap have not changed."""
    before = {(one.case, one.backend, one.task): one for one in earlier.results}
    pairs = [(before.get((one.case, one.backend, one.task)), one) for one in report.results]
    rows = [[*_change(old, new), new.case, new.backend] for old, new in pairs if old]
    changed = sorted([what, case, backend, how] for what, how, case, backend in rows if what)
    heading = (
        f"Since the earlier report: {len(changed)} changed, {len(rows) - len(changed)} alike,"
        f" {len(pairs) - len(rows)} not in it."
    )
    if (earlier.timeout or report.timeout, earlier.machine) != (report.timeout, report.machine):
        heading += " Its time limit, machine or versions differ."
    return "\n".join([heading, *_table(changed)])


def _change(old: BenchResult, new: BenchResult) -> tuple[str, str]:
    if not (old.median and new.median):
        how = " -> ".join(duration(one.median) if one.median else one.status for one in (old, new))
        if old.status == new.status:
            return "", ""
        if new.status in _FAILED:
            return "now wrong" if new.status in ("wrong", "disagree") else "now fails", how
        if new.median:
            return "faster" if old.status == "timeout" else "mended", how
        return "slower" if (old.status, new.status) == ("ok", "timeout") else "unsolved", how
    if new.suite == OWN and old.message != new.message:
        return "new answer", f"{old.message} -> {new.message}"
    fast, slow = sorted([old, new], key=lambda one: one.median or 0)
    factor = median(slow.seconds) / median(fast.seconds)
    noise = _NOISE if median(slow.seconds) > 0.01 else _SHORT_NOISE
    is_clear = factor > noise and max(fast.seconds) < min(slow.seconds)
    how = f"{duration(old.median)} -> {duration(new.median)}, by a factor of {factor:,.1f}"
    return ("faster" if fast is new else "slower") * is_clear, how


def _scores(report: BenchReport) -> Iterator[tuple[str, list[float], int, float | None]]:
    """Each backend, the times of the cases that it solved, the number of cases, and its PAR-2."""
    for name in dict.fromkeys(result.backend for result in report.results):
        every = [result.median for result in report.results if result.backend == name]
        penalty = math.inf if report.timeout is None else 2 * report.timeout
        par2 = fmean(penalty if seconds is None else seconds for seconds in every)
        solved = [seconds for seconds in every if seconds is not None]
        yield name, solved, len(every), par2 if par2 < math.inf else None


def _table(rows: Iterable[Sequence[str]]) -> list[str]:
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


@contextmanager
def stored(text: str, what: str) -> Iterator[Any]:
    """The data of a report or of a log's line. In the block, any fault is taken for damage."""
    try:
        data = json.loads(text)
        if (version := data.get("format", FORMAT)) == FORMAT:
            yield data
            return
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        raise InvalidValue(f"this is no benchmark's {what} in JSON, or it is damaged") from None
    raise InvalidValue(f"this has format {brief(version)}, not {FORMAT}; upgrade ubongo")


def result_of(data: Any) -> BenchResult:
    """A result from its JSON form."""
    words = {key: data[key] for key in ("suite", "case", "backend", "status", "message")}
    words["task"], peak = data.get("task", "count"), data.get("peak_mib")
    whole, part = (tuple(map(_amount, data[key])) for key in ("seconds", "search_seconds"))
    is_text = all(isinstance(word, str) for word in words.values())
    if (
        not is_text
        or words["status"] not in _HARMLESS + _FAILED
        or len(part) not in (0, len(whole))
    ):
        raise ValueError
    peak = None if peak is None else _amount(peak)
    return BenchResult(**words, seconds=whole, search_seconds=part, peak_mib=peak)


def _amount(value: object) -> float:
    if not 0 <= (number := checks.finite(value, "a time or a size")) < 1e12:
        raise ValueError
    return number


def describe_machine() -> dict[str, str]:
    from importlib.metadata import PackageNotFoundError, version

    processor = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(line for line in lines if line.startswith("model name")).partition(": ")[2]
    facts = {
        "processor": processor,
        "cores": str(os.cpu_count()),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
    }
    for package in ("ubongo", "numpy", "numba", "ortools"):
        with suppress(PackageNotFoundError):
            facts[package] = version(package)
    return facts
