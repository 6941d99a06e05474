"""numpy. Its arrays are what the other libraries' forms are made of, so the codec has those."""

import sys

import numpy as np

from grader.libraries.model import Support

# Taken now, since student code may replace it.
_seed = np.random.seed


def _take_buffers() -> None:
    """BLAS takes them at first use, which would count against the student's memory."""
    np.linalg.eigvalsh(np.ones((64, 64)) @ np.ones((64, 64)))


def restore_old_aliases() -> None:
    """Up to numpy 1.23, these were Python's own types under another name."""
    aliases = {kind.__name__: kind for kind in (int, float, complex, object, str)}
    vars(sys.modules["numpy"]).update(aliases, asscalar=lambda array: array.item())


SUPPORT = Support("numpy", seed=lambda seed: _seed(seed % 2**32), prepare=_take_buffers)
