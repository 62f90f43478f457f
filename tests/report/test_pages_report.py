"""The report of made-up mentions, in headless Chromium."""

import dataclasses
import json
import re
import shlex

import numpy as np
import pytest

from hintjax.analysis.intervals import corrected
from hintjax.analysis.mentions import Table
from hintjax.analysis.questions import split_by_question
from hintjax.analysis.result import Analysis, Origin
from hintjax.data.targets import nps
from hintjax.report.page import rows
from hintjax.report.page.report import report_page
from hintjax.report.tidy import both_levels
from hintjax.report.units import Units, percent
from tests.made_up_mentions import NONE, NPS, RATING, SECTIONS, TAGS, YES_NO, mentions_of, topics_of

MARKUP = '</script><img src=x onerror="window.ran=1">'
NAMES = ["delays", "hidden", "food", MARKUP, "verdicts"]
SUBTOPICS = {"delays": ["late", "cancelled"]}
LATE, CANCELLED = 5, 6
QUESTIONS = ["Why?", "What else?"]
BY = ["cabin", "date:year"]
DOCUMENTS, SILENT, WRONG = 400, 20, 33
CHART = "canvas => Chart.getChart(canvas).data.datasets.map(set => set.data)"
FIGURES = "reach", "praised", "criticised", "cost", "gain", "cost_each", "gain_each"


def topics_in(mentions, by=BY):
    """Topic 1 is hidden, so a topic's place is not its id."""
    topics = topics_of(mentions, NAMES, by, general=["hidden", "verdicts"], subtopics=SUBTOPICS)
    return [topics[0], *topics[2:]]


