"""The guest's side of a stand-in: it takes the place of a student's function, under any alias."""

import contextlib
import copy
import functools
import inspect
from collections.abc import Mapping
from types import FunctionType
from typing import Any

import numpy as np

# The keyword under which a fitted stand-in passes on the student's names for its arguments.
PARAMETERS = "the student's parameters"
# A class or an object comes as a function that fetches it, under this key.
FETCHED = "what the reference has"

Namespace = dict[str, Any]


class StandInInstaller:
    def __init__(self, replacements: Mapping[str, Any], is_fitted: bool) -> None:
        self._replacements = {}
        for name, value in replacements.items():
            # An object that cannot be sent, such as an open connection, stands in for nothing.
            with contextlib.suppress(TypeError):
                is_fetched = type(value) is dict and FETCHED in value
                self._replacements[name] = value[FETCHED]() if is_fetched else value
        self._is_fitted = is_fitted
        self._installed: dict[int, Any] = {}

    def install(self, main: Namespace, modules: list[Namespace]) -> None:
        if not self._replacements:
            return
        # A file that `%run` has run keeps a namespace of its own.
        ran = (
            value.__globals__
            for value in main.values()
            if type(value) is FunctionType and value.__module__ == "__main__"
        )
        namespaces = list({id(names): names for names in (main, *modules, *ran)}.values())
        for name, replacement in self._replacements.items():
            for names in namespaces:
                own = names.get(name)
                if (name in names or names is main) and id(own) not in self._installed:
                    new = names[name] = self._in_place_of(own, replacement)
                    if callable(new):
                        self._installed[id(new)] = new
                    if isinstance(own, FunctionType | type):
                        _rebind(namespaces, own, new)

    def _in_place_of(self, own: Any, replacement: Any) -> Any:
        """`replacement`, callable with the parameter names of the student's `own` function."""
        is_function = type(replacement) is FunctionType
        if not (is_function and isinstance(inspect.unwrap(own), FunctionType)):
            return replacement
        signature_of_own = functools.cache(lambda: inspect.signature(own))

        def stand_in(*args: Any, **kwargs: Any) -> Any:
            if not (kwargs or self._is_fitted):
                return replacement(*args)
            signature = signature_of_own()
            bound = signature.bind(*args, **kwargs)
            given = [i for i, name in enumerate(signature.parameters) if name in bound.arguments]
            bound.apply_defaults()
            passed = bound.args[: max(given, default=-1) + 1]
            if not self._is_fitted:
                return replacement(*passed, **bound.kwargs)
            form = _result_of(own, args, kwargs)
            names = {PARAMETERS: list(signature.parameters)[: len(passed)]}
            return _in_form_of(form, replacement(*passed, **bound.kwargs, **names))

        return stand_in


def _rebind(namespaces: list[Namespace], old: Any, new: Any) -> None:
    for names in namespaces:
        names.update({alias: new for alias, value in names.items() if value is old})


def _result_of(own: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """On copies, and without using up random numbers: only its form is wanted."""
    state = np.random.get_state()
    try:
        args, kwargs = copy.deepcopy((args, kwargs))
        return own(*args, **kwargs)
    except Exception:
        return None
    finally:
        np.random.set_state(state)


def _in_form_of(form: Any, right: Any) -> Any:
    """The right values, laid out as the student's callers expect them."""
    if type(form) is tuple and type(right) is tuple and len(form) >= len(right):
        return (*map(_in_form_of, form, right), *form[len(right) :])
    if not isinstance(right, np.ndarray | np.number | float):
        return right
    if isinstance(form, np.ndarray) and form.size == np.size(right):
        is_same = np.squeeze(form).shape == np.squeeze(right).shape
        return np.reshape(right, form.shape).view(type(form)) if is_same else right
    if type(form) is tuple:
        for index, item in enumerate(form):
            if getattr(item, "size", 1) == np.size(right):
                return (*form[:index], _in_form_of(item, right), *form[index + 1 :])
    return right
