"""The page of similar work in `grade serve`, in a real browser."""

import json

import pytest
from reports.conftest import accessible, browser  # noqa: F401
from serve.staff import Server, fetch
from similar.sample_class import DISGUISED, ORIGINAL, graded, notebook, script


@pytest.fixture
def server(tmp_path):
    markup = '# <img src="x" onerror="document.title = 1"> is a rather odd remark to make\n'
    files = {"ada/lab.ipynb": notebook(markup + ORIGINAL), "ben/lab.py": script(markup + DISGUISED)}
    server = Server(graded(tmp_path / "course", files))
    yield server
    server.stop()


def test_the_instructor_alone_searches_reads_and_dismisses(server, browser, accessible):  # noqa: F811
    assert fetch(server.invite("Sample Marker") + "similar.html").status == 403
    page = browser.new_page()
    page.goto(server.link)
    page.get_by_role("link", name="Similar work").click()
    page.get_by_role("button", name="Search the class").click()
    case = page.locator("#case-1")
    assert "ada and ben" in case.inner_text()
    assert "pile += miss * miss" in "".join(case.locator("mark").all_inner_texts())
    assert 'onerror="document.title = 1">' in case.inner_text()
    assert page.locator("img").count() == 0
    accessible(page)
    assert server.open().all('#attention a[href="similar.html#case-1"]')

    case.get_by_role("button", name="Dismiss this pair").click()
    page.get_by_role("heading", name="Dismissed").wait_for()
    assert not server.open().all('#attention a[href="similar.html#case-1"]')
    assert json.loads(server.course.grade("similar", "--json"))["groups"] == []
