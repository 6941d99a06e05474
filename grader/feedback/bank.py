"""What feedback needs for one student as for the next. Each part is made when first needed."""

import contextlib
import functools
import importlib.util
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.feedback.judged import Check, UnscoredChecks
from grader.feedback.questions import Answer, Question, questions_in


@dataclass(frozen=True, eq=False)
class Suspect:
    """A way of getting an exercise wrong, which can be asked what it would answer."""

    key: str
    hint: str
    answer: Callable[[Question], Answer]


class Bank:
    def __init__(self, checks: UnscoredChecks) -> None:
        self._checks = checks
        self._questions: dict[tuple[str, int], dict[Check, list[Question]]] = {}
        self._modules: dict[Path, ModuleType] = {}
        self._mistakes: dict[str, list[Suspect]] = {}

    def shared(self, check: Check, spare: int, questions: list[Question]) -> list[Question]:
        """The class's own in place of each that is the same, for what is known of it already."""
        usual = self.questions(check.exercise, spare).get(check, [])
        pairs = zip(questions, usual, strict=False)
        found = [known if known.digests == new.digests else new for new, known in pairs]
        return found + questions[len(found) :]

    def questions(self, exercise: str, spare: int) -> dict[Check, list[Question]]:
        """Every call of each check. A student's run of it ends at the first wrong answer."""
        if (exercise, spare) not in self._questions:
            self._questions[exercise, spare] = self._record(exercise, spare)
        return self._questions[exercise, spare]

    def _record(self, exercise: str, spare: int) -> dict[Check, list[Question]]:
        reference = self._checks.reference
        if reference is None:
            return {}
        found = {}
        with contextlib.closing(self._checks.load_reference()) as loaded:
            for check in self._checks.of(exercise):
                if check.hidden or not spare:
                    run = self._checks.run(check, loaded, spare, observes=True, remembers=True)
                    found[check] = questions_in(run, reference)
        for questions in found.values():
            for question in questions:
                # A call that cannot be repeated, as one on the global generator, proves nothing.
                recorded = Answer.of(question.call.reply)
                if question.expected and not question.expected.equals(recorded):
                    question.expected = None
        return found

    def mistakes(self, exercise: str) -> list[Suspect]:
        """The author's known mistakes."""
        if exercise not in self._mistakes:
            self._mistakes[exercise] = [
                self._suspect(exercise, getattr(self._module(variant.path), variant.name))
                for variant in self._checks.assignment.mistakes
                if variant.exercise == exercise
            ]
        return self._mistakes[exercise]

    def _suspect(self, exercise: str, mistake: Any) -> Suspect:
        reference = self._checks.reference
        assert reference
        is_variable = not callable(reference.lookup(exercise))

        def lookup(name: str) -> Any:
            if name != exercise:
                return reference.lookup(name)
            return mistake() if is_variable else mistake

        key = mistake.__name__
        hint = " ".join((inspect.getdoc(mistake) or "").split())
        return Suspect(key, hint, functools.partial(Question.answer_of, label=key, lookup=lookup))

    def _module(self, path: Path) -> ModuleType:
        if path not in self._modules:
            spec = importlib.util.spec_from_file_location(path.stem, path)
            assert spec and spec.loader
            module = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            self._modules[path] = module
        return self._modules[path]


bank_for = functools.lru_cache(maxsize=1)(Bank)
