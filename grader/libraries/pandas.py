"""pandas' tables, with their indexes, categories, intervals, times and missing values."""

import contextlib
import datetime
import importlib
from typing import Any

import numpy as np

from grader.libraries.model import Form, Support, only

MISSING_VALUES = ("pandas.api.typing.NAType", "pandas.api.typing.NaTType")
_LONGEST_RANGE = 2**24


def _pd() -> Any:
    return importlib.import_module("pandas")


def _values(column: Any) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _column(values: Any, index: Any = None) -> Any:
    """pandas would repeat a single value, and iterate over a handle."""
    if not issubclass(type(values), (np.ndarray, _pd().api.extensions.ExtensionArray)):
        raise TypeError("not a column")
    if values.ndim != 1 or (index is not None and len(values) != len(_labels(index))):
        raise ValueError("a column does not fit the index")
    return values


def _labels(index: Any) -> Any:
    if not issubclass(type(index), _pd().Index):
        raise TypeError("not an index")
    return index


def _series(values: Any, index: Any, name: Any) -> Any:
    return _pd().Series(_column(values, index), index, values.dtype, name, copy=False)


def _table_parts(table: Any) -> tuple[Any, ...]:
    return [_values(column) for _, column in table.items()], table.index, table.columns


def _table(columns: Any, index: Any, labels: Any) -> Any:
    # By position, since labels may occur twice in either direction.
    rows = _pd().RangeIndex(len(_labels(index)))
    table = _pd().DataFrame({n: _series(one, rows, n) for n, one in enumerate(columns)}, rows)
    table.index, table.columns = index, _labels(labels)
    return table


def _range_index(start: int, stop: int, step: int, name: Any) -> Any:
    if range(start, stop, step)[_LONGEST_RANGE:]:
        raise ValueError("too long")
    return _pd().RangeIndex(start, stop, step, name=name)


def _multi_index(levels: Any, codes: Any, names: Any) -> Any:
    levels, codes = list(map(_labels, levels)), list(map(_column, codes))
    return _pd().MultiIndex(levels, codes, names=names, verify_integrity=True)


def _index(values: Any, name: Any, frequency: str | None) -> Any:
    index = _pd().Index(_column(values), values.dtype, name=name, tupleize_cols=False)
    # The name of a frequency with holidays of its own does not say all of it.
    with contextlib.suppress(ValueError):
        if frequency and values.dtype.kind in "Mm":
            index.freq = frequency
    return index


def _zone(zone: Any) -> Any:
    """By its key, so that pandas takes the kind of zone that it would have taken itself."""
    if not issubclass(type(zone), datetime.tzinfo):
        raise TypeError("not a time zone")
    return getattr(zone, "key", zone)


def _in_zone(times: Any, zone: Any) -> Any:
    if zone is None:
        return times
    # pandas makes such a time, but raises once it is read.
    years = np.asarray(times.year)
    if ((years <= datetime.MINYEAR) | (years >= datetime.MAXYEAR)).any():
        raise ValueError("no zone is known for that year")
    return times.tz_localize("UTC").tz_convert(_zone(zone))


def _times_parts(times: Any) -> tuple[Any, ...]:
    return np.asarray(times if times.tz is None else times.tz_convert(None)), _told(times.tz)


def _told(zone: Any) -> Any:
    """UTC for one of dateutil's, which has neither a key nor one offset."""
    is_known = zone is None or hasattr(zone, "key") or hasattr(zone, "zone")
    return zone if is_known or zone.utcoffset(None) is not None else datetime.UTC


def _masked(name: str) -> Form:
    def parts(array: Any) -> tuple[Any, ...]:
        return array.to_numpy(array.dtype.numpy_dtype, na_value=0), array.isna()

    return Form(
        f"pandas.arrays.{name}",
        parts,
        lambda values, mask: getattr(_pd().arrays, name)(_column(values), mask),
        np.asarray,
    )


def _dtype_parts(dtype: Any) -> tuple[Any, ...]:
    if isinstance(dtype, _pd().DatetimeTZDtype):
        return dtype.unit, _told(dtype.tz)
    return (dtype.name, None)


def _dtype(name: str, zone: Any) -> Any:
    if zone is not None:
        return _pd().DatetimeTZDtype(name, _zone(zone))
    # A zone in a name could be the path of any file.
    if "/" in name or "\\" in name or len(name) > 100:
        raise ValueError("not a dtype")
    return _pd().api.types.pandas_dtype(name)


