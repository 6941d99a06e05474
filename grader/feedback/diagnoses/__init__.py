"""Names the cause of a failure. Each way is a function from the evidence to a diagnosis or None."""

from collections.abc import Callable

from grader.feedback.diagnoses import argument_mistakes, exceptions, experiments, hints, results
from grader.feedback.diagnosis import Diagnosis
from grader.feedback.evidence import Evidence
from grader.feedback.repair import one_edit

# From the most particular explanation to the most general.
_WAYS: tuple[Callable[[Evidence], Diagnosis | None], ...] = (
    hints.known_mistake,
    hints.hint_of_a_check,
    exceptions.no_answer,
    exceptions.cannot_be_called,
    results.missing_return,
    results.constant_result,
    results.whole_result,
    experiments.keeps_state,
    argument_mistakes.other_exercise,
    experiments.right_on_other_form,
    results.only_wrong_item,
    argument_mistakes.misused_argument,
    results.any_item,
    experiments.unread_parameter,
    experiments.wrong_only_when,
    exceptions.any_exception,
    exceptions.stopped,
    results.rough_shape,
)


def diagnose(evidence: Evidence) -> Diagnosis | None:
    found = next(filter(None, (way(evidence) for way in _WAYS)), None)
    if found and not found.is_symptom:
        return found
    edit = one_edit(evidence)
    return Diagnosis(edit.key, found.fact, edit.text) if edit and found else edit or found
