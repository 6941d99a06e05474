"""Errors that a user can act on."""


class GraderError(Exception):
    """A wrong call or a bad file. The message is one line that names the file and the cause."""


class UnreadableError(GraderError):
    """One submission cannot be read. Its grade is withheld and the class goes on."""


class AmbiguousError(GraderError):
    """One submission holds several files, and only a person can say which counts."""
