import io
import tarfile
import zipfile

import pytest
from support import write_tree

from grader.intake import read_download


@pytest.fixture(scope="session")
def zipped():
    def zipped(files, method=zipfile.ZIP_DEFLATED):
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", method) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return content.getvalue()

    return zipped


@pytest.fixture(scope="session")
def tarred():
    def tarred(files, compression="gz", form=tarfile.PAX_FORMAT):
        content = io.BytesIO()
        with tarfile.open(fileobj=content, mode=f"w:{compression}", format=form) as archive:
            for name, data in files.items():
                data = data.encode() if isinstance(data, str) else data
                info = tarfile.TarInfo(name) if isinstance(name, str) else name
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
        return content.getvalue()

    return tarred


@pytest.fixture(scope="session")
def read():
    return lambda *paths, **options: read_download(
        paths, assignment="line_fit", graded=["fit", "predict"], **options
    )


@pytest.fixture(scope="session")
def work(read):
    """Each student's file names."""
    return lambda *paths: {s.student: list(s.read_files()) for s in read(*paths).submissions}


@pytest.fixture(params=["folder", "zip", "wrapped folder", "wrapped zip", "tar"])
def download(request, tmp_path, zipped, tarred):
    """Saves a class in each of the ways in which it can reach us."""

    def download(files):
        if "wrapped" in request.param:
            files = {f"week 3/export/{name}": data for name, data in files.items()}
            files["__MACOSX/week 3/._export"] = "litter"
        if "zip" in request.param:
            return write_tree(tmp_path, {"saved.zip": zipped(files)}) / "saved.zip"
        if "tar" in request.param:
            return write_tree(tmp_path, {"saved.tar.gz": tarred(files)}) / "saved.tar.gz"
        return write_tree(tmp_path / "saved", files)

    return download