def made_up(target):
    """Delays are criticised, and triple in 2023. No mention is sure of its topic or its tone."""
    rng = np.random.default_rng(0)
    years, cabins = np.repeat([2020, 2021, 2022, 2023], DOCUMENTS // 4), np.tile(["economy", MARKUP], DOCUMENTS // 2)
    reach = np.full((DOCUMENTS, 5), 0.4)
    reach[:, 0] = np.where(years == 2023, 0.75, 0.25)
    reach[:: DOCUMENTS // SILENT] = 0
    document, topic = np.nonzero(rng.random(reach.shape) < reach)
    push = rng.normal(np.array([-0.9, 0, 0.6, -0.5, 0.2])[topic], 0.3)
    contribution = np.zeros((len(topic), len(target.names)))
    contribution[:, -1:] = push[:, None] * (100 if target is NPS else 1)
    mentions = mentions_of(
        target,
        DOCUMENTS,
        document,
        np.where(topic == 1, -1, topic),
        target.centre(contribution),
        {"cabin": cabins.tolist(), "date": [f"{year}-06-01" for year in years]},
        tone=np.select([push > 0.1, push < -0.1], [0, 1], 2),
        subtopic=np.where(topic == 0, rng.choice([LATE, CANCELLED], len(topic), p=[0.7, 0.3]), -1),
        questions=QUESTIONS,
        question=rng.integers(2, size=len(topic)),
    )
    labels = mentions.labels.copy()
    if target is YES_NO:
        labels[:WRONG] = 1 - labels[:WRONG]
    if target is NPS:
        mentions.columns[nps.COLUMN] = list(map(nps.group_of, target.decode(labels)))
    mentions = dataclasses.replace(
        mentions,
        labels=labels,
        ids=[f"review-{number}" for number in range(DOCUMENTS)],
        chances=(mentions.chances * rng.uniform(0.6, 1, (len(topic), 1))).tocsc(),
        tones=0.7 * mentions.tones + 0.3 * rng.dirichlet([1, 1, 1], len(topic)),
    )
    metrics = {"train": {"documents": DOCUMENTS}}
    if target.names:
        metrics |= {"headline": "test", "test": target.metrics(mentions.held_out, labels)}
    return Analysis(target, Origin("reviews.csv", "verdict"), mentions, topics_in(mentions), metrics=metrics)


def written(report, folder, quotes=None):
    (folder / "report.html").write_text(report_page(report, quotes), encoding="utf-8")
    return folder / "report.html"


@pytest.fixture(scope="module")
def report():
    return made_up(YES_NO)


@pytest.fixture(scope="module")
def path(report, tmp_path_factory):
    return written(report, tmp_path_factory.mktemp("my runs"))


def figure(page, topic, measure):
    return page.locator(f"#table [data-topic='{topic}'] [data-measure={measure}] a")


def assert_figures_agree(page, topics, scale, chosen=lambda topic: topic):
    """What the script works out from its rows is what the command does, for `chosen` of each topic and sub-topic."""
    for topic, _ in both_levels(topics):
        found, record = page.evaluate("id => hintjax.figures(id)", topic["topic"]), chosen(topic)
        expected = {key: record[key] for key in FIGURES if key in record}
        if "cost" not in record:
            expected |= {f"impact:{name}": estimate for name, estimate in record["impact"].items()}
        assert found.pop("costliest") == record.get("costliest", False)
        assert set(found) >= set(expected) - {"cost_each", "gain_each"} or topic["general"]
        for key, estimate in found.items():
            factor = 1 if key in ("reach", "praised", "criticised") else scale
            for part, value in expected[key].items():
                assert estimate[part] == pytest.approx(factor * value, rel=1e-4, abs=2e-5 * factor), (
                    topic["name"],
                    key,
                    part,
                )


def test_the_first_screen_is_a_slide_with_general_opinion_apart(report, path, visit):
    page = visit(path)
    assert page.inner_text("h1") == "“delays” costs most"
    assert page.inner_text(".facts").startswith(f"400 answered, {report.table.wrote.sum()} wrote")
    assert "“yes” is taken as the good end" in page.inner_text("#caution")
    slide = page.locator("#summary").bounding_box()
    assert slide["y"] + slide["height"] <= 720
    (costs,) = page.locator("#slide canvas").evaluate(CHART)
    expected = sorted((100 * topic["cost"]["value"] for topic in report.topics[:3]), reverse=True)
    assert costs == pytest.approx(expected, abs=1e-3)
    (points,) = page.locator("#second-chart canvas").evaluate(CHART)
    delays = report.topics[0]
    assert (points[0]["x"], points[0]["y"]) == pytest.approx(
        (delays["criticised"]["value"], 100 * delays["cost_each"]["value"])
    )
    assert page.locator("#table .general th a").all_inner_texts() == ["verdicts"]
    assert page.inner_text("#without-topic").startswith(f"{np.sum(report.table.topic == -1)} of the ")
    assert page.inner_text("main").count("associations") == 1
    assert page.inner_text("#checked").startswith("No person has checked")
    assert MARKUP in page.locator("#table th a").all_inner_texts()
    assert page.evaluate("window.ran") is None
    with page.expect_download() as saved:
        page.click("#slide .save")
    picture = saved.value.path().read_bytes()
    assert (picture[1:4], int.from_bytes(picture[16:20]), int.from_bytes(picture[20:24])) == (b"PNG", 2560, 1440)


@pytest.mark.parametrize("width", [360, 1280])
def test_no_label_of_an_axis_is_clipped(path, visit, width):
    """Wherever a tick falls, there is room for half of its label."""
    room = """canvases => canvases.map(Chart.getChart).filter(chart => chart.config.type === "bar").map(chart => {
        const { left, right } = chart.chartArea;
        return Math.min(left, chart.width - right) - chart.scales.x._getLabelSizes().widest.width / 2;
    })"""
    assert min(visit(path, width=width).locator("canvas").evaluate_all(room)) >= 0


@pytest.mark.parametrize("most_texts", [DOCUMENTS, 50])
def test_filtered_figures_are_those_of_the_command(report, tmp_path, visit, monkeypatch, most_texts):
    monkeypatch.setattr(rows, "MOST_TEXTS", most_texts)
    page = visit(written(report, tmp_path))
    assert_figures_agree(page, report.topics, 100)
    page.select_option("[name=question]", label="What else?")
    assert_figures_agree(page, report.topics, 100, lambda topic: topic["by_question"][1])
    page.click("#clear")
    cabins, dates = (np.array(cells) for cells in report.table.columns.values())
    leaders = set()
    for first, last, happy in [(2020, 2020, False), (2020, 2022, False), (2022, 2023, False), (2020, 2020, True)]:
        page.select_option("[name=label]", label="verdict: yes" if happy else "Any verdict")
        page.select_option("[name=group0]", label="economy")
        page.select_option("[name=from]", label=f"From {first}")
        page.select_option("[name=to]", label=f"To {last}")
        kept = (cabins == "economy") & (dates > str(first)) & (dates < str(last + 1)) & (report.table.labels >= happy)
        chosen = np.where(kept, "0", "1").tolist()
        topics = topics_in(dataclasses.replace(report.table, columns={"chosen": chosen}), ["chosen"])
        label = "verdict: yes · " * happy
        assert page.inner_text("#selection").startswith(f"{kept.sum()} of 400 documents · {label}cabin: economy")
        assert_figures_agree(page, topics, 100, lambda topic: topic["by"]["chosen"][0])
        leaders.add(sum(topic["by"]["chosen"][0]["costliest"] for topic in topics))
        assert figure(page, 2, "praised").inner_text() == percent(topics[1]["by"]["chosen"][0]["praised"]["value"])
    assert leaders == {0, 1, 2}


def test_a_persons_checks_are_told_and_correct_the_filtered_shares(report, tmp_path, visit):
    correction = {"ratio": 1.3, "below": 0.2, "above": 0.3}
    topics = json.loads(json.dumps(report.topics))
    delays = topics[0] | {"corrections": {"criticised": correction}}
    economy = next(group for group in delays["by"]["cabin"] if group["value"] == "economy")
    split_by_question([delays, *topics[1:]], report.table)
    agreement = {"checks": 100, "random": 60, "topic": {"value": 0.82, "low": 0.71, "high": 0.9}}
    checked = dataclasses.replace(report, topics=[delays, *topics[1:]], edits={"agreement": agreement})
    page = visit(written(checked, tmp_path))
    assert "a person agreed with the topic of 82% (71 to 90)" in page.inner_text("#caution")
    for name, label, expected in [
        ("group0", "economy", corrected(economy["criticised"], correction)),
        ("question", "Why?", delays["by_question"][0]["criticised"]),
    ]:
        page.select_option(f"[name={name}]", label=label)
        found = page.evaluate("hintjax.figures(0).criticised")
        assert {part: found[part] for part in expected} == pytest.approx(expected, abs=1e-6)
        assert page.inner_text("#table-base").endswith("corrected by a person’s checks.")
        page.click("#clear")


def test_a_topic_opens_into_its_sub_topics_and_the_address_keeps_the_view(report, path, visit):
    page = visit(path)
    assert figure(page, LATE, "cost").count() == 0
    page.click("#table .opener")
    page.select_option("[name=group0]", label="economy")
    page.click("#table th a >> text=cancelled")

    def view():
        return [page.inner_text(part) for part in ("#selection", "#topic-name", "#table", "#topic-tiles")]

    before = view()
    assert before[1].startswith("delays › cancelled")
    page.reload()
    assert view() == before
    page.goto("about:blank")
    page.go_back()
    assert view() == before
    page.go_back()
    assert page.inner_text("#selection") == "200 of 400 documents · cabin: economy"
    assert page.locator("#subtopics th > a").all_inner_texts() == ["late", "cancelled"]
    late = next(group for group in report.topics[0]["subtopics"][0]["by"]["cabin"] if group["value"] == "economy")
    assert figure(page, LATE, "cost").inner_text() == Units.of(YES_NO).figure(late["cost"]["value"])
    assert 30 < visit(path, f"#topic={LATE}&at=topic").locator("#topic").bounding_box()["y"] < 200
    assert visit(path, "#topic=99&group0=7&question=map").inner_text("#selection") == "All 400 documents"


def test_a_figure_leads_to_its_mentions_then_to_a_document_and_back(report, path, visit):
    page = visit(path, "#topic=2")
    quoted = page.locator("#quotations .of-praise mark").all_inner_texts()
    assert quoted == report.topics[1]["examples_by_tone"]["praise"]
    figure(page, 2, "praised").focus()
    page.keyboard.press("Enter")
    praising = np.flatnonzero((report.table.topic == 2) & (report.table.tone == 0)).tolist()
    assert page.inner_text("#found") == f"{len(praising)} mentions in {len(praising)} documents, with praise on “food”."
    assert 0 < page.locator("#list li").first.bounding_box()["y"] < 400
    while page.is_visible("#more"):
        page.click("#more")
    shown = (
        "marks => marks.map(mark => [Number(mark.dataset.mention), mark.textContent, mark.parentElement.textContent])"
    )
    shown = page.locator("#list mark").evaluate_all(shown)
    assert sorted(shown) == [[number, "on topic 2", f"Sentence {number} is on topic 2."] for number in praising]
    page.locator("#list li a").last.click()
    assert page.get_attribute("dialog .marked", "data-mention") == str(shown[-1][0])
    assert page.get_attribute("dialog .marked", "data-about") == "food · praise"
    assert page.locator("dialog .question").first.inner_text() in QUESTIONS
    page.keyboard.press("Escape")
    page.wait_for_url(re.compile("tone=praise&at=documents$"))
    assert page.locator("#list li a").last.evaluate("link => link === document.activeElement")
    page.go_back()
    assert "praise" not in page.inner_text("#found")


def test_tags_that_somebody_typed_are_shown(tmp_path, visit):
    text = "<b>Seat</b> was <none>, the caf&eacute;  was<br>bad. It showed <b>"
    spans = np.array([[3, 22], [24, 52], [53, 62]])
    mentions = dataclasses.replace(
        mentions_of(NONE, 1, [0, 0, 0], [0, 1, 0], tone=[1, 1, 2]),
        texts=[text],
        spans=spans,
        sentence_spans=np.array([[3, 52], [3, 52], [53, 62]]),
    )
    page = visit(written(Analysis(NONE, table=mentions, topics=topics_of(mentions, ["a", "b"])), tmp_path), "#row=1")
    assert page.locator("dialog .sentence p").all_inner_texts() == [
        "<b>Seat</b> was <none>, the café was bad.",
        "It showed <b>",
    ]
    assert page.locator("dialog .mention").all_inner_texts() == [
        "<b>Seat</b> was <none>",
        "the café was bad.",
        "It showed <b>",
    ]


def test_a_change_is_called_out_and_leads_to_its_chart(report, path, visit):
    page = visit(path)
    page.click("#cuts button >> text=date")
    assert page.locator("#grid tr", has_text="delays").locator("td").last.inner_text().endswith("▲")
    page.locator("#changes a", has_text="delays").click()
    assert page.inner_text("#topic-name bdi") == "delays"
    assert "rose from" in page.inner_text(".time .changes")
    shares = page.locator(".time canvas").evaluate(CHART)[0]
    assert f"to {percent(shares[-1])} (2023)" in page.inner_text(".time .changes")


def test_every_mistake_and_any_id_can_be_reached(path, visit):
    page = visit(path)
    assert page.locator("#doubtful li").count() == 5
    page.click("#mistakes")
    page.click("#more")
    ids = {int(re.search(r"review-(\d+)", text)[1]) for text in page.locator("#list .source a").all_inner_texts()}
    assert ids == set(range(WRONG))
    page.click("#clear")
    page.fill("[name=search]", "review-77")
    page.keyboard.press("Enter")
    assert page.inner_text("#found") == "1 document."
    page.fill("[name=search]", "no such word (")
    page.keyboard.press("Enter")
    assert page.inner_text("#found") == "0 documents."
    assert "NaN" not in page.inner_text("main")


def test_filtering_by_keyboard_leaves_the_section_where_it_is(path, visit):
    page = visit(path)
    page.click("nav [data-to=topic]")
    top = page.locator("#topic").bounding_box()["y"]
    page.focus("[name=search]")
    for key in ("i", "s", "Tab", "Tab", "Tab", "Tab", "ArrowDown"):
        page.keyboard.press(key)
    page.wait_for_selector("#selection:has-text('verdict: no · with “is”')")
    assert page.locator("#topic").bounding_box()["y"] == pytest.approx(top, abs=2)


def test_ticked_topics_give_the_edit_command(path, visit):
    page = visit(path)
    for topic in (3, 0):
        page.check(f"#table [data-topic='{topic}'] input")
    name = 'Bob\'s "late" $HOME `id`'
    page.fill("#names input", name)
    start = ["hintjax", "edit", f"--workdir={path.parent}"]
    assert shlex.split(page.inner_text("#command")) == [*start, "--merge=3,0", f"--rename=3={name}"]
    assert "'3=Bob" in page.inner_text("#command")
    page.uncheck("#merge")
    page.locator("#names input").last.fill("Late flights")
    assert shlex.split(page.inner_text("#command")) == [*start, f"--rename=3={name}", "--rename=0=Late flights"]
    page.click("#cancel")
    page.click("#table .opener")
    page.check(f"#table [data-topic='{LATE}'] input")
    page.select_option("[name=parent]", label="food")
    assert shlex.split(page.inner_text("#command")) == [*start, f"--move={LATE}=2"]


def test_it_fits_a_phone_turns_dark_and_prints_light_with_its_bars(path, visit):
    page = visit(path, width=360)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    ink = "getComputedStyle(document.body).color"
    light = page.evaluate(ink)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(ink) != light
    page.emulate_media(media="print")
    assert page.evaluate(ink) == light
    assert page.locator("#table .meter i").first.evaluate("bar => getComputedStyle(bar).borderTopWidth") == "10px"
    assert page.is_visible("#slide canvas")
    assert not page.is_visible("[name=search]")


@pytest.mark.parametrize(
    "target",
    [
        RATING,
        NPS,
        dataclasses.replace(RATING, better=(-1.0,)),
        dataclasses.replace(RATING, better=None),
        SECTIONS,
        TAGS,
        NONE,
    ],
    ids=lambda target: f"{target.kind} {target.better}",
)
def test_past_its_room_it_samples_the_text_and_still_counts_all(target, tmp_path, visit, monkeypatch):
    monkeypatch.setattr(rows, "MOST_TEXTS", 50)
    report = made_up(target)
    page = visit(written(report, tmp_path))
    assert "the text of 50 of the 400 documents" in page.inner_text("#documents")
    assert_figures_agree(page, report.topics, Units.of(target).scale)
    assert ("Cost" in page.inner_text("main")) == (target.better is not None)
    assert figure(page, 0, "criticised").inner_text() == percent(report.topics[0]["criticised"]["value"])
    if target is NPS:
        page.select_option("[name=group2]", label="detractor")
        assert page.locator("#grid .scores td").first.inner_text() == "−100.0"
    page.click("#topic .quotations > a")
    page.locator("#list li a").first.click()
    assert page.locator("dialog .sentence").count() == page.locator("dialog .mention").count() > 0
    assert not re.search("NaN|undefined|null", page.inner_text("body"))


def test_without_texts_no_sentence_or_id_is_in_the_page(report, tmp_path, visit):
    path = written(dataclasses.replace(report, table=dataclasses.replace(report.table, texts=None)), tmp_path)
    assert not re.search("on topic [0-9]|review-|On delays", path.read_text(encoding="utf-8"))
    page = visit(path)
    assert_figures_agree(page, report.topics, 100)
    assert min(row["count"] for row in json.loads(page.text_content("#rows"))) >= 10
    assert page.inner_text("#holds").startswith("This file holds totals and the topics’ words, and nobody’s text")
    economy = report.topics[0]["by"]["cabin"][1]
    cell = page.locator("#grid tr", has_text="delays").locator("td a").nth(2)
    assert (economy["value"], cell.inner_text()) == ("economy", percent(economy["reach"]["value"]))
    cell.click()
    assert page.inner_text("#topic-name bdi") == "delays"
    assert page.locator("#grid thead small").all_inner_texts() == ["400", "200", "200"]
    page.click("#cuts button >> text=question")
    page.select_option("#groups [name=measure]", "cost")
    costs = [
        Units.of(YES_NO).figure(group["cost"]["value"]) + "●" * group["costliest"]
        for group in report.topics[0]["by_question"]
    ]
    assert page.locator("#grid tr", has_text="delays").locator("td:not(.all)").all_text_contents() == costs
    assert not re.search("NaN|undefined|null", page.inner_text("body"))


def test_a_few_quotations_come_without_their_documents_and_a_fallback_is_told_first(report, tmp_path, visit):
    metrics = report.metrics | {"fallback": "This is the lstm model."}
    path = written(dataclasses.replace(report, metrics=metrics), tmp_path, "few")
    assert not re.search("is on topic|review-", path.read_text(encoding="utf-8"))
    page = visit(path)
    assert page.locator("#quotations blockquote").all_inner_texts() == ["on topic 0"]
    assert page.inner_text("#summary #fallback") == "This is the lstm model."


def test_filters_do_not_combine_to_single_out_a_few(report, tmp_path, visit):
    mentions = report.table
    cabins = ["first" if number < 20 or number > 396 else "economy" for number in range(DOCUMENTS)]
    mentions = dataclasses.replace(mentions, columns=mentions.columns | {"cabin": cabins})
    topics = topics_in(mentions)
    page = visit(written(dataclasses.replace(report, table=mentions, topics=topics), tmp_path))
    page.select_option("[name=group0]", label="first")
    page.click("#cuts button >> text=date")
    assert page.locator("#grid thead small").all_inner_texts() == ["23", "20"]
    assert ["first" in source for source in page.locator("#list .source").all_inner_texts()] == [True] * 10
    page.select_option("[name=from]", label="From 2023")
    assert page.inner_text("#selection").startswith("Under 10 documents, too few to show")
    assert page.locator("#list li").count() == 0
    assert "first" not in visit(tmp_path / "report.html", "#row=400").inner_text("dialog")


def test_a_model_without_topics_lists_its_mistakes(report, tmp_path, visit):
    mentions = report.table
    judged = Table(YES_NO, mentions.ids, mentions.texts, mentions.labels, mentions.held_out)
    page = visit(written(dataclasses.replace(report, table=judged, topics=None), tmp_path))
    page.click("#mistakes")
    assert page.inner_text("#found") == f"{WRONG} documents."
