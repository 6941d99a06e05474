"""What the columns of a class list hold, going by their headings."""

import re
import unicodedata
from collections.abc import Sequence
from enum import StrEnum

from grader.intake.model import IdKind


class Field(StrEnum):
    NAME = "name"
    FIRST_NAME = "first name"
    LAST_NAME = "last name"
    # Holds names in some lists and ids in others.
    STUDENT = "student"
    SUBMITTED_AT = "submitted at"


_HEADINGS: dict[IdKind | Field, str] = {
    IdKind.UNKNOWN: "id identifier identifiant identificador userid uid studentid",
    IdKind.NUMBER: (
        "sid sisid sisuserid orgdefinedid idnumber studentnumber studentno studentnr"
        " matriculationnumber matrikelnummer matrikelnr registrationnumber rollnumber rollno"
        " studentidnumber candidatenumber universityid campusid"
    ),
    IdKind.LOGIN: "username user login loginid sisloginid netid account benutzername anmeldename",
    IdKind.EMAIL: "email emailaddress mail studentemail emailadresse courriel adressedecourriel",
    IdKind.GITHUB: "github githubusername githublogin",
    IdKind.GROUP: "group groupname team gruppe groupe",
    IdKind.CANVAS: "canvasid canvasuserid",
    IdKind.MOODLE: "participant participantid moodleparticipant",
    Field.NAME: "name fullname studentname displayname sortablename vollständigername nomcomplet",
    Field.FIRST_NAME: "firstname first givenname forename vorname prénom",
    Field.LAST_NAME: "lastname last surname familyname nachname nom nomdefamille",
    Field.STUDENT: "student",
    Field.SUBMITTED_AT: "lastmodifiedsubmission",
}
_MEANINGS = {word: meaning for meaning, words in _HEADINGS.items() for word in words.split()}


def squeezed(text: str) -> str:
    """Only the letters and digits, in lower case."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def meaning(heading: str) -> IdKind | Field | None:
    return _MEANINGS.get(squeezed(heading))


def header_score(row: Sequence[str]) -> int:
    # With the wrong delimiter, `Student;ID` would pass for one heading.
    return len({meaning(cell) for cell in row if not re.search("[,;\t|]", cell.strip())} - {None})
