"""What the guest sets up around student code: output, seeds and observations.

All of this shares a process with student code, so it catches honest mistakes only.
"""

import builtins
import contextlib
import functools
import importlib
import inspect
import io
import os
import random
import sys
from collections.abc import Iterator
from types import FrameType, ModuleType
from typing import Any

import numpy as np

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def shield(*modules: ModuleType) -> None:
    """Give them their own builtins and numpy, so that a student's patch breaks only their code."""
    numpy = ModuleType("numpy")
    vars(numpy).update(vars(np))
    for module in modules:
        names = vars(module)
        names.update(vars(builtins) | names | ({"np": numpy} if "np" in names else {}))


class Output(io.TextIOBase):
    """Standard output and error. It keeps the start of what one request prints."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._room = 0
        self.buffer = sys.stdout.buffer

    def install(self) -> None:
        vars(builtins).update(print=self._print, display=self._print)
        errors = Output()
        vars(sys).update(stdout=self, __stdout__=self, stderr=errors, __stderr__=errors)

    def _print(self, *values: Any, file: Any = None, **options: Any) -> None:
        # Formatting arrays that nobody will read must not use up a student's time.
        if self._room > 0 or not isinstance(file or sys.stdout, Output):
            # The real one, which `shield` has kept.
            print(*values, file=file, **options)

    def keep(self, characters: int) -> None:
        self._parts = []
        self._room = characters

    def kept(self) -> str:
        return "".join(self._parts)

    def write(self, text: str) -> int:
        if self._room > 0:
            self._parts.append(text[: self._room])
            self._room -= len(text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self.buffer.fileno()

    def reconfigure(self, **_options: Any) -> None:
        """Scripts written on Windows often call this."""

    def close(self) -> None:
        """It outlives any one function."""


class Seeds:
    """Makes every source of randomness follow the seed of the current check."""

    def __init__(self) -> None:
        self._entropy = random.Random(0)
        self._first_states: dict[int, tuple[Any, Any]] = {}
        seed_as_asked = random.Random.seed

        def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
            seed_as_asked(generator, self._entropy.getrandbits(128) if a is None else a, version)

        # numpy's unseeded generators draw from `secrets`, which draws from `random._urandom`.
        vars(random).update(_urandom=self._entropy.randbytes)
        vars(os).update(urandom=self._entropy.randbytes)
        setattr(random.Random, "seed", seed)  # noqa: B010
        vars(random).update(seed=vars(random)["_inst"].seed)
        self._seed_globals = random.seed, np.random.seed

    def reset(self, seed: int, namespace: dict[str, Any]) -> None:
        self._entropy.seed(seed + 1)
        for seed_global in self._seed_globals:
            seed_global(seed % 2**32)
        # Each check finds the generators that top-level code made as the first one did.
        for value in list(namespace.values()):
            if type(value) in _GENERATORS:
                first = self._first_states.setdefault(id(value), (value, _state(value)))[1]
                _restore(value, first)


def _state(generator: Any) -> Any:
    return getattr(generator, "bit_generator", generator).__getstate__()


def _restore(generator: Any, state: Any) -> None:
    getattr(generator, "bit_generator", generator).__setstate__(state)


def restore_old_aliases() -> None:
    """Up to numpy 1.23, these were Python's own types under another name."""
    aliases = {kind.__name__: kind for kind in (int, float, complex, object, str)}
    vars(sys.modules["numpy"]).update(aliases, asscalar=lambda array: array.item())


def numeric_defaults(function: Any) -> list[float | None]:
    """For each parameter, its default if that is a number."""
    try:
        defaults = [each.default for each in inspect.signature(function).parameters.values()]
        return [float(d) if isinstance(d, int | float | np.number) else None for d in defaults]
    except (TypeError, ValueError):
        return []


def watch_calls(dotted_name: str, used: set[str]) -> None:
    """Add `dotted_name` to `used` whenever that function is called, under any alias."""
    package = dotted_name.partition(".")[0]
    owner_name, _, attribute = dotted_name.rpartition(".")
    owner = importlib.import_module(package)
    for part in owner_name.split(".")[1:]:
        owner = getattr(owner, part, None) or importlib.import_module(f"{owner.__name__}.{part}")
    original = getattr(owner, attribute)

    def watch(function: Any) -> Any:
        @functools.wraps(function)
        def watched(*args: Any, **kwargs: Any) -> Any:
            used.add(dotted_name)
            return function(*args, **kwargs)

        vars(watched).update(is_watched=True)
        return watched

    if isinstance(original, type):
        setattr(original, "__init__", watch(original.__init__))  # type: ignore[misc]  # noqa: B010
        return
    replacement = watch(original)
    setattr(owner, attribute, replacement)
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == package:
            aliases = [alias for alias, value in vars(module).items() if value is original]
            vars(module).update(dict.fromkeys(aliases, replacement))


@contextlib.contextmanager
def counting_lines(observations: dict[str, Any]) -> Iterator[None]:
    """Count the Python lines that run: a measure of looping that a busy machine cannot change."""
    lines = 0

    def trace(_frame: FrameType, _event: str, _argument: Any) -> Any:
        nonlocal lines
        lines += 1
        return trace

    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(None)
        observations["lines"] = lines
