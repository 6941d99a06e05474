"""What a student does to copied work so that it looks different and still gives the same results.

Each disguise takes a Work and a random generator, and returns a Work. It leaves alone whatever it
cannot change safely. It assumes what the student would: that operands of `@`, `.T` and numpy's
functions are arrays, and that other files pass arguments without defaults by position.
"""

import ast
import builtins
import io
import keyword
import re
import tokenize
from contextlib import suppress
from dataclasses import replace
from functools import wraps
from itertools import count, pairwise

from .editing import (
    COMPREHENSIONS,
    Cell,
    eager_nodes,
    has_docstring,
    is_pure,
    name_nodes,
    names,
    own_nodes,
    stored,
    without_magics,
)
from .recipes import NAMES

_PARAMETER_NAMES = (
    "y Y targets labels outputs y_true|tX X X_tilde data features A|alpha lr step_size eta rate"
    "|maxIters max_iters n_iter num_iters steps|batchSize batch_size B|rng generator gen"
)
_SAME_MEANING = [names.split() for names in (*_PARAMETER_NAMES.split("|"), *NAMES.values())]
_WORDS = sorted({name for options in NAMES.values() for name in options.split()})
_REMARKS = (
    "apply the formula|next step|main computation|intermediate result|update|see lecture slides"
    "|do the math|keep this for later|as required|set things up|almost done|by definition"
)
_SYNONYMS = "compute:work out|calculate:determine|get:obtain|find:look for|the:our|error:deviation"
_SYNONYMS += "|cost:objective|number of:how many|loop:cycle|check:verify|store:save|best:optimal"
_DEAD_LINES = (
    "{v} = {k}|{v} = []|{v} = None|{v} = {k} * 0.5|{v} = False|{v} = 1e-{k}|{v} = 'step {k}'"
    "|assert {k} > 0|if False: print('debug')|{v} = list(range({k}))"
)
_UNUSED_FUNCTIONS = (
    "def {v}(values):\n    return [value * {k} for value in values]",
    "def {v}(text, value):\n    print('-' * {k})\n    print(text, value)",
    "def {v}(a, b, eps=1e-{k}):\n    gap = abs(a - b)\n    return gap < eps",
)
# A and B stand for any expression. M is one that is plainly a matrix, and E is a sum or a product.
_SPELLINGS = {
    "A @ B": ["np.dot(A, B)", "A.dot(B)", "np.matmul(A, B)"],
    "np.dot(M, B)": ["M @ B", "M.dot(B)"],
    "np.matmul(A, B)": ["A @ B", "np.dot(A, B)"],
    "A.dot(B)": ["np.dot(A, B)"],
    "A.T": ["np.transpose(A)", "A.transpose()"],
    "np.transpose(M)": ["M.T"],
    "A.transpose()": ["A.T"],
    "A ** 2": ["pow(A, 2)", "np.square(A)", "np.power(A, 2)"],
    "np.square(E)": ["E ** 2"],
    "np.square(A)": ["np.power(A, 2)"],
    "np.power(A, 2)": ["np.square(A)"],
    "np.sum(E)": ["E.sum()"],
    "A.sum()": ["np.sum(A)"],
    "np.mean(A)": ["np.average(A)"],
    "A.mean()": ["np.mean(A)"],
    "np.abs(A)": ["np.absolute(A)"],
    "abs(A)": ["np.abs(A)"],
    "np.sqrt(A)": ["np.power(A, 0.5)"],
    "A.shape[0]": ["len(A)", "np.shape(A)[0]"],
    "len(y)": ["np.shape(y)[0]"],
    "range(A)": ["range(0, A)"],
    "range(0, A)": ["range(A)"],
    "np.inf": ["float('inf')"],
    "float('inf')": ["np.inf"],
    "[]": ["list()"],
}
_ALGEBRA = {
    "1 / A * B": ["B / A"],
    "-1 / A * B": ["-B / A"],
    "0.5 * A": ["A / 2"],
    "A / 2": ["0.5 * A"],
    "A / (2 * B)": ["A / B / 2", "0.5 * A / B"],
    "A / B": ["1 / B * A"],
    "A * B": ["B * A"],
    "A < B": ["B > A"],
    "A > B": ["B < A"],
    "A <= B": ["B >= A"],
    "A >= B": ["B <= A"],
    "A + 1": ["1 + A"],
    "1 + A": ["A + 1"],
}
# With these, `*`, `@` and numpy's functions no longer mean what they do for arrays.
_OTHER_OPERANDS = re.compile(
    r"\b(sparse|torch|tensorflow|sympy|pathlib|np\.mat|np\.matrix|asmatrix)\b"
)


