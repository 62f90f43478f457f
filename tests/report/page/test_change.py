"""The report's script says of any pair what the command does."""

import itertools
import json

import numpy as np
import pytest

from hintjax.analysis.comparison.compare import compare, within
from hintjax.api import change, save
from hintjax.report.change.wording import waterfall, worded
from hintjax.report.findings import CAUTION
from hintjax.report.units import Units, percent
from tests.made_up_changes import NAMES, analysis_of, survey, years
from tests.made_up_mentions import NPS, RATING, YES_NO

YEAR, DATES = years(300, 300, 300, 300, 38)
DATES = [date if date < "2024" else "2024-01-15" for date in DATES]
ECONOMY = np.random.default_rng(1).random(len(YEAR)) < np.where(YEAR == 2, 0.8, 0.3)
COLUMNS = {"date": DATES, "cabin": ["First"] * 3 + np.where(ECONOMY, "Economy", "<b>Business").tolist()[3:]}
LABELS = [
    (RATING, lambda score: None if score % 0.1 < 0.005 else float(np.clip(round(score), 1, 5))),
    (NPS, lambda score: float(np.clip(round(2.6 * score), 0, 10))),
    (YES_NO, lambda score: "yes" if score > 2.8 else "no"),
]
CELLS = "rows => rows.map(row => [...row.querySelectorAll('th, td:not(.step)')].map(cell => cell.textContent))"


def analysed(target=RATING, label=float, names=NAMES):
    """2021 complains more of Seats, 2022 flies Economy more, and 2023 scores lower for no reason."""
    shift = -0.8 * ECONOMY - 0.5 * (YEAR == 3)
    mentions = survey(COLUMNS, 0.2 + 0.4 * (YEAR == 1), shift, target, label, seed=1)
    return analysis_of(mentions, ["date:year", "cabin"], names)


def assert_shows(page, found, target):
    words, units = worded(found, target), Units.of(target)
    assert page.locator("#change-findings li").all_text_contents() == words["sentences"]
    assert page.text_content("#change h1, #change h2") == words["headline"]
    assert page.text_content("#change-notes").removesuffix(f" {CAUTION}") == " ".join(words["notes"][:-1])
    assert page.text_content("main").count(CAUTION) == 1
    cells = page.locator("#change-parts tbody tr").evaluate_all(CELLS)
    rows = {name.removesuffix(" *"): [one.replace("−", "-") for one in rest] for name, *rest in cells}
    for bar in waterfall(found, target):
        assert rows[bar.name][:2] == [bar.shown, units.interval(bar.interval)]
    for part in next(part for part in found["topics"] if part["subtopics"])["subtopics"]:
        shares = (percent(part["criticised"][side]["value"]) for side in ("before", "after"))
        figures = [units.signed(part["change"]["value"]), units.interval(part["change"]), " → ".join(shares)]
        assert rows[part["name"]][:3] == figures
    return words["headline"]


@pytest.mark.parametrize(("target", "label"), LABELS, ids=["stars", "nps", "two classes"])
def test_the_page_and_the_command_agree_on_any_pair(visit, tmp_path, target, label):
    analysis = analysed(target, label)
    save.export(tmp_path / "report.html", analysis, "none")
    page, mentions, headlines = visit(tmp_path / "report.html"), analysis.mentions, []
    assert_shows(page, compare(within(mentions, "date:year"), analysis.topics), target)
    for before, after in [*itertools.product(["2020"], ["2021", "2022", "2023", "2024"]), ("2021", "2020")]:
        page.evaluate(f"location.hash = 'before={before}&after={after}'")
        page.wait_for_selector(f"#change-parts caption:has(bdi:first-child:text-is('{before}')):has-text('to {after}')")
        found = compare(within(mentions, "date:year", before, after), analysis.topics)
        headlines.append(assert_shows(page, found, target))
    for headline, reason in zip(headlines, ("“Seats”", "mix of people", "do not say why", "chance"), strict=False):
        assert reason in headline


def test_the_picked_pair_is_in_the_address_and_opens_into_its_clauses(visit, tmp_path):
    analysis = analysed()
    save.export(tmp_path / "report.html", analysis)
    page = visit(tmp_path / "report.html")
    assert page.locator("#change-trend circle").count() == 5
    assert [page.input_value(f"#change-{side}") for side in ("before", "after")] == ["2022", "2023"]
    page.select_option("#change-before", "2020")
    page.select_option("#change-after", "2021")
    page = visit(tmp_path / "report.html", "#" + page.url.partition("#")[2])
    assert "“Seats”" in page.text_content("#change-headline")
    page.click("#change-parts .cause button")
    page.click("#change-parts a:visible:has-text('2021')")
    found = compare(within(analysis.mentions, "date:year", "2020", "2021"), analysis.topics)
    assert str(round(300 * found["topics"][0]["criticised"]["after"]["value"])) in page.text_content("#found")
    page.select_option("#change-by", "cabin")
    assert "“<b>Business”" in page.text_content("#change-headline") and not page.locator("#change h2 b").count()
    held = json.loads(page.text_content("#change-data"))
    assert min(group["documents"] for cut in held["cuts"] for group in cut["groups"]) >= 10


def test_the_commands_own_page_draws_its_record(visit, tmp_path):
    analysis = analysed(names=["Seats", "</script><b>", *NAMES[2:]])
    pair = within(analysis.mentions, "date", "2020", "2021..2022")
    found = compare(pair, analysis.topics)
    change.export(tmp_path / "change.html", change.Compared(found, analysis, pair, "all"))
    page = visit(tmp_path / "change.html")
    assert_shows(page, found, RATING)
    page.click("#change-parts .cause button")
    assert page.locator("#change-parts blockquote:visible").all_text_contents() == found["topics"][0]["quotes"]
