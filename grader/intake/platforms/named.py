"""Downloads in which the platform has written the student into each name."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import partial
from itertools import takewhile

from grader.errors import AmbiguousError
from grader.intake.files.contents import peek, read_files
from grader.intake.files.names import Names, is_hand_in, is_program, stem
from grader.intake.files.tree import FileNode, FolderNode, Node
from grader.intake.model import Download, IdKind, Platform, Submission
from grader.intake.platforms import canvas
from grader.intake.platforms.resubmissions import read_attempts
from grader.intake.times import read_time
from grader.text import decode_text

_MOODLE = re.compile(
    r"(?P<key>(?P<name>.+?)_(?:(?P<id>\d+)_)?assignsubmission_(?P<kind>[a-z0-9]+)(?:_|$))"
    r"(?P<file>.*)"
)
# The word before the time is "attempt" in the instructor's language.
_BLACKBOARD = re.compile(
    r"(?P<key>(?P<who>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5}))(?:\.txt|_(?P<file>.+))"
)
_BRIGHTSPACE = re.compile(
    r"(?P<key>(?P<id>\d+)-\d+ - (?P<who>.+?) ?- (?P<time>(?:(?! - ).)*\d{4}(?:(?! - ).)*\d"
    r"(?: ?[AaPp]\.?[Mm]\.?)?))(?: - (?P<file>.+))?"
)
_EMAIL = r"(?P<email>[^@\s]+@[A-Za-z0-9.-]+)"
# Autolab puts the email before the last two words of `<version>_<file>`, whichever they are.
# Older courses have it at the start as well.
_AUTOLAB = re.compile(rf"{_EMAIL}_(?:(?P=email)_)?(?P<version>\d{{1,9}})_(?P<file>.+)")
_AUTOLAB_LONG_NAME = re.compile(rf"(?P<version>\d{{1,9}})_{_EMAIL}_(?P<file>[^_]*_[^_]*)")
_CANVAS_CLASH = re.compile(r"-(?:[1-7]|[0-9a-f]{8}-[0-9a-f-]{27})(?=\.(?:py|ipynb)$)", re.I)

Named = tuple[re.Match[str], FileNode | FolderNode]
Reader = Callable[[list[Named], Names], Iterable[Submission]]


def read_platform(nodes: Sequence[Node], names: Names) -> Download | None:
    """The submissions among the entries of one folder, if a platform has named them."""
    best: tuple[list[Named], list[Node], Reader] | None = None
    # The pattern that most names fit, since a student can make their own name fit another.
    for pattern, read in _READERS:
        named, others = _split(nodes, pattern)
        if len(named) <= (len(best[0]) if best else 0):
            continue
        if pattern is canvas.UPLOAD:
            matches = canvas.with_numbered_groups([match for match, _ in named])
            named = [(match, node) for match, (_, node) in zip(matches, named, strict=True)]
        if pattern is not canvas.UPLOAD or _is_canvas(named, others, names):
            best = named, others, read
    if best is None:
        return None
    named, others, read = best
    # In a plain class, a file that has kept its platform's name takes nothing over.
    if sum(_may_be_a_students(node, names) for node in others) > len(named):
        return None
    strays = tuple(node.origin for node in others)
    return Download(submissions=tuple(read(named, names)), strays=strays)


def _split(nodes: Sequence[Node], pattern: re.Pattern[str]) -> tuple[list[Named], list[Node]]:
    named, others = [], []
    for node in nodes:
        if isinstance(node, FileNode | FolderNode) and (match := pattern.fullmatch(node.name)):
            named.append((match, node))
        else:
            others.append(node)
    return named, others


def _may_be_a_students(node: Node, names: Names) -> bool:
    return (isinstance(node, FolderNode) or is_program(node.name)) and bool(names.owner(node.name))


def receipt_name(name: str) -> str:
    """The name of the receipt that Blackboard puts beside this file, or nothing."""
    match = _BLACKBOARD.fullmatch(name)
    return f"{match['key']}.txt" if match else ""


def _is_canvas(named: list[Named], others: list[Node], names: Names) -> bool:
    """`run_1_2_final.py` fits Canvas's pattern too, so the folder as a whole has to agree."""
    people = {(m["name"], m["id"], m["anon"]) for m, _ in named}
    if len({person[1:] for person in people}) * 2 <= len(people):
        return False
    if any(names.is_own_file(m["file"]) for m, _ in named):
        return True
    personal = sum(
        is_hand_in(m["file"]) and not names.is_impersonal(m["name"] or "") for m, _ in named
    )
    return personal > sum(is_program(node.name) or isinstance(node, FolderNode) for node in others)