class _Copier:
    """What the changes to one file share."""

    def __init__(self, work, chance):
        self.chance, self.code = chance, work.code
        self._taken = {*re.findall(r"\w+", self.code), *dir(builtins), *keyword.kwlist}

    def new_name(self):
        word = self.chance.choice(_WORDS)
        options = (f"{word}{number or ''}" for number in count())
        name = next(name for name in options if name not in self._taken)
        self._taken.add(name)
        return name

    def synonym(self, old, taken):
        """A name that makes as much sense as the old one."""
        options = next((names for names in _SAME_MEANING if old in names), [])
        options = [name for name in options if name not in taken]
        spare = [form.format(old) for form in ("my_{}", "{}_val", "{}_", "cur_{}", "{}2")]
        return self.chance.choice(
            options or [n for n in spare if n not in taken] or [self.new_name()]
        )

    def often(self, share=0.7):
        return self.chance.random() < share

    def filled(self, templates):
        return self.chance.choice(templates).format(v=self.new_name(), k=self.chance.randint(2, 9))


def _in_functions(passes=1):
    """Makes a disguise of `change(cell, function, copier)`, which edits one function."""

    def decorate(change):
        @wraps(change)
        def disguise(work, chance):
            copier = _Copier(work, chance)

            def changed(text):
                cell = Cell(text)
                for function in cell.functions():
                    change(cell, function, copier)
                return cell.edited()

            for _ in range(passes):
                work = work.with_code(changed)
            return work

        return disguise

    return decorate


# Names


def _rename(cell, function, copier, wanted):
    inside = [node for statement in function.body for node in ast.walk(statement)]
    # Names that are also bound in a way that is no Name, or that stand in an f-string.
    fixed = {getattr(node, field, None) for node in inside for field in ("name", "asname", "rest")}
    for node in inside:
        if isinstance(node, ast.Global | ast.Nonlocal):
            fixed |= set(node.names)
        elif isinstance(node, ast.JoinedStr | ast.ClassDef):
            fixed |= names(node)
        elif isinstance(node, ast.arg):
            fixed.add(node.arg)
    taken = set(re.findall(r"\w+", ast.unparse(function)))
    for old in sorted(wanted - fixed - {"self", "cls"}):
        new = copier.synonym(old, taken)
        taken.add(new)
        places = [cell.span(node) for node in name_nodes(*function.body) if node.id == old]
        starts = [cell.span(a)[0] for a in function.args.args if a.arg == old]
        cell.edit(*[(span, new) for span in places + [(s, s + len(old)) for s in starts]])


def _parameters(function):
    return {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}


def _variables(function):
    return stored(*(node for node in own_nodes(function) if isinstance(node, ast.Name)))


@_in_functions()
def rename_variables(cell, function, copier):
    loops = [node for node in own_nodes(function) if isinstance(node, COMPREHENSIONS)]
    counters = stored(*loops) - names(*(loop.generators[0].iter for loop in loops))
    for name in sorted(counters):
        bound = name_nodes(*(loop for loop in loops if name in stored(*loop.generators)))
        if any(node.id == name and node not in bound for node in name_nodes(function)):
            counters.remove(name)
    _rename(cell, function, copier, (_variables(function) | counters) - _parameters(function))


