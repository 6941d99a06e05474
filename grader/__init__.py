"""An auto-grader for numerical and machine-learning courses."""

__version__ = "0.1.0"
