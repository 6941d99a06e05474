"""IPython in the guest, for the code that needs it. Shell lines and installs do nothing."""

import builtins
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config


def _nothing(*_args: Any, **_options: Any) -> None:
    pass


def start_shell(main: ModuleType, root: str, idle_magics: Sequence[str]) -> Any:
    config = Config({"HistoryManager": {"enabled": False}})
    display = vars(builtins)["display"]
    # IPython would copy this file with its mode, which the sandbox may refuse to set.
    readme = Path(root, ".ipython", "profile_default", "startup", "README")
    readme.parent.mkdir(parents=True)
    readme.write_text("")
    folder = str(readme.parents[2])
    shell: Any = InteractiveShell.instance(config=config, user_module=main, ipython_dir=folder)
    # Nobody reads values or tracebacks, and to format them would use up the student's time.
    shell.display_formatter.format = lambda *_args, **_options: ({"text/plain": ""}, {})
    shell.showtraceback = shell.system = shell.enable_gui = _nothing
    shell.getoutput = lambda *_args, **_options: SList()
    for table in shell.magics_manager.magics.values():
        table.update(dict.fromkeys(idle_magics, _nothing))
    vars(builtins).update(get_ipython=shell.get_ipython, display=display)
    sys.displayhook = shell.displayhook
    return shell