def _arguments_of(name, code):
    """The text after each call's opening bracket, as far as its lines go."""
    return re.findall(rf"(?<!def )\b{name}\(((?:.*[,(]\s*\n)*.*)", code)


@_in_functions()
def rename_parameters(cell, function, copier):
    required = function.args.args[: len(function.args.args) - len(function.args.defaults)]
    by_keyword = re.findall(r"(\w+)\s*=(?!=)", " ".join(_arguments_of(function.name, copier.code)))
    # `__init__` is called by another name.
    if not (function.name.startswith("__") or re.search(r"[(,]\s*\*\*\w", copier.code)):
        _rename(cell, function, copier, {argument.arg for argument in required} - set(by_keyword))


# Comments and layout


def _with_comments(work, change):
    """`change` gets each comment in a function, and returns its new text or nothing."""

    def changed(text):
        cell, lines = Cell(text), text.split("\n")
        rows = {row for f in cell.functions() for row in range(f.lineno, f.end_lineno + 1)}
        with suppress(tokenize.TokenError, SyntaxError):
            for token in tokenize.generate_tokens(io.StringIO(text).readline):
                row, column = token.start
                if token.type == tokenize.COMMENT and row in rows:
                    lines[row - 1] = (
                        lines[row - 1][:column] + change(token.string)
                    ).rstrip() or None
        return "\n".join(line for line in lines if line is not None)

    return work.with_code(changed)


def drop_comments(work, chance):
    return _with_comments(work, lambda comment: "")


def reword_comments(work, chance):
    synonyms = dict(pair.split(":") for pair in _SYNONYMS.split("|"))

    def reworded(comment):
        text = comment.lstrip("# ").lower()
        text = re.sub(rf"\b({'|'.join(synonyms)})\b", lambda match: synonyms[match[0]], text)
        return "# " + chance.choice([text.capitalize(), text, chance.choice(_REMARKS.split("|"))])

    return _with_comments(work, reworded)


@_in_functions()
def add_comments(cell, function, copier):
    for statement in cell.statements(function):
        if copier.often(0.35):
            cell.edit(cell.before(statement, "# " + copier.chance.choice(_REMARKS.split("|"))))


@_in_functions()
def drop_docstrings(cell, function, copier):
    if has_docstring(function) and function.body[1:] and cell.indent(function.body[0]):
        start, end = cell.line_span(function.body[0])
        cell.edit(((start, end + 1), ""))


@_in_functions()
def reformat(cell, function, copier):
    """As an editor's formatter would: standard spaces and quotes, and no needless brackets."""
    for statement in cell.statements(function):
        # Python would write a pair with brackets, which no formatter adds.
        is_pair = isinstance(getattr(statement, "value", None), ast.Tuple)
        if not (is_pair or hasattr(statement, "body") or isinstance(statement, ast.Match)):
            cell.edit((cell.span(statement), ast.unparse(statement)))


# Padding


@_in_functions()
def add_dead_lines(cell, function, copier):
    for statement in cell.statements(function):
        if copier.often(0.4):
            cell.edit(cell.before(statement, copier.filled(_DEAD_LINES.split("|"))))


@_in_functions()
def add_unused_functions(cell, function, copier):
    if cell.indent(function) == "" and copier.often(0.3):
        cell.edit(cell.before(function, copier.filled(_UNUSED_FUNCTIONS), "", ""))


# Temporaries and helpers


def _movable_parts(statement):
    """The computations in a statement that may as well be done just before it."""
    is_simple = isinstance(statement, ast.Assign | ast.AugAssign | ast.Return | ast.Expr)
    value = statement.value if is_simple else getattr(statement, "test", None)
    if value is None or not (is_simple or isinstance(statement, ast.If)):
        return []
    # A call comes after its arguments, so it may do anything.
    operands = list(ast.iter_child_nodes(value)) if isinstance(value, ast.Call) else [value]
    return eager_nodes(value) if all(map(is_pure, operands)) else []


