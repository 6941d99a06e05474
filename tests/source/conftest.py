import builtins
import contextlib
import marshal

import pytest
from support import ROOT

from grader import load_assignment
from grader.judge.loaded_program import LoadedProgram
from grader.sandbox import Budget, Confinement, GuestLauncher


@pytest.fixture(scope="session")
def run():
    """Evaluate an expression in the sandbox, after a program has loaded there."""
    assignment = load_assignment("gradient_descent", course=ROOT)

    def run(program, expression):
        with contextlib.closing(LoadedProgram(launcher, assignment, program)) as loaded:
            process = loaded.process(1024, None)
            code = marshal.dumps(compile(f"result = {expression}", "", "exec"))
            if raised := process.request("execute", (code,), Budget(5)).raised:
                return getattr(builtins, raised.builtin)
            return process.request("lookup", ("result",), Budget(5)).value[0]

    with contextlib.closing(GuestLauncher(Confinement.LANDLOCK, given={})) as launcher:
        yield run
