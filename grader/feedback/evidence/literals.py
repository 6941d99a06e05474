"""Values as Python source. It is always short, whatever student code has returned."""

from typing import Any

import numpy as np

from grader.sandbox import Handle

_SHOWN_ITEMS = 40
_SHOWN_CHARACTERS = 1500
_SHOWN_DIGITS = 10
_PASTED_ITEMS = 1000
_PASTED_CHARACTERS = 20_000
_DEEPEST = 6
_BIGGEST_INTEGER_BITS = 2000


def capped(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[:characters]} ..."


def shown(value: Any, decimals: int | None = None) -> str:
    """For reading: rounded, and cut short."""
    return capped(_Writer(_SHOWN_ITEMS, _SHOWN_DIGITS, decimals).write(value), _SHOWN_CHARACTERS)


def exact(value: Any) -> str | None:
    """For running: it gives `value` to the last bit. None if no short source does."""
    writer = _Writer(_PASTED_ITEMS, None)
    text = writer.write(value)
    return text if writer.is_complete and len(text) <= _PASTED_CHARACTERS else None


class _Writer:
    def __init__(self, items: int, digits: int | None, decimals: int | None = None) -> None:
        self.is_complete = True
        self._items = items
        self._room = 4 * items
        self._digits = digits
        self._decimals = decimals

    def write(self, value: Any, depth: int = 0) -> str:
        self._room -= 1
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float):
            return self._real(value)
        if isinstance(value, int) and value.bit_length() > _BIGGEST_INTEGER_BITS:
            return self._left_out("<a huge integer>")
        if isinstance(value, str | bytes) and len(value) > 5 * self._items:
            return self._left_out(f"{value[: 5 * self._items]!r} ...")
        if value is None or isinstance(value, int | complex | str | bytes):
            return repr(value)
        if isinstance(value, np.ndarray):
            return self._array(value, depth)
        if isinstance(value, list | tuple | set | frozenset | dict):
            return self._container(value, depth)
        if isinstance(value, Handle):
            return self._left_out(repr(value))
        if type(value).__module__.startswith("pandas") and hasattr(value, "index"):
            return self._labelled(value, depth)
        # The name of a function or class may be one from a hidden test.
        return self._left_out("<function>" if callable(value) else "<object>")

    def _left_out(self, text: str) -> str:
        self.is_complete = False
        return text

    def _real(self, value: float) -> str:
        if not np.isfinite(value):
            return str(value).replace("nan", "np.nan").replace("inf", "np.inf")
        value = round(value, self._decimals) if self._decimals else value
        return repr(float(f"{value:.{self._digits}g}") if self._digits else value)

    def _parts(self, items: Any, depth: int) -> list[str]:
        parts: list[str] = []
        for item in items:
            if len(parts) >= self._items or self._room <= 0 or depth > _DEEPEST:
                return [*parts, self._left_out("...")]
            parts.append(self.write(item, depth + 1))
        return parts

    def _container(self, value: Any, depth: int) -> str:
        if isinstance(value, dict):
            parts = self._parts((part for item in value.items() for part in item), depth)
            entries = (": ".join(parts[index : index + 2]) for index in range(0, len(parts), 2))
            return f"{{{', '.join(entries)}}}"
        parts = self._parts(value, depth)
        if isinstance(value, tuple):
            return f"({', '.join(parts)}{',' * (len(parts) == 1)})"
        if isinstance(value, list):
            return f"[{', '.join(parts)}]"
        return f"{{{', '.join(sorted(parts))}}}" if parts else "set()"

    def _array(self, array: np.ndarray[Any, Any], depth: int) -> str:
        is_usual = array.dtype in (float, int, bool, complex) or array.dtype.kind == "U"
        kind = "" if is_usual else f", dtype={array.dtype.name!r}"
        if not array.size:
            return f"np.empty({array.shape}, dtype={array.dtype.name!r})"
        if not array.ndim:
            return f"np.array({self.write(array.item(), depth + 1)}{kind})"
        if array.ndim == 1:
            return f"np.array({self._row(array, depth)}{kind})"
        return f"np.array({self._rows(array, depth)}{kind})"

    def _row(self, row: np.ndarray[Any, Any], depth: int) -> str:
        return self._container(row[: self._items + 1].tolist(), depth)

    def _rows(self, array: np.ndarray[Any, Any], depth: int) -> str:
        rows: list[str] = []
        for row in array:
            if self._room <= 0 or len(rows) >= self._items:
                rows.append(self._left_out("..."))
                break
            rows.append(self._row(row, depth) if row.ndim == 1 else self._rows(row, depth))
        return "[\n" + "".join(f"    {row},\n" for row in rows) + "]"

    def _labelled(self, value: Any, depth: int) -> str:
        index = self._row(value.index.to_numpy(), depth)
        if value.ndim == 1:
            return f"pd.Series({self._row(value.to_numpy(), depth)}, index={index})"
        first = value.iloc[: self._items + 1, : self._items + 1]
        columns = {label: column.tolist() for label, column in first.items()}
        return f"pd.DataFrame({self._container(columns, depth)}, index={index})"
