import errno
from pathlib import Path

import pytest

from grader.sandbox.trusted.scratch import Scratch


@pytest.mark.parametrize(("code", "is_skipped"), [(errno.EINVAL, True), (errno.ENOSPC, False)])
def test_only_a_name_that_the_system_refuses_is_left_out(tmp_path, monkeypatch, code, is_skipped):
    as_usual = Path.open

    def as_on_windows(path, *args):
        if "?" in path.name:
            raise OSError(code, "refused")
        return as_usual(path, *args)

    monkeypatch.setattr(Path, "open", as_on_windows)
    files = {"why?.txt": b"", "work.py": b""}
    if is_skipped:
        assert [one.name for one in Scratch(tmp_path, files, tmp_path, {}).path.iterdir()] == [
            "work.py"
        ]
    else:
        with pytest.raises(OSError, match="refused"):
            Scratch(tmp_path, files, tmp_path, {})
