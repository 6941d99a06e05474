"""matplotlib, with nobody watching."""

import sys

from grader.libraries.model import Support


def _skip_pauses() -> None:
    """An animation's pauses must not cost the student's time."""
    vars(sys.modules["matplotlib.pyplot"]).update(pause=lambda *_args, **_kwargs: None)


SUPPORT = Support(
    "matplotlib.pyplot",
    prepare=_skip_pauses,
    held_by_tests=("matplotlib.figure.FigureBase", "matplotlib.axes.Axes"),
)
