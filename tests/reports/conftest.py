import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright
from support import unavailable


# Not for the session: Playwright keeps an event loop running, which other tests would meet.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    program = program or shutil.which("google-chrome") or unavailable("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if a page logs anything, raises or makes a request."""
    incidents = []
    context = browser.new_context(offline=True)
    context.on("console", lambda message: incidents.append(message.text))
    context.on("weberror", lambda error: incidents.append(str(error.error)))

    def on_request(request):
        opens_a_page = request.is_navigation_request() and request.frame.parent_frame is None
        if not (opens_a_page and request.url.startswith("file:")):
            incidents.append(request.url)

    def open_page(path, *, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    context.on("request", on_request)
    open_page.incidents = incidents
    yield open_page
    context.close()
    assert incidents == []


@pytest.fixture
def accessible():
    """Checks a page with all of it unfolded: light on a phone, and dark on a wide screen."""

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
def hostile():
    """Text that attacks a page, and how it has to appear."""
    markup = """</title></pre>"'><script>console.log(1)</script><img src=x.png>{{7*7}}&amp;"""
    return markup + "\x1b[31m\u202e\ud800\x00", markup + r"\x1b[31m\u202e\ud800\x00"
