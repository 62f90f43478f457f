"""A headless Chromium for each module, so that the event loop of Playwright is gone before other tests run."""

import pytest

from tests.browsers import chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started.new_page(offline=True, has_touch=True)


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
