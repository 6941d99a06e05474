"""Grade files, made from result records."""

from grader.exports.formats import export
from grader.exports.model import Exported, Format, LeftOut
from grader.exports.plain import grades_csv, grades_json

__all__ = ["Exported", "Format", "LeftOut", "export", "grades_csv", "grades_json"]