def _canvas(named: list[Named], names: Names) -> Iterable[Submission]:
    # By the name too: two names under one id make it ambiguous, and are never mixed.
    for uploads in _grouped(named, lambda m: m["anon"] or f"{m['name']} {m['id']}").values():
        uploads.sort(key=lambda upload: int(upload[0]["attachment"] or 0))
        plain = Counter(_CANVAS_CLASH.sub("", m["file"]) for m, _ in uploads)
        sent = {m["file"] for m, _ in uploads}
        parts = {}
        for match, node in uploads:
            # Canvas turns a second upload of lab.py into lab-1.py, which no import would find.
            name = _CANVAS_CLASH.sub("", match["file"])
            is_own, is_script = names.is_own_file(name), name.endswith(".py")
            # lab-1.ipynb beside lab-2.ipynb may be two parts, so neither replaces the other.
            is_newer = is_own and is_script and name in sent
            restore = is_newer or ((is_own or is_script) and plain[name] == 1)
            parts[name if restore else match["file"]] = node
        last, node = min(reversed(uploads), key=lambda upload: canvas.rank(upload[0]["file"]))
        student = last["id"] or last["anon"]
        yield Submission(
            student=student,
            name=last["name"] or "",
            read_files=partial(read_files, parts),
            origin=node.origin,
            platform=Platform.CANVAS,
            marked_late=bool(last["late"] or last["late_anon"]),
            platform_key=node.name,
            ids=(IdKind.CANVAS.of(student),),
        )


def _moodle(named: list[Named], names: Names) -> Iterable[Submission]:
    for student, uploads in _grouped(named, lambda m: m["id"] or m["name"]).items():
        uploads.sort(key=lambda upload: upload[0]["kind"] != "file")
        parts: dict[str, Node] = {}
        for match, node in uploads:
            path = match["file"] or ("" if isinstance(node, FolderNode) else "file")
            if match["kind"] != "file":
                path = f"{match['kind']}/{path}".rstrip("/")
            parts[node.name if path in parts else path] = node
        first, node = uploads[0]
        yield Submission(
            student=student,
            name=first["name"],
            read_files=partial(read_files, parts),
            origin=node.origin,
            platform=Platform.MOODLE,
            platform_key=_key(first, node),
            ids=(IdKind.MOODLE.of(student),),
        )


def _blackboard(named: list[Named], names: Names) -> Iterable[Submission]:
    by_student = _grouped(named, lambda m: m["who"])
    title = _common_title(by_student)
    for who, uploads in by_student.items():
        attempts = dict(sorted(_grouped(uploads, lambda m: m["time"]).items()))
        time = max(attempts)
        uploads = attempts[time]
        name, student, _ = _read_receipt(uploads)
        if not (student and who.endswith(f"_{student}")):
            name, student = "", names.after_assignment(who) or who.removeprefix(title) or who
        yield Submission(
            student=student,
            name=name,
            read_files=partial(
                read_attempts, list(map(_blackboard_parts, attempts.values())), names
            ),
            origin=uploads[-1][1].origin,
            platform=Platform.BLACKBOARD,
            submitted_at=read_time(time),
            platform_key=uploads[0][0]["key"],
            ids=(IdKind.LOGIN.of(student),),
        )


def _blackboard_parts(attempt: list[Named]) -> dict[str, Node]:
    *_, original = _read_receipt(attempt)
    parts: dict[str, Node] = {}
    for match, node in attempt:
        if match["file"]:
            path = re.split(r"[/\\]", original.get(node.name, ""))[-1] or match["file"]
            parts[node.name if path in parts else path] = node
    return parts


def _common_title(starts: Iterable[str]) -> str:
    """Of `<title>_<username>`, where both may hold underscores: `<title>_`."""
    words = zip(*(start.split("_")[:-1] for start in starts), strict=False)
    return "".join(f"{same[0]}_" for same in takewhile(lambda w: len(set(w)) == 1, words))


