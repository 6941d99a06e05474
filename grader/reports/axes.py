"""Chooses an axis on which every curve can be seen, however far one of them runs away."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

_MAX_STEPS = 5
# A curve that is this much smaller than another lies flat on a linear axis.
_DWARFED = 1e3
# So does the start of a single curve that grows by this much.
_RUNAWAY = 1e6
# Beyond these, differences overflow or vanish.
_HUGE, _TINY = 1e100, 1e-300


class Axis(NamedTuple):
    # From a value to its place: 0 at the axis' start and 1 at its end.
    place: Callable[[float], float]
    ticks: list[tuple[float, str]]
    logarithmic: bool


def choose_axis(curves: Sequence[Sequence[float]]) -> Axis:
    """`curves` holds each curve's values along this axis: finite, and at least one each."""
    low, high = min(map(min, curves)), max(map(max, curves))
    peak = max(-low, high)
    peaks = (max(map(abs, curve)) for curve in curves)
    least_peak = min((p for p in peaks if p > _TINY), default=peak)
    smallest = min(min(map(abs, curve)) for curve in curves)
    dwarfed = peak > _DWARFED * least_peak
    if not dwarfed and peak <= min(_RUNAWAY * max(smallest, 1), _HUGE):
        return _linear(low, high, whole=all(v % 1 == 0 for curve in curves for v in curve))
    if low > 0:
        return _logarithmic(low, high, math.log10, _power_label)
    return _mirrored(low, high, linear_below=least_peak if dwarfed else max(smallest, 1))


def _linear(low: float, high: float, *, whole: bool) -> Axis:
    peak = max(-low, high)
    if high - low <= max(peak * 1e-6, _TINY):
        margin = peak / 2 if peak > _TINY else 1
        low, high = low - margin, high + margin
    marks = _marks(low, high, least_step=1 if whole else 0)
    start, span = marks[0], marks[-1] - marks[0]
    ticks = [((mark - start) / span, _label(mark)) for mark in marks]
    return Axis(lambda value: (value - start) / span, ticks, logarithmic=False)


def _mirrored(low: float, high: float, *, linear_below: float) -> Axis:
    """Powers of ten on both sides of zero, with a linear stretch between them."""
    first = math.floor(math.log10(linear_below))
    unit = 10.0**first

    def decades(value: float) -> float:
        if abs(value) < unit:
            return value / unit
        return math.copysign(math.log10(abs(value)) - first + 1, value)

    def label(mark: int) -> str:
        size = _power_label(abs(mark) + first - 1)
        return "0" if mark == 0 else size if mark > 0 else f"−{size}"

    return _logarithmic(low, high, decades, label)


def _logarithmic(
    low: float, high: float, decades: Callable[[float], float], label: Callable[[int], str]
) -> Axis:
    start, end = math.floor(decades(low)), math.ceil(decades(high))
    if start == end:
        start, end = start - 1, end + 1
    marks = (round(mark) for mark in _marks(start, end, least_step=1) if start <= mark <= end)
    ticks = [((mark - start) / (end - start), label(mark)) for mark in marks]
    return Axis(lambda value: (decades(value) - start) / (end - start), ticks, logarithmic=True)


def _marks(low: float, high: float, *, least_step: float) -> list[float]:
    """Round numbers at equal steps that enclose the range."""
    rough = max((high - low) / _MAX_STEPS, least_step)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= rough)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _label(value: float) -> str:
    plain = f"{value:.9g}"
    if abs(value) >= 1e6 or "e" in plain:
        digits, power = f"{value:.8e}".split("e")
        plain = f"{digits.rstrip('0').rstrip('.')}e{int(power)}"
    return plain.replace("-", "−")


def _power_label(power: int) -> str:
    return _label(10.0**power) if abs(power) < 4 else f"1e{power}".replace("-", "−")
