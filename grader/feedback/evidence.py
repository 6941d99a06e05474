"""Runs failed checks again, on other data, in a process that has never seen the scored data.

Student code can carry what it has seen into anything that it returns, prints or raises. So
nothing that came from a scoring process is shown, and neither is a run that met a scored call.
"""

from dataclasses import dataclass, field

from grader.judge.attempt import Attempt
from grader.judge.bench import Verdict
from grader.judge.reference import identify
from grader.judge.scoring import Scored, Scorer
from grader.judge.suite import Check
from grader.judge.trial import Call
from grader.result import Outcome
from grader.sandbox.process import Handle

_SPARE_SEEDS = 4
_WORTH_REPEATING = (Outcome.FAILED, Outcome.RAISED)


@dataclass
class Evidence:
    scorer: Scorer
    scored: Scored
    # Open until the feedback is complete, for further questions.
    attempt: Attempt
    # For a failed check, a failing run that the student may see in full.
    shown: dict[Check, Verdict] = field(default_factory=dict)
    # Every run, passing or not. Only conclusions may be drawn from those not in `shown`.
    runs: list[Verdict] = field(default_factory=list)

    def gather(self) -> None:
        # A variable that stood in is an answer, which the student's code could print.
        if not all(map(callable, self.attempt.stand_ins.values())):
            return
        failed = [v.check for v in self.scored.verdicts if v.outcome in _WORTH_REPEATING]
        for check in failed:
            self.repeat(check, 0)
        for spare in range(1, _SPARE_SEEDS):
            for check in failed:
                if check.hidden and not self.shown:
                    self.repeat(check, spare)

    def repeat(self, check: Check, spare: int) -> Verdict:
        seed = self.scorer.seed, "feedback", spare
        verdict = self.scorer.bench.run(check, self.attempt, seed, observes=True)
        self.runs.append(verdict)
        if check.hidden and any(map(self.is_scored, verdict.calls)):
            self.attempt.close()
        elif verdict.error and (not check.hidden or any(map(_has_input, verdict.calls))):
            self.shown.setdefault(check, verdict)
        return verdict

    def is_scored(self, call: Call) -> bool:
        """Whether the same call counts towards the grade, as one on fixed data does."""
        answers = self.scorer.answers
        if answers is None or not _has_input(call):
            return False
        return identify((call.name, call.args, call.kwargs))[0] in answers.scored


def _has_input(call: Call) -> bool:
    """False for reading a variable, whose expected value is the same on every seed."""
    makes_object = call.reply and isinstance(call.reply.value, Handle) and call.name[:1].isupper()
    return bool(call.args or call.kwargs) and not makes_object
