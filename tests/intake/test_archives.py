"""Whatever is handed in leads nowhere else, and costs nobody else their grade."""

import os
import stat
import tracemalloc
import unicodedata
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write_tree

from grader.archives import refuse_hidden_work
from grader.archives.entries import MAX_BYTES, MAX_ENTRIES
from grader.errors import AmbiguousError, GraderError, UnreadableError
from grader.intake.files.contents import MAX_FILES

OWN = "line_fit.py"


@pytest.fixture
def beside_a_good_one(tmp_path, read):
    """Reads one student's files in a class whose other student has to stay readable."""

    def files_of(files):
        write_tree(tmp_path / "class", {f"s002/{OWN}": "good"})
        write_tree(tmp_path / "class/s001", files)
        odd, good = read(tmp_path / "class").submissions
        assert good.read_files() == {OWN: b"good"}
        return odd.read_files()

    return files_of


def test_inner_zips_are_unpacked_unless_they_are_data(beside_a_good_one, zipped):
    data = zipped({"x.csv": "1"})
    inner = zipped({"again.zip": zipped({f"hw/{OWN}": "work", "__MACOSX/hw/._x": ""})})
    assert beside_a_good_one({"work.zip": inner, "data.zip": data}) == {
        "data.zip": data,
        f"work.zip/hw/{OWN}": b"work",
    }


def test_what_tools_leave_behind_is_not_read(beside_a_good_one):
    litter = [".git/HEAD", f".ipynb_checkpoints/{OWN}", "__pycache__/x.pyc", "env/pyvenv.cfg"]
    files = dict.fromkeys([OWN, "env/lib/site.py", *litter], "")
    assert list(beside_a_good_one(files)) == [OWN]


def test_links_and_pipes_are_not_opened(tmp_path, beside_a_good_one):
    write_tree(tmp_path, {"secret/key.py": "secret"})
    folder = write_tree(tmp_path / "class/s001", {OWN: ""})
    (folder / "file.py").symlink_to(tmp_path / "secret/key.py")
    (folder / "folder").symlink_to(tmp_path / "secret")
    (folder / "loop").symlink_to(folder)
    (tmp_path / "class/s003").symlink_to(tmp_path / "secret")
    os.mkfifo(folder / "pipe.py")
    assert list(beside_a_good_one({})) == [OWN]


def test_a_file_given_alone_may_be_a_link_but_its_modules_may_not(tmp_path, work):
    write_tree(tmp_path, {"kept/work": "import key", "kept/key": "secret"})
    (tmp_path / "s001").mkdir()
    (tmp_path / "s001" / OWN).symlink_to(tmp_path / "kept/work")
    (tmp_path / "s001/key.py").symlink_to(tmp_path / "kept/key")
    assert work(tmp_path / "s001" / OWN) == {"s001": [OWN]}


