"""The files of a submission that may hold its answers, and what each of them answers."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath

from grader.source.answers import is_blank
from grader.source.cells import looks_like_notebook
from grader.source.modules import Modules
from grader.source.script import Script, read_script

_CLUTTER = re.compile(r"\..+|__MACOSX|__pycache__|site-packages|python3\.\d+|node_modules")
_TEST = re.compile(r"(?:test_.*|.*_test|conftest)\.py")
_CODE = re.compile(r"\.(?:py|ipynb)\b")
_PLAIN_TEXT = ("", ".txt", ".json")


@dataclass(frozen=True, kw_only=True, eq=False)
class Candidate:
    script: Script
    modules: Modules
    # The graded names that it binds at all; that it answers; that it answers without a module.
    defines: frozenset[str]
    answers: frozenset[str]
    own_answers: frozenset[str]
    # The paths of the submission's files that it imports.
    uses: frozenset[str]

    @property
    def path(self) -> str:
        return self.script.path


def without_clutter(files: Mapping[str, bytes]) -> dict[str, bytes]:
    environments = tuple(
        path.removesuffix("pyvenv.cfg") for path in files if path.endswith("/pyvenv.cfg")
    )
    return {
        path: data
        for path, data in sorted(files.items())
        if not path.startswith(environments) and not any(map(_CLUTTER.fullmatch, path.split("/")))
    }


def is_named(path: str, name: str) -> bool:
    return posixpath.basename(path).lower().partition(".")[0] == name.lower()


def may_be_work(path: str, data: bytes, name: str, names: frozenset[str]) -> bool:
    file = PurePosixPath(path.lower())
    if _TEST.fullmatch(file.name) and not is_named(path, name):
        return False
    if file.suffix in (".py", ".pyw", ".ipynb") or looks_like_notebook(data):
        return True
    if file.suffix not in _PLAIN_TEXT and not _CODE.match(file.suffix):
        return False
    return bool(_CODE.search(file.name)) or any(f"def {one}(".encode() in data for one in names)


def weigh(
    script: Script, folder: Mapping[str, bytes], names: frozenset[str], stubs: tuple[bytes, ...]
) -> Candidate:
    modules = Modules({**folder, **script.written})
    loaded = modules.loaded_by(script.imports)
    scaffolds = _scaffolds(stubs, names)
    own = {name for _, broken in script.broken for name in broken.binds}
    answers = {name for module in loaded for _, broken in module.broken for name in broken.binds}
    defines = set()
    for placed in modules.spell_out_stars(script.statements):
        for name in names.intersection(modules.bound_by(placed.unit)):
            defines.add(name)
            unit = modules.definition_behind(placed.unit, name)
            if not is_blank(unit) and not (scaffolds and unit.shape in scaffolds):
                (own if unit is placed.unit else answers).add(name)
    home = posixpath.dirname(script.path)
    return Candidate(
        script=script,
        modules=modules,
        defines=names & defines,
        answers=names & (answers | own),
        own_answers=names & own,
        uses=frozenset(posixpath.join(home, module.path) for module in loaded),
    )


@lru_cache(maxsize=16)
def _scaffolds(stubs: tuple[bytes, ...], names: frozenset[str]) -> frozenset[str]:
    """The shapes of the stubs' definitions that have some code in them already."""
    units = [
        placed.unit
        for stub in stubs
        if stub.strip()
        for placed in read_script("stub.py", stub, {}).statements
    ]
    return frozenset(
        one.shape for one in units if one.facts.now.binds & names and not is_blank(one)
    )
