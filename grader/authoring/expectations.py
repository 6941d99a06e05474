"""Grades right, blank, constant and mistaken submissions, and holds each to what it must earn."""

import ast
import random
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from grader.assignment import Assignment, Variant
from grader.authoring.claims import Claim, Progress, first_failure, losses, points, why_withheld
from grader.authoring.own_submissions import Files, SubmissionMaker, side_by_side
from grader.result import ExerciseResult, FlagKind, Outcome, Status, SubmissionResult
from grader.run import Graders, Work

# The share of an exercise that a constant may earn, say from one edge case.
NEXT_TO_NOTHING = 0.1
# Many seeds are for finding the rare one that fails a right answer.
MAX_SEEDS_FOR_WRONG_ANSWERS = 10

_AUTHORS_FAULTS = (FlagKind.MISSING_LIBRARY, FlagKind.GRADER_FAULT)
_CONSTANTS: Sequence[object] = (True, False, 0, 1, None, [])

# What is wrong, and details that may differ from seed to seed.
Fault = tuple[str, str]


@dataclass(frozen=True, eq=False)
class Expectation:
    """A submission, and what `grade verify` expects of its result."""

    claim: str
    # How messages speak of the submission.
    subject: str
    files: Files
    find_faults: Callable[[SubmissionResult], Iterable[Fault]]
    # A right submission is graded on every seed.
    is_right: bool = False
    # Whether a result without faults must be graded again with feedback, which may show some.
    is_doubtful: Callable[[SubmissionResult], bool] = lambda _: False
    # The exercises that it answers without regard to any other, if it does.
    alone: tuple[str, ...] | None = None
    # The exercise of a known mistake.
    mistaken: str | None = None

    def work(self, index: int, seed: int, *, is_brief: bool, feedback: bool) -> Work:
        """A brief run of a mistake only shows that it is caught."""
        alone = (self.mistaken,) if self.mistaken and is_brief else self.alone
        return Work(
            student=str(index),
            files=self.files,
            seed=seed,
            feedback=feedback,
            only_last=True,
            alone=alone,
            stop_early=alone != self.alone,
        )

    def faults(self, result: SubmissionResult) -> list[Fault]:
        if result.status is not Status.GRADED:
            return [(f"{self.subject} gets no grade", why_withheld(result))]
        return list(self.find_faults(result))


def try_expectations(
    assignment: Assignment, graders: Graders, *, seeds: int, advance: Progress
) -> list[Claim]:
    """The first claim is about the reference."""
    maker = SubmissionMaker(assignment)
    expectations = list(_right_and_blank(assignment, maker))
    # Those are put into the master's script, which an imported assignment does not have.
    if not assignment.notebooks:
        expectations += _constants(maker, _yes_no_exercises(maker, graders))
        expectations += _mistakes(assignment, maker)
    # Seed by seed, since the reference's answers are worked out once for each.
    runs = [
        (expectation, seed)
        for count, seed in enumerate(_seeds(assignment.seed, seeds))
        for expectation in expectations
        if expectation.is_right or count < MAX_SEEDS_FOR_WRONG_ANSWERS
    ]
    faults: dict[int, list[Fault]] = {}
    doubtful = []
    # What a mistake does to other exercises shows on one seed. The others may fail to catch it.
    works = (
        expectation.work(index, seed, is_brief=seed != assignment.seed, feedback=False)
        for index, (expectation, seed) in enumerate(runs)
    )
    for result in graders.grade(works):
        expectation, seed = runs[index := int(result.student)]
        faults[index] = expectation.faults(result)
        if faults[index] or (seed == assignment.seed and expectation.is_doubtful(result)):
            doubtful.append(index)
        advance(len(faults), len(runs))
    # Only feedback tells what went wrong, and it is slow: once for each expectation is enough.
    first = {runs[index][0]: index for index in sorted(doubtful, reverse=True)}
    works = (one.work(i, runs[i][1], is_brief=False, feedback=True) for one, i in first.items())
    for result in graders.grade(works):
        index = int(result.student)
        faults[index] = [*runs[index][0].faults(result), *faults[index]]

    problems: dict[str, dict[str, str]] = {expectation.claim: {} for expectation in expectations}
    for index, (expectation, seed) in enumerate(runs):
        where = "" if seed == assignment.seed else f" (with seed {seed})"
        for what, details in faults[index]:
            problems[expectation.claim].setdefault(what, f"{what}{where}: {details}")
    return [Claim(claim, tuple(found.values())) for claim, found in problems.items()]


def _seeds(own: int, count: int) -> list[int]:
    generator = random.Random(own)
    return [own, *(generator.getrandbits(60) for _ in range(count - 1))]


def _right_and_blank(assignment: Assignment, maker: SubmissionMaker) -> Iterator[Expectation]:
    claim, subject = "The reference passes every check", "The reference"
    yield Expectation(
        claim, subject, dict(assignment.solution), partial(_passes_all, {}), is_right=True
    )
    claim = f"Each alternative earns full marks ({len(assignment.alternatives)})"
    for group in side_by_side(assignment.alternatives):
        files = maker.with_alternatives(group)
        subject = "One of " + ", ".join(variant.name for variant in group)
        subjects = {variant.exercise: _named(variant) for variant in group}
        yield Expectation(claim, subject, files, partial(_passes_all, subjects), is_right=True)
    yield Expectation("The stub earns nothing", "The stub", dict(assignment.stub), _earns_nothing)


