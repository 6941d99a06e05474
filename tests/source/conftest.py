import contextlib
import io
import sys
import warnings

import numpy as np
import pytest
from support import write_tree


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    """Evaluate an expression after a program's statements. Only for code that these tests wrote."""

    def run(program, expression):
        folder = write_tree(tmp_path_factory.mktemp("work"), program.files)
        namespace = {"__name__": "__main__"}
        np.random.seed(0)
        loaded = set(sys.modules)
        with (
            pytest.MonkeyPatch.context() as patch,
            warnings.catch_warnings(action="ignore"),
            np.errstate(),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            patch.chdir(folder)
            patch.syspath_prepend(folder)
            patch.setattr(np, "mean", np.mean)
            for statement in program.statements:
                with contextlib.suppress(Exception):
                    exec(statement.code, namespace)
            try:
                return eval(expression, namespace)
            except Exception as error:
                return type(error)
            finally:
                for name in sys.modules.keys() - loaded:
                    if str(getattr(sys.modules[name], "__file__", "")).startswith(str(folder)):
                        del sys.modules[name]

    return run
