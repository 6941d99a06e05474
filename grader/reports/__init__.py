"""The pages that people read: a student's report, the class page, and work as it was handed in."""

from grader.reports.class_page import ClassPage
from grader.reports.names import report_name
from grader.reports.pages import render
from grader.reports.report import render_report
from grader.reports.submission import render_files, render_submission

__all__ = [
    "ClassPage",
    "render",
    "render_files",
    "render_report",
    "render_submission",
    "report_name",
]
