"""Finds the library that a value belongs to, and acts on all the libraries that are loaded."""

import functools
import sys
from typing import Any

from grader.libraries import matplotlib, numpy, pandas
from grader.libraries.model import Form

_SUPPORTED = [one.SUPPORT for one in (numpy, pandas, matplotlib)]
FORMS = {form.kind: form for one in _SUPPORTED for form in one.forms}


def loaded(dotted_name: str) -> Any:
    """What has that name, or None. It imports nothing."""
    package, *path = dotted_name.split(".")
    found: Any = sys.modules.get(package)
    for name in path:
        found = getattr(found, "__dict__", {}).get(name)
    return found


def form_of(value: Any) -> Form | None:
    """The first form of whose class `value` is an instance."""
    kind: Any = type(value)
    return _form_for(kind)


@functools.lru_cache(maxsize=1000)
def _form_for(kind: type) -> Form | None:
    return next(
        (form for name, form in FORMS.items() if issubclass(kind, loaded(name) or ())), None
    )


def is_array_like(value: Any) -> bool:
    form = form_of(value)
    return bool(form and form.as_array)


def as_array(value: Any) -> Any:
    """A table or another library's array as a numpy array, and any other value as it is."""
    form = form_of(value)
    return form.as_array(value) if form and form.as_array else value


def seed_generators(seed: int) -> None:
    for one in _SUPPORTED:
        if one.seed and one.module in sys.modules:
            one.seed(seed)


def prepare_libraries() -> None:
    for one in _SUPPORTED:
        if one.prepare and one.module in sys.modules:
            one.prepare()
