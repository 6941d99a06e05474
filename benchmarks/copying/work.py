"""One student's file, as cells. A script is one cell."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from grader.text import decode


@dataclass(frozen=True)
class Work:
    file_name: str
    # Each is a kind, "code" or "markdown" or "raw", and a text.
    cells: tuple[tuple[str, str], ...]
    encoding: str = "utf-8"

    @classmethod
    def read(cls, path: Path) -> "Work":
        """A script, or a notebook of format 4. Saved outputs are dropped."""
        text, encoding, _ = decode(path.read_bytes())
        if path.suffix == ".ipynb":
            cells = [(c["cell_type"], "".join(c["source"])) for c in json.loads(text)["cells"]]
        else:
            cells = [("code", text)]
        plain = tuple(
            (kind, text.replace("\r\n", "\n").replace("\r", "\n")) for kind, text in cells
        )
        return cls(path.name, plain, encoding)

    @property
    def is_notebook(self) -> bool:
        return self.file_name.endswith(".ipynb")

    @property
    def code(self) -> str:
        return "\n".join(text for kind, text in self.cells if kind == "code")

    def with_code(self, change) -> "Work":
        cells = tuple((kind, change(text) if kind == "code" else text) for kind, text in self.cells)
        return replace(self, cells=cells)

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        if not self.is_notebook:
            (folder / self.file_name).write_bytes(self.code.encode(self.encoding, "replace"))
            return
        cells = [
            {"cell_type": kind, "metadata": {}, "source": text.splitlines(keepends=True)}
            | ({"execution_count": None, "outputs": []} if kind == "code" else {})
            for kind, text in self.cells
        ]
        kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
        notebook = {"cells": cells, "metadata": {"kernelspec": kernel}}
        notebook |= {"nbformat": 4, "nbformat_minor": 4}
        (folder / self.file_name).write_text(json.dumps(notebook, indent=1), "utf-8")
