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
    if peak > _DWARFED * least_peak:
        return _logarithmic(low, high, linear_below=least_peak)
    if peak > min(_RUNAWAY * max(smallest, 1), _HUGE):
        return _logarithmic(low, high, linear_below=max(smallest, 1))
    return _linear(low, high, whole=all(v % 1 == 0 for curve in curves for v in curve))


def _linear(low: float, high: float, *, whole: bool) -> Axis:
    peak = max(-low, high)
    if high - low <= max(peak * 1e-6, _TINY):
        margin = peak / 2 if peak > _TINY else 1
        low, high = low - margin, high + margin
    marks = _marks(low, high, least_step=1 if whole else 0)
    start, span = marks[0], marks[-1] - marks[0]
    ticks = [((mark - start) / span, _label(mark)) for mark in marks]
    return Axis(lambda value: (value - start) / span, ticks, logarithmic=False)


def _logarithmic(low: float, high: float, *, linear_below: float) -> Axis:
    """Powers of ten. Where values reach zero or below, they mirror around a linear stretch."""
    zero = math.floor(math.log10(low if low > 0 else linear_below)) - 1
    unit = 10.0 ** (zero + 1)

    def decades(value: float) -> float:
        if abs(value) < unit:
            return value / unit
        return math.copysign(math.log10(abs(value)) - zero, value)

    def label(mark: float) -> str:
        if low <= 0 and mark == 0:
            return "0"
        power = round(abs(mark)) + zero
        size = _label(10.0**power) if abs(power) < 4 else f"1e{power}".replace("-", "−")
        return size if mark >= 0 else f"−{size}"

    # On a purely logarithmic axis, the ticks fall on round powers.
    shift = zero if low > 0 else 0
    first, last = decades(low) + shift, decades(high) + shift
    marks = [mark - shift for mark in _marks(first, max(last, first + 1), least_step=1)]
    start, span = marks[0], marks[-1] - marks[0]
    ticks = [((mark - start) / span, label(mark)) for mark in marks]
    return Axis(lambda value: (decades(value) - start) / span, ticks, logarithmic=True)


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
