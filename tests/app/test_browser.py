"""The analyst's whole job, with mouse and keyboard. Each test gets a copy of one analysis, made through the pages."""

import csv
import io
import re
import shutil

import openpyxl
import pptx
import pytest

import hintjax
from hintjax.cli import main
from tests.browsers import chromium
from tests.reviews import THEMES, make_reviews

playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright")
expect = playwright.expect
expect.set_options(timeout=60_000)

QUESTION, NAME = "What did you think?", "<b>my survey & co.csv"
FLAGS = re.compile(r"--[a-z]|hintjax [a-z]+ -|\bconfig\b|Traceback|\b(data|model|train)\.[a-z]")


def table(months, count, seed=0, dates="2024-{month:02}-{day}"):
    file, (texts, labels) = io.StringIO(), make_reviews(count, seed)
    rows = [
        (
            text,
            1 + n % 2 if label == "neg" else 4 + n % 2,
            dates.format(month=months[n * len(months) // count], day=1 + n % 28),
            "NS"[n % 5 < 2],
        )
        for n, (text, label) in enumerate(zip(texts, labels, strict=True))
    ]
    csv.writer(file).writerows([(QUESTION, "Rating", "Date", "Branch"), *rows])
    return file.getvalue().encode()


def upload(content, name=NAME):
    return {"name": name, "mimeType": "text/csv", "buffer": content}


def looked_at(page):
    """Every screen speaks the analyst's language, and has no serious fault of accessibility."""
    from axe_playwright_python.sync_playwright import Axe

    assert not FLAGS.search(page.inner_text("body"))
    found = Axe().run(page).response["violations"]
    assert [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")] == []


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("analyses")


@pytest.fixture(scope="module")
def server(serve, home):
    return serve(home)


@pytest.fixture(scope="module")
def context(server):
    """It fails if a page asks any other host for anything, or if a script fails."""
    problems = []
    with chromium() as browser:
        context = browser.new_context()
        context.set_default_timeout(60_000)
        context.on("weberror", lambda error: problems.append(error.error))
        context.on(
            "request", lambda one: one.url.startswith(("http://127.0.0.1:", "blob:")) or problems.append(one.url)
        )
        context.new_page().goto(server.address)
        yield context
    assert not problems


@pytest.fixture
def page(context, server):
    page = context.new_page()
    page.goto(server.origin)
    yield page
    page.close()


@pytest.fixture(scope="module")
def made(context, server, home):
    """From a file to a report, by way of a cancelled run and a closed tab."""
    page = context.new_page()
    page.goto(server.origin)
    page.set_input_files("#file", upload(table((1, 2, 3, 4), 200)))
    page.click("#start")
    expect(page.locator("#stage")).to_be_visible()
    looked_at(page)
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#reading")).to_contain_text("The run was cancelled")
    page.click("#start")
    expect(page.locator("#stage")).to_be_visible()
    page.goto(server.origin)
    expect(page.locator(".analyses .tag").first).to_have_text("running")
    page.get_by_role("link", name=NAME).first.click()
    expect(page.locator("#summary")).to_be_visible(timeout=200_000)
    folder = home / page.url.split("/")[5]
    page.close()
    return folder


@pytest.fixture
def copy(made, home, request):
    return shutil.copytree(made, home / f"copy-{abs(hash(request.node.name))}")


@pytest.fixture
def report(page, server, copy):
    page.goto(f"{server.origin}/analyses/{copy.name}/")
    return page


def names(folder):
    topics = hintjax.load(folder).describe_topics()
    return {theme: one["name"] for theme, words in THEMES.items() for one in topics if words[0] in one["words"]}


def tree(folder):
    return {one["name"]: [sub["name"] for sub in one["subtopics"]] for one in hintjax.load(folder).describe_topics()}


def saved(page, click, said):
    with page.expect_navigation():
        click()
    expect(page.locator("#notice")).to_contain_text(said)


def tick(page, *topics):
    for topic in topics:
        page.get_by_label(f"Edit {topic}", exact=True).check()


def test_a_wrong_file_is_refused_by_its_own_name_and_leaves_nothing(page, home):
    before = sorted(home.iterdir())
    page.set_input_files("#file", upload(b"%PDF-1.7 and so on", "../../minutes.pdf"))
    expect(page.get_by_role("alert")).to_contain_text("minutes.pdf is a PDF")
    looked_at(page)
    assert sorted(home.iterdir()) == before


def test_the_example_comes_with_its_columns_chosen_and_a_bad_choice_keeps_the_others(page):
    page.get_by_role("button", name="Try an example").click()
    expect(page.locator("h1 + p")).to_contain_text("made up")
    roles = page.locator("select[name=role]")
    assert roles.evaluate_all("all => all.map(one => one.value)") == ["id", *["group"] * 3, "score", *["question"] * 2]
    expect(page.locator("#reading")).to_contain_text("640 rows count")
    looked_at(page)
    page.get_by_label("Plan", exact=True).select_option("")
    page.select_option("#target", "nps")
    expect(page.locator("#problem")).to_contain_text("NPS needs whole numbers from 0 to 10")
    page.click("#start")
    expect(page.locator("#problem")).to_be_visible()
    page.reload()
    assert (page.input_value("#target"), page.get_by_label("Plan", exact=True).input_value()) == ("nps", "")
    looked_at(page)
    page.set_input_files("#codebook", upload(b"theme\nDelays\n", "themes.csv"))
    expect(page.locator("#problem")).to_contain_text("themes.csv")
    page.set_input_files("#codebook", upload(b"name,description\nDelays,It came late\nPrice,Too dear\n", "themes.csv"))
    expect(page.locator("#no_codebook")).to_be_visible()


def test_the_report_counts_the_whole_table_and_shows_the_users_file_name_as_text(report):
    assert report.inner_text(".facts") == "200 documents · 2024-01 to 2024-04 · Rating: mean 3.50"
    assert report.title().startswith(f"Report: {NAME}")
    assert "Branch" in report.inner_text("#groups")
    looked_at(report)


def test_each_edit_is_saved_at_once_in_the_workdir_and_can_be_undone(report, copy):
    own, save = names(copy), lambda: report.click("#save")
    tick(report, own["room"], own["travel"])
    report.fill("#names input", "<i>Place</i>")
    saved(report, save, "Merged")
    assert sorted(tree(copy)) == sorted(["<i>Place</i>", own["food"], own["staff"]])
    tick(report, "<i>Place</i>")
    saved(report, lambda: report.click("#split"), "Split")
    assert len(tree(copy)) == 4
    tick(report, own["food"])
    saved(report, lambda: report.click("#hide"), "Hid")
    assert own["food"] not in tree(copy)
    report.get_by_role("button", name="Add a topic").click()
    report.fill("#new-topic input", "Meals")
    report.fill("#new-topic textarea", "The pizza\nsoup and salad")
    looked_at(report)
    saved(report, lambda: report.press("#new-topic input", "Enter"), "Added topic")
    assert names(copy)["food"] == "Meals"
    saved(report, lambda: report.click("#undo"), "Undone")
    assert "Meals" not in tree(copy)


def test_a_subtopic_is_moved_and_the_view_stays(report, copy):
    own = names(copy)
    hintjax.load(copy).edit_topics(move={own["travel"]: own["room"]}).save(copy, overwrite=True)
    report.reload()
    report.fill("#filters input", "taxi")
    report.wait_for_url(re.compile("search=taxi"))
    for button in report.locator("#table button[aria-expanded=false]").all():
        button.click()
    tick(report, own["travel"])
    report.select_option("#names select", label=own["food"])
    saved(report, lambda: report.click("#save"), "Moved")
    assert own["travel"] in tree(copy)[own["food"]]
    assert report.input_value("#filters input") == "taxi"


def test_a_mention_is_corrected_where_it_is_quoted(report, copy):
    quotation = report.locator("#quotations blockquote").first
    clause, food = quotation.locator(".mention").inner_text(), names(copy)["food"]
    quotation.get_by_label("Correct this clause").click()
    report.select_option("#correction [name=topic]", label=food)
    report.select_option("#correction [name=tone]", "neither")
    saved(report, lambda: report.click("#correction .main"), "Took your answers for 1 clause")
    mention = next(one for one in hintjax.load(copy).records("mentions") if one["clause"] == clause)
    assert (mention["name"], mention["tone"]) == (food, "neither")


def test_clauses_are_checked_by_keyboard_and_a_killed_app_keeps_what_it_confirmed(context, serve, copy, tmp_path):
    folder = shutil.move(copy, tmp_path / "only")
    server, page = serve(tmp_path), context.new_page()
    page.goto(server.address)
    page.goto(f"{server.origin}/analyses/only/check")
    looked_at(page)
    first, figures = page.inner_text("#sentence mark"), page.inner_text("#figures")
    page.keyboard.type("03")
    for _ in range(64):
        expect(page.locator("#confirm")).to_be_enabled()
        page.keyboard.press("Enter")
    expect(page.locator("#checked")).to_have_text("64 clauses checked")
    expect(page.locator("#agreement")).to_contain_text("a person agreed with the topic of 9")
    assert page.inner_text("#figures") != figures
    server.process.kill()
    page.keyboard.press("Enter")
    expect(page.locator("#saving")).to_have_text("1 answer not saved.")
    page.close()
    model = hintjax.load(folder)
    assert model._fitted.analysis.agreement["checks"] == 64
    assert first not in [one["clause"] for one in model.records("mentions")]


def test_a_stale_edit_is_refused_and_keeps_what_was_typed(report, context, copy):
    own, other = names(copy), context.new_page()
    other.goto(report.url)
    for page, topic, name in ((report, "food", "Meals"), (other, "staff", "People")):
        tick(page, own[topic])
        page.fill("#names input", name)
    report.click("#save")
    expect(report.locator("#notice")).to_contain_text("Renamed")
    renamed = report.inner_text("main")
    report.reload()
    assert renamed == report.inner_text("main")
    other.click("#save")
    expect(other.locator("#editing [role=alert]")).to_contain_text("changed elsewhere")
    assert other.input_value("#names input") == "People"
    other.close()
    assert main(["edit", f"--workdir={copy}", "--add=Lamps: lamp; a lamp"]) == 0
    report.click("#undo")
    expect(report.locator("#notice")).to_contain_text("changed elsewhere")
    assert {"Meals", "Lamps", own["staff"]} <= set(tree(copy))
    assert "Meals" in (copy / "report.html").read_text("utf-8")


def downloaded(page, kind, quotes):
    page.get_by_role("button", name="Download").first.click()
    page.check(f"#download [value={kind}]")
    page.check(f"#download [value={quotes}]")
    with page.expect_download() as found:
        page.click("#download .main")
    return io.BytesIO(found.value.path().read_bytes())


def test_next_months_file_is_added_compared_and_downloaded(report, copy):
    report.get_by_role("button", name="Add new rows").click()
    report.set_input_files("#file", upload(table((5,), 9, seed=1, dates="0{day}/0{month}/2024"), "may.csv"))
    report.click("#new-rows .main")
    expect(report.locator("#news")).to_contain_text("could have the day or the month first")
    assert not FLAGS.search(report.inner_text("#news"))
    report.get_by_role("button", name="Try again").click()
    report.set_input_files("#file", upload(table((5,), 60, seed=1), "may.csv"))
    report.click("#new-rows .main")
    expect(report.locator("#news")).to_contain_text("Added 60 rows. The table now has 260.")
    report.select_option("#change-before", "2024-01")
    report.select_option("#change-after", "2024-05")
    deck = pptx.Presentation(downloaded(report, "change-deck", "few"))
    assert report.inner_text("#change-headline").rstrip(".") in [
        slide.shapes.title.text.rstrip(".") for slide in deck.slides
    ]
    book = openpyxl.load_workbook(downloaded(report, "table", "all"))
    header, first = ([cell.value for cell in row] for row in book["Table"][1:2])
    assert header[:5] == [QUESTION, "Rating", "Date", "Branch", "Topics"]
    assert first[header.index(f"Topic: {names(copy)['staff']}")] == "criticism"
    assert [sheet.max_row for sheet in book] == [201, 61]


def test_a_download_holds_as_much_text_as_was_chosen(report):
    text = make_reviews(1)[0][0].split(". ")[0]
    assert text in downloaded(report, "page", "all").read().decode()
    assert text not in downloaded(report, "page", "none").read().decode()
    assert "Mentions" in openpyxl.load_workbook(downloaded(report, "workbook", "all")).sheetnames
    assert len(pptx.Presentation(downloaded(report, "deck", "none")).slides) >= 5
