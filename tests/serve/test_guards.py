"""Who gets an answer. Every request here goes to the test's own server, on loopback."""

import socket
import sys
import time

import psutil
import pytest
from serve.staff import Server, fetch

PROXY = "https://marking.example.edu/course/lab"
THROUGH_PROXY = {"Host": "marking.example.edu", "X-Forwarded-Proto": "https"}


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    listening = {tuple(one.laddr) for one in sockets if one.status == psutil.CONN_LISTEN}
    assert listening == {("127.0.0.1", server.port)}


def test_nothing_opens_without_the_secret_and_the_gradebook_does_not_hold_it(server):
    site, secret = server.link.rstrip("/").rsplit("/", 1)
    for start in ("", f"/{secret[:-1]}", f"/{secret}0", "/" + "0" * 32):
        for path in ("/", "/index.html", "/mark/", "/reports/ada.html", "/grades.csv"):
            refused = fetch(site + start + path)
            assert refused.status == 403 and "Sample" not in refused.text()
    assert fetch(f"{site}/{secret}").status == 200
    for path in server.course.out.glob("gradebook.sqlite*"):
        assert secret.encode() not in path.read_bytes()


@pytest.mark.parametrize(
    "path", ["gradebook.sqlite", "reports/../gradebook.sqlite", "reports/%2e%2e%2findex.html"]
)
def test_no_file_of_the_machine_is_served(server, path):
    assert server.open(path).status == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "localhost80"}, 403),
        ({"X-Forwarded-For": "192.0.2.1"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "script"}, 403),
    ],
)
def test_it_answers_to_its_own_name_through_a_tunnel_and_to_a_clicked_link(server, headers, status):
    assert fetch(server.link, headers=headers).status == status


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_another_site_cannot_send_a_form(server, headers):
    form = server.answer("eli").form("#mark", item=1)
    assert fetch(*form, headers).status == 403
    assert server.scores()["eli"] is None
    assert fetch(*form, {"Origin": f"http://127.0.0.1:{server.port}"}).status == 200
    assert server.scores()["eli"] == 3


def test_a_markers_link_opens_only_the_marking_pages(server):
    link = server.invite("Kim")
    assert fetch(link).text("h1") == "Marking"
    for path in ("reports/ada.html", "submissions/ada.html", "decide?student=ada", "team"):
        assert (fetch(link + path).status, server.open(path).status) == (403, 200)
    decision = {"students": "ada", "action": "excuse", "name": "Lee", "marker": 1}
    for path in ("decide", "reopen", "team", "team/withdraw"):
        assert fetch(link + path, decision).status == 403
    assert server.results()["ada"].status == "unmarked"


def test_the_instructors_earlier_links_work_until_they_are_withdrawn(start, course):
    first, second = start(course), start(course)
    assert first.open().status == 200
    second.open("team").submit("li form")
    assert (first.open().status, second.open().status) == (403, 200)


def test_a_students_file_is_only_ever_a_download(server):
    page = server.open("submissions/ada.html")
    download = page.follow("Download")
    assert download.content.startswith(b"# %%")
    assert download.headers["Content-Type"] == "application/octet-stream"
    assert download.headers["Content-Disposition"].startswith("attachment")
    assert download.headers["Content-Security-Policy"].startswith("sandbox")
    for response in (page, download):
        assert response.headers["X-Content-Type-Options"] == "nosniff"
        assert response.headers.get_all("Cache-Control")[-1] == "no-store"


def test_behind_a_proxy_it_keeps_its_prefix_and_insists_on_https(start, course):
    server = start(course, "--url", PROXY)
    public = server.process.stdout.readline().split()[-1]
    assert public == PROXY + server.link.partition("/course/lab")[2]
    for link in (server.link, server.link.replace("/course/lab", "")):
        page = fetch(f"{link}mark/find?exercise=why", headers=THROUGH_PROXY)
        assert page.one("#mark")["action"].startswith("/course/lab/")
    origin = {"Origin": "https://marking.example.edu"}
    fetch(*page.form("#mark", whole="none"), THROUGH_PROXY | origin)
    assert server.scores()["cy"] == 0
    assert server.invite("Kim").startswith(f"{PROXY}/")
    for change in ({"X-Forwarded-Proto": "http"}, {"Host": "other.example"}):
        assert fetch(server.link, headers=THROUGH_PROXY | change).status == 403
    assert fetch(server.link, headers={"Host": "marking.example.edu"}).status == 403


def test_a_wrong_start_is_refused_in_one_line(course, tmp_path):
    assert "in the clear" in course.refused("serve", "--url", "http://marking.example.edu")
    assert "no gradebook" in course.refused("serve", "--port", 0, "--out", tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in course.refused("serve", "--port", taken.getsockname()[1])


def test_the_browser_gets_a_link_that_works_once(course, monkeypatch):
    noted, program = course.folder / "opened", course.folder / "browser.py"
    program.write_text(f"import sys\nopen({str(noted)!r}, 'w').write(sys.argv[1])")
    monkeypatch.setenv("BROWSER", f"{sys.executable} {program} %s")
    server = Server(course, browser=True)
    try:
        while not (noted.exists() and noted.read_text()):
            assert server.process.poll() is None
            time.sleep(0.05)
        assert not noted.read_text().startswith(server.link.rstrip("/"))
        assert fetch(noted.read_text()).url == server.link
        assert fetch(noted.read_text()).status == 403
    finally:
        server.stop()
