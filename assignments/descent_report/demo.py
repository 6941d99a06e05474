"""Lets a handout run from top to bottom while some of its functions are still blank."""

import traceback
from contextlib import contextmanager


@contextmanager
def demo():
    """Run a block of examples. If it reaches a blank function, say which and carry on."""
    try:
        yield
    except NotImplementedError as error:
        blank = traceback.extract_tb(error.__traceback__)[-1].name
        print(f"Write {blank} first, then run this cell again.")
