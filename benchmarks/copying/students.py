"""Sample students who answer an assignment by themselves, each with habits of their own."""

import ast
import random
import re
import textwrap
from dataclasses import replace
from functools import cache
from pathlib import Path

from . import recipes
from .work import Work

ROOT = Path(__file__).resolve().parents[2]
_STUB = re.compile(r'^(def (\w+)\((.*)\):\n)(    """.*"""\n)    raise NotImplementedError', re.M)
# The sizes of the data, which students name once, at the top of a function.
_SIZES = ("n", "d", "b")
_RESERVED = {"np", "itertools", "product"}


def independent_work(assignment: str, size: int, seed: int = 0) -> list[Work]:
    """The first students of a larger class are those of a smaller one with the same seed."""
    return [Student(f"{assignment} {seed} {n}").answer(assignment) for n in range(size)]


@cache
def _handout(assignment, suffix):
    return Work.read(ROOT / "assignments" / assignment / f"{assignment}{suffix}")


@cache
def _right_letters(assignment):
    master = (ROOT / "solutions" / assignment / f"{assignment}.py").read_text("utf-8")
    return dict(re.findall(r'^(\w+) = "(\w)"  # SOLUTION', master, re.M))


class Student:
    def __init__(self, seed):
        chance = self.chance = random.Random(seed)
        self._habits = {}
        self.error_rate = chance.betavariate(1, 7)
        self.temporaries = chance.betavariate(1.6, 1.6)
        # Above 1, this student finds the commonest ways more often than others do.
        self.conformity = chance.uniform(0.9, 1.9)
        self.likes_loops = chance.random() < 0.12
        self.comments = chance.choice([0, 0, 0, 0.05, 0.15, 0.3, 0.6])
        self.prints = chance.choice([0, 0, 0, 0, 0.04, 0.15])
        self.blank_lines = chance.choice([0, 0, 0.1, 0.35])
        self.scratch = chance.choice([0, 0, 0, 0.1, 0.3])
        self.keeps_docstrings = chance.random() < 0.92
        self.camel_case = chance.random() < 0.15
        self.tight = chance.choice(["", "", "", "*/", "*/", "*/+-", "*/+-=,"])
        self.brackets = chance.choice([0, 0.3, 0.7])
        self.verbs = recipes.VERBS
        if chance.random() < 0.08:
            self.verbs = chance.choice(recipes.OTHER_VERBS.split("|"))

    def pick(self, options):
        """By Zipf's law: the first few are common, and there is a long tail."""
        weights = [rank**-self.conformity for rank in range(1, len(options) + 1)]
        return self.chance.choices(options, weights)[0]

    def habit(self, topic, options):
        """Mostly what this student chose the last time."""
        if topic not in self._habits or self.chance.random() < 0.15:
            self._habits[topic] = self.pick(options)
        return self._habits[topic]

    def answer(self, assignment):
        work = _handout(assignment, ".ipynb" if self.chance.random() < 0.7 else ".py")
        letters = _right_letters(assignment)

        def choice(match):
            is_wrong = self.chance.random() < 1.5 * self.error_rate
            letter = self.chance.choice("abcd") if is_wrong else letters[match[1]]
            return f"{match[1]} = {self.habit('quotes', [chr(34), chr(39)]).join(['', letter, ''])}"

        work = work.with_code(lambda text: _STUB.sub(self._function, text))
        work = work.with_code(lambda text: re.sub(r"(?m)^(\w+) = \.\.\.$", choice, text))
        return self._with_scratch(work)

    def _function(self, stub):
        head, name, parameters, docstring = stub.groups()
        if self.chance.random() < self.error_rate / 6:
            return stub[0]
        right, wrong = recipes.RECIPES[name]
        if self.chance.random() < self.error_rate:
            right = wrong
        elif self.likes_loops and self.chance.random() < 0.7:
            right = [recipe for recipe in right if "\nfor " in recipe] or right
        writer = _Writer(self, re.findall(r"\w+", parameters))
        code = writer.write(self.pick(right))
        body = "\n".join(self._lines(code, writer.roles))
        imports = "import itertools\n" * ("itertools." in code)
        imports += "from itertools import product\n" * bool(re.search(r"(?<![.\w])product\(", code))
        if imports and self.chance.random() < 0.3:
            imports, body = "", imports + body
        docstring *= self.keeps_docstrings
        return imports + "\n" * bool(imports) + head + docstring + textwrap.indent(body, "    ")

    def _lines(self, code, roles):
        chance = self.chance
        for line in code.splitlines():
            indent, first = re.match(r"( *)(\w+)", line).groups()
            typed = self._spaced(line)
            if chance.random() < self.blank_lines:
                yield ""
            if chance.random() < self.comments and (comment := self._comment(first, roles)):
                if self.habit("comment place", chance.sample(["above", "beside"], 2)) == "above":
                    yield indent + comment
                else:
                    typed += "  " + comment
            yield typed
            if first in roles and chance.random() < self.prints:
                shown = self.habit("print", ["{0}", "np.shape({0})", '"{0}", {0}', '"{0} =", {0}'])
                is_live = not indent and chance.random() < 0.2
                yield f"{indent}{'' if is_live else '# '}print({shown.format(first)})"

    def _spaced(self, line):
        for sign in self.tight:
            line = re.sub(rf"(?<=\S) ?(\{sign}+) (?=\S)", r"\1", line)
        return line

    def _comment(self, first_word, roles):
        topic = roles.get(first_word, first_word)
        if topic in ("for", "while", "if"):
            parts = recipes.ABOUT_TESTS if topic == "if" else recipes.ABOUT_LOOPS
        elif topic in recipes.SUBJECTS:
            parts = self.verbs, recipes.SUBJECTS[topic]
        else:
            return ""
        words = [self.chance.choice(part.split("|")) for part in parts]
        if self.chance.random() < 0.2:
            words.append(self.chance.choice(recipes.ASIDES.split("|")))
        text = " ".join(words).strip()
        if self.chance.random() < 0.08:
            typo = self.chance.randrange(len(text))
            text = text[:typo] + text[typo + 1 :]
        if self.habit("capitals", [False, True]):
            text = text[:1].upper() + text[1:]
        return self.habit("hash", ["# ", "#", "## "]) + text

    def _with_scratch(self, work):
        """Trials go before a section's heading, once the running example exists."""
        chance = self.chance

        def trial(before):
            if "running_example()" not in before or chance.random() >= self.scratch:
                return ""
            numbers = {name: chance.randint(2, 9) for name in "ijk"}
            numbers |= {name: round(chance.uniform(-2, 2), 1) for name in "ab"}
            exercise = re.findall(r"(?m)^def (\w+)", before)[-1]
            return self.pick(recipes.SCRATCH).format(f=exercise, **numbers)

        if not work.is_notebook:

            def section(match):
                code = trial(match.string[: match.start()])
                return f"# %%\n{code}\n\n" * bool(code) + match[0]

            return work.with_code(lambda text: re.sub(r"# %% \[markdown\]\n# ## ", section, text))
        cells = []
        for kind, text in work.cells:
            if text.startswith("## ") and (code := trial(replace(work, cells=cells).code)):
                cells.append(("code", code))
            cells.append((kind, text))
        return replace(work, cells=tuple(cells))


