"""The reference solution in the trusted process, with its results remembered."""

import contextlib
import dataclasses
import functools
import hashlib
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from grader.assignment import Assignment
from grader.errors import GraderError
from grader.sandbox import CodecError, Encoder, Portable, can_be_changed, copy_of, write_files
from grader.source import Candidate, Statement, SubmissionCode, read_script

_CLOSURE_DEPTH = 3


@dataclass
class ReferenceCache:
    """What grading the reference on one seed has shown. It is worked out once for a class."""

    results: dict[bytes, bytes] = field(default_factory=dict)
    # The calls that hidden checks make and public ones do not. Feedback never shows them.
    scored: set[bytes] = field(default_factory=set)


def identify(call: Any, depth: int = 0) -> tuple[bytes, bool]:
    """A digest of a call, and whether it is all plain data, so that its result can be kept."""
    linked = []

    def link(value: Any) -> Any:
        if isinstance(value, Portable):
            return value.pickled
        linked.append(value)
        if not isinstance(value, FunctionType):
            return value.__name__ if isinstance(value, type) else type(value).__name__
        held = [cell.cell_contents for cell in value.__closure__ or ()], value.__defaults__
        with contextlib.suppress(CodecError):
            if depth < _CLOSURE_DEPTH:
                return value.__code__.co_firstlineno, identify(held, depth + 1)[0]
        return value.__code__.co_firstlineno

    encoder = Encoder(link)
    digest = hashlib.sha256()
    for part in encoder.encode(call):
        digest.update(part)
    return digest.digest(), not (linked or encoder.generators)


@contextlib.contextmanager
def importable(assignment: Assignment) -> Iterator[Path]:
    """A folder like a solved handout, on the import path together with the tests' own folders."""
    with tempfile.TemporaryDirectory(prefix="grader-") as name:
        folder = Path(name).resolve()
        write_files(folder, {**assignment.given, **assignment.solution})
        paths = [str(path) for path in (folder, *assignment.import_paths)]
        modules = set(sys.modules)
        sys.path[:0] = paths
        # A course gets no __pycache__, whose files could outlive an edit in the same second.
        wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            yield folder
        finally:
            sys.dont_write_bytecode = wrote_bytecode
            for path in paths:
                sys.path.remove(path)
            # The next assignment may have modules of the same names.
            for module in sys.modules.keys() - modules:
                file = getattr(sys.modules[module], "__file__", None) or ""
                if file.startswith(tuple(paths)) and "site-packages" not in file:
                    del sys.modules[module]


def reference_candidate(assignment: Assignment, names: frozenset[str]) -> Candidate:
    """The solved master, which also imports what only a further stub defines."""
    main, files = f"{assignment.name}.py", dict(assignment.solution)
    scripts = {path: read_script(path, data) for path, data in files.items()}
    for module in assignment.further_modules:
        bound = scripts[f"{module.replace('.', '/')}.py"].binders.keys()
        for name in sorted(assignment.names & bound - scripts[main].binders.keys()):
            files[main] += f"\nfrom {module} import {name}\n".encode()
    task = dataclasses.replace(assignment.task, names=names, stub={}, second_names={})
    return SubmissionCode(files, task, main).entries[0]


class Reference:
    def __init__(self, assignment: Assignment, folder: Path, before: str = "") -> None:
        """`folder` comes from `importable`. The master runs until it is about to bind `before`."""
        file = f"{assignment.name}.py"
        candidate = reference_candidate(assignment, assignment.names)
        if before and before not in candidate.whole.places:
            raise GraderError(
                f"A check has before={before!r}, which {assignment.folder / file} never defines."
            )
        self.program = candidate.complete
        self.before = functools.cache(lambda name: Reference(assignment, folder, name))
        runs = {(statement.line, statement.text) for statement in self.program.statements}
        self.module = ModuleType(assignment.name)
        self.module.__file__ = str(folder / file)
        if not before:
            sys.modules[assignment.name] = self.module
        with contextlib.chdir(folder):
            for statement in candidate.whole.statements[: candidate.whole.places.get(before)]:
                # Mistakes and alternatives import from it what no graded name may reach.
                if (statement.line, statement.text) in runs or statement.text.startswith("def "):
                    self._execute(statement, assignment.folder / file)

    def _execute(self, statement: Statement, file: Path) -> None:
        try:
            exec(statement.code, vars(self.module))
        except Exception as error:
            if any(statement.binds & names for names in self.program.reaches.values()):
                raise GraderError(
                    f"{file}, line {statement.line}: the reference "
                    f"raised {type(error).__name__}: {error}"
                ) from error

    def lookup(self, name: str) -> Any:
        return getattr(self.module, name)

    def result(
        self,
        name: str,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        *,
        cache: ReferenceCache | None = None,
        remember: bool = False,
    ) -> Any:
        function: Callable[..., Any] = self.lookup(name)
        if can_be_changed((args, kwargs)):
            cache = None
        key, is_plain = identify((name, args, kwargs)) if cache else (b"", False)
        if cache and key in cache.results:
            return pickle.loads(cache.results[key])
        # As with student code: data is copied, while functions, generators and models are shared.
        args, kwargs = copy_of((args, kwargs), shares_state=True)
        result = function(*args, **kwargs)
        if cache and remember and is_plain:
            # What cannot be kept, such as a generator, is worked out each time.
            with contextlib.suppress(Exception):
                cache.results[key] = pickle.dumps(result)
        return result
