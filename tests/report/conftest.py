"""A headless Chromium for each module, so that the event loop of Playwright is gone before other tests run."""

import shutil

import pytest

QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    with api.sync_playwright() as playwright:
        try:
            started = playwright.chromium.launch(executable_path=program, args=QUIET)
        except api.Error:
            pytest.skip("needs Chromium: install it, or run `playwright install chromium`")
        yield started.new_page(offline=True, has_touch=True)
        started.close()


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page asks for anything else, or if its script fails."""
    page, problems = browser, []

    def requested(request):
        if not request.is_navigation_request() and not request.url.startswith("blob:"):
            problems.append(request.url)

    def failed(error):
        problems.append(error)

    def go(path, address="", width=1280):
        page.goto("about:blank")
        page.set_viewport_size({"width": width, "height": 720})
        page.goto(path.as_uri() + address)
        return page

    page.on("request", requested)
    page.on("pageerror", failed)
    yield go
    page.emulate_media(media="null", color_scheme="null")
    page.remove_listener("request", requested)
    page.remove_listener("pageerror", failed)
    assert not problems
