"""Chooses an axis on which every curve can be seen, however far one of them runs away."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

_MAX_STEPS = 5
# On a linear axis, a curve lies flat beside one that is this many times larger.
_DWARFED = 1e3
# On a linear axis, the start of a curve lies flat if the curve grows by this factor.
_RUNAWAY = 1e6
# Beyond these sizes, a difference of two floats may overflow or vanish.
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
    return _symmetric_log(low, high, linear_below=least_peak if dwarfed else max(smallest, 1))


def _linear(low: float, high: float, *, whole: bool) -> Axis:
    peak = max(-low, high)
    if high - low <= max(peak * 1e-6, _TINY):
        margin = peak / 2 if peak > _TINY else 1
        low, high = low - margin, high + margin
    values = _round_values(low, high, least_step=1 if whole else 0)
    start, span = values[0], values[-1] - values[0]
    ticks = [((tick - start) / span, _label(tick)) for tick in values]
    return Axis(lambda value: (value - start) / span, ticks, logarithmic=False)


def _symmetric_log(low: float, high: float, *, linear_below: float) -> Axis:
    """Powers of ten on both sides of zero, with a linear stretch between them."""
    first = math.floor(math.log10(linear_below))
    unit = 10.0**first

    def decades(value: float) -> float:
        if abs(value) < unit:
            return value / unit
        return math.copysign(math.log10(abs(value)) - first + 1, value)

    def label(tick: int) -> str:
        size = _power_label(abs(tick) + first - 1)
        return "0" if tick == 0 else size if tick > 0 else f"−{size}"

    return _logarithmic(low, high, decades, label)


def _logarithmic(
    low: float, high: float, decades: Callable[[float], float], label: Callable[[int], str]
) -> Axis:
    start, end = math.floor(decades(low)), math.ceil(decades(high))
    if start == end:
        start, end = start - 1, end + 1
    values = (
        round(tick) for tick in _round_values(start, end, least_step=1) if start <= tick <= end
    )
    ticks = [((tick - start) / (end - start), label(tick)) for tick in values]
    return Axis(lambda value: (decades(value) - start) / (end - start), ticks, logarithmic=True)


def _round_values(low: float, high: float, *, least_step: float) -> list[float]:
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
