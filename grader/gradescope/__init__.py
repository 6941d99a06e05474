"""Gradescope's autograder: `archive` makes the zip, and `__main__` is what runs on the platform."""