def _passes_all(subjects: Mapping[str, str], result: SubmissionResult) -> Iterator[Fault]:
    for exercise in result.exercises:
        if failure := first_failure(exercise):
            subject = subjects.get(exercise.name, "The reference")
            details = " ".join([failure, *(flag.text for flag in result.flags)])
            yield f"{subject} fails on {exercise.name}", details


def _earns_nothing(result: SubmissionResult) -> Iterator[Fault]:
    for exercise in result.exercises:
        if exercise.score:
            passed = ", ".join(f'"{check.name}"' for check in exercise.checks if check.score)
            yield (
                f"The stub scores on {exercise.name}",
                f"it earns {points(exercise)}. It passes {passed}.",
            )


def _yes_no_exercises(maker: SubmissionMaker, graders: Graders) -> set[str]:
    probes = {name: f"_answers.only_yes_or_no(_reference.{name})" for name in maker.functions}
    if not probes:
        return set()
    work = Work(student="probe", files=maker.with_answers(probes), feedback=False, only_last=True)
    return {
        exercise.name
        for result in graders.grade([work])
        for exercise in result.exercises
        if exercise.name in probes and exercise.score == exercise.max_score
    }


def _constants(maker: SubmissionMaker, yes_no: Collection[str]) -> Iterator[Expectation]:
    functions = maker.functions
    strings = {name: _returned_strings(function) for name, function in functions.items()}
    rounds: list[Mapping[str, object]] = [dict.fromkeys(functions, value) for value in _CONSTANTS]
    for index in range(max(map(len, strings.values()), default=0)):
        rounds.append({name: own[index] for name, own in strings.items() if index < len(own)})
    # For each function: how to speak of the answer, and the expression that gives it.
    answers = [
        {name: (repr(value), f"_answers.always({value!r})") for name, value in values.items()}
        for values in rounds
    ]
    answers.append(
        {name: ("zeros", f"_answers.zeros_like(_reference.{name})") for name in functions}
    )
    for answer in filter(None, answers):
        spoken = {name: text for name, (text, _) in answer.items()}
        yield Expectation(
            "Constant answers earn next to nothing, and nothing for yes or no",
            f"Always answering {' or '.join(dict.fromkeys(spoken.values()))}",
            maker.with_answers({name: code for name, (_, code) in answer.items()}),
            partial(_earns_little, spoken, yes_no),
            alone=tuple(answer),
        )


def _returned_strings(function: ast.FunctionDef) -> list[str]:
    strings = (
        node.value
        for statement in ast.walk(function)
        if isinstance(statement, ast.Return | ast.Assign) and statement.value
        for node in ast.walk(statement.value)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    return list(dict.fromkeys(strings))


def _earns_little(
    answers: Mapping[str, str], yes_no: Collection[str], result: SubmissionResult
) -> Iterator[Fault]:
    for exercise in (exercise for exercise in result.exercises if exercise.name in answers):
        allowed = 0 if exercise.name in yes_no else NEXT_TO_NOTHING * exercise.max_score
        if (exercise.score or 0) > allowed + 1e-6:
            passed = ", ".join(f'"{check.name}"' for check in exercise.checks if check.score)
            yield (
                f"A constant passes {passed} of {exercise.name}",
                f"always answering {answers[exercise.name]} earns {points(exercise)}. "
                "Put calls with different answers into one check.",
            )


def _mistakes(assignment: Assignment, maker: SubmissionMaker) -> Iterator[Expectation]:
    claim = f"Each known mistake costs its own exercise only ({len(assignment.mistakes)})"
    for mistake in assignment.mistakes:
        files = maker.with_mistake(mistake)
        find_faults, is_doubtful = partial(_costs_once, mistake), partial(_always_raises, mistake)
        yield Expectation(
            claim,
            _named(mistake),
            files,
            find_faults,
            is_doubtful=is_doubtful,
            mistaken=mistake.exercise,
        )


def _costs_once(mistake: Variant, result: SubmissionResult) -> Iterator[Fault]:
    lost = {exercise.name: exercise for exercise in losses(result)}
    own = lost.pop(mistake.exercise, None)
    if own is None:
        yield f"{_named(mistake)} earns full marks", "add a check that catches it."
    elif faults := [flag.text for flag in result.flags if flag.kind in _AUTHORS_FAULTS]:
        yield f"{_named(mistake)} does not run", " ".join(faults)
    elif _never_ran(own):
        yield f"{_named(mistake)} does not run", first_failure(own)
    for other in lost.values():
        yield f"{_named(mistake)} also costs points on {other.name}", first_failure(other)


def _always_raises(mistake: Variant, result: SubmissionResult) -> bool:
    own = (exercise for exercise in result.exercises if exercise.name == mistake.exercise)
    return all(check.outcome is Outcome.RAISED for exercise in own for check in exercise.checks)


def _never_ran(exercise: ExerciseResult) -> bool:
    """A typo in a known mistake loses points too, and would pass for the mistake itself."""
    typos = ("NameError", "ImportError", "ModuleNotFoundError")
    return all(
        check.outcome is Outcome.NOT_ATTEMPTED or any(typo in check.message for typo in typos)
        for check in exercise.checks
    )


def _named(variant: Variant) -> str:
    return f"{variant.name} ({variant.path.name}, line {variant.line})"
