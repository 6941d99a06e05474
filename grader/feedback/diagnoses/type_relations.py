"""How a wrong value stands to the expected one, in its type or in how it is packed."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

from grader.feedback.diagnoses.relation import ORDINALS, Caveat, Relation, ValuePair, of_values
from grader.feedback.evidence.values import is_sequence, is_truth, near, numbers
from grader.feedback.judged import as_numbers
from grader.sandbox import Handle


def _is_object(value: Any, *kinds: str) -> bool:
    return isinstance(value, Handle) and value._kind in kinds


def _holds(value: Any, kind: str) -> bool:
    array = as_numbers(value)
    return array is not None and array.dtype.kind == kind


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text[:1000])).casefold()


# The fact, which is also the key; the advice; and the test on the actual and the expected value.
_TYPES: list[tuple[str, str, Callable[[Any, Any], Any]]] = [
    (
        "is a function",
        "Call it, with parentheses, and return what it gives.",
        lambda a, _: _is_object(a, "function", "method", "builtin_function_or_method"),
    ),
    (
        "is an iterator, whose values have not been worked out",
        "Turn it into a list or an array.",
        lambda a, _: _is_object(a, "generator", "map", "zip", "filter"),
    ),
    (
        "is the expected text in another spelling",
        "Letter case, spaces and punctuation must be exactly as in the task.",
        lambda a, e: isinstance(a, str) and isinstance(e, str) and _letters(a) == _letters(e),
    ),
    (
        "is a string",
        "Return the value itself, not a text that shows it.",
        lambda a, e: isinstance(a, str) and not isinstance(e, str),
    ),
    (
        "holds one True or False for each entry",
        "Combine them into one, with all() or any().",
        lambda a, e: is_truth(e) and is_sequence(a) and _holds(a, "b"),
    ),
    (
        "is a number",
        "Return True or False.",
        lambda a, e: is_truth(e) and isinstance(a, int | float) and not is_truth(a),
    ),
    (
        "is complex",
        "A root or power of a negative number, or a routine for general matrices, gives complex "
        "numbers where real ones are expected.",
        lambda a, e: _holds(a, "c") and numbers(e) is not None,
    ),
    (
        "has the wrong number of values",
        "Return as many as the task lists.",
        lambda a, e: isinstance(a, tuple) and isinstance(e, tuple) and len(a) != len(e),
    ),
]
_NEGATED = Relation(
    "negated",
    "is always the opposite of the expected one",
    "Turn the condition around.",
    of_values(lambda a, e: is_truth(a) and is_truth(e) and a != e),
    Caveat.FITTED,
)


def type_relations(first: ValuePair) -> Iterator[Relation]:
    yield from _packings(first.actual, first.expected)
    yield _NEGATED
    for fact, advice, test in _TYPES:
        yield Relation(fact, fact, advice, of_values(test), Caveat.OCCASIONAL)


def _packings(actual: Any, expected: Any) -> Iterator[Relation]:
    """Return values that are swapped, extra or missing."""
    wanted = len(expected) if isinstance(expected, tuple) and len(expected) <= len(ORDINALS) else 0
    given = len(actual) if isinstance(actual, tuple | list) and len(actual) <= len(ORDINALS) else 0
    for order in itertools.permutations(range(given), wanted or 1):
        kept = ", then your ".join(ORDINALS[index] for index in order)
        if given == wanted:
            fact, advice = "has the right values in the wrong order", f"Return your {kept}."
        elif wanted:
            fact, advice = f"has {given} values, not {wanted}", f"Return only your {kept}."
        elif given == 1:
            fact, advice = "is wrapped in a list or a tuple", "Return the value itself."
        else:
            fact = f"has several values, of which the {kept} is the expected one"
            advice = "Return it alone."
        if not wanted or order != tuple(range(given)):
            yield Relation(f"values {order} of {given}", fact, advice, _picks(order, given))
    for index in range(wanted):
        fact = f"is only the {ORDINALS[index]} of {wanted} expected values"
        yield Relation(f"only value {index}", fact, "Return them all.", _is_item(index))


def _picks(order: tuple[int, ...], length: int) -> Callable[[ValuePair], Any]:
    def test(actual: Any, expected: Any) -> bool:
        if not is_sequence(actual) or len(actual) != length:
            return False
        picked = tuple(actual[index] for index in order)
        return near(picked, expected if isinstance(expected, tuple) else (expected,))

    return of_values(test)


def _is_item(index: int) -> Callable[[ValuePair], Any]:
    return of_values(lambda a, e: isinstance(e, tuple) and index < len(e) and near(a, e[index]))
