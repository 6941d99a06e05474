"""Takes submissions into the gradebook, and decides which attempt of a student counts."""

from datetime import datetime

from msgspec import json
from msgspec.structs import replace

from grader.errors import AmbiguousError, UnreadableError
from grader.gradebook.model import HandIn
from grader.gradebook.store import Store, digest
from grader.intake import Submission
from grader.intake.model import Platform


def describe(submission: Submission, earlier: HandIn | None) -> HandIn:
    """The platform's record of a submission whose files have not been read yet."""
    hand_in = HandIn(
        student=submission.student,
        name=submission.name,
        origin=submission.origin,
        platform=submission.platform,
        platform_key=submission.platform_key,
        ids=submission.ids,
        submitted_at=submission.submitted_at,
        marked_late=submission.marked_late if submission.platform == Platform.CANVAS else None,
        outdated_time=earlier.outdated_time if earlier else None,
        work="",
    )
    if earlier is None or submission.platform != Platform.FOLDER:
        return hand_in
    # A file that came by mail still belongs to the student whom the platform knows.
    return replace(
        hand_in,
        name=earlier.name or hand_in.name,
        platform=earlier.platform,
        platform_key=earlier.platform_key,
        ids=earlier.ids or hand_in.ids,
    )


def take_in(
    store: Store, submission: Submission, *, listed_time: datetime | None, even_if_older: bool
) -> bool:
    """Make it the attempt that counts. False if the gradebook has a later one, which stays.

    `listed_time` is what the roster said of the student's earlier work.
    """
    earlier = store.hand_in(submission.student)
    hand_in = describe(submission, earlier)
    try:
        files = submission.read_files()
    except (UnreadableError, AmbiguousError) as error:
        files = {}
        hand_in = replace(hand_in, problem=str(error), ambiguous=isinstance(error, AmbiguousError))
    digests = {name: digest(files[name]) for name in sorted(files)}
    hand_in = replace(hand_in, work=digest(json.encode([digests, hand_in.problem])))

    if earlier and earlier.work == hand_in.work and submission.platform == Platform.FOLDER:
        # A copy of the same work does not undo the record of when it was handed in.
        hand_in = replace(earlier, origin=hand_in.origin)
    if hand_in == earlier:
        return True
    if earlier and not even_if_older and _is_older(store, hand_in, earlier):
        return False
    if earlier is None or earlier.work != hand_in.work:
        hand_in = replace(hand_in, outdated_time=listed_time)
        store.save_files(hand_in.work, digests, files)
        store.save_cause(hand_in.student, "the work changed" if earlier else "handed in")
        store.drop_result(hand_in.student)
    elif earlier.attempt != hand_in.attempt:
        store.save_cause(hand_in.student, "the platform's record changed")
    store.save_hand_in(hand_in)
    return True


def _is_older(store: Store, hand_in: HandIn, present: HandIn) -> bool:
    if hand_in.platform == present.platform == Platform.AUTOLAB:
        version, present_version = int(hand_in.platform_key), int(present.platform_key)
        if version != present_version:
            return version < present_version
    new, old = hand_in.submitted_at, present.submitted_at
    if new and old and _has_zone(new) == _has_zone(old) and new != old:
        return new < old
    edited_in_place = hand_in.origin == present.origin and not hand_in.ambiguous
    if hand_in.attempt == present.attempt or edited_in_place:
        return False
    # Without times, what was replaced once is older: last week's download, graded again.
    return store.has_seen(hand_in)


def _has_zone(moment: datetime) -> bool:
    return moment.tzinfo is not None