def _read_receipt(uploads: list[Named]) -> tuple[str, str, dict[str, str]]:
    """The name, the username, and each file's name before Blackboard changed it."""
    receipts = (node for m, node in uploads if not m["file"] and isinstance(node, FileNode))
    text = "".join(decode_text(peek(receipt)) for receipt in receipts)
    # Labels are translated, so the receipt is read by its shape.
    person = re.match(r"[^:\n]*: *(.*) \(([^()\n]+)\)\s*$", text.partition("\n")[0][:500])
    name, username = person.groups() if person else ("", "")
    listed = [line.partition(":")[2].strip() for line in text.splitlines() if line[:1] == "\t"]
    return name, username, dict(zip(listed[1::2], listed[::2], strict=False))


def _brightspace(named: list[Named], names: Names) -> Iterable[Submission]:
    for student, uploads in _grouped(named, lambda m: m["id"]).items():
        times = {m["time"]: read_time(m["time"]) for m, _ in uploads}
        in_order = sorted(times, key=lambda text: times[text] or datetime.min)
        attempts = _grouped(uploads, lambda m: m["time"])
        parts = [
            {
                m["file"] or ("" if isinstance(n, FolderNode) else n.name): n
                for m, n in attempts[time]
            }
            for time in in_order
        ]
        latest = in_order[-1]
        unordered = len(times) > 1 and None in times.values()
        match, node = attempts[latest][0]
        # Some institutions put a login or a student number before the name.
        other_id, _, name = match["who"].rpartition(" - ")
        yield Submission(
            student=student,
            name=name,
            read_files=partial(_undated, times)
            if unordered
            else partial(read_attempts, parts, names),
            origin=node.origin,
            platform=Platform.BRIGHTSPACE,
            submitted_at=times[latest],
            platform_key=_key(match, node) + (" - " if match["file"] else ""),
            ids=(IdKind.BRIGHTSPACE.of(student), *([IdKind.UNKNOWN.of(other_id)] * bool(other_id))),
        )


def _autolab(named: list[Named], names: Names) -> Iterable[Submission]:
    by_email = _grouped(named, lambda m: m["email"])
    for email, uploads in by_email.items():
        match, node = max(uploads, key=lambda upload: int(upload[0]["version"]))
        file = match["file"].replace(f"{email}_", "")
        if match.re is _AUTOLAB_LONG_NAME:
            start = _start_of_file(email, file, list(by_email), names)
            email, file = email.removeprefix(start), start + file
        yield Submission(
            student=email,
            read_files=partial(read_files, {"" if isinstance(node, FolderNode) else file: node}),
            origin=node.origin,
            platform=Platform.AUTOLAB,
            platform_key=match["version"],
            ids=(IdKind.EMAIL.of(email),),
        )


def _start_of_file(email: str, end: str, everyones: list[str], names: Names) -> str:
    """In `my_ann@example.edu_line_fit.py`, `my_` belongs to the file's name."""
    for joint in re.finditer("_", email):
        if names.is_assignment(stem(email[: joint.end()] + end)):
            return email[: joint.end()]
    return _common_title(everyones) if len(everyones) > 1 else ""


def _undated(times: Iterable[str]) -> dict[str, bytes]:
    raise AmbiguousError(
        f"Cannot tell which attempt is the latest: {'; '.join(times)}. Grade that one by itself."
    )


def _key(match: re.Match[str], node: Node) -> str:
    return match["key"] + ("/" if isinstance(node, FolderNode) else "")


def _grouped(named: list[Named], key: Callable[[re.Match[str]], str]) -> dict[str, list[Named]]:
    groups = defaultdict(list)
    for match, node in named:
        groups[key(match)].append((match, node))
    return groups


# The loosest pattern comes last.
_READERS: tuple[tuple[re.Pattern[str], Reader], ...] = (
    (_MOODLE, _moodle),
    (_BLACKBOARD, _blackboard),
    (_BRIGHTSPACE, _brightspace),
    (_AUTOLAB, _autolab),
    (_AUTOLAB_LONG_NAME, _autolab),
    (canvas.UPLOAD, _canvas),
)
