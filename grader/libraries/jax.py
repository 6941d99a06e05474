"""JAX's arrays and random keys. It has no global generator."""

import importlib
from typing import Any

import numpy as np

from grader.libraries.model import Form, Support

_KEY = "key"


def _jax() -> Any:
    return importlib.import_module("jax")


def _parts(array: Any) -> tuple[Any, ...] | None:
    jax = _jax()
    # A tracer has no numbers yet.
    if isinstance(array, jax.core.Tracer):
        return None
    if jax.dtypes.issubdtype(array.dtype, jax.dtypes.prng_key):
        return np.asarray(jax.random.key_data(array)), _KEY, str(jax.random.key_impl(array))
    return _as_array(array), array.dtype.name, bool(array.weak_type)


def _as_array(array: Any) -> Any:
    jax = _jax()
    if jax.dtypes.issubdtype(array.dtype, jax.dtypes.prng_key):
        array = jax.random.key_data(array)
    numbers = np.asarray(array)
    # numpy itself has no bfloat16.
    return numbers if numbers.dtype.isbuiltin == 1 else numbers.astype(np.float32)


def _build(numbers: Any, dtype: str, detail: Any) -> Any:
    jax = _jax()
    if type(numbers) is not np.ndarray:
        raise TypeError("not an array")
    if dtype == _KEY:
        return jax.random.wrap_key_data(numbers, impl=detail)
    if detail and not numbers.ndim:
        return jax.numpy.asarray(numbers.item())
    # Unlike `asarray`, this compiles nothing.
    return jax.device_put(numbers.astype(jax.numpy.dtype(dtype)))


def _conform(value: Any, like: Any) -> Any:
    return _jax().numpy.asarray(value)


SUPPORT = Support("jax", (Form("jax.Array", _parts, _build, _as_array, _conform),))
