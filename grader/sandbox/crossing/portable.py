"""A function argument that runs in the student's process, and so costs no round trips."""

import functools
import pickle
from collections.abc import Callable
from typing import Any

import numpy as np


class Portable:
    """A numpy function with some of its arguments filled in, as by `functools.partial`.

    It travels as numpy's name for it and plain data, so none of a test's code goes along.
    """

    def __init__(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
        name = getattr(function, "__name__", "")
        if not any(vars(module).get(name) is function for module in (np, np.linalg)):
            raise TypeError("Portable takes a function of np or np.linalg. Pass others as is.")
        if any(np.asarray(value).dtype == object for value in (*args, *kwargs.values())):
            raise TypeError("Portable fills in only numbers, strings and arrays.")
        self.partial = functools.partial(function, *args, **kwargs)
        # Only the guest ever unpickles this.
        self.pickled = pickle.dumps(self.partial)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.partial(*args, **kwargs)
