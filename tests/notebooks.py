"""Notebooks for tests to read."""

import json


def markdown(text):
    return {"cell_type": "markdown", "metadata": {}, "source": text}


def code(text, **more):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    return {**cell, "source": text.splitlines(keepends=True), **more}


def notebook(*cells, **more):
    """The file's bytes. A string is a code cell."""
    cells = [code(cell) if isinstance(cell, str) else cell for cell in cells]
    stored = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4, **more}
    return json.dumps(stored, indent=1, ensure_ascii=False).encode()


def old_notebook(*texts):
    cells = [{"cell_type": "heading", "level": 1, "source": ["Lab"]}]
    cells += [{"cell_type": "code", "input": text.splitlines(keepends=True)} for text in texts]
    stored = {"metadata": {"name": ""}, "nbformat": 3, "worksheets": [{"cells": cells}]}
    return json.dumps(stored).encode()
