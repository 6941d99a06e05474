"""pandas' tables and columns."""

import math
from typing import Any

import numpy as np

from grader.libraries.model import Form, Support


def _series(values: Any, index: Any, name: Any) -> Any:
    import pandas as pd

    _require_columns([values], index)
    return pd.Series(values, index=index, name=name)


def _table_parts(table: Any) -> tuple[Any, ...]:
    columns = [column.to_numpy() for _, column in table.items()]
    return columns, table.index.to_numpy(), list(table.columns)


def _table(columns: Any, index: Any, labels: Any) -> Any:
    import pandas as pd

    _require_columns(columns, index)
    return pd.DataFrame(dict(enumerate(columns)), index=index).set_axis(labels, axis="columns")


def _require_columns(columns: Any, index: Any) -> None:
    if any(type(one) is not np.ndarray or one.shape != index.shape for one in columns):
        raise ValueError("a column does not fit the index")


def _values(column: Any) -> tuple[Any, ...]:
    return (np.asarray(column),)


SUPPORT = Support(
    "pandas",
    (
        Form(
            "pandas.Series",
            lambda series: (series.to_numpy(), series.index.to_numpy(), series.name),
            _series,
            np.asarray,
        ),
        Form("pandas.DataFrame", _table_parts, _table, np.asarray),
        Form("pandas.Index", _values, lambda values: values, np.asarray),
        Form("pandas.api.extensions.ExtensionArray", _values, lambda values: values),
        Form("pandas.api.typing.NAType", lambda _: (), lambda: math.nan),
        Form("pandas.api.typing.NaTType", lambda _: (), lambda: math.nan),
        Form("pandas.Timestamp", lambda moment: (str(moment),), str),
    ),
)
