"""IPython's additions to Python, as far as they must be told apart before anything runs."""

import ast
import re
import shlex
from dataclasses import dataclass
from functools import lru_cache

# They do nothing in grading: shell commands, installs, resets, and what only shows or measures.
_IDLE = """
    system getoutput system_raw sx sc bash sh script cmd perl ruby python3 ls cat rm cp mv mkdir
    pip conda mamba micromamba uv load_ext reload_ext autoreload aimport python reset
    matplotlib config precision pprint xmode pdb debug pinfo pinfo2 psource pycat who whos lsmagic
    html HTML javascript js latex markdown svg tensorboard tensorflow_version timeit lprun memit
"""
IDLE_MAGICS = frozenset(_IDLE.split())
# They only watch the Python that they hold, which therefore runs as if it stood alone.
_WATCHERS = frozenset({"time", "capture", "prun"})
WRITERS = frozenset({"writefile", "file"})

CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*%%(\w+)(.*)\n?")
_MARGIN = re.compile(r"(?:[ \t]*+(?:#.*|%%.*)?\n)*+([ \t]*)")
_PROMPT = re.compile(r"(\s*+)(?:>>> |In \[\d+\]: )")
# IPython takes these without their %.
_BARE = r"(?:pip3?|conda|cd|ls|mkdir|run|env|matplotlib|pylab|load_ext)[ ]+(?:[\w/~\"']|\.\.|-\w)"
MAGIC_LINE = re.compile(
    rf"""(?P<indent>[ \t]*+)(?P<magic>
        (?P<idle> ! | %% | \? | [\w.]++\?\??[ \t]*$ | pip3\b[ ]+\w )?
        (?(idle)|(?:(?:[\w, ]++=[ \t]*)?[%!][A-Za-z!] | (?={_BARE})))
        (?:\\\n|.)*
    )\n?""",
    re.VERBOSE | re.MULTILINE,
)
_LINE_MAGIC = re.compile(r"%?(\w+)\b(?![\w, ]*=[ \t]*[%!])[ \t]*(.*)", re.DOTALL)
_MAX_MAGIC_CHARACTERS = 10_000
_COLAB = "# Commented out IPython magic to ensure Python compatibility.\n"
_COLAB_CELL = re.compile(r"\A# %%(\w+)(.*)\n((?:#.*\n?)*)")
_COLAB_LINE = re.compile(r"^# ([ \t]*%(?!%))", re.MULTILINE)
_DATABRICKS_CELL = re.compile(r"^# MAGIC %python *\n(?:# MAGIC.*\n?)+", re.MULTILINE)


@dataclass(frozen=True)
class Magic:
    name: str
    argument: str = ""
    body: str = ""

    @property
    def python(self) -> str:
        """What it holds, if that may run without it. `%%capture out` has to bind `out`."""
        binds = self.name == "capture" and self.file
        return (self.body or self.argument) if self.name in _WATCHERS and not binds else ""

    @property
    def binds_nothing(self) -> bool:
        return self.name in IDLE_MAGICS or self.name in WRITERS or self.name in ("cd", "env")

    @property
    def file(self) -> str:
        """Its first word that is no option."""
        try:
            return next(word for word in shlex.split(self.argument) if not word.startswith("-"))
        except (ValueError, StopIteration):
            return ""

    @property
    def call(self) -> str:
        """As Python, on one line."""
        if self.name in IDLE_MAGICS:
            return "pass"
        if self.body:
            return f"get_ipython().run_cell_magic{self.name, self.argument, self.body!r}"
        return f"get_ipython().run_line_magic{self.name, self.argument!r}"


def as_typed(cell: str) -> str:
    """A cell without the margin and the prompts that pasting brings along, as IPython reads it."""
    if (margin := _MARGIN.match(cell)) and margin[1]:
        cell = "\n".join(line.removeprefix(margin[1]) for line in cell.split("\n"))
    if prompt := _PROMPT.match(cell):
        cell = prompt[1] + _translate(cell.lstrip())
    return cell


def plain_line(line: re.Match[str]) -> str:
    """A match of `MAGIC_LINE` as Python, on as many lines."""
    if line["idle"]:
        python = "pass"
    # Nearly every notebook has such a line, and IPython is slow to load.
    elif simple := _LINE_MAGIC.match(line["magic"]):
        python = Magic(simple[1], simple[2].replace("\\\n", " ").rstrip()).call
    else:
        python = _translate(line["magic"]).strip()
    return line["indent"] + python + "\n" * line[0].count("\n")


@lru_cache(maxsize=256)
def _translate(text: str) -> str:
    """IPython's syntax as calls of `get_ipython()`, or the text itself if that fails."""
    if len(text) > _MAX_MAGIC_CHARACTERS:
        return text
    from IPython.core.inputtransformer2 import TransformerManager

    try:
        return TransformerManager().transform_cell(text)  # type: ignore[no-untyped-call]
    except Exception:  # It has no error of its own: whatever its tokenizer raises comes through.
        return text


def restore_export(script: str) -> str:
    """Colab and Databricks turn code into comments when they export. Lines keep their numbers."""
    if "# MAGIC" in script:
        script = _DATABRICKS_CELL.sub(lambda cell: _uncommented(cell[0], " MAGIC"), script)
    first, *cells = script.split(_COLAB)
    restored = (_COLAB_LINE.sub(r"\1", _COLAB_CELL.sub(_colab_cell, cell)) for cell in cells)
    return _COLAB.join([first, *restored])


def _colab_cell(cell: re.Match[str]) -> str:
    magic = Magic(cell[1], cell[2].strip(), _uncommented(cell[3]))
    return "\n" + magic.body if magic.python else magic.call + "\n" * cell[0].count("\n")


def _uncommented(text: str, mark: str = "") -> str:
    return re.sub(rf"(?m)^#{mark} ?", "", text)


def magic_call(node: ast.AST) -> Magic | None:
    """What a call such as `get_ipython().run_line_magic("time", "f()")` stands for."""
    match node:
        case ast.Expr(value):
            return magic_call(value)
        case ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), arguments):
            words = [str(word.value) for word in arguments if isinstance(word, ast.Constant)]
            if method == "magic" and words:
                words = words[0].lstrip("%").split(maxsplit=1)
            return Magic(*words[:3]) if "magic" in method and words else Magic(method)
    return None
