"""Points that another allowed version of Python or of a library would give are not lost."""

import ast
import copy
import re
from collections.abc import Iterator
from typing import NamedTuple

from packaging.specifiers import SpecifierSet

from grader.assignment.course import SETTINGS
from grader.assignment.versions import PYTHON, allows_any, how_to_get, installed
from grader.errors import GraderError
from grader.judge.search import Found, Search
from grader.source import Broken, Candidate, Statement


class _Change(NamedTuple):
    package: str
    # The versions that accept the code.
    specifier: str
    what: str
    # The attribute that other versions lack, if that is the change.
    attribute: str = ""


# For a package and the versions that have them: names that others lack, as `owner: name ...`.
_NAMES = {
    (
        PYTHON,
        ">=3.12",
    ): "itertools: batched; math: sumprod; typing: override; random: binomialvariate",
    (PYTHON, ">=3.13"): "math: fma; copy: replace; typing: ReadOnly TypeIs; statistics: kde",
    (PYTHON, "<3.12"): "module: imp distutils",
    ("numpy", "<2"): """
        numpy: float_ complex_ string_ unicode_ longfloat cfloat Inf Infinity infty NaN NINF PINF
        NZERO PZERO product cumproduct alltrue sometrue round_ msort mat asfarray math cast
        find_common_type issubsctype set_string_function VisibleDeprecationWarning ComplexWarning
        RankWarning AxisError; numpy.ndarray: ptp itemset newbyteorder
    """,
    ("numpy", "<2.3"): "numpy.ndarray: tostring",
    ("numpy", "<2.4"): "numpy: trapz in1d",
    ("numpy", "<2.5"): "numpy: row_stack",
    ("numpy", ">=2"): """
        numpy: trapezoid concat pow acos asin atan atan2 vecdot matrix_transpose astype bool
        permute_dims unique_counts unique_values; numpy.ndarray: mT;
        numpy.linalg: vector_norm matrix_norm vecdot outer svdvals matmul trace diagonal
    """,
    ("numpy", ">=2.1"): "numpy: cumulative_sum cumulative_prod unstack",
    ("numpy", ">=2.2"): "numpy: matvec vecmat",
    ("pandas", "<2"): "DataFrame: append iteritems mad lookup; Series: append iteritems mad",
    ("pandas", "<3"): "DataFrame: applymap swapaxes; Series: ravel view; pandas: value_counts",
    ("scipy", "<1.12"): "scipy.misc: derivative",
    ("scipy", "<1.14"): "scipy.integrate: simps trapz cumtrapz",
    ("scipy", "<1.15"): "scipy.integrate: quadrature romberg",
}
_LACKS = (
    re.compile(r"`(?P<owner>np)\.(?P<name>\w+)` was removed"),
    re.compile(r"(?:module )?'(?P<owner>[\w.]+)' (?:object )?has no attribute '(?P<name>\w+)'"),
    re.compile(r"cannot import name '(?P<name>\w+)' from '(?P<owner>[\w.]+)'"),
    re.compile(r"No (?P<owner>module) named '(?P<name>\w+)'"),
    re.compile(r"`(?P<name>\w+)` was removed from the (?P<owner>ndarray) class"),
)
_OWNERS = {"np": "numpy", "ndarray": "numpy.ndarray"}
_REFUSALS = {
    "Unable to avoid copy": _Change("numpy", "<2", "`np.array(..., copy=False)`"),
    "unexpected keyword argument 'newshape'": _Change("numpy", "<2.4", "`newshape=`"),
}
_ARRAY_FOR_NUMBER = re.compile("converted to Python scalars|array element with a sequence")
_ONE_ENTRY = _Change("numpy", "<2.4", "an array of one entry as a number")
_AS_NUMBER = ast.parse(
    "lambda v: v.item() if type(v).__name__ in ('ndarray', 'matrix') and v.size == 1 else v",
    mode="eval",
).body

_NEWER_SYNTAX = {
    ">=3.14": re.compile(r"""\b[rR]?t[rR]?["']|except\*? [\w.]+ *,"""),
    ">=3.12": re.compile(r"""(?i:\br?fr?["'])|\btype +\w+ *[=[]|\b(?:def|class) +\w+ *\["""),
}
_MAX_SYNTAX_CHARACTERS = 20_000


