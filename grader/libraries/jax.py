"""JAX's arrays and random keys, and its transformations of a function on the other side.

It has no global generator.
"""

import functools
import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.libraries.model import Form, Support, Tracing, only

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
    jax, numbers = _jax(), only(np.ndarray, numbers)
    if dtype == _KEY:
        return jax.random.wrap_key_data(numbers, impl=detail)
    if detail and not numbers.ndim:
        return jax.numpy.asarray(numbers.item())
    # Unlike `asarray`, this compiles nothing.
    return jax.device_put(numbers.astype(getattr(jax.numpy, dtype).dtype))


def _is_traced(values: Any) -> bool:
    jax = _jax()
    return any(issubclass(type(one), jax.core.Tracer) for one in jax.tree.leaves(values))


def _split(values: Any, is_chosen: Callable[[Any], bool]) -> tuple[list[Any], Callable[..., Any]]:
    """The chosen leaves, and a function that gives `values` with others in their places."""
    leaves, structure = _jax().tree.flatten(values)
    choices = list(map(is_chosen, leaves))

    def join(chosen: Any) -> Any:
        others = iter(chosen)
        pairs = zip(leaves, choices, strict=True)
        return structure.unflatten([next(others) if is_new else leaf for leaf, is_new in pairs])

    return [leaf for leaf, is_new in zip(leaves, choices, strict=True) if is_new], join


def _is_array(value: Any) -> bool:
    return isinstance(value, _jax().Array)


def _has_derivative(value: Any) -> bool:
    jax = _jax()
    return _is_array(value) and bool(jax.dtypes.issubdtype(value.dtype, jax.numpy.inexact))


def _as_arrays(values: Any) -> Any:
    """JAX leaves some plain numbers as they are. Both sides must count the same arrays."""

    def as_array(leaf: Any) -> Any:
        is_number = isinstance(leaf, int | float | complex | np.ndarray | np.number)
        has_no_values = getattr(leaf, "dtype", None) == _jax().dtypes.float0
        return _jax().numpy.asarray(leaf) if is_number and not has_no_values else leaf

    return _jax().tree.map(as_array, values)


def _call(ask: Callable[[int, Any], Any], values: Any, order: int = 0) -> Any:
    """The next order's values are these and the cotangents of their result."""
    jax = _jax()
    arrays, join = _split(values, _is_array)

    def forward(*arrays: Any) -> Any:
        if not _is_traced(arrays):
            return ask(order, join(_as_arrays(arrays)))
        # `jit` and `vmap` need the result's shapes before there are any numbers.
        with jax.ensure_compile_time_eval():
            probe = ask(order, join([jax.numpy.ones(one.shape, one.dtype) for one in arrays]))
        like = jax.eval_shape(lambda: probe)
        return jax.pure_callback(
            lambda *numbers: ask(order, join(numbers)), like, *arrays, vmap_method="sequential"
        )

    def backward(arrays: Any, cotangents: Any) -> tuple[Any, ...]:
        arrays, upstream = _as_arrays(arrays), _split(_as_arrays(cotangents), _has_derivative)[0]
        found = iter(_call(ask, (join(arrays), upstream), order + 1))
        return tuple(next(found) if _has_derivative(one) else None for one in arrays)

    function = jax.custom_vjp(forward)
    function.defvjp(lambda *arrays: (function(*arrays), arrays), backward)
    return function(*arrays)


def _derivative(function: Callable[..., Any], order: int, values: Any) -> Any:
    if not order:
        return _as_arrays(function(*values[0], **values[1]))
    lower = functools.partial(_derivative, function, order - 1)
    inputs, join = _split(values[0], _has_derivative)
    _, pull_back = _jax().vjp(lambda *new: _split(lower(join(new)), _has_derivative)[0], *inputs)
    return list(pull_back(list(values[1])))


def _dispatch_at_once() -> None:
    """A callback must not start from another thread while this one is writing a message."""
    _jax().config.update("jax_cpu_enable_async_dispatch", False)


SUPPORT = Support(
    "jax",
    (Form("jax.Array", _parts, _build, _as_array, lambda value, _: _jax().numpy.asarray(value)),),
    prepare=_dispatch_at_once,
    tracing=Tracing(_is_traced, _call, _derivative),
)
