"""Grade files, made from result records."""

from grader.exports.plain import write_grades_csv, write_json

__all__ = ["write_grades_csv", "write_json"]
