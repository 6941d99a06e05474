"""A wheel of this very installation, made without a network or the project's sources."""

import tempfile
from collections.abc import Iterator
from email.parser import Parser
from importlib import metadata
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipInfo

from wheel.wheelfile import WheelFile  # type: ignore[import-untyped]

import grader
from grader.assignment.course import files_under
from grader.errors import GraderError
from grader.files import TEMPLATES

# Students get this wheel, and the description and links may lead to a repository with solutions.
_KEPT_FIELDS = {
    "Metadata-Version",
    "Name",
    "Version",
    "Summary",
    "License-Expression",
    "License-File",
    "Requires-Python",
    "Requires-Dist",
    "Provides-Extra",
}
_START_UP = "grader.pth"
_WHEEL = "Wheel-Version: 1.0\nGenerator: grader\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def build_wheel() -> tuple[str, bytes]:
    """The wheel's file name and content."""
    release = f"grader-{grader.__version__}"
    files = dict(_package_files()) | {
        f"{release}.dist-info/{name}": text.encode() for name, text in _descriptions()
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{release}-py3-none-any.whl")
        with WheelFile(path, "w") as wheel:
            for name, content in files.items():
                wheel.writestr(zip_entry(name), content)
        return path.name, path.read_bytes()


def zip_entry(name: str) -> ZipInfo:
    """An ordinary readable file, with no date of its own."""
    entry = ZipInfo(name)
    entry.external_attr = 0o100644 << 16
    entry.compress_type = ZIP_DEFLATED
    return entry


def _package_files() -> Iterator[tuple[str, bytes]]:
    package = Path(grader.__file__).parent
    # A checkout has it in the package, and an installation beside it.
    if not (package / _START_UP).exists():
        yield _START_UP, (package.parent / _START_UP).read_bytes()
    for prefix, root in (("grader", package), ("grader/templates", TEMPLATES)):
        for path in files_under(root):
            name = f"{prefix}/{path.relative_to(root).as_posix()}"
            yield _START_UP if path.name == _START_UP else name, path.read_bytes()


def _descriptions() -> Iterator[tuple[str, str]]:
    try:
        installed = metadata.distribution("grader")
    except metadata.PackageNotFoundError as error:
        raise GraderError("The checker can be packed only once it is installed.") from error
    fields = Parser().parsestr(installed.read_text("METADATA") or "")
    # An editable install keeps the version that it had when it was made.
    fields.replace_header("Version", grader.__version__)
    yield (
        "METADATA",
        "".join(f"{key}: {text}\n" for key, text in fields.items() if key in _KEPT_FIELDS),
    )
    yield "WHEEL", _WHEEL
    licences = (f"licenses/{name}" for name in fields.get_all("License-File", ()))
    for name in ("entry_points.txt", *licences):
        yield name, installed.read_text(name) or ""
