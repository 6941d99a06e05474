import nbformat
import pytest
from nbconvert.preprocessors import ExecutePreprocessor
from support import ROOT, write_tree

from grader.assignment import assignment_names, load_assignment
from grader.authoring.handout import handout_files


@pytest.mark.parametrize("name", assignment_names(ROOT))
def test_the_filled_notebook_runs_on_a_real_kernel(name, tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    files = handout_files(load_assignment(name, course=ROOT), solved=True)
    notebook = nbformat.reads(files[f"{name}.ipynb"].decode(), as_version=4)
    folder = write_tree(tmp_path / name, files)
    ExecutePreprocessor(timeout=300).preprocess(notebook, {"metadata": {"path": folder}})
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any("image/png" in output.get("data", ()) for output in outputs)
    assert notebook.cells[-1].outputs
