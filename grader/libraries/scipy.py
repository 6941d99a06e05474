"""scipy's sparse matrices."""

import importlib
import math
from typing import Any

import numpy as np

from grader.libraries.model import Form, Support, only

# Each format takes memory for a matrix's rows, columns or diagonals, however few its entries are.
_LONGEST_SIDE = {"coo": 2**62, "dok": 2**62, "lil": 2**20}
_MOST_ENTRIES = 2**24
_LIST_BYTES = 64
_LONGEST_SIDE |= dict.fromkeys(("csr", "csc", "bsr", "dia"), _MOST_ENTRIES)


def _parts(matrix: Any) -> tuple[Any, ...]:
    entries = matrix.tocoo()
    places = getattr(entries, "coords", None) or (entries.row, entries.col)
    return entries.data, tuple(places), matrix.shape, matrix.format


def _builder(class_name: str) -> Any:
    def build(data: Any, places: Any, shape: Any, layout: str) -> Any:
        sparse = importlib.import_module("scipy.sparse")
        data, places = only(np.ndarray, data), tuple(only(np.ndarray, one) for one in places)
        if max(shape) > _LONGEST_SIDE[layout]:
            raise ValueError("too large")
        # Of all formats, only this one checks that each entry lies inside the matrix.
        entries = getattr(sparse, class_name)((data, places), shape)
        if layout == "dia" and len(np.unique(places[0] - places[1])) * shape[1] > _MOST_ENTRIES:
            raise ValueError("too large")
        return entries.asformat(layout)

    return build


def _as_array(matrix: Any) -> Any:
    """One that is too large for that gives a row for each entry: its place, and then its value."""
    if math.prod(matrix.shape) <= _MOST_ENTRIES:
        return matrix.toarray()
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    entries.eliminate_zeros()
    data, places, shape, _ = _parts(entries)
    return np.vstack([np.column_stack([*places, data])[np.lexsort(places)], [*shape, 0]])


def _unfolded_bytes(matrix: Any) -> int:
    arrays = (one for one in vars(matrix).values() if type(one) is np.ndarray)
    held = sum(one.size * (_LIST_BYTES if one.dtype == object else one.itemsize) for one in arrays)
    # It is made dense only while it is compared, so a byte for each entry is enough.
    entries = math.prod(matrix.shape)
    return int(held + (entries if entries <= _MOST_ENTRIES else 0))


def _form(kind: str, class_name: str) -> Form:
    return Form(
        f"scipy.sparse.{kind}",
        _parts,
        _builder(class_name),
        _as_array,
        conform=lambda value, like: type(like)(value),
        noun="a sparse matrix",
        unfolded_bytes=_unfolded_bytes,
        overwrite=lambda old, new: vars(old).update(vars(type(old)(new))),
    )


SUPPORT = Support("scipy.sparse", (_form("spmatrix", "coo_matrix"), _form("sparray", "coo_array")))
