"""How to install a library that is missing."""

# Only well-known ones: under a guessed name, pip may fetch a stranger's package.
_SAME_NAME = "jax matplotlib networkx numba pandas scipy seaborn statsmodels sympy torch tqdm"
_PIP_NAMES = {name: name for name in _SAME_NAME.split()} | {
    "PIL": "pillow",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
}


def pip_name(library: str) -> str:
    """The usual name of an import name's package."""
    return _PIP_NAMES.get(library, library)


def how_to_install(library: str) -> str:
    """A sentence for a library's import name."""
    if name := _PIP_NAMES.get(library.partition(".")[0]):
        return f"Run `python -m pip install {name}`, or in a notebook `%pip install {name}`."
    return "Run `python -m pip install` with the name of its package."
