"""Names the cause of a failure. Each way is a function from the evidence to a diagnosis or None."""

from collections.abc import Callable
from dataclasses import replace

from grader.feedback.diagnoses import exceptions, hints, paths, results, wrong_part
from grader.feedback.diagnosis import Diagnosis, Line
from grader.feedback.evidence import Evidence
from grader.feedback.judged import MismatchError
from grader.feedback.repair import find_repair
from grader.feedback.repair.words import described, lines_of

_Way = Callable[[Evidence], Diagnosis | None]

_AUTHORS: tuple[_Way, ...] = hints.known_mistake, hints.hint_of_a_check
# From the most particular explanation to the most general. The first hold whatever is expected.
_OF_THE_CODE: tuple[_Way, ...] = (
    exceptions.no_answer,
    exceptions.cannot_be_called,
    exceptions.any_exception,
    paths.missing_return,
)
_OF_THE_RESULT: tuple[_Way, ...] = (
    paths.leaves_loop_at_once,
    wrong_part.never_worked_out,
    results.constant_result,
    paths.unread_parameter,
    results.related_result,
    results.keeps_state,
    results.right_on_other_input,
)
# These only narrow the cause down, so they give way to edits that mend the code.
_LAST: tuple[_Way, ...] = results.other_form, wrong_part.narrowed_down, paths.way_to_the_result


def diagnose(
    evidence: Evidence, known: Diagnosis | None, *, has_one_answer: bool
) -> tuple[Diagnosis | None, list[Line]]:
    """The diagnosis, with its line, and the lines of any further slips."""
    known = known or _first(_AUTHORS, evidence)
    ways = (*_OF_THE_CODE, *_OF_THE_RESULT * has_one_answer, exceptions.stopped)
    found = known or _first(ways, evidence)
    # Where a check asks for a property, to differ from the reference is no mistake.
    is_compared = any(isinstance(verdict.error, MismatchError) for verdict in evidence.verdicts)
    last = _first(_LAST, evidence) if has_one_answer and is_compared and not found else None
    line = next((one.line for one in (found, last) if one and one.line), None)
    if not (line or evidence.session.is_elusive):
        line = wrong_part.likeliest_line(evidence)
    repair = find_repair(evidence, is_for_place=known is not None)
    lines = lines_of(repair) if repair else []
    if repair and known:
        return replace(known, line=lines[0]), lines
    if not repair:
        found = found or last
        return (replace(found, line=line) if found else None), [line] if line else []
    slips = described(repair, may_dictate=not evidence.assignment.can_resubmit)
    if found is None:
        return slips, lines
    # Where an exception is raised, a missing case shows better than at the function's start.
    is_at_symptom = found.line and (repair.slips[0][1].kind == "empty input" or not repair.is_whole)
    text = f"{found.fact if repair.is_whole else found.text} {slips.text}"
    return Diagnosis(slips.key, text, line=found.line if is_at_symptom else slips.line), lines


def _first(ways: tuple[_Way, ...], evidence: Evidence) -> Diagnosis | None:
    return next(filter(None, (way(evidence) for way in ways)), None)
