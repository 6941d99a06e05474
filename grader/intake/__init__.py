"""Who handed in what: platforms' downloads, folders and rosters."""

from grader.intake.download import read_download
from grader.intake.matching import match_roster
from grader.intake.model import Download, Roster, RosterEntry, RosterMatch, Submission
from grader.intake.roster import read_roster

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
