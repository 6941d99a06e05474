"""Runs our test files inside the student's interpreter, as the peers do, on the same data.

It stands in for `grader` and `pytest`, so that no peer pays for importing them.
"""

import copy
import hashlib
import importlib
import inspect
import sys
from types import SimpleNamespace

import numpy as np


def expect(actual, expected, *, rtol=1e-7, atol=1e-9, what=""):
    if isinstance(expected, tuple):
        assert len(actual) == len(expected)
        return tuple(
            expect(*pair, rtol=rtol, atol=atol) for pair in zip(actual, expected, strict=True)
        )
    assert np.shape(actual) == np.shape(expected)
    assert np.allclose(actual, expected, rtol=rtol, atol=atol)
    return np.asarray(actual)


def keeps_arguments(function, *args):
    before = copy.deepcopy(args)
    function(*args, shared=True)
    np.testing.assert_equal(args, before)


def one_of(answer, *options):
    assert answer.strip().lower() in options


def fail(message, hint=None):
    raise AssertionError(message)


class Side:
    def __init__(self, names, reference=None, **tolerances):
        self.names, self.reference, self.tolerances = names, reference, tolerances

    def __call__(self, **tolerances):
        return Side(self.names, self.reference, **tolerances)

    def __getattr__(self, name):
        def call(*args, shared=False):
            expected = self.reference and getattr(self.reference, name)(*args)
            actual = self.names[name](*(args if shared else copy.deepcopy(args)))
            return expect(actual, expected, **self.tolerances) if self.reference else actual

        return call if callable(self.names[name]) else self.names[name]


def unchanged(*_args, **_kwargs):
    return lambda function: function


def run(key, seed, names):
    """`key` is "file::test[parameter]", and `names` is the student's namespace."""
    sys.modules["grader"] = SimpleNamespace(
        check=unchanged,
        curves=None,
        expect=expect,
        shaped=lambda value, like: expect(value, like, atol=1e300),
        keeps_arguments=keeps_arguments,
        one_of=one_of,
        fail=fail,
        # The peers skip the further calls that we make past a cap in the student's code.
        own_limits=lambda *_, **__: [],
        choice=lambda answer, right, **_: one_of(answer, right),
    )
    sys.modules.setdefault("pytest", SimpleNamespace(mark=SimpleNamespace(parametrize=unchanged)))
    file, _, case = key.partition(".py::")
    name, _, parameter = case.rstrip("]").partition("[")
    test = getattr(importlib.import_module(f"ours_{file}"), name)
    reference = Side(vars(importlib.import_module("reference")))
    entropy = int.from_bytes(hashlib.sha256(repr((seed, key)).encode()).digest()[:16])
    fixtures = {"student": Side(names), "reference": reference, "compare": Side(names, reference)}
    fixtures["rng"] = np.random.default_rng(entropy)
    test(*(fixtures.get(fixture, parameter) for fixture in inspect.signature(test).parameters))
