"""Which of a submission's files to grade."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace

from grader.archives import refuse_other_archive
from grader.errors import AmbiguousError, UnreadableError
from grader.source.answers import misplaced
from grader.source.candidates import Candidate, is_named, may_be_work, weigh, without_clutter
from grader.source.graph import Graph
from grader.source.model import Program
from grader.source.program import beside, build_program
from grader.source.script import read_script
from grader.source.skipping import needed

MAX_CANDIDATES = 500
MAX_CANDIDATE_CHARACTERS = 3_000_000
_FEW = 10
_LISTED = 5


def find_programs(
    files: Mapping[str, bytes],
    *,
    name: str,
    names: frozenset[str],
    stub: Mapping[str, bytes],
    given: Mapping[str, bytes],
) -> list[Program]:
    """The file to grade, or a notebook and a script if both hold work."""
    files = without_clutter(files)
    main = f"{name}.py"
    paths = _code_paths(files, name, names, {*given, *stub} - {main})
    candidates, unread = _read(paths, files, names, stub, given)
    if not unread and not any(one.defines for one in candidates):
        # Whoever hands in only a further stub has left the main file as it was.
        further = [path for path in files if posixpath.basename(path) in stub.keys() - {main}]
        for path in further[:1]:
            home = posixpath.join(posixpath.dirname(path), main)
            files.setdefault(home, stub[main])
            candidates += _read([home], files, names, stub, given)[0]
    working = _without_modules([one for one in candidates if one.answers], name)
    notebooks = [one for one in working if one.script.document.is_notebook]
    scripts = [one for one in working if one not in notebooks]
    chosen = [_best(rivals, name, names) for rivals in (notebooks, scripts) if rivals]
    if not chosen:
        _refuse_own_archives(files, given)
    return [
        replace(
            build_program(one.script, files, names=names, given=given),
            unread=tuple(unread[path] for path in unread if is_named(path, name)),
        )
        for one in chosen or [_without_work(candidates, unread, files, name, names)]
    ]


def _code_paths(
    files: Mapping[str, bytes], name: str, names: frozenset[str], handed_out: set[str]
) -> list[str]:
    modules = set(map(posixpath.basename, handed_out))
    paths = [
        path
        for path, data in files.items()
        if posixpath.basename(path) not in modules
        and (data.strip() or is_named(path, name) or len(files) == 1)
        and may_be_work(path, data, name, names)
    ]
    if len(paths) > _FEW:
        # In a whole course's repository, most files have nothing to do with this assignment.
        mention = re.compile("|".join(map(re.escape, sorted(names))).encode())
        paths = [
            path
            for path in paths
            if is_named(path, name) or mention.search(files[path].replace(b"\0", b""))
        ] or paths[:_FEW]
    if len(paths) > MAX_CANDIDATES:
        raise UnreadableError(f"The submission has more than {MAX_CANDIDATES} files of code.")
    return sorted(paths, key=lambda path: (not is_named(path, name), path.count("/"), len(path)))


def _read(
    paths: list[str],
    files: Mapping[str, bytes],
    names: frozenset[str],
    stub: Mapping[str, bytes],
    given: Mapping[str, bytes],
) -> tuple[list[Candidate], dict[str, str]]:
    """The files that can be read, and what is wrong with each of the others."""
    candidates, unread = [], {}
    characters = 0
    for path in paths:
        folder = {**given, **beside(path, files)}
        try:
            script = read_script(path, files[path], folder)
        except UnreadableError as error:
            unread[path] = str(error)
            continue
        characters += sum(map(len, script.sources.values()))
        if characters > MAX_CANDIDATE_CHARACTERS:
            raise UnreadableError(
                f"The submission has more than {MAX_CANDIDATE_CHARACTERS:,} characters of code."
            )
        candidates.append(weigh(script, folder, names, tuple(stub.values())))
    return candidates, unread


def _without_modules(working: list[Candidate], name: str) -> list[Candidate]:
    """Of a file and a module that it imports, one is enough if the other adds no answer."""

    def only_imports(one: Candidate) -> bool:
        return not one.own_answers and any(
            other.own_answers >= one.answers for other in working if other.path in one.uses
        )

    mains = [one for one in working if is_named(one.path, name) or not only_imports(one)]
    return [
        one
        for one in mains
        if is_named(one.path, name)
        or not any(
            one.path in other.uses and other.path not in one.uses and other.answers >= one.answers
            for other in mains
        )
    ] or mains


def _best(rivals: list[Candidate], name: str, names: frozenset[str]) -> Candidate:
    rivals = [one for one in rivals if is_named(one.path, name)] or rivals
    if len(rivals) > 1 and len({_needed_code(one, names) for one in rivals}) > 1:
        listed = _listing([one.path for one in rivals])
        raise AmbiguousError(f"Several files hold different answers: {listed}. Keep one of them.")
    return rivals[0]


def _needed_code(candidate: Candidate, names: frozenset[str]) -> tuple[str, ...]:
    modules = candidate.modules
    kept = needed(Graph(modules.spell_out_stars(candidate.script.statements), modules), names)
    broken = [one.text for _, one in candidate.script.broken if one.binds & names]
    return (*(step.unit.shape for step in kept), *broken)


def _refuse_own_archives(files: Mapping[str, bytes], given: Mapping[str, bytes]) -> None:
    """Beside an answer an archive is only data. Without one, the work may be in it."""
    handed_out = set(map(posixpath.basename, given))
    for path in sorted(files):
        if posixpath.basename(path) not in handed_out:
            refuse_other_archive(path)


def _without_work(
    candidates: list[Candidate],
    unread: dict[str, str],
    files: Mapping[str, bytes],
    name: str,
    names: frozenset[str],
) -> Candidate:
    """The file that earns the zero, unless the work may be in one that cannot be read."""
    if unread:
        raise UnreadableError(next(iter(unread.values())))
    for found in (
        (one for one in candidates if misplaced(one.script, names, set(names))),
        (one for one in candidates if is_named(one.path, name) or one.defines),
    ):
        if candidate := next(found, None):
            return candidate
    if candidates:
        listed = _listing([one.path for one in candidates])
        raise UnreadableError(f"Nothing that {name} asks for is defined in {listed}.")
    held = f"only {_listing(list(files))}" if files else "no files"
    raise UnreadableError(f"The submission has no script or notebook to grade: it holds {held}.")


def _listing(paths: list[str]) -> str:
    more = f" and {len(paths) - _LISTED} more" if len(paths) > _LISTED else ""
    return ", ".join(paths[:_LISTED]) + more
