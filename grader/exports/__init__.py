"""Grade files, made from result records."""

from grader.exports.formats import export
from grader.exports.model import Exported, Format, LeftOut
from grader.exports.plain import write_grades_csv, write_json

__all__ = ["Exported", "Format", "LeftOut", "export", "write_grades_csv", "write_json"]
