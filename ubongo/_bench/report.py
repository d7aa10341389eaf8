"""The benchmark's results, as a table, as JSON and as a chart."""

from __future__ import annotations

import json
import math
import os
import platform
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median
from typing import Literal

from ubongo._base.wording import plural, printable
from ubongo._render.figure import FAINT_INK, INK, Figure, beside, number, shortened, stacked, text

_COLORS = ("#2c6dab", "#139686", "#e58b0c", "#c84692", "#9c9c9c", "#ea1e1e")
_BAR_WIDTH, _BAR_HEIGHT, _LABEL_WIDTH = 400, 15, 210


@dataclass(frozen=True, slots=True)
class BenchResult:
    """One case on one backend. It has times only if `status` is "ok": every answer was right.

    `seconds` has each repeat's whole time, and `search_seconds` the part inside the backend. The
    rest is encoding, with decoding and verifying. For a case of your own, `message` has the count,
    and "disagree" says that another backend's differs. "skipped" is for a case that the backend
    has declared that it cannot take.
    """

    suite: str
    case: str
    backend: str
    status: Literal["ok", "timeout", "wrong", "error", "disagree", "skipped"]
    seconds: tuple[float, ...] = ()
    search_seconds: tuple[float, ...] = ()
    message: str = ""

    @property
    def median(self) -> float | None:
        """The median of the whole times."""
        return median(self.seconds) if self.seconds else None


@dataclass(frozen=True, repr=False)
class BenchReport:
    """The results, each backend's seconds of import and compile, and the machine and versions.

    It prints as a table.
    """

    results: tuple[BenchResult, ...]
    warm_up: Mapping[str, float]
    machine: Mapping[str, str]

    @property
    def ok(self) -> bool:
        """Whether no backend failed or gave a wrong answer. A time-out is no failure."""
        return all(result.status in ("ok", "timeout", "skipped") for result in self.results)

    def to_json(self) -> str:
        """Everything, as JSON text."""
        results = [asdict(result) | {"median": result.median} for result in self.results]
        data = {"machine": dict(self.machine), "warm_up": dict(self.warm_up), "results": results}
        return json.dumps(data, indent=2)

    def to_svg(self) -> str:
        """A bar chart of the median times, on a logarithmic scale, with a line for the spread."""
        times = [seconds for result in self.results for seconds in result.seconds] or [1.0]
        low, high = math.floor(math.log10(min(times) / 2)), math.ceil(math.log10(max(times)))
        colors = {name: _COLORS[k % len(_COLORS)] for k, name in enumerate(self.warm_up)}
        cases: dict[str, list[Figure]] = {}
        for result in self.results:
            cases.setdefault(result.case, []).append(
                _bar(result, colors[result.backend], low, high)
            )
        rows = [beside([_label(case), stacked(bars, 2)], 0, 0) for case, bars in cases.items()]
        title = text("Median time, on a logarithmic scale: shorter is faster", 15, bold=True)
        note = text(shortened(self.machine["processor"], 80), 11, fill=FAINT_INK)
        return stacked([title, *rows, note], 14).on("#fff", 16).svg("Benchmark")

    def __str__(self) -> str:
        rows = [("case", "backend", "median", "spread", "encoding", "search")]
        notes = []
        for result in self.results:
            start = printable(result.case), printable(result.backend)
            if times := result.seconds:
                inside = result.search_seconds
                outside = [whole - part for whole, part in zip(times, inside, strict=True)]
                spread = f"{duration(min(times))} to {duration(max(times))}"
                parts = duration(median(outside)), duration(median(inside))
                rows.append((*start, duration(median(times)), spread, *parts))
            else:
                rows.append((*start, result.status, "", "", ""))
            if result.message:
                notes.append(printable(f"{result.case} on {result.backend}: {result.message}"))
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        waits = ", ".join(f"{printable(name)} {duration(s)}" for name, s in self.warm_up.items())
        return "\n".join([*lines, "", *notes, f"Import and compile, once: {waits}"])

    def __repr__(self) -> str:
        return f"<BenchReport: {plural(len(self.results), 'result')}>"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def _label(case: str) -> Figure:
    return text(shortened(case, 28), 13, bold=True)._replace(width=_LABEL_WIDTH)


def _bar(result: BenchResult, color: str, low: int, high: int) -> Figure:
    def x(seconds: float) -> float:
        return _BAR_WIDTH * (math.log10(seconds) - low) / (high - low)

    name = text(shortened(result.backend, 12), 12)._replace(width=80)
    if result.median is None:
        return beside([name, text(result.status, 12, fill=FAINT_INK)], 0)
    left, right = x(min(result.seconds)), x(max(result.seconds))
    body = (
        f'<rect width="{number(x(result.median))}" height="{_BAR_HEIGHT}" fill="{color}"/>'
        f'<path d="M{number(left)} {_BAR_HEIGHT / 2}H{number(right)}" stroke="{INK}"/>'
    )
    return beside(
        [name, Figure(right + 6, _BAR_HEIGHT, body), text(duration(result.median), 12)], 0
    )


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
