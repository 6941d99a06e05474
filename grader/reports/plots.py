"""Lays a plot out for the SVG template."""

from itertools import groupby
from typing import NamedTuple

from grader.reports.axes import Axis, choose_axis
from grader.result import Plot, Series

_WIDTH, _HEIGHT = 400, 240
_TOP, _BOTTOM = 10, _HEIGHT - 26
_CHARACTER_WIDTH = 7.5
_SYMBOL_GAPS = 12

# SVG paths that outline a point. The first is the largest, so that equal curves both show.
_SYMBOLS = (
    "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
    "m-2.5-2.5h5v5h-5z",
    "m0-5l4.5 8h-9z",
    "m-4-4l8 8m0-8l-8 8",
    "m0-5l5 5l-5 5l-5-5z",
    "m-5 0h10m-5-5v10",
)


class Curve(NamedTuple):
    label: str
    # Picks the colour and the dashes.
    style: int
    symbol: str
    line: str
    symbols: str


class Figure(NamedTuple):
    plot: Plot
    x: Axis
    y: Axis
    x_ticks: list[tuple[int, str]]
    y_ticks: list[tuple[int, str]]
    curves: list[Curve]
    left: int
    right: int
    top: int = _TOP
    bottom: int = _BOTTOM
    width: int = _WIDTH
    height: int = _HEIGHT


def lay_out(plot: Plot) -> Figure | None:
    """None when there is no point to draw."""
    drawn = [series for series in plot.series if series.x and series.y]
    if not drawn:
        return None
    x, y = choose_axis([s.x for s in drawn]), choose_axis([s.y for s in drawn])
    left = round(10 + _CHARACTER_WIDTH * max(len(label) for _, label in y.ticks))
    right = round(_WIDTH - 6 - _CHARACTER_WIDTH * len(x.ticks[-1][1]) / 2)
    width, height = right - left, _BOTTOM - _TOP

    def curve(index: int, series: Series) -> Curve:
        places = (
            f"{left + width * x.place(a):.1f} {_BOTTOM - height * y.place(b):.1f}"
            for a, b in zip(series.x, series.y, strict=False)
        )
        points = [point for point, _ in groupby(places)]
        style = index % len(_SYMBOLS)
        last = len(points) - 1
        chosen = {points[round(last * n / _SYMBOL_GAPS)] for n in range(_SYMBOL_GAPS + 1) if points}
        symbols = "".join(f"M{point}{_SYMBOLS[style]}" for point in sorted(chosen))
        label = series.label if points else f"{series.label} (no finite values)"
        return Curve(label, style, _SYMBOLS[style], " ".join(points), symbols)

    x_ticks = [(round(left + width * place), label) for place, label in x.ticks]
    crowded = _CHARACTER_WIDTH * max(len(label) + 1 for _, label in x_ticks) * len(x_ticks) > width
    return Figure(
        plot=plot,
        x=x,
        y=y,
        x_ticks=x_ticks[:: 2 if crowded else 1],
        y_ticks=[(round(_BOTTOM - height * place), label) for place, label in y.ticks],
        curves=[curve(index, series) for index, series in enumerate(plot.series)],
        left=left,
        right=right,
    )
