"""What feedback works out once for a whole class: the checks' calls and the known mistakes."""

import contextlib
import functools
import importlib.util
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.feedback.diagnosis import Diagnosis
from grader.feedback.evidence.calls import CallOutput, RecordedCall, calls_in
from grader.feedback.judged import Check, UnscoredChecks


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A way of getting an exercise wrong: what to say of it, and what it gives for a call."""

    diagnosis: Diagnosis
    output: Callable[[RecordedCall], CallOutput]


class FeedbackCache:
    def __init__(self, checks: UnscoredChecks) -> None:
        self._checks = checks
        self._calls: dict[tuple[str, int], dict[Check, list[RecordedCall]]] = {}
        self._modules: dict[Path, ModuleType] = {}
        self._mistakes: dict[str, list[Hypothesis]] = {}

    def shared(self, check: Check, spare: int, calls: list[RecordedCall]) -> list[RecordedCall]:
        """Swap each call for the class's equal one, which remembers what trusted code gave."""
        usual = self.calls(check.exercise, spare).get(check, [])
        pairs = zip(calls, usual, strict=False)
        found = [known if known.digests == new.digests else new for new, known in pairs]
        return found + calls[len(found) :]

    def calls(self, exercise: str, spare: int) -> dict[Check, list[RecordedCall]]:
        """Every call of each check. A student's run of it ends at the first wrong result."""
        if (exercise, spare) not in self._calls:
            self._calls[exercise, spare] = self._record(exercise, spare)
        return self._calls[exercise, spare]

    def _record(self, exercise: str, spare: int) -> dict[Check, list[RecordedCall]]:
        reference = self._checks.reference
        if reference is None:
            return {}
        found = {}
        with contextlib.closing(self._checks.load_reference()) as loaded:
            for check in self._checks.of(exercise):
                if check.hidden or not spare:
                    run = self._checks.run(check, loaded, spare, observes=True, remembers=True)
                    found[check] = calls_in(run, reference)
        for calls in found.values():
            for recorded in calls:
                # A call that cannot be repeated, as one on the global generator, proves nothing.
                first_time = CallOutput.of(recorded.call.reply)
                if recorded.expected and not recorded.expected.equals(first_time):
                    recorded.expected = None
        return found

    def mistakes(self, exercise: str) -> list[Hypothesis]:
        """The author's known mistakes."""
        if exercise not in self._mistakes:
            self._mistakes[exercise] = [
                self._hypothesis(exercise, getattr(self._module(variant.path), variant.name))
                for variant in self._checks.assignment.mistakes
                if variant.exercise == exercise
            ]
        return self._mistakes[exercise]

    def _hypothesis(self, exercise: str, mistake: Any) -> Hypothesis:
        reference = self._checks.reference
        assert reference
        is_variable = not callable(reference.lookup(exercise))

        def lookup(name: str) -> Any:
            if name != exercise:
                return reference.lookup(name)
            return mistake() if is_variable else mistake

        key = mistake.__name__
        hint = " ".join((inspect.getdoc(mistake) or "").split())
        return Hypothesis(Diagnosis(key, hint), lambda recorded: recorded.output_of(key, lookup))

    def _module(self, path: Path) -> ModuleType:
        if path not in self._modules:
            spec = importlib.util.spec_from_file_location(path.stem, path)
            assert spec and spec.loader
            module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            self._modules[path] = module
        return self._modules[path]


cache_for = functools.lru_cache(maxsize=256)(FeedbackCache)