class _Writer(ast.NodeTransformer):
    """Turns one recipe into one student's code."""

    def __init__(self, student, parameters):
        self._student, self._chance = student, student.chance
        self._taken = {*parameters, *_RESERVED}
        self._variables = {}
        self._sizes = {}
        # Assignments that must come before the statement that is being written.
        self._pending = []
        self._nesting = 0
        # The kind of each variable, by its name.
        self.roles = {}

    def write(self, recipe):
        body = self.visit(ast.parse(recipe)).body
        sizes = [line for _, line in self._sizes.values() if line]
        return ast.unparse(ast.fix_missing_locations(ast.Module(sizes + body, [])))

    def visit(self, node):
        if not isinstance(node, ast.stmt):
            has_own_names = isinstance(node, ast.ListComp | ast.GeneratorExp | ast.Lambda)
            self._nesting += has_own_names
            node = super().visit(node)
            self._nesting -= has_own_names
            return node
        outer, self._pending = self._pending, []
        node = super().visit(node)
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.stmt):
            node = node.value
        statements, self._pending = [*self._pending, node], outer
        return statements

    def visit_Name(self, node):
        return ast.Name(self._variable(node.id))

    def visit_arg(self, node):
        return ast.arg(self._variable(node.arg))

    def visit_Return(self, node):
        self.generic_visit(node)
        if isinstance(node.value, ast.Tuple) and self._student.habit("pair", [1, 1, 1, 0]):
            node.value = ast.Name(ast.unparse(node.value)[1:-1])
        return node

    visit_Assign = visit_Return

    def visit_BinOp(self, node):
        self.generic_visit(node)
        is_product = isinstance(node.left, ast.BinOp) and isinstance(node.left.op, ast.Div)
        if is_product and self._chance.random() < self._student.brackets:
            node.left = ast.Name(f"({ast.unparse(node.left)})")
        return node

    def visit_Call(self, node):
        name = getattr(node.func, "id", "")
        self.generic_visit(node)
        if name.startswith("let_"):
            return self._perhaps_named(name.removeprefix("let_"), node.args[0])
        if name not in recipes.MACROS:
            return node
        arguments = dict(zip("ab", map(ast.unparse, node.args), strict=False))
        macro = self._student.habit(name, recipes.MACROS[name])
        text = re.sub(r"\b[ab]\b", lambda match: f"({arguments[match[0]]})", macro)
        (statement,) = ast.parse(text).body
        self.generic_visit(statement)
        return statement.value if isinstance(statement, ast.Expr) else statement

    def _perhaps_named(self, role, value):
        is_named = self._chance.random() < self._student.temporaries
        if role in _SIZES:
            if role not in self._sizes:
                is_named = is_named or self._chance.random() < 0.4
                self._sizes[role] = self._assign(role, value) if is_named else (value, None)
            return self._sizes[role][0]
        if self._nesting or not is_named:
            return value
        name, assignment = self._assign(role, value)
        self._pending.append(assignment)
        return name

    def _assign(self, role, value):
        name = ast.Name(self._new_name(role))
        return name, ast.Assign([name], value)

    def _variable(self, name):
        if not name.startswith("_"):
            return name
        if name not in self._variables:
            self._variables[name] = self._new_name(name[1:])
        return self._variables[name]

    def _new_name(self, role):
        options = recipes.NAMES[role].split()
        name = self._student.habit(role, options)
        if self._chance.random() < 0.04:
            name = self._chance.choice(["my_{}", "{}_val", "{}1", "{}2", "the_{}"]).format(name)
        while True:
            if self._student.camel_case:
                name = re.sub(r"_(\w)", lambda match: match[1].upper(), name)
            if name not in self._taken:
                break
            name = self._student.pick(options) + "2" * (self._chance.random() < 0.1)
        self._taken.add(name)
        self.roles[name] = role
        return name
