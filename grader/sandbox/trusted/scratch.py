"""The private folder of one process: its working folder, and the only place it can write."""

import contextlib
import errno
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from grader.sandbox.policy import SCRATCH_BYTES, SCRATCH_ENTRIES

# An archive can name one path as both a file and a folder, and Windows refuses `?` and others.
_BAD_NAME = (
    errno.EEXIST,
    errno.ENOTDIR,
    errno.EINVAL,
    errno.ENOENT,
    errno.ENAMETOOLONG,
    errno.EILSEQ,
)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        _place(folder, name).write_bytes(content)


def _place(folder: Path, name: str) -> Path:
    relative = PurePosixPath(name)
    if relative.is_absolute() or ".." in relative.parts:
        raise ValueError(f"{name!r} leads out of its folder")
    if os.name == "nt" and not {"\\", ":"}.isdisjoint(name):
        raise OSError(errno.EINVAL, "Windows would take a part of this name for a path", name)
    path = folder / name
    if len(relative.parts) > 1:
        path.parent.mkdir(parents=True, exist_ok=True)
    return path


def remove_folder(folder: Path) -> None:
    # Most are empty.
    with contextlib.suppress(OSError):
        return folder.rmdir()
    try:
        shutil.rmtree(folder, ignore_errors=True)
    except RecursionError:
        # Student code can nest folders deeper than shutil follows.
        subprocess.run(["rm", "-rf", "--", folder], check=False)


class Scratch:
    def __init__(
        self, parent: Path, files: Mapping[str, bytes], shared: Path, links: Mapping[str, str]
    ) -> None:
        """Holds `files`, and `links` to files in the read-only `shared`."""
        self.path = Path(tempfile.mkdtemp(dir=parent))
        names = [name for name in links if name not in files]
        for name in names:
            # Windows lets only administrators make links.
            place = shutil.copyfile if os.name == "nt" else os.symlink
            place(shared / links[name], _place(self.path, name))
        for name, content in files.items():
            try:
                with _place(self.path, name).open("xb") as file:
                    file.write(content)
            except OSError as error:
                if error.errno not in _BAD_NAME:
                    raise
        self._most_entries = SCRATCH_ENTRIES + sum(name.count("/") + 1 for name in (*files, *names))
        self._most_bytes = SCRATCH_BYTES + sum(map(len, files.values()))

    def is_overfull(self) -> bool:
        entries = size = 0
        folders = [str(self.path)]
        while folders:
            try:
                with os.scandir(folders.pop()) as listing:
                    for entry in listing:
                        entries += 1
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
                        elif not entry.is_symlink():
                            size += entry.stat(follow_symlinks=False).st_size
                        if entries > self._most_entries or size >= self._most_bytes:
                            return True
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                # Nested so deeply that it cannot be measured.
                return True
        return False