def _computations(statement):
    parts = _movable_parts(statement)
    return [part for part in parts if isinstance(part, ast.BinOp | ast.Call) and is_pure(part)]


@_in_functions(passes=2)
def add_temporaries(cell, function, copier):
    for statement in cell.statements(function):
        whole = statement.value if isinstance(statement, ast.Assign) else None
        parts = [part for part in _computations(statement) if part is not whole]
        if parts and copier.often(0.5):
            part, name = copier.chance.choice(parts), copier.new_name()
            assignment = cell.before(statement, f"{name} = {ast.unparse(part)}")
            cell.edit(assignment, (cell.span(part), name))


def _plain_target(statement):
    is_plain = isinstance(statement, ast.Assign) and len(statement.targets) == 1
    return getattr(statement.targets[0], "id", None) if is_plain else None


@_in_functions(passes=3)
def inline_temporaries(cell, function, copier):
    for block in cell.blocks(function):
        for place, statement in enumerate(block):
            name = _plain_target(statement)
            uses = [node for node in name_nodes(function) if node.id == name]
            if len(uses) != 2 or name not in _variables(function) - _shared(function):
                continue
            for later in block[place + 1 :]:
                use = next((node for node in uses if node in _movable_parts(later)), None)
                is_returned = isinstance(later, ast.Return) and later.value is use
                if use and (
                    is_pure(statement.value) or (is_returned and later is block[place + 1])
                ):
                    start, end = cell.line_span(statement)
                    text = (
                        cell.operand
                        if "\n" in cell.source(statement) or not is_returned
                        else cell.source
                    )(statement.value)
                    cell.edit(((start, end + 1), ""), (cell.span(use), text))
                if use or not _are_independent(statement, later):
                    break


def _shared(function):
    declared = (n for n in ast.walk(function) if isinstance(n, ast.Global | ast.Nonlocal))
    return {name for node in declared for name in node.names}


@_in_functions()
def extract_helpers(cell, function, copier):
    parts = [part for statement in cell.statements(function) for part in _computations(statement)]
    # A helper would not see the function's own imports and nested functions.
    has_more = any(
        isinstance(n, ast.alias | ast.FunctionDef | ast.ExceptHandler) for n in own_nodes(function)
    )
    parts = [part for part in parts if len(name_nodes(part)) > 2 and not stored(part)]
    if parts and not has_more and cell.indent(function) == "" and copier.often():
        part = copier.chance.choice(parts)
        arguments = sorted(names(part) & (_variables(function) | _parameters(function)))
        call = f"get_{copier.new_name()}({', '.join(arguments)})"
        helper = cell.before(function, f"def {call}:", f"    return {ast.unparse(part)}", "", "")
        cell.edit(helper, (cell.span(part), call))


# Spellings


def _fits(pattern, node, found):
    if isinstance(pattern, ast.Name) and pattern.id in "ABME":
        found[pattern.id] = node
        if pattern.id == "M":
            return bool(re.fullmatch(r"t?X|\w+\.T", ast.unparse(node)))
        if pattern.id == "E":
            return isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Add)
        return not isinstance(node, ast.Starred | ast.GeneratorExp) and is_pure(node)
    if isinstance(pattern, list):
        return len(pattern) == len(node) and all(map(_fits, pattern, node, [found] * len(node)))
    if not isinstance(pattern, ast.AST):
        return pattern == node
    return type(pattern) is type(node) and all(
        _fits(part, getattr(node, field), found) for field, part in ast.iter_fields(pattern)
    )


