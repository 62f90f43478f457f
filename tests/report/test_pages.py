"""Drives the pages in headless Chromium."""

import json
import os
import shutil

import pytest

from hintjax.cli import main

TEXT = "The waiter and the porter were awful. There was a sofa. There was a taxi and a tram. There was a lamp."
MARKUP = '<img src=x onerror="window.ran=1"></script><script>window.ran=1</script> {{ 7*7 }} &amp; soup'


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    with api.sync_playwright() as playwright:
        try:
            started = playwright.chromium.launch(executable_path=program)
        except api.Error:
            if os.environ.get("HINTJAX_REQUIRE_CHROMIUM"):
                raise
            pytest.skip("needs Chromium: install it, or run `playwright install chromium`")
        yield started
        started.close()


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page asks for anything else, or if its script fails."""
    page, problems = browser.new_page(offline=True), []
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))
    page.on("pageerror", problems.append)

    def go(path):
        page.goto(path.as_uri())
        return page

    yield go
    page.close()
    assert not problems


def explained(workdir, folder, *rows):
    (folder / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert main(["explain", f"--workdir={workdir}", f"--data={folder / 'in.jsonl'}", f"--out={folder / 'x.html'}"]) == 0
    return folder / "x.html"


def test_the_switches_change_the_shading(workdir, tmp_path, visit):
    page = visit(explained(workdir, tmp_path, {"text": TEXT}))
    strongest = max(page.locator(".word[data-c]").all(), key=lambda w: float(w.get_attribute("data-c").split()[0]))
    assert "--for" in strongest.get_attribute("style")
    page.select_option("select[name=class]", index=1)
    assert "--against" in strongest.get_attribute("style")
    assert page.inner_text(".chosen") == "pos"
    page.select_option("select[name=view]", "topic")
    assert "--topic" in page.locator(".word[data-c]", has_text="sofa").get_attribute("style")
    assert not page.locator(".word[data-c]", has_text="There").first.get_attribute("style")


def test_pointing_at_a_topic_marks_its_sentences(workdir, tmp_path, visit):
    page = visit(explained(workdir, tmp_path, {"text": TEXT}))
    page.locator(".group", has=page.locator(".cloud", has_text="sofa")).hover()
    marked = [text.strip() for text in page.locator(".sentence.marked p").all_text_contents()]
    assert marked == ["There was a sofa.", "There was a lamp."]


def test_markup_in_texts_and_ids_stays_text(workdir, tmp_path, visit):
    page = visit(explained(workdir, tmp_path, {"id": MARKUP, "text": MARKUP}))
    assert page.evaluate("window.ran") is None
    assert page.text_content(".id bdi") == MARKUP
    assert "".join(page.locator(".text > .unread, .sentence p").all_text_contents()) == MARKUP


def test_right_to_left_text_runs_right_to_left(workdir, tmp_path, visit):
    page = visit(explained(workdir, tmp_path, {"text": "الطعام كان رائعا"}))
    first, *_, last = (word.bounding_box()["x"] for word in page.locator(".word[data-c]").all())
    assert first > last


def test_every_page_fits_a_phone(workdir, tmp_path, visit):
    assert main(["topics", f"--workdir={workdir}", f"--out={tmp_path / 'topics.html'}"]) == 0
    long_word = explained(workdir, tmp_path, {"text": TEXT + " " + "a" * 300})
    for path in (workdir / "report.html", tmp_path / "topics.html", long_word):
        page = visit(path)
        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_the_report_shows_the_runs_figures(workdir, visit):
    page = visit(workdir / "report.html")
    assert page.inner_text(".tiles b") == "100.0%"
    assert page.locator(".matrix td").all_inner_texts() == ["", "10", "0", "0", "20"]
    assert page.locator("article.document").count() == 2
    assert page.locator(".charts polyline").count() >= 8
