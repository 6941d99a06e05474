"""Makes every source of randomness in a guest follow the seed of the current check."""

import os
import random
from typing import Any

import numpy as np

from grader.libraries.support import seed_generators

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


class Seeds:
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
        self._seed_global = random.seed

    def reset(self, seed: int, namespace: dict[str, Any]) -> None:
        self._entropy.seed(seed + 1)
        self._seed_global(seed % 2**32)
        seed_generators(seed)
        # Each check finds the generators that top-level code made as the first one did.
        for value in list(namespace.values()):
            if type(value) in _GENERATORS:
                first = self._first_states.setdefault(id(value), (value, _state(value)))[1]
                _restore(value, first)


def _state(generator: Any) -> Any:
    return getattr(generator, "bit_generator", generator).__getstate__()


def _restore(generator: Any, state: Any) -> None:
    getattr(generator, "bit_generator", generator).__setstate__(state)