def _rewrite(cell, function, copier, rules):
    if _OTHER_OPERANDS.search(copier.code):
        return
    has_numpy = re.search(r"(?m)^import numpy as np\b", copier.code)
    rules = [(ast.parse(old, mode="eval").body, new) for old, new in rules.items()]
    parents = {child: node for node in ast.walk(function) for child in ast.iter_child_nodes(node)}
    quoted = {n for node in parents if isinstance(node, ast.JoinedStr) for n in ast.walk(node)}
    nodes = [node for statement in function.body for node in ast.walk(statement)]
    nodes = [node for node in nodes if isinstance(node, ast.expr) and node not in quoted]
    copier.chance.shuffle(nodes)
    for node in nodes:
        for pattern, spellings in rules:
            found = {}
            if _fits(pattern, node, found) and copier.often(0.6):
                new = copier.chance.choice(spellings)
                shadowed = set(re.findall(r"\w+(?=\()", new)) & _variables(function)
                if shadowed or ("np." in new and not has_numpy):
                    break
                operands = {name: f"({ast.unparse(part)})" for name, part in found.items()}
                tree = ast.parse(
                    re.sub(r"\b([ABME])\b", r"{\1}", new).format(**operands), mode="eval"
                )
                text = ast.unparse(tree)
                is_operand = isinstance(
                    parents[node], ast.BinOp | ast.UnaryOp | ast.Attribute | ast.Subscript
                )
                start, end = cell.span(node)
                is_bare = cell.text[start - 1] + cell.text[end : end + 1] != "()"
                if is_operand and is_bare and isinstance(tree.body, ast.BinOp):
                    text = f"({text})"
                cell.edit(((start, end), text))
                break


@_in_functions(passes=2)
def respell(cell, function, copier):
    """`np.dot` for `@`, and the like."""
    _rewrite(cell, function, copier, _SPELLINGS)


@_in_functions()
def rearrange_formulas(cell, function, copier):
    """The same up to rounding."""
    _rewrite(cell, function, copier, _ALGEBRA)


# Loops and branches


@_in_functions(passes=2)
def for_to_while(cell, function, copier):
    loops = [node for node in own_nodes(function) if isinstance(node, ast.For)]
    for loop in cell.statements(function):
        if loop not in loops or loop.orelse or not isinstance(loop.target, ast.Name):
            continue
        counter, bounds = loop.target.id, getattr(loop.iter, "args", [])
        owners = [other for other in loops if stored(other.target) == {counter}]
        covered = name_nodes(*owners)
        if (
            re.match(r"range\(", ast.unparse(loop.iter))
            and isinstance(loop.iter, ast.Call)
            and len(bounds) in (1, 2)
            and is_pure(loop.iter)
            and not any(
                isinstance(n, ast.Continue | ast.Starred | ast.Lambda) for n in ast.walk(loop)
            )
            and not any(counter in stored(*other.body) for other in owners)
            and all(node in covered for node in name_nodes(function) if node.id == counter)
            and (inner := cell.indent(loop.body[-1]))
        ):
            start, limit = ["0", *map(ast.unparse, bounds)][-2:]
            lines = []
            # The limit is computed once, since the body may change what it is computed from.
            if not limit.isidentifier() or limit in stored(loop):
                lines, limit = [f"{(name := copier.new_name())} = {limit}"], name
            lines += [f"{counter} = {start}", f"while {counter} < {limit}"]
            head = cell.span(loop)[0], cell.span(loop.iter)[1]
            end = cell.line_span(loop)[1]
            cell.edit(
                (head, f"\n{cell.indent(loop)}".join(lines)),
                ((end, end), f"\n{inner}{counter} += 1"),
            )


