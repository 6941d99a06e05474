"""Who handed in what.

files/      walks folders and archives safely, and says what a name or a first look shows
platforms/  reads the names that Canvas, Moodle and the others give
downloads/  turns the paths on the command line into submissions
rosters/    reads class lists, and matches submissions to their rows
"""

from grader.intake.downloads.reading import read_download
from grader.intake.model import Download, Roster, RosterEntry, RosterMatch, Submission
from grader.intake.rosters.matching import match_roster
from grader.intake.rosters.reading import read_roster

__all__ = [
    "Download",
    "Roster",
    "RosterEntry",
    "RosterMatch",
    "Submission",
    "match_roster",
    "read_download",
    "read_roster",
]