def require_versions(search: Search, graded: list[Found]) -> None:
    """Withhold the grade if points were lost to this machine's versions."""
    assignment = search.stand_ins.runner.assignment
    stubs = assignment.stub.values()
    for number, found in enumerate(graded):
        for package, specifier, what, attribute in _changes(search, found, graded[:number]):
            here = installed(package) or ""
            is_other = here and not SpecifierSet(specifier).contains(here, prereleases=True)
            # What the handout itself uses is allowed, whatever the author has stated.
            use = re.compile(rf"\.{attribute}\b".encode())
            is_given = attribute and any(map(use.search, stubs))
            if is_other and (is_given or allows_any(assignment, package, specifier)):
                series = ".".join(here.split(".")[:2])
                raise GraderError(
                    f"{found.scored.exercise} loses points for {what}, which {package}{specifier} "
                    f"accepts. The handout allows that version, and this machine has {here}. "
                    f"{how_to_get(package, specifier)}, and repeat `grade run`. "
                    "Or hold students to this one: put "
                    f'`{package} = "{series}"` under [versions] in {SETTINGS}.'
                )


def _changes(search: Search, found: Found, earlier: list[Found]) -> Iterator[_Change]:
    if found.scored.is_full:
        return
    for broken in _broken_behind(search, found):
        for specifier, pattern in _NEWER_SYNTAX.items():
            if pattern.search(broken.text) and _is_newer_python(broken.text):
                yield _Change(
                    PYTHON, specifier, f"the syntax in {broken.label}, line {broken.line}"
                )
                break
    texts = {raised.text for raised in found.exceptions()}
    for text in sorted(texts):
        yield from (change for phrase, change in _REFUSALS.items() if phrase in text)
        for lack in filter(None, (pattern.match(text) for pattern in _LACKS)):
            yield from _versions_with(_OWNERS.get(lack["owner"], lack["owner"]), lack["name"])
    # The message is the same for a longer array, so only running tells.
    if any(map(_ARRAY_FOR_NUMBER.search, texts)):
        lenient = search.grade(found.scored.exercise, _lenient(found.candidate), earlier)
        lenient.scorer.close()
        if lenient.scored.score > found.scored.score:
            yield _ONE_ENTRY


def _versions_with(owner: str, name: str) -> Iterator[_Change]:
    for (package, specifier), table in _NAMES.items():
        for known, *names in (group.split() for group in table.split(";")):
            if known == f"{owner}:" and name in names:
                if owner == "module":
                    yield _Change(package, specifier, f"`{name}`")
                else:
                    yield _Change(package, specifier, f"`{owner}.{name}`", name)


def _broken_behind(search: Search, found: Found) -> Iterator[Broken]:
    """In any file: the one with the answer in newer syntax need not be the one that scored best."""
    names = found.scored.names
    for entry in search.submission.entries:
        if entry.path == found.candidate.path or any(map(entry.has_answer, names)):
            reached = {name for graded in names for name in entry.reached(graded).names}
            is_whole = not all(map(entry.is_self_contained, names))
            yield from (one for one in entry.short.broken if is_whole or one.binds & reached)


def _is_newer_python(text: str) -> bool:
    if len(text) > _MAX_SYNTAX_CHARACTERS:
        return False
    import libcst

    try:
        ast.parse(text)
    except (SyntaxError, ValueError) as error:
        # Code that is nested too deeply for Python could crash libcst.
        if "nested" in str(error):
            return False
        try:
            libcst.parse_module(text + "\n")
        except Exception:  # Beside its syntax errors, it raises errors of validation.
            return False
        return True
    except (RecursionError, MemoryError):
        pass
    return False


def _lenient(candidate: Candidate) -> Candidate:
    """With each array of one entry turned into a number where one is needed, as numpy used to."""
    statements = []
    for statement in candidate.script.statements:
        node = ast.fix_missing_locations(_AsNumbers().visit(copy.deepcopy(statement.node)))
        statements.append(
            Statement.of(node, statement.text).moved(statement.label, statement.offset)
        )
    return candidate.varied(statements, {})


class _AsNumbers(ast.NodeTransformer):
    def generic_visit(self, node: ast.AST) -> ast.AST:
        match node := super().generic_visit(node):
            case ast.Call(ast.Name("float" | "int" | "complex") | ast.Attribute(ast.Name("math"))):
                node.args = list(map(_as_number, node.args))
            case ast.Assign([ast.Subscript()]) | ast.AugAssign(ast.Subscript()):
                node.value = _as_number(node.value)
            case ast.BinOp(ast.Constant(str()), ast.Mod(), ast.Tuple() as values):
                values.elts = list(map(_as_number, values.elts))
            case ast.BinOp(ast.Constant(str()), ast.Mod()):
                node.right = _as_number(node.right)
        return node


def _as_number(value: ast.expr) -> ast.expr:
    return value if isinstance(value, ast.Starred) else ast.Call(_AS_NUMBER, [value], [])