@_in_functions()
def while_to_for(cell, function, copier):
    for block in cell.blocks(function):
        for start, loop in pairwise(block):
            counter = _plain_target(start)
            if not (counter and isinstance(loop, ast.While) and loop.body[1:]) or loop.orelse:
                continue
            test = re.fullmatch(rf"{counter} (<=?) (\w*[iI]ters?)", ast.unparse(loop.test))
            *body, step = loop.body
            inside = name_nodes(start, loop)
            if (
                test
                and ast.unparse(start.value).isdigit()
                and ast.unparse(step) in (f"{counter} += 1", f"{counter} = {counter} + 1")
                and cell.indent(step)
                and not {counter, test[2]} & stored(*body)
                and not any(isinstance(node, ast.Continue) for node in ast.walk(loop))
                and all(node in inside for node in name_nodes(function) if node.id == counter)
            ):
                limit = test[2] + " + 1" * (test[1] == "<=")
                head = f"for {counter} in range({ast.unparse(start.value)}, {limit}):"
                line_end = cell.text.index("\n", cell.span(loop.test)[1])
                first, last = cell.line_span(step)
                cell.edit(((cell.span(start)[0], line_end), head), ((first - 1, last), ""))


@_in_functions()
def comprehensions_to_loops(cell, function, copier):
    for statement in cell.statements(function):
        name, value = _plain_target(statement), getattr(statement, "value", None)
        if not name or not isinstance(value, ast.ListComp) or name in names(value):
            continue
        loop, *others = value.generators
        outside = {node.id for node in name_nodes(function) if node not in name_nodes(value)}
        if not (others or loop.ifs or stored(loop) & (outside | names(loop.iter))):
            indent = cell.indent(statement)
            step = "\t" if "\t" in indent else "    "
            head = f"for {ast.unparse(loop.target)} in {ast.unparse(loop.iter)}:"
            lines = [f"{name} = []", head, f"{step}{name}.append({ast.unparse(value.elt)})"]
            cell.edit((cell.span(statement), f"\n{indent}".join(lines)))


@_in_functions()
def swap_branches(cell, function, copier):
    blocks = list(cell.blocks(function))
    for node in cell.statements(function):
        if isinstance(node, ast.If) and node.body in blocks and node.orelse in blocks:
            first, second = (cell.line_span(b[0], b[-1]) for b in (node.body, node.orelse))
            cell.edit(
                (cell.span(node.test), f"not {cell.operand(node.test)}"),
                (first, cell.text[slice(*second)]),
                (second, cell.text[slice(*first)]),
            )


# Order


def _are_independent(first, second):
    return (
        all(_plain_target(statement) and is_pure(statement.value) for statement in (first, second))
        and not stored(first) & names(second)
        and not stored(second) & names(first)
    )


@_in_functions(passes=2)
def reorder_statements(cell, function, copier):
    for block in cell.blocks(function):
        for first, second in pairwise(block):
            if _are_independent(first, second) and copier.often():
                one, other = cell.line_span(first), cell.line_span(second)
                cell.edit((one, cell.text[slice(*other)]), (other, cell.text[slice(*one)]))


def _definitions(cells):
    """The top-level functions that are defined once, each with its cell, by name."""
    code = "\n".join(cell.text for cell in cells)
    return {
        node.name: (cell, node)
        for cell in cells
        for node in cell.tree.body
        if isinstance(node, ast.FunctionDef)
        and cell.indent(node) == ""
        and len(re.findall(rf"(?m)(?:def|class|import.*) {node.name}\b|^{node.name} *=", code)) == 1
    }


def _cells(work):
    return [Cell(text) for kind, text in work.cells if kind == "code"]


def _with_edits(work, cells):
    edited = (cell.edited() for cell in cells)
    return work.with_code(lambda _: next(edited))


def _text(cell, node):
    return cell.text[slice(*cell.line_span(node))]


def reorder_functions(work, chance):
    """All move up to the first, in a new order, so each is still defined before it is used."""
    cells, movable = _cells(work), []
    for name, (cell, node) in _definitions(cells).items():
        later = "\n".join(
            [cell.text[cell.span(node)[1] :], *(c.text for c in cells[cells.index(cell) + 1 :])]
        )
        needs_nothing = not names(node.args, *filter(None, [node.returns]))
        if needs_nothing and not hasattr(builtins, name) and "import *" not in later:
            movable.append((cell, node))
    texts = [_text(*place) for place in chance.sample(movable, len(movable))]
    for number, (cell, node) in enumerate(movable):
        cell.edit((cell.line_span(node), "" if number else "\n\n\n".join(texts)))
    return _with_edits(work, cells)