def test_names_in_a_zip_reach_no_other_student(tmp_path, read, zipped):
    link = zipfile.ZipInfo("s001/link.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    escapes = [f"s001/../s002/{OWN}", f"s001\\..\\s002\\{OWN}", f"/s002/{OWN}", f"C:\\s002\\{OWN}"]
    files = {f"s001\\{OWN}": "1", f"./s002//{OWN}": "2", **dict.fromkeys([*escapes, link], "bad")}
    found = read(write_tree(tmp_path, {"class.zip": zipped(files)}) / "class.zip")
    assert [s.read_files() for s in found.submissions] == [{OWN: b"1"}, {OWN: b"2"}]
    assert len(found.strays) == 3


@pytest.mark.parametrize(
    "raw", ["Zoë".encode(), unicodedata.normalize("NFD", "Zoë").encode(), "Zoë".encode("cp437")]
)
def test_name_encodings(tmp_path, work, zipped, raw):
    placeholder = "#" * len(raw)
    content = zipped({f"{placeholder}/{OWN}": ""}).replace(placeholder.encode(), raw)
    write_tree(tmp_path, {"class.zip": content, f"class/{os.fsdecode(raw)}/{OWN}": ""})
    assert work(tmp_path / "class.zip") == work(tmp_path / "class") == {"Zoë": [OWN]}


def nested(zipped, depth):
    return {"a.zip": zipped(nested(zipped, depth - 1))} if depth else {OWN: ""}


def with_header(content, offset, value):
    start = content.rindex(b"PK\x01\x02") + offset
    return content[:start] + value + content[start + len(value) :]


REFUSED = {
    "larger than": lambda z: {"a.zip": with_header(z({OWN: ""}), 24, b"\xff\xff\xff\x7f")},
    f"more than {MAX_FILES} files": lambda z: {
        "a.zip": z({f"{n}.py": "" for n in range(MAX_FILES + 1)})
    },
    "entries": lambda z: {"a.zip": b"PK\x01\x02" * (MAX_ENTRIES + 1)},
    "nests folders": lambda z: {"a/" * 21 + OWN: ""},
    "nests archives": lambda z: nested(z, 4),
    "cut off": lambda z: {"a.zip": z({OWN: ""})[:-30]},
    "damaged in its zip": lambda z: {"a.zip": with_header(z({OWN: "work"}), 16, b"\0\0\0\0")},
    "password": lambda z: {"a.zip": with_header(z({OWN: ""}), 8, b"\x01")},
    "unusual method": lambda z: {"a.zip": z({OWN: ""}, zipfile.ZIP_BZIP2)},
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals(beside_a_good_one, zipped, cause):
    with pytest.raises(UnreadableError, match=cause):
        beside_a_good_one(REFUSED[cause](zipped))


@pytest.mark.parametrize("cause", [cause for cause in REFUSED if cause != "nests folders"])
def test_beside_work_a_refused_archive_stays_a_file(beside_a_good_one, zipped, cause):
    files = beside_a_good_one({**REFUSED[cause](zipped), OWN: "work"})
    assert files.pop(OWN) == b"work"
    ((name, content),) = files.items()
    with pytest.raises(UnreadableError, match=r"a\.zip"):
        refuse_hidden_work(name, content)


def test_just_within_the_limits(beside_a_good_one, zipped):
    assert len(beside_a_good_one({"a/" * 20 + OWN: "", **nested(zipped, 3)})) == 2


def test_size_is_refused_before_anything_is_read(tmp_path, beside_a_good_one):
    os.truncate(write_tree(tmp_path / "class/s001", {"x.csv": ""}) / "x.csv", MAX_BYTES + 1)
    tracemalloc.start()
    with pytest.raises(UnreadableError, match="larger than"):
        beside_a_good_one({OWN: ""})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < MAX_BYTES / 10


def test_a_zip_that_understates_its_size_is_not_believed(beside_a_good_one, zipped):
    content = with_header(zipped({OWN: "#" * 10**6}), 24, (10).to_bytes(4, "little"))
    with pytest.raises(UnreadableError, match="damaged"):
        beside_a_good_one({"a.zip": content})


def test_a_class_zip_is_opened_once(tmp_path, read, zipped):
    files = {f"s{n:03}/{OWN}": str(n) for n in range(50)}
    path = write_tree(tmp_path, {"class.zip": zipped(files)}) / "class.zip"
    submissions = read(path).submissions
    path.unlink()
    assert [s.read_files()[OWN].decode() for s in submissions] == list(files.values())


def assert_harmless(submissions):
    for submission in submissions:
        assert submission.student
        with suppress(UnreadableError, AmbiguousError):
            files = submission.read_files()
            for path in files:
                assert not {"", ".", ".."} & set(path.split("/"))
                assert not any(other.startswith(f"{path}/") for other in files)


@given(edits=st.lists(st.tuples(st.integers(0, 10**4), st.integers(0, 255)), max_size=6))
def test_a_damaged_zip_is_read_or_refused(tmp_path_factory, read, zipped, edits):
    content = bytearray(zipped({f"a/{OWN}": "x = 1\n" * 9, "b/é.zip": zipped({OWN: "y"})}))
    for position, byte in edits:
        content[position % len(content)] = byte
    folder = write_tree(tmp_path_factory.getbasetemp(), {"damaged.zip": bytes(content)})
    with suppress(GraderError):
        assert_harmless(read(folder / "damaged.zip").submissions)


PIECES = st.sampled_from(
    [
        *[
            "/",
            "/",
            "/",
            "\\",
            "..",
            ".",
            "_",
            "a",
            "s001",
            "é",
            ".py",
            ".zip",
            ".txt",
            "submitted",
            "timestamp.txt",
        ],
        OWN,
        "a_1_2_",
        "A_1_assignsubmission_file",
        "A_1_assignsubmission_onlinetext",
        "L_a_attempt_2026-03-04-21-15-99",
        "1-2 - A - Mar 4, 2026 915 PM",
        " - ",
        "submission_metadata.yml",
    ]
)


@given(names=st.lists(st.lists(PIECES, min_size=1, max_size=5).map("".join), max_size=5))
def test_any_names_are_read_or_refused(tmp_path_factory, read, zipped, names):
    content = zipped(dict.fromkeys(names, "x: 1"))
    folder = write_tree(tmp_path_factory.getbasetemp(), {"names.zip": content})
    with suppress(GraderError):
        assert_harmless(read(folder / "names.zip").submissions)
