"""The files beside the gradebook: reports, grades.csv and the class page."""

from grader.outputs.pages import CLASS_PAGE, GRADES, Outputs, class_page, publish, submission_page
from grader.outputs.summary import Standing, Summary

__all__ = [
    "CLASS_PAGE",
    "GRADES",
    "Outputs",
    "Standing",
    "Summary",
    "class_page",
    "publish",
    "submission_page",
]
