"""Runs failed checks again, on other data, in a guest that has never seen the scored data.

Student code can carry what it has seen into anything that it returns, prints or raises. So
nothing that came from a scoring guest is shown, and neither is a run that made a scored call.
"""

import contextlib
import itertools
from dataclasses import dataclass

from grader.feedback.evidence.cache import cache_for
from grader.feedback.evidence.calls import CallOutput, RecordedCall, arguments_of, calls_in
from grader.feedback.evidence.secrecy import depends_on_input, is_fixed_text, is_scored
from grader.feedback.judged import (
    SHORT_SHARE,
    Check,
    JudgedExercise,
    LoadedProgram,
    MismatchError,
    NoAnswer,
    Verdict,
)
from grader.result import Outcome
from grader.sandbox import Stopped

_SPARE_SEEDS = 4


@dataclass(frozen=True)
class FailedRun:
    verdict: Verdict
    # The check's last call, which as a rule is the one at fault.
    recorded: RecordedCall | None
    output: CallOutput
    # The guest had seen nothing secret, and the expected values are never scored.
    is_clean: bool


class FeedbackSession:
    """Holds a guest with the student's program. After `close`, any use starts a fresh guest."""

    def __init__(self, judged: JudgedExercise) -> None:
        self._judged = judged
        self._checks = judged.checks
        self._outputs: dict[RecordedCall, CallOutput] = {}
        # After one call has had to be stopped, no other is waited for.
        self._is_answering = True
        self.loaded = judged.load()
        self.failures: dict[Check, FailedRun] = {}
        # The number of the unscored seed on which each check last failed.
        self.failed_on: dict[Check, int] = {}
        # The calls whose output a check has let pass.
        self.accepted: set[RecordedCall] = set()
        # Checks that had to be stopped in scoring. They are not run again.
        self.unfinished = {v.check for v in judged.verdicts if isinstance(v.error, Stopped)}
        # Checks failed in scoring, and none fails again on other data.
        self.is_elusive = False

    def close(self) -> None:
        self.loaded.close()

    def rerun_failed_checks(self) -> None:
        """This comes before any other call, while the guest has seen nothing."""
        failed = []
        for verdict in self._judged.verdicts:
            has_ended = verdict.outcome in (Outcome.FAILED, Outcome.RAISED)
            if is_fixed_text(verdict) and not any(call.is_called for call in verdict.calls):
                self._note(verdict, calls_in(verdict, self._checks.reference), is_clean=False)
            elif has_ended and not isinstance(verdict.error, NoAnswer):
                failed.append(verdict.check)
        # Public checks go first: they are shown even where hidden data must not be.
        for check in sorted(failed, key=lambda check: check.hidden):
            self._rerun(check, 0)
        for spare, check in itertools.product(range(1, _SPARE_SEEDS), failed):
            if check.hidden and not self.failures:
                self._rerun(check, spare)
        self.is_elusive = bool(failed) and self._is_answering and not self.failures

    def output(self, recorded: RecordedCall) -> CallOutput:
        """Remembered. It is not for showing, since the guest may by now hold scored data."""
        if recorded not in self._outputs:
            self._outputs[recorded] = self.call(recorded)
        return self._outputs[recorded]

    def followed(self, recorded: RecordedCall, names: dict[str, dict[int, list[str]]]) -> object:
        """What the guest says of the variables `names`, by label and line, during the call."""
        with contextlib.suppress(Exception, NoAnswer, Stopped):
            if self._is_answering:
                with self._checks.calling(recorded.check, self.loaded) as check_run:
                    check_run.operate("follow", names)
                    with contextlib.suppress(Exception, NoAnswer):
                        recorded.put(check_run.read)
                    return check_run.operate("steps")
        return None

    def call(self, recorded: RecordedCall, loaded: LoadedProgram | None = None) -> CallOutput:
        if not self._is_answering:
            return CallOutput.of(None)
        try:
            with (
                contextlib.suppress(NoAnswer, AssertionError),
                self._checks.calling(recorded.check, loaded or self.loaded) as check_run,
                contextlib.suppress(Exception),
            ):
                recorded.put(check_run.read)
        except Stopped:
            self._is_answering = loaded is not None
        is_complete = len(check_run.calls) == len(recorded.calls)
        return CallOutput.of(check_run.calls[-1].reply if is_complete else None)

    def _rerun(self, check: Check, spare: int) -> None:
        if not self._is_answering:
            return
        share = SHORT_SHARE if self.unfinished else 1
        verdict = self._checks.run(check, self.loaded, spare, observes=True, share=share)
        if verdict.error:
            self.failed_on[check] = spare
        calls = calls_in(verdict, self._checks.reference)
        met_scored = check.hidden and any(is_scored(each, self._judged) for each in calls)
        is_fixed = check.hidden and not depends_on_input(verdict.calls)
        if met_scored or (is_fixed and any(map(arguments_of, verdict.calls))):
            self.close()
        if isinstance(verdict.error, Stopped):
            self._is_answering = False
            return
        if not is_fixed:
            calls = cache_for(self._checks).shared(check, spare, calls)
        is_clean = not (met_scored or is_fixed or self._judged.holds_secret)
        self._note(verdict, calls, is_clean=is_clean)

    def _note(self, verdict: Verdict, calls: list[RecordedCall], *, is_clean: bool) -> None:
        outputs = [CallOutput.of(call.reply) for call in verdict.calls]
        self._outputs.update(zip(calls, outputs, strict=True))
        self.accepted.update(calls[:-1] if verdict.error else calls)
        if not verdict.error:
            return
        recorded, output = (calls[-1], outputs[-1]) if calls else (None, CallOutput.of(None))
        if recorded and self._checks.reference is None:
            recorded.expected = _compared_with(verdict, output)
        self.failures[verdict.check] = FailedRun(verdict, recorded, output, is_clean)


def _compared_with(verdict: Verdict, output: CallOutput) -> CallOutput | None:
    """Without a reference, a test's own expected value is all that is known."""
    compared = verdict.error.compared if isinstance(verdict.error, MismatchError) else None
    return CallOutput(compared[1]) if compared and compared[0] is output.value else None
