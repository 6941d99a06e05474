"""Names the cause of a failure, from the most particular explanation to the most general."""

import hashlib
from collections.abc import Callable

from grader.feedback import choices, exceptions, experiments, global_reads, results, slips
from grader.feedback.evidence import Evidence, Finding
from grader.feedback.judged import ChangedArgumentError, CheckFailedError
from grader.feedback.matching import matching
from grader.feedback.repair import one_edit
from grader.feedback.reruns import Failure
from grader.feedback.student_code import exception_name
from grader.feedback.values import outline


def known_mistake(evidence: Evidence) -> Finding | None:
    if not evidence.failures:
        return None
    found = matching(evidence, evidence.bank.mistakes(evidence.exercise))
    if len({suspect.hint for suspect in found}) == 1 and found[0].hint:
        return Finding(found[0].key, found[0].hint)
    return None


def authors_hint(evidence: Evidence) -> Finding | None:
    for failure in evidence.blamed:
        error, question = failure.verdict.error, failure.question
        if not (isinstance(error, CheckFailedError) and error.hint):
            continue
        if changed := _changed_argument(evidence, failure):
            return changed
        is_one_of_several = question and question.call.name in evidence.assignment.names
        name = question.call.name if question and is_one_of_several else evidence.exercise
        text = error.hint if name == evidence.exercise else f"{name}: {error.hint}"
        return Finding(f"hint {_digest(text)}", text)
    return None


def _changed_argument(evidence: Evidence, failure: Failure) -> Finding | None:
    """`keeps_arguments` knows an argument only by its position."""
    if not (failure.question and isinstance(failure.verdict.error, ChangedArgumentError)):
        return None
    names = list(evidence.parameters(failure.question))[: len(failure.question.call.args)]
    for index, name in enumerate(names):
        if index in failure.answer.changed:
            text = (
                f"Your function changes `{name}` in place, so the caller's data changes too. "
                f"Work on a copy: an assignment to `{name}[i]`, an update such as `-=` and a "
                "method such as `sort` all write into the original, under any name."
            )
            return Finding(f"changes {name}", text)
    return None


_STEPS: tuple[Callable[[Evidence], Finding | None], ...] = (
    known_mistake,
    authors_hint,
    exceptions.no_answer,
    exceptions.not_available,
    exceptions.wrong_signature,
    exceptions.undefined_name,
    results.missing_return,
    global_reads.reads_global,
    exceptions.evident_exception,
    results.constant_result,
    results.whole_result,
    experiments.keeps_state,
    slips.other_exercise,
    experiments.wrong_default,
    experiments.fails_on_integers,
    results.only_wrong_item,
    choices.never_chooses,
    slips.misused_argument,
    results.one_item,
    experiments.ignores_parameter,
    experiments.expects_column,
    experiments.fits_one_size,
    exceptions.any_exception,
    exceptions.stopped,
    results.rough_shape,
)


def diagnose(evidence: Evidence) -> Finding | None:
    finding = next(filter(None, (step(evidence) for step in _STEPS)), None)
    if finding and not finding.is_symptom:
        return finding
    edit = one_edit(evidence)
    if not (edit and finding):
        return edit or finding
    # What follows its first sentence guesses at the cause, which is now known.
    symptom = finding.text.partition(". ")[0].removesuffix(".")
    return Finding(edit.key, f"{symptom}. {edit.text}")


def wrong_answers_key(evidence: Evidence) -> str | None:
    """Equal for students whose checks fail on the same calls, with the same answers."""
    answers = [
        (
            check.key,
            len(failure.verdict.calls),
            exception_name(failure.answer.raised) if failure.answer.raised else "",
            outline(failure.answer.value),
        )
        for check, failure in evidence.failures.items()
    ]
    return f"answers {_digest(answers)}" if answers else None


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode("ascii")).hexdigest()[:12]
