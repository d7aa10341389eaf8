"""A benchmark's times as pictures, on a logarithmic scale."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from statistics import median

from ubongo.render.figure import FAINT_INK, INK, Figure, beside, number, shortened, stacked, text

_COLORS = ("#2c6dab", "#139686", "#e58b0c", "#c84692", "#7a7a7a", "#ea1e1e", "#6a3fc4", "#7d5a1e")
_WIDTH, _HEIGHT, _BAR_HEIGHT, _AXIS = 400, 280, 15, 56
_INSTANT = 1e-6  # seconds


def duration(seconds: float) -> str:
    if seconds >= 999.5:
        return f"{seconds:,.0f} s"
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


class _Scale:
    """From one whole power of ten to another, as 0 to 1."""

    def __init__(self, times: Sequence[float]) -> None:
        logs = [math.log10(max(seconds, _INSTANT)) for seconds in times] or [0]
        self.low, self.high = math.floor(min(logs) - 0.3), math.ceil(max(logs))

    def __call__(self, seconds: float) -> float:
        return (math.log10(max(seconds, _INSTANT)) - self.low) / (self.high - self.low)


def bars(rows: Sequence[tuple[str, str, str, Sequence[float]]], note: str) -> str:
    """A row is a case, a backend, a status and the times."""
    scale = _Scale([seconds for *_, times in rows for seconds in times])
    names = {row[1]: text(shortened(row[1], 24), 12) for row in rows}
    room, cases = max((name.width for name in names.values()), default=0), dict[str, list[Figure]]()
    for case, backend, status, times in rows:
        parts = [text(status, 12, fill=FAINT_INK)]
        if times:
            left, middle, right = (_WIDTH * scale(pick(times)) for pick in (min, median, max))
            color = _COLORS[list(names).index(backend) % len(_COLORS)]
            body = (
                f'<rect width="{number(middle)}" height="{_BAR_HEIGHT}" fill="{color}"/>'
                f'<path d="M{number(left)} {_BAR_HEIGHT / 2}H{number(right)}" stroke="{INK}"/>'
            )
            parts = [Figure(right, _BAR_HEIGHT, body), text(duration(median(times)), 12)]
        cases.setdefault(case, []).append(beside([names[backend]._replace(width=room), *parts], 6))
    labels = {case: text(shortened(case, 40), 13, bold=True) for case in cases}
    room = max((label.width for label in labels.values()), default=0)
    groups = [beside([labels[c]._replace(width=room), stacked(cases[c], 2)], 8, 0) for c in cases]
    return _page("Median time, on a logarithmic scale: shorter is faster", groups, note)


def cactus(
    solved: Mapping[str, Sequence[float]], cases: int, limit: float | None, note: str
) -> str:
    """A line for each label, through its times from the least up."""
    scale = _Scale(
        [seconds for times in [*solved.values(), [limit]] for seconds in times if seconds]
    )

    def x(rank: int) -> float:
        return _AXIS + _WIDTH * rank / max(cases, 1)

    def level(seconds: float, style: str) -> tuple[float, str]:
        y = _HEIGHT * (1 - scale(seconds))
        return y - 7, f'<path d="M{_AXIS} {number(y)}h{_WIDTH}" {style}/>'

    body, legend = "", []
    for power in range(scale.low, scale.high + 1):
        y, line = level(10.0**power, 'stroke="#ddd"')
        body += line + text(duration(10.0**power), 11).at(0, y)
    if limit:
        y, line = level(limit, f'stroke="{INK}" stroke-dasharray="4"')
        body += line + text("time limit", 11).at(_AXIS + _WIDTH + 8, y)
    for rank in range(0, cases + 1, cases // 11 + 1):
        body += text(str(rank), 11).at(x(rank) - 3 * len(str(rank)), _HEIGHT + 6)
    body += text("cases solved", 12).at(_AXIS + _WIDTH / 2 - 36, _HEIGHT + 24)
    for index, (label, times) in enumerate(solved.items()):
        color = _COLORS[index % len(_COLORS)]
        ys = [_HEIGHT * (1 - scale(seconds)) for seconds in sorted(times)]
        points = [(number(x(rank)), number(y)) for rank, y in enumerate(ys, 1)]
        path = " ".join(map(",".join, points))
        body += f'<polyline points="{path}" fill="none" stroke="{color}" stroke-width="2"/>'
        body += "".join(f'<circle cx="{a}" cy="{b}" r="3" fill="{color}"/>' for a, b in points)
        key = Figure(18, 4, f'<rect width="18" height="4" fill="{color}"/>')
        legend.append(beside([key, text(label, 12)], 6))
    plot = Figure(_AXIS + _WIDTH + 70, _HEIGHT + 40, body)
    title = "Each backend's cases, fastest first: lower and longer is better"
    return _page(title, [Figure(0, 0), plot, stacked(legend, 4)], note)


def _page(title: str, figures: list[Figure], note: str) -> str:
    heading, foot = text(title, 15, bold=True), text(shortened(note, 80), 11, fill=FAINT_INK)
    return stacked([heading, *figures, foot], 14).on("#fff", 16).svg("Benchmark")