def _any_array(values: Any, dtype: Any) -> Any:
    if not issubclass(type(dtype), _pd().api.extensions.ExtensionDtype):
        raise TypeError("not a dtype")
    return _pd().array(_column(values), dtype, copy=False)


def _overwrite(old: Any, new: Any) -> None:
    """As pandas' own methods do with `inplace=True`."""
    old._update_inplace(new)


_FORMS = (
    Form(
        "pandas.Series",
        lambda series: (_values(series), series.index, series.name),
        _series,
        np.asarray,
        overwrite=_overwrite,
    ),
    Form("pandas.DataFrame", _table_parts, _table, np.asarray, overwrite=_overwrite),
    Form(
        "pandas.RangeIndex",
        lambda index: (index.start, index.stop, index.step, index.name),
        _range_index,
        np.asarray,
        unfolded_bytes=lambda index: 8 * len(index),
    ),
    Form(
        "pandas.MultiIndex",
        lambda index: (tuple(index.levels), tuple(index.codes), tuple(index.names)),
        _multi_index,
        np.asarray,
    ),
    Form(
        "pandas.Index",
        lambda index: (_values(index), index.name, getattr(index, "freqstr", None)),
        _index,
        np.asarray,
    ),
    Form(
        "pandas.Categorical",
        lambda array: (array.codes, array.dtype),
        lambda codes, dtype: _pd().Categorical.from_codes(_column(codes), dtype=dtype),
        np.asarray,
    ),
    Form(
        "pandas.arrays.DatetimeArray",
        _times_parts,
        lambda times, zone: _in_zone(_pd().array(_column(times)), zone),
        np.asarray,
    ),
    Form(
        "pandas.arrays.TimedeltaArray",
        lambda spans: (np.asarray(spans),),
        lambda spans: _pd().array(_column(spans)),
        np.asarray,
    ),
    Form(
        "pandas.arrays.PeriodArray",
        lambda periods: (periods.asi8, periods.dtype),
        lambda ordinals, dtype: _pd().arrays.PeriodArray(_column(ordinals), dtype),
        np.asarray,
    ),
    Form(
        "pandas.arrays.IntervalArray",
        lambda array: (array.left, array.right, array.closed),
        lambda left, right, closed: _pd().arrays.IntervalArray.from_arrays(
            _labels(left), _labels(right), closed
        ),
        np.asarray,
    ),
    *map(_masked, ("IntegerArray", "FloatingArray", "BooleanArray")),
    Form(
        "pandas.arrays.NumpyExtensionArray",
        lambda array: (np.asarray(array), array.dtype if array.dtype.kind == "O" else None),
        lambda values, dtype: (
            _any_array(values, dtype)
            if isinstance(dtype, _pd().StringDtype)
            else _pd().arrays.NumpyExtensionArray(_column(values))
        ),
        np.asarray,
    ),
    Form(
        "pandas.api.extensions.ExtensionArray",
        lambda array: (np.asarray(array, object), array.dtype),
        _any_array,
        np.asarray,
    ),
    Form(
        "pandas.CategoricalDtype",
        lambda dtype: (dtype.categories, dtype.ordered),
        lambda names, ordered: _pd().CategoricalDtype(
            None if names is None else _labels(names), ordered
        ),
    ),
    Form("pandas.api.extensions.ExtensionDtype", _dtype_parts, _dtype),
    Form("pandas.api.typing.NAType", lambda _: (), lambda: _pd().NA, cost=1),
    Form("pandas.api.typing.NaTType", lambda _: (), lambda: _pd().NaT, cost=1),
    Form(
        "pandas.Timestamp",
        lambda moment: (moment.asm8, _told(moment.tz)),
        lambda moment, zone: _in_zone(_pd().Timestamp(only(np.datetime64, moment)), zone),
        cost=10,
    ),
    Form(
        "pandas.Timedelta",
        lambda span: (span.asm8,),
        lambda span: _pd().Timedelta(only(np.timedelta64, span)),
        cost=10,
    ),
    Form(
        "pandas.Period",
        lambda period: (period.ordinal, period.freqstr),
        lambda ordinal, frequency: _pd().Period(ordinal=ordinal, freq=frequency),
        cost=10,
    ),
    Form(
        "pandas.Interval",
        lambda interval: (interval.left, interval.right, interval.closed),
        lambda *parts: _pd().Interval(*parts),
        cost=10,
    ),
)

SUPPORT = Support("pandas", _FORMS)
