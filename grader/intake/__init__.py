"""Who handed in what: platforms' downloads, folders and rosters."""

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
