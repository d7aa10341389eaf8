"""A benchmark's times as pictures in SVG, on a logarithmic scale."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

from ubongo.render.figure import FAINT_INK, INK, Figure, beside, number, shortened, stacked, text

from .tables import duration

_COLORS = ("#2c6dab", "#139686", "#e58b0c", "#c84692", "#7a7a7a", "#ea1e1e", "#6a3fc4", "#7d5a1e")

# These sizes are in pixels.
_PLOT_WIDTH = 400
_PLOT_HEIGHT = 280
_BAR_HEIGHT = 15
_PLOT_LEFT = 56  # The cactus plot has its times written to the left of this.

_SHORTEST_SECONDS = 1e-6  # Any shorter time is drawn as this one, since 0 has no logarithm.
_SCALE_MARGIN = 0.3  # A scale starts this many powers of ten below its least time, or more.
_MOST_TICKS = 11  # The cactus plot has at most this many numbers below it.


class Bar(NamedTuple):
    """One result in the bar chart. If it has no times, its status is written in their place."""

    case: str
    backend: str
    status: str
    times: Sequence[float]


class _Scale:
    """A logarithmic scale from 10**`low` to 10**`high` seconds, which holds the given times."""

    def __init__(self, times: Sequence[float]) -> None:
        powers = [_power_of_ten(seconds) for seconds in times] or [0]
        self.low = math.floor(min(powers) - _SCALE_MARGIN)
        self.high = math.ceil(max(powers))

    def share(self, seconds: float) -> float:
        """How far along the scale a time is, from 0 to 1."""
        return (_power_of_ten(seconds) - self.low) / (self.high - self.low)


def _power_of_ten(seconds: float) -> float:
    return math.log10(max(seconds, _SHORTEST_SECONDS))


def bars(rows: Sequence[Bar], note: str) -> str:
    """A bar chart with a group of bars for each case, and a note at its foot."""
    scale = _Scale([seconds for row in rows for seconds in row.times])
    names = _equally_wide({row.backend: text(shortened(row.backend, 24), 12) for row in rows})
    colors = {backend: _color(index) for index, backend in enumerate(names)}

    lines_by_case: dict[str, list[Figure]] = {}
    for row in rows:
        line = beside([names[row.backend], *_bar(row, scale, colors[row.backend])], 6)
        lines_by_case.setdefault(row.case, []).append(line)

    labels = {case: text(shortened(case, 40), 13, bold=True) for case in lines_by_case}
    groups = [
        beside([label, stacked(lines_by_case[case], 2)], 8, align=0)
        for case, label in _equally_wide(labels).items()
    ]
    return _page("Median time, on a logarithmic scale: shorter is faster", groups, note)


def _bar(row: Bar, scale: _Scale, color: str) -> list[Figure]:
    """A bar as long as the median time, with a line from the least to the most, and its label."""
    if not row.times:
        return [text(row.status, 12, fill=FAINT_INK)]
    left = _PLOT_WIDTH * scale.share(min(row.times))
    middle = _PLOT_WIDTH * scale.share(median(row.times))
    right = _PLOT_WIDTH * scale.share(max(row.times))
    body = (
        f'<rect width="{number(middle)}" height="{_BAR_HEIGHT}" fill="{color}"/>'
        f'<path d="M{number(left)} {_BAR_HEIGHT / 2}H{number(right)}" stroke="{INK}"/>'
    )
    return [Figure(right, _BAR_HEIGHT, body), text(duration(median(row.times)), 12)]


def _equally_wide(figures: Mapping[str, Figure]) -> dict[str, Figure]:
    """The figures, each given the width of the widest, so that what follows them lines up."""
    widest = max((figure.width for figure in figures.values()), default=0)
    return {key: figure._replace(width=widest) for key, figure in figures.items()}


def cactus(
    solved: Mapping[str, Sequence[float]], cases: int, limit: float | None, note: str
) -> str:
    """A cactus plot: for each label in `solved`, a line through its times from the least up."""
    all_times = [seconds for times in solved.values() for seconds in times]
    plot = _CactusPlot(_Scale([seconds for seconds in [*all_times, limit] if seconds]), cases)
    body = plot.time_axis(limit) + plot.case_axis()
    legend = []
    for index, (label, times) in enumerate(solved.items()):
        color = _color(index)
        body += plot.line(times, color)
        swatch = Figure(18, 4, f'<rect width="18" height="4" fill="{color}"/>')
        legend.append(beside([swatch, text(label, 12)], 6))
    with_margins = Figure(_PLOT_LEFT + _PLOT_WIDTH + 70, _PLOT_HEIGHT + 40, body)
    spacer = Figure(0, 0)
    title = "Each backend's cases, fastest first: lower and longer is better"
    return _page(title, [spacer, with_margins, stacked(legend, 4)], note)


class _CactusPlot(NamedTuple):
    """Draws the parts of a cactus plot, which has cases solved across, and time upwards."""

    scale: _Scale
    cases: int

    def time_axis(self, limit: float | None) -> str:
        """A labelled rule at each power of ten, and a dashed one at the time limit."""
        body = ""
        for power in range(self.scale.low, self.scale.high + 1):
            seconds = 10.0**power
            body += self._rule(seconds, 'stroke="#ddd"', duration(seconds), label_x=0)
        if limit:
            dashed = f'stroke="{INK}" stroke-dasharray="4"'
            body += self._rule(limit, dashed, "time limit", label_x=_PLOT_LEFT + _PLOT_WIDTH + 8)
        return body

    def case_axis(self) -> str:
        """The numbers of cases below the plot, and their caption."""
        body = ""
        for solved in range(0, self.cases + 1, self.cases // _MOST_TICKS + 1):
            half_width = 3 * len(str(solved))
            body += text(str(solved), 11).at(self._x(solved) - half_width, _PLOT_HEIGHT + 6)
        caption = text("cases solved", 12)
        return body + caption.at(_PLOT_LEFT + _PLOT_WIDTH / 2 - 36, _PLOT_HEIGHT + 24)

    def line(self, times: Sequence[float], color: str) -> str:
        """One backend's line, with a dot for each case that it solved."""
        points = [
            (number(self._x(solved)), number(self._y(seconds)))
            for solved, seconds in enumerate(sorted(times), 1)
        ]
        path = " ".join(f"{x},{y}" for x, y in points)
        dots = "".join(f'<circle cx="{x}" cy="{y}" r="3" fill="{color}"/>' for x, y in points)
        return f'<polyline points="{path}" fill="none" stroke="{color}" stroke-width="2"/>{dots}'

    def _rule(self, seconds: float, style: str, label: str, label_x: float) -> str:
        y = self._y(seconds)
        rule = f'<path d="M{_PLOT_LEFT} {number(y)}h{_PLOT_WIDTH}" {style}/>'
        return rule + text(label, 11).at(label_x, y - 7)

    def _x(self, solved: int) -> float:
        return _PLOT_LEFT + _PLOT_WIDTH * solved / max(self.cases, 1)

    def _y(self, seconds: float) -> float:
        return _PLOT_HEIGHT * (1 - self.scale.share(seconds))


def _color(index: int) -> str:
    return _COLORS[index % len(_COLORS)]


def _page(title: str, figures: list[Figure], note: str) -> str:
    """A whole SVG document: the title, the figures one below another, and the note."""
    heading = text(title, 15, bold=True)
    foot = text(shortened(note, 80), 11, fill=FAINT_INK)
    return stacked([heading, *figures, foot], 14).on("#fff", 16).svg("Benchmark")
