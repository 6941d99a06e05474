"""What the student's compiled code says of itself. It backs up what behaviour has shown."""

import dis
import functools
import inspect
import textwrap
from types import CodeType

from grader.feedback.judged import UnscoredChecks
from grader.feedback.literals import capped
from grader.sandbox import Frame, Raised, builtin_exception
from grader.source import Program
from grader.source.facts import nested

_LINE_CHARACTERS = 200
_MESSAGE_CHARACTERS = 500
_MOST_FRAMES = 8


def function_code(program: Program, name: str) -> CodeType | None:
    """The last top-level `def` of that name."""
    name = program.spelling.get(name, name)
    for statement in reversed(program.statements):
        if name in statement.binds:
            inner = (item for item in statement.code.co_consts if isinstance(item, CodeType))
            return next((code for code in inner if code.co_name == name), None)
    return None


def globals_read(program: Program, name: str) -> list[str]:
    """The top-level variables that the function reads, itself or through its helpers."""
    variables = {
        bound for each in program.statements if not each.is_definition for bound in each.binds
    }
    names = [name]
    for function in names:
        code = function_code(program, function)
        for inner in nested(code) if code else ():
            # Taking code apart is slow, and most functions name nothing of the file's.
            if not any(
                used in variables or function_code(program, used) for used in inner.co_names
            ):
                continue
            loads = (step for step in _steps(inner) if step.opname == "LOAD_GLOBAL")
            names += dict.fromkeys(step.argval for step in loads if step.argval not in names)
    return [found for found in names[1:] if found in variables]


@functools.lru_cache(maxsize=16)
def _steps(code: CodeType) -> list[dis.Instruction]:
    return list(dis.get_instructions(code))


def may_use_parameter(code: CodeType, index: int) -> bool:
    """False if its first mention overwrites the parameter, or there is none."""
    if index >= code.co_argcount:
        return True
    name = code.co_varnames[index]
    for step in _steps(code):
        mentioned = step.argval if isinstance(step.argval, tuple) else (step.argval,)
        if step.opname != "LOAD_CONST" and name in mentioned:
            return not step.opname.startswith("STORE_FAST")
    return False


def parameter_names(
    checks: UnscoredChecks, program: Program, name: str, count: int, method: str | None = None
) -> list[str]:
    """As the handout has them. Without a reference, as the student has."""
    names: list[str] = []
    if checks.reference:
        function = checks.reference.lookup(name) if name in checks.assignment.names else None
        if method is not None:
            function = getattr(function, method, None)
        names = _positional(function) if callable(function) else []
        names = names[1:] if names[:1] == ["self"] else names
    elif code := function_code(program, name):
        names = _own_parameters(code, method)
    return [*names, *(f"argument{index + 1}" for index in range(len(names), count))]


def _own_parameters(code: CodeType, method: str | None) -> list[str]:
    """`code` is that of a function, or of a class's body."""
    if code.co_flags & inspect.CO_OPTIMIZED:
        return [] if method else list(code.co_varnames[: code.co_argcount])
    wanted = f"{code.co_qualname}.{method or '__init__'}"
    found = [inner for inner in nested(code) if inner.co_qualname == wanted]
    names = list(found[-1].co_varnames[: found[-1].co_argcount]) if found else []
    return names[1:] if names[:1] in (["self"], ["cls"]) else names


@functools.lru_cache(maxsize=64)
def _positional(function: object) -> list[str]:
    assert callable(function)
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return []
    return [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]


def own_frames(program: Program, raised: Raised) -> list[tuple[Frame, str]]:
    """The frames that are the student's, each with its line of source."""
    found = []
    for frame in raised.frames:
        labels = (x for x in program.sources if x == frame.file or frame.file.endswith(f"/{x}"))
        label = max(labels, key=len, default=None)
        if label is None or (label != frame.file and "site-packages" in frame.file):
            continue
        lines = program.sources[label].split("\n")
        if frame.line and 0 < frame.line <= len(lines):
            own = Frame(label, frame.line, capped(frame.function, _LINE_CHARACTERS))
            found.append((own, capped(lines[frame.line - 1].strip(), _LINE_CHARACTERS)))
    return found


def exception_name(raised: Raised) -> str:
    """The nearest built-in class, whose name student code cannot choose."""
    return builtin_exception(raised.builtin).__name__


def exception_text(raised: Raised) -> str:
    return capped(f"{raised.name}: {raised.text}".removesuffix(": "), _MESSAGE_CHARACTERS)


def traceback_text(program: Program, raised: Raised) -> str:
    frames = list(dict.fromkeys(own_frames(program, raised)))[-_MOST_FRAMES:]
    entries = [
        f"{frame.file}, line {frame.line}, in {frame.function}\n{textwrap.indent(line, '    ')}"
        for frame, line in frames
    ]
    return "\n".join([*entries, exception_text(raised)])
