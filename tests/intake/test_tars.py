"""A tar is read wherever a zip is, and as warily."""

import gzip
import subprocess
import tarfile
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write_tree

from grader.archives import is_archive, refuse_hidden_work
from grader.archives.entries import MAX_BYTES, MAX_ENTRIES
from grader.errors import GraderError, UnreadableError

OWN = "line_fit.py"
ENDINGS = {
    ".tar": "",
    ".tar.gz": "gz",
    ".TGZ": "gz",
    ".tar.bz2": "bz2",
    ".tar.xz": "xz",
    ".tar-1.gz": "gz",
    ".zip": "",
}


@pytest.fixture(scope="session")
def upload(tmp_path_factory, read):
    """What is read of a student's one archive, in a class that has to stay readable."""

    def upload(content):
        files = {"s001/work.tar.gz": content, f"s002/{OWN}": "good"}
        odd, good = read(write_tree(tmp_path_factory.getbasetemp() / "tars", files)).submissions
        assert good.read_files() == {OWN: b"good"}
        return odd.read_files()

    return upload


def entry(name, kind=tarfile.REGTYPE, *, size=0, link=""):
    info = tarfile.TarInfo(name)
    info.type, info.size, info.linkname = kind, size, link
    return info


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_class_an_upload_and_an_inner_archive(tmp_path, work, tarred, zipped, ending):
    def packed(files):
        return tarred(files, ENDINGS[ending])

    students = {
        f"./ada{ending}": packed({OWN: "1"}),
        "./bo.zip": zipped({f"inner{ending}": packed({f"hw/{OWN}": "2"})}),
    }
    write_tree(tmp_path, {f"class{ending}": packed(students), **students})
    assert is_archive(f"ada{ending}")
    assert work(tmp_path / f"class{ending}") == {"ada": [OWN], "bo": [f"hw/{OWN}"]}
    assert work(tmp_path / f"ada{ending}") == {"ada": [OWN]}


def test_what_the_tar_command_writes(tmp_path, upload):
    files = {f"{'long é ' * 20}/{OWN}": b"work", "empty.txt": b""}
    write_tree(tmp_path, {**files, ".git/HEAD": ""})
    made = subprocess.run(["tar", "-czf", "-", "."], cwd=tmp_path, capture_output=True, check=True)
    assert upload(made.stdout) == files


def test_a_tar_of_data_stays_whole_and_hides_no_work(tmp_path, read, tarred):
    files = {"housing.tgz": tarred({"x.csv": "1", "._x.py": ""}), OWN: b"work"}
    (submission,) = read(write_tree(tmp_path / "s001", files)).submissions
    assert submission.read_files() == files
    refuse_hidden_work("housing.tgz", files["housing.tgz"])
    with pytest.raises(UnreadableError, match="cut off"):
        refuse_hidden_work("housing.tgz", files["housing.tgz"][:-20])


def test_links_devices_and_ways_out_are_not_followed(tmp_path, upload, tarred):
    secret = write_tree(tmp_path, {"key.py": "secret"}) / "key.py"
    odd = [
        entry("soft.py", tarfile.SYMTYPE, link=str(secret)),
        entry("hard.py", tarfile.LNKTYPE, link=OWN),
        entry("pipe.py", tarfile.FIFOTYPE),
        entry("device.py", tarfile.CHRTYPE),
        f"../s002/{OWN}",
        str(secret),
    ]
    assert upload(tarred({OWN: "work", **dict.fromkeys(odd, "")})) == {OWN: b"work"}
    assert secret.read_text() == "secret"


def header(*arguments, **options):
    return entry(*arguments, **options).tobuf(tarfile.GNU_FORMAT)


REFUSED = {
    "one huge file": (lambda: header(OWN, size=2**40), "larger than"),
    "a huge header": (lambda: header("x", tarfile.XHDTYPE, size=2**30), "damaged"),
    "a header of digits": (
        lambda: header("x", tarfile.XHDTYPE, size=2**20) + b"1" * 2**20,
        "damaged",
    ),
    "a negative size": (lambda: header(OWN, size=-512), "damaged"),
    "holes": (lambda: header(OWN, tarfile.GNUTYPE_SPARSE), "sparse"),
    "endless entries": (lambda: header("x", tarfile.XHDTYPE) * (MAX_ENTRIES + 1), "entries"),
    "no end": (lambda: header(OWN), "cut off"),
}


@pytest.mark.parametrize(("make", "cause"), REFUSED.values(), ids=REFUSED)
def test_bombs_are_refused_quickly(upload, make, cause):
    content = gzip.compress(make(), 1)
    start = time.process_time()
    with pytest.raises(UnreadableError, match=cause):
        upload(content)
    assert time.process_time() - start < 10


def test_zeros_after_the_end_are_not_read_for_ever(upload):
    with pytest.raises(UnreadableError, match="larger than"):
        upload(gzip.compress(bytes(MAX_BYTES // 10)) * 1000)


def test_a_class_that_is_a_bomb_is_refused(tmp_path, read):
    write_tree(tmp_path, {"class.tgz": gzip.compress(header(f"a/{OWN}", size=2**40))})
    with pytest.raises(GraderError, match=r"class\.tgz is larger than"):
        read(tmp_path / "class.tgz")


NAME = st.text("abé字 _-", min_size=1, max_size=60)
FILES = st.dictionaries(
    st.lists(NAME, min_size=1, max_size=4).map(lambda parts: "/".join(parts) + ".py"),
    st.binary(max_size=1100),
    min_size=1,
    max_size=5,
)
COMPRESSIONS = st.sampled_from(["", "gz", "bz2", "xz"])


@given(FILES, COMPRESSIONS, st.sampled_from([tarfile.PAX_FORMAT, tarfile.GNU_FORMAT]))
def test_what_was_packed_is_read(upload, tarred, files, compression, form):
    assert upload(tarred(files, compression, form)) == files


@given(
    FILES,
    COMPRESSIONS,
    st.lists(st.tuples(st.integers(0, 3000), st.integers(0, 255)), max_size=4),
    st.none() | st.integers(0, 3000),
)
def test_a_damaged_tar_is_read_or_refused(upload, tarred, files, compression, edits, length):
    content = bytearray(tarred(files, compression))
    for position, byte in edits:
        content[position % len(content)] = byte
    try:
        found = upload(bytes(content[:length]))
    except UnreadableError as error:
        assert "work.tar.gz" in str(error) or "no file" in str(error)
    else:
        assert not any({"", ".", ".."} & set(path.split("/")) for path in found)
        # Only a compressed tar has a checksum over its files.
        assert found == files or (edits and not compression)
