"""Changing parts of a cell's text, so that the layout and comments of the rest stay as they are."""

import ast
import re
import warnings
from itertools import accumulate

_MAGIC = re.compile(r"(?m)^([ \t]*)[%!](?=[A-Za-z])(.*)")
_PURE_FUNCTIONS = {"abs", "float", "int", "len", "max", "min", "pow", "range", "sum"}
_PURE_METHODS = {"astype", "copy", "dot", "mean", "reshape", "sum", "transpose"}
_CHANGING = re.compile(r"random|\.at$|put|place|fill_|copyto|save|load|seterr|set_")
_LAZY = (ast.BoolOp, ast.IfExp, ast.Lambda, ast.JoinedStr, ast.Compare)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef, *COMPREHENSIONS)


class Cell:
    """Code that Python cannot parse has an empty tree, so it is never changed."""

    def __init__(self, text):
        self.text = text
        self._lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._edits = []
        self.is_python = True
        self.tree = _parse(text) or _parse(without_magics(text))
        if self.tree is None:
            self.tree, self.is_python = ast.Module([], []), False

    def span(self, node):
        start = self._offset(node.lineno, node.col_offset)
        return start, self._offset(node.end_lineno, node.end_col_offset)

    def line_span(self, first, last=None):
        """The whole lines of some statements, without the last line break."""
        return self._starts[first.lineno - 1], self._starts[(last or first).end_lineno] - 1

    def source(self, node):
        return self.text[slice(*self.span(node))]

    def operand(self, node):
        """The text of an expression, in brackets unless it can stand anywhere."""
        is_atom = isinstance(node, ast.Name | ast.Call | ast.Attribute | ast.Subscript | ast.List)
        text = self.source(node)
        return text if is_atom and "\n" not in text else f"({text})"

    def indent(self, statement):
        """None for a statement that shares a line with another, or is an `elif`."""
        start, end = self.span(statement)
        first, last = self.line_span(statement)
        before, after = self.text[first:start], self.text[end:last].strip("; \t")
        is_alone = not before.strip() and after[:1] in ("", "#")
        is_plain = not (
            self.text.startswith("elif", start) or getattr(statement, "decorator_list", 0)
        )
        return before if is_alone and is_plain else None

    def edit(self, *edits):
        """Takes pairs of a span and its new text: all, or none if one overlaps an earlier edit."""
        if not any((a < d and c < b) or a == c for (a, b), _ in edits for (c, d), _ in self._edits):
            self._edits += edits

    def before(self, statement, *lines):
        """The edit that puts lines before a statement."""
        start, indent = self.line_span(statement)[0], self.indent(statement)
        return (start, start), "".join(f"{indent}{line}\n" for line in lines)

    def edited(self):
        text = self.text
        for (start, end), new in sorted(self._edits, reverse=True):
            text = text[:start] + new + text[end:]
        return text

    def functions(self):
        """Functions and methods, but none that looks at its own variables or holds a magic."""
        for top in self.tree.body:
            for node in top.body if isinstance(top, ast.ClassDef) else [top]:
                if (
                    isinstance(node, ast.FunctionDef)
                    and not names(node) & {"locals", "vars", "eval", "exec"}
                    and not _MAGIC.search(self.source(node))
                ):
                    yield node

    def blocks(self, function):
        """The lists of statements in a function whose statements have their lines to themselves."""
        for node in [function, *own_nodes(function)]:
            for part in ("body", "orelse"):
                block = getattr(node, part, None)
                is_own = node is function or not isinstance(node, SCOPES)
                if is_own and isinstance(block, list):
                    block = block[1:] if node is function and has_docstring(node) else block
                    if block and all(self.indent(statement) is not None for statement in block):
                        yield block

    def statements(self, function):
        return [statement for block in self.blocks(function) for statement in block]

    def _offset(self, line, column_bytes):
        start = self._lines[line - 1].encode(errors="replace")[:column_bytes]
        return self._starts[line - 1] + len(start.decode())


def without_magics(text):
    return _MAGIC.sub(r"\1pass  # \2", text)


def has_docstring(function):
    return ast.get_docstring(function, clean=False) is not None


def own_nodes(function):
    """The nodes of a function's body, without those inside nested functions and comprehensions."""
    nodes = list(function.body)
    for node in nodes:
        if not isinstance(node, SCOPES):
            nodes += ast.iter_child_nodes(node)
    return nodes


def name_nodes(*nodes):
    return [n for node in nodes for n in ast.walk(node) if isinstance(n, ast.Name)]


def names(*nodes):
    return {node.id for node in name_nodes(*nodes)}


def stored(*nodes):
    return {node.id for node in name_nodes(*nodes) if not isinstance(node.ctx, ast.Load)}


def is_pure(expression):
    """Arithmetic and numpy's functions, which change nothing, so that their order is free."""
    for node in ast.walk(expression):
        if isinstance(node, ast.NamedExpr | ast.Yield | ast.YieldFrom | ast.Await):
            return False
        if isinstance(node, ast.Call):
            name = ast.unparse(node.func)
            is_numpy = name.startswith("np.") and not _CHANGING.search(name)
            is_method = getattr(node.func, "attr", "") in _PURE_METHODS
            has_output = any(keyword.arg == "out" for keyword in node.keywords)
            if has_output or not (is_numpy or is_method or name in _PURE_FUNCTIONS):
                return False
    return True


def eager_nodes(expression):
    """The parts of an expression that are computed exactly once whenever it is."""
    nodes = [expression]
    for node in nodes:
        is_plain_test = isinstance(node, ast.Compare) and len(node.ops) == 1
        if is_plain_test or not isinstance(node, _LAZY + COMPREHENSIONS):
            nodes += ast.iter_child_nodes(node)
    return nodes


def _parse(text):
    try:
        # Real code has invalid escapes, such as "\d".
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError):
        return None
