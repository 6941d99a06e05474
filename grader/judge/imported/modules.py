"""The modules that imported tests see: the student's own, `__main__`, and patched libraries."""

import contextlib
import functools
import importlib
import os
import sys
from collections.abc import Collection
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import TYPE_CHECKING, Any

from grader.judge.imported.namespace import PATCHES

if TYPE_CHECKING:
    from grader.judge.imported.tester import Student

_ABSENT = object()


def share_modules(student: "Student", students_own: frozenset[str], given: str) -> None:
    """`given` is the folder of the files as they were handed out."""
    sys.meta_path.insert(0, _StudentsModules(student, students_own, given))
    sys.modules["__main__"] = _Main(student)
    # Figures are the student's, and pyplot is what holds the current one.
    if "matplotlib.pyplot" in sys.modules:
        pyplot = _RemoteModule(student, "matplotlib.pyplot")
        sys.modules[pyplot.__name__] = vars(sys.modules["matplotlib"])["pyplot"] = pyplot


def pass_patches_on(student: "Student", packages: Collection[str]) -> None:
    """From now on, what a test sets or deletes in these packages changes for the student too."""
    # What each guest had before the first change, so that to undo it undoes it on both sides.
    originals: dict[tuple[str, str], tuple[Any, Any]] = {}

    def pass_on(module: ModuleType, name: str, value: Any) -> None:
        if name.startswith("_") or isinstance(value, ModuleType):
            return
        if module is sys and name != "stdin":
            return
        student.names_of_test.needed.add(PATCHES)
        with contextlib.suppress(Exception):
            theirs, key = student.module(module.__name__), (module.__name__, name)
            if key not in originals:
                originals[key] = vars(module).get(name, _ABSENT), getattr(theirs, name, _ABSENT)
            value = originals[key][1] if value is originals[key][0] else value
            delattr(theirs, name) if value is _ABSENT else setattr(theirs, name, value)

    class Patchable(ModuleType):
        def __setattr__(self, name: str, value: Any) -> None:
            pass_on(self, name, value)
            super().__setattr__(name, value)

        def __delattr__(self, name: str) -> None:
            pass_on(self, name, _ABSENT)
            super().__delattr__(name)

        def __reduce__(self) -> Any:
            return importlib.import_module, (self.__name__,)

    for name, module in list(sys.modules.items()):
        if type(module) is ModuleType and name.partition(".")[0] in packages:
            module.__class__ = Patchable


class _RemoteModule(ModuleType):
    def __init__(self, student: "Student", name: str) -> None:
        super().__init__(name)
        handle = functools.cache(lambda: student.module(name))
        vars(self).update(__handle__=handle, __path__=[], __spec__=ModuleSpec(name, None))

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [one for one in self.__handle__().__dict__ if not one.startswith("_")]
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.__handle__(), name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("__") or isinstance(value, ModuleType):
            vars(self)[name] = value
        else:
            setattr(self.__handle__(), name, value)

    def __delattr__(self, name: str) -> None:
        delattr(self.__handle__(), name)


class _StudentsModules:
    """A finder and loader, with which a test's import of a student's module runs in their guest."""

    def __init__(self, student: "Student", packages: frozenset[str], given: str) -> None:
        self._student, self._packages, self._given = student, packages, given
        self._folder = os.environ["HOME"] + os.sep

    def find_spec(self, name: str, path: Any = None, *_: Any) -> ModuleSpec | None:
        if name.partition(".")[0] not in self._packages:
            if path is None and (spec := PathFinder.find_spec(name, [self._given])) and spec.origin:
                return spec
            # A test may have put the student's folder on the path.
            spec = PathFinder.find_spec(name, path)
            if not (spec and spec.origin and os.path.abspath(spec.origin).startswith(self._folder)):
                return None
        loader: Any = self
        return ModuleSpec(name, loader)

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _RemoteModule(self._student, spec.name)

    def exec_module(self, module: ModuleType) -> None:
        module.__handle__()


class _Main(ModuleType):
    """For `mock.patch("__main__.f")`."""

    def __init__(self, student: "Student") -> None:
        super().__init__("__main__")
        vars(self).update(__student__=student)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in self.__student__.names_of_test:
            raise AttributeError(name)
        return self.__student__.names_of_test[name]

    def __setattr__(self, name: str, value: Any) -> None:
        names = self.__student__.names_of_test
        names.hand_over(name, value)
        dict.__setitem__(names, name, value)

    def __delattr__(self, name: str) -> None:
        self.__student__.delete(name)
        del self.__student__.names_of_test[name]