# The whole file


def to_script(work, chance):
    """Without the text cells. A notebook with a cell that is not Python stays one."""
    cells = _cells(work)
    if (
        not work.is_notebook
        or not all(cell.is_python for cell in cells)
        or "__future__" in work.code
    ):
        return work
    if re.search(r"(?m)^\s*%(run|cd|time)\b|\b(display|get_ipython)\(", work.code):
        return work
    script = "\n\n".join(without_magics(cell.text) for cell in cells if cell.text.strip()) + "\n"
    name = work.file_name.removesuffix(".ipynb") + ".py"
    return replace(work, file_name=name, cells=(("code", script),), encoding="utf-8")


def to_notebook(work, chance):
    """A script is cut at its cell markers."""
    if work.is_notebook or "__file__" in work.code:
        return work
    cells = []
    for text in filter(str.strip, re.split(r"(?m)^# %%", work.code)):
        is_prose = text.startswith(" [markdown]\n")
        text = re.sub(r"(?m)^# ?", "", text.partition("\n")[2]) if is_prose else text
        cells.append(("markdown" if is_prose else "code", text.strip("\n")))
    if not all(Cell(text).is_python for kind, text in cells if kind == "code"):
        return work
    return replace(
        work, file_name=work.file_name.removesuffix(".py") + ".ipynb", cells=tuple(cells)
    )


def copy_exercises(source, own, chance, share=0.5):
    """The copier's own work with some of the source's functions, and the names of those.

    The long ones are the likeliest, since students copy what they find hard.
    """
    cells = _cells(own)
    theirs, ours = _definitions(_cells(source)), _definitions(cells)
    sizes = {
        name: len(name_nodes(node))
        for name, (_, node) in theirs.items()
        if name in ours
        and _body(node) != _body(ours[name][1])
        and "NotImplementedError" not in names(node)
    }
    by_need = sorted(sizes, key=lambda name: -sizes[name] * chance.uniform(0.5, 1.5))
    chosen = by_need[: max(1, round(share * len(by_need)))]
    imports = [
        node
        for cell in _cells(source)
        for node in cell.tree.body
        if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    for name in chosen:
        needed = [theirs[name]]
        for _, node in needed:
            helpers = sorted(names(node) & theirs.keys() - ours.keys())
            needed += [theirs[helper] for helper in helpers if theirs[helper] not in needed]
        used = names(*(node for _, node in needed))
        lines = [ast.unparse(i) for i in imports if used & {a.asname or a.name for a in i.names}]
        lacking = [line for line in lines if not re.search(rf"(?m)^{re.escape(line)}$", own.code)]
        cell, node = ours[name]
        texts = [*lacking, *(_text(*place) for place in reversed(needed))]
        cell.edit((cell.line_span(node), "\n\n".join(texts)))
    return _with_edits(own, cells), sorted(chosen)


def _body(function):
    return [ast.dump(statement) for statement in function.body[has_docstring(function) :]]


# In an order in which no disguise undoes an earlier one.
DISGUISES = {
    disguise.__name__: disguise
    for disguise in (
        inline_temporaries,
        comprehensions_to_loops,
        swap_branches,
        for_to_while,
        while_to_for,
        respell,
        rearrange_formulas,
        extract_helpers,
        add_temporaries,
        reorder_statements,
        rename_variables,
        rename_parameters,
        add_dead_lines,
        add_unused_functions,
        reformat,
        drop_docstrings,
        drop_comments,
        reword_comments,
        add_comments,
        reorder_functions,
        to_notebook,
        to_script,
    )
}
