"""One form for the operations that Python and numpy spell in several ways."""

from typing import NamedTuple

_SAME_OPERATION = {
    "Add": ["add"],
    "Sub": ["subtract"],
    "Mult": ["multiply"],
    "Div": ["divide", "true_divide"],
    "Pow": ["power", "pow"],
    "USub": ["negative"],
    "MatMult": ["dot", "matmul", "inner"],
    "T": ["transpose"],
    "abs": ["absolute", "fabs"],
    "max": ["amax"],
    "min": ["amin"],
    "mean": ["average"],
    "ravel": ["flatten"],
    "copy": ["array", "asarray", "deepcopy"],
    "List": ["list"],
}
_OPERATION = {name: usual for usual, names in _SAME_OPERATION.items() for name in names}
_MIRRORED = {"Gt": "Lt", "GtE": "LtE"}
_NEGATED = {"NotEq": "Eq", "IsNot": "Is", "NotIn": "In"}
_IN_ANY_ORDER = {"Add", "Mult", "Eq", "And", "Or", "BitAnd", "BitOr"}
_NEUTRAL = {"Add": "0", "Mult": "1"}
# Without a bound, each further `x = x + x` would double the terms of a sum.
_MAX_TERMS = 12


class Value(NamedTuple):
    """How something is computed, whatever the variables on the way are called."""

    operation: str
    operands: tuple["Value", ...]
    # Hashes of its last step, its last two, its last three, and all of them.
    keys: tuple[int, int, int, int]


def leaf(name: str) -> Value:
    key = hash(name)
    return Value(name, (), (key, key, key, key))


def combine(operation: str, *operands: Value) -> Value:
    operation = _OPERATION.get(operation, operation)
    if usual := _usual_form(operation, operands):
        return usual
    if operation in _NEUTRAL:
        operands = _terms(operation, operands)
        if len(operands) < 2:
            return operands[0] if operands else leaf(_NEUTRAL[operation])
    order = sorted if operation in _IN_ANY_ORDER else list
    one, two, three, whole = (
        hash(operation),
        *(hash((operation, *order(o.keys[depth] for o in operands))) for depth in (0, 1, 3)),
    )
    return Value(operation, operands, (one, two, three, whole))


def _terms(operation: str, operands: tuple[Value, ...]) -> tuple[Value, ...]:
    """Those of a sum or a product, however it was bracketed."""
    terms = [
        term
        for one in operands
        for term in (one.operands[:_MAX_TERMS] if one.operation == operation else [one])
        if term.operation != _NEUTRAL[operation]
    ]
    signs = [term for term in terms if term.operation == "-1" and operation == "Mult"]
    return (
        *signs[: len(signs) % 2],
        *(term for term in terms if not signs or term.operation != "-1"),
    )


def _usual_form(operation: str, operands: tuple[Value, ...]) -> Value | None:
    match operation, operands:
        case _, (left, right) if operation in _MIRRORED:
            return combine(_MIRRORED[operation], right, left)
        case _, (_, _) if operation in _NEGATED:
            return combine("Not", combine(_NEGATED[operation], *operands))
        case "Sub", (left, right):
            return combine("Add", left, combine("USub", right))
        case "USub", (negated,):
            return combine("Mult", leaf("-1"), negated)
        case "Div", (left, right):
            factors = _terms("Mult", (right,))
            return combine("Mult", left, *(combine("one over", factor) for factor in factors))
        case "one over", (Value("one over", (kept,)),):
            return kept
        case "float", (Value("'inf'" | "'Inf'"),):
            return leaf("inf")
        case "size", (array,):
            return combine("len", array)
        case "Not", (Value("Not", (kept,)),):
            return kept
        case "Not", (Value("Lt" | "LtE" as compared, (left, right)),):
            return combine("LtE" if compared == "Lt" else "Lt", right, left)
        case "if", (Value("Not", (test,)), then, otherwise):
            return combine("if", test, otherwise, then)
        case "item", (Value("shape", (array,)), Value("0")):
            return combine("len", array)
        case "item", (Value("Tuple", items), Value(at)) if at.isdigit() and int(at) < len(items):
            return items[int(at)]
        case "range", (Value("0"), stop):
            return combine("range", stop)
        case "range", (start, stop, Value("1")):
            return combine("range", start, stop)
        case "square", (base,):
            return combine("Pow", base, leaf("2"))
        case "Pow", (base, Value("0.5")):
            return combine("sqrt", base)
        case "Mult", (left, right) if left.keys == right.keys:
            return combine("Pow", left, leaf("2"))
        case "Mult", (Value("0.5"), other) | (other, Value("0.5")):
            return combine("Div", other, leaf("2"))
        case "Add", (items, Value("List", (item,))):
            return combine("append", items, item)
    return None
