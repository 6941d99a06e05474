import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright
from reports.week import graded_week
from support import unavailable

ONLY_THIS_MACHINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
CLIPPED = """all => all
    .filter(one => getComputedStyle(one).overflowX != "visible" && one instanceof HTMLElement)
    .filter(one => one.scrollWidth > one.clientWidth + 1).map(one => one.className)"""


# Not for the session: Playwright keeps an event loop running, which other tests would meet.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    program = program or shutil.which("google-chrome") or unavailable("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[ONLY_THIS_MACHINE])


@pytest.fixture(scope="module")
def tab(browser):
    """One for a module's tests, since opening one takes longer than most of them."""
    return browser.new_context().new_page()


@pytest.fixture
def visit(tab):
    """Opens a file or address. The test fails if a page logs, raises or loads anything."""
    incidents = []

    def on_request(request):
        if not (request.is_navigation_request() and request.frame.parent_frame is None):
            incidents.append(request.url)

    def open_page(place, *, width=1280):
        tab.goto("about:blank")
        tab.emulate_media(media="screen", color_scheme="light")
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(place if isinstance(place, str) else place.as_uri())
        return tab

    listeners = {
        "console": lambda message: incidents.append(message.text),
        "pageerror": lambda error: incidents.append(str(error)),
        "request": on_request,
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    open_page.incidents = incidents
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert incidents == []


@pytest.fixture
def accessible():
    """Checks a page with all of it unfolded, light on a phone, and dark on a wide screen."""

    def check(page):
        page.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
        for scheme, width in [("light", 375), ("dark", 1920)]:
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            found = Axe().run(page)
            assert found.violations_count == 0, found.generate_report()
            assert page.evaluate("document.documentElement.scrollWidth") == width

    return check


@pytest.fixture
def printable():
    """Checks that paper cuts nothing off."""

    def check(page):
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 700, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == 700
        assert page.locator("main *").evaluate_all(CLIPPED) == []

    return check


@pytest.fixture
def hostile():
    """Text that attacks a page, and how it has to appear."""
    markup = """</title></pre>"'><script>console.log(1)</script><img src=x.png>{{7*7}}&amp;"""
    return markup + "\x1b[31m\u202e\ud800\x00", markup + r"\x1b[31m\u202e\ud800\x00"


@pytest.fixture(scope="session")
def on_disk(tmp_path_factory):
    return graded_week(tmp_path_factory.mktemp("week"))


@pytest.fixture(scope="session")
def served(on_disk):
    with on_disk.served() as results:
        yield results


@pytest.fixture(params=["on_disk", "served"])
def week(request):
    return request.getfixturevalue(request.param)
