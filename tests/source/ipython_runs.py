"""Runs notebooks in real IPython, as a kernel would, and prints the values that they leave.

Standard input has a list of notebooks, each a list of cells. Only for cells that tests wrote.
"""

import json
import os
import sys
import tempfile

os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"

import matplotlib.pyplot as plt
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


def values(shell, cells):
    for cell in cells:
        shell.run_cell(cell, store_history=True)
    names = shell.user_ns
    try:
        return [names["value"], names["f"](1)]
    except Exception:
        return None


def main():
    notebooks, results = json.load(sys.stdin), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    config = Config(
        {"HistoryManager": {"enabled": False}, "InteractiveShell": {"xmode": "Minimal"}}
    )
    # Figures are closed as ever, but not drawn.
    config.InlineBackend.figure_formats = set()
    shell = InteractiveShell.instance(config=config)
    shell.enable_gui = lambda *_: None
    shell.run_line_magic("matplotlib", "inline")
    plt.close(plt.subplots()[0])
    for cells in notebooks:
        with tempfile.TemporaryDirectory() as folder:
            if os.fork() == 0:
                os.chdir(folder)
                sys.path.insert(0, folder)
                print(json.dumps(values(shell, cells)), file=results, flush=True)
                os._exit(0)
            os.wait()


main()
