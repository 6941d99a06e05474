"""Other Python environments, made without a network."""

import site
import venv
from pathlib import Path


def borrowing_environment(folder):
    """A venv with this one's libraries but no `grader`. Returns its python and its packages."""
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/python*/site-packages")
    # Links, as in a Spack view. A folder that a .pth file names has its own .pth files ignored.
    lent = folder / "lent" / "site-packages"
    lent.mkdir(parents=True)
    for source in map(Path, site.getsitepackages()):
        for entry in source.glob("*"):
            if "grader" not in entry.name and not (lent / entry.name).exists():
                (lent / entry.name).symlink_to(entry)
    (packages / "lent.pth").write_text(str(lent), "utf-8")
    return folder / "bin" / "python", packages
