"""Decks of made-up tables whose costs are known, read back with python-pptx."""

import dataclasses
import io
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pptx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hintjax
from hintjax.analysis.comparison import compare
from hintjax.analysis.groups import usual_groupings
from hintjax.analysis.mentions import CRITICISM, PRAISE
from hintjax.analysis.result import Analysis, Origin
from hintjax.cli import main
from hintjax.report.slides import fitting
from hintjax.report.slides.change import write_change_deck
from hintjax.report.slides.charts import ORANGE
from hintjax.report.slides.labels import label_spots
from hintjax.report.slides.master import LAYOUTS
from hintjax.report.slides.topics import write_topics_deck
from tests.made_up_mentions import NONE, NPS, RATING, SECTIONS, YES_NO, mentions_of, topics_of

NAMES = ("Delays", "Seats", "Food", "Staff", "Lounge", "Late departures", "Missed connections")
COSTS = np.array([1.5, 0.5, 0.3, 0.4, 0.1])
ONE_IS_BEST = dataclasses.replace(RATING, better=(-1.0,))
LABELS = {
    RATING: lambda stars: stars,
    ONE_IS_BEST: lambda stars: 6 - stars,
    NPS: lambda stars: 2 * stars,
    YES_NO: lambda stars: "yes" if stars > 3 else "no",
    SECTIONS: lambda stars: SECTIONS.names[stars % 3],
    NONE: lambda stars: None,
}


def analysis_of(target=RATING, documents=600, names=NAMES, columns=("date", "cabin"), groups=("Economy", "Business")):
    """Delays cost most, and are criticised twice as often in 2023 as before. The first group criticises the seats."""
    rng = np.random.default_rng(0)
    year, group = 2021 + np.arange(documents) * 3 // documents, rng.integers(len(groups), size=documents)
    chance = np.tile([0.25, 0.1, 0.2, 0.12, 0.1], (documents, 1))
    chance[year == 2023, 0], chance[group == 0, 1] = 0.6, 0.45
    drawn = rng.random(chance.shape)
    stars = np.clip(np.rint(4.8 - (drawn < chance) @ COSTS + rng.normal(0, 0.3, documents)), 1, 5).astype(int)
    document, topic = np.nonzero((drawn < chance) | (drawn > 0.85))
    cells = {"date": [f"{one}-01-01" for one in year], "cabin": [groups[one] for one in group]}
    mentions = mentions_of(
        target,
        documents,
        document,
        topic,
        columns={name: cells[name] for name in columns},
        tone=np.where((drawn < chance)[document, topic], CRITICISM, PRAISE),
        subtopic=np.where(topic == 0, 5 + (document % 4 == 0), -1),
        labels=map(LABELS[target], stars.tolist()),
    )
    topics = topics_of(mentions, names[:5], usual_groupings(mentions.columns), subtopics={names[0]: names[5:]})
    return Analysis(target, Origin("reviews.csv"), mentions, topics)


def deck_of(analysis, folder, quotes=None):
    write_topics_deck(folder / "deck.pptx", analysis, quotes)
    return pptx.Presentation(folder / "deck.pptx")


def change_deck_of(analysis, folder, *sides):
    found = compare.compare(compare.within(analysis.mentions, *sides), analysis.topics)
    write_change_deck(folder / "change.pptx", found, analysis, "few")
    return pptx.Presentation(folder / "change.pptx"), found


def titles(deck):
    return [slide.shapes.title.text for slide in deck.slides]


def text_of(*slides):
    return "\n".join(shape.text_frame.text for slide in slides for shape in slide.shapes if shape.has_text_frame)


def charts_of(*slides):
    return [shape.chart for slide in slides for shape in slide.shapes if shape.has_chart]


def bars_of(chart):
    return dict(zip(chart.plots[0].categories, chart.plots[0].series[0].values, strict=True))


def sheet_of(chart):
    return openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob))["Data"]


@pytest.fixture(scope="module")
def stars():
    return analysis_of()


@pytest.fixture(scope="module")
def deck(stars, tmp_path_factory):
    return deck_of(stars, tmp_path_factory.mktemp("deck"))


def test_each_title_states_what_was_planted(deck, stars):
    expected = [
        "“Delays” costs most",
        f"The mean rating is {stars.table.labels.mean():.2f} .*, from 600 answers",
        "“Delays” costs most",
        "“Delays” is criticised most often, and seems to cost most each time",
        r"3\d% criticise “Delays”, which takes 0\.5\d stars off the mean rating",
        r"2\d% criticise “Seats”, which takes 0\.1\d stars off the mean rating",
        "From 2022 to 2023, the mean rating fell by .* stars, and “Delays” is the clearest reason",
        "Where cabin is “Economy”, .* raise “Seats”, against .* of the rest",
        "These are estimates from 600 documents, and no person has checked how they were read",
    ]
    for title, pattern in zip(titles(deck), expected, strict=True):
        assert re.fullmatch(pattern, title)
    answers, cabins = map(bars_of, charts_of(deck.slides[1]))
    assert answers["5"] == np.sum(stars.table.labels == 5)
    assert cabins["Economy"] == stars.table.columns["cabin"].count("Economy")
    assert list(bars_of(charts_of(deck.slides[4])[0])) == ["Late departures", "Missed connections"]


def test_a_chart_holds_the_costs_and_their_intervals(deck, stars):
    (chart,) = charts_of(deck.slides[2])
    costs = {topic["name"]: topic["cost"] for topic in stars.topics}
    drawn = bars_of(chart)
    assert drawn == pytest.approx({name: cost["value"] for name, cost in costs.items()}, abs=1e-6)
    above = [float(one) for one in chart._chartSpace.xpath(".//c:errBars/c:plus//c:v/text()")]
    assert above == pytest.approx([costs[name]["high"] - costs[name]["value"] for name in drawn], abs=1e-6)


def test_what_each_chart_draws_is_what_its_workbook_holds(deck):
    for chart in charts_of(*deck.slides):
        sheet = sheet_of(chart)
        for reference in chart._chartSpace.xpath(".//c:numRef | .//c:strRef"):
            cells = [cell.value for (cell,) in sheet[reference[0].text.removeprefix("Data!")]]
            drawn = [value.text for value in reference.iterfind(".//{*}v")]
            assert cells == (list(map(float, drawn)) if reference.tag.endswith("numRef") else drawn)


def test_everything_is_in_a_placeholder_and_takes_its_looks_from_the_theme(deck):
    assert deck.slide_width * 9 == deck.slide_height * 16
    for slide in deck.slides:
        assert all(shape.is_placeholder and (shape.has_chart or shape.text_frame.text) for shape in slide.shapes)
        assert not slide.element.xpath(".//a:srgbClr | .//a:latin | .//a:rPr[@sz]")
    assert not any(chart._chartSpace.xpath(".//a:srgbClr | .//a:latin") for chart in charts_of(*deck.slides))
    for layout in deck.slide_layouts:
        covered = np.zeros((960, 540), int)
        for shape in layout.placeholders:
            left, top, wide, tall = (int(one.pt) for one in (shape.left, shape.top, shape.width, shape.height))
            assert left + wide <= 960 and top + tall <= 540
            covered[left : left + wide, top : top + tall] += 1
        assert covered.max() == 1


@pytest.mark.parametrize(
    ("target", "said", "unsaid"),
    [
        (NPS, r"which takes \d+\.\d NPS points off the NPS", "stars"),
        (YES_NO, r"The share of “yes” is \d\d\.\d% ", "stars"),
        (ONE_IS_BEST, r"which adds 0\.5\d points to the mean rating", "takes"),
        (SECTIONS, "have no good end", "costs? most|mean rating"),
        (NONE, "Criticism of “Delays” changed most between 2022 and 2023", "cost|label"),
    ],
)
def test_each_kind_of_label_is_spoken_of_in_its_own_terms(tmp_path, target, said, unsaid):
    analysis = analysis_of(target, 300)
    text = text_of(*deck_of(analysis, tmp_path).slides)
    assert re.search(said, text)
    assert not re.search(unsaid, text + text_of(*change_deck_of(analysis, tmp_path)[0].slides))


def test_a_small_table_with_no_dates_or_groups_has_no_slides_of_them(tmp_path):
    deck = deck_of(analysis_of(documents=30, columns=()), tmp_path)
    assert "from 30 answers" in titles(deck)[1]
    assert not re.search("The groups|Where |difference|over time", text_of(*deck.slides))


def test_scores_that_owe_nothing_to_the_texts_name_no_costliest_topic(stars, tmp_path):
    shuffled = dataclasses.replace(stars.table, labels=np.random.default_rng(0).permutation(stars.table.labels))
    deck = deck_of(dataclasses.replace(stars, table=shuffled, topics=topics_of(shuffled, NAMES[:5])), tmp_path)
    assert titles(deck)[0] == "No topic’s cost stands out"
    assert not re.search("costs? most|which takes", text_of(*deck.slides))


def test_a_persons_checks_are_on_the_last_slide(stars, tmp_path):
    agreement = {"checks": 100, "random": 80, "topic": {"value": 0.85, "low": 0.76, "high": 0.91}}
    deck = deck_of(dataclasses.replace(stars, edits={"agreement": agreement}), tmp_path, "none")
    assert "a person agreed with the topic of 85% (76 to 91)" in text_of(deck.slides[-1])
    assert not re.search("[Nn]o person|on topic", text_of(*deck.slides))


@pytest.mark.parametrize("target", [RATING, ONE_IS_BEST, YES_NO])
def test_the_parts_of_a_change_add_up_as_they_are_labelled(tmp_path, target):
    deck, found = change_deck_of(analysis_of(target), tmp_path, "date", "2021", "2023")
    assert titles(deck)[2] == "“Delays” stands out as a reason"
    assert titles(deck)[4].startswith("“Delays”: criticism rose from")
    (chart,) = charts_of(deck.slides[2])
    *parts, whole = bars_of(chart).values()
    scale, decimals = (100, 1) if target.in_shares else (1, 2)
    assert whole == pytest.approx(scale * found["change"]["value"], abs=1e-5)
    assert sum(parts) == pytest.approx(round(whole, decimals))
    assert chart._chartSpace.xpath(".//c:dPt//a:schemeClr/@val")[0] == ORANGE  # for the worse, on either scale


def test_a_change_that_could_be_chance_blames_nothing(stars, tmp_path):
    deck, _ = change_deck_of(stars, tmp_path, "date", "2021", "2022")
    assert all("could be chance" in title for title in titles(deck)[:-1])
    assert "Delays" not in text_of(*deck.slides)


def test_users_text_stays_text(tmp_path):
    names = ("=1+1", "<a:t>&amp;{{ 7 }}", "Bell\x07\x00\ud800\uffff\u202e end", "{=A1}", "http://x.test", "@a", "+1")
    deck = deck_of(analysis_of(names=names, groups=("=2+2", "x\x0by")), tmp_path)
    assert titles(deck)[0] == "“=1+1” costs most"
    assert set(bars_of(charts_of(deck.slides[2])[0])) == {*names[:2], "Bell end", *names[3:5]}
    for sheet in map(sheet_of, charts_of(*deck.slides)):
        assert not any(cell.data_type == "f" or cell.hyperlink for row in sheet for cell in row)
    assert sheet_of(charts_of(deck.slides[2])[0])["A2"].value == "=1+1"


def test_arabic_runs_right_to_left_and_the_english_around_it_does_not(tmp_path):
    analysis = analysis_of(names=("التأخير", *NAMES[1:]))
    analysis.topics[0]["examples_by_tone"] = {"criticism": ["تأخرت الرحلة 3 ساعات."], "praise": ["On time."]}
    slide = deck_of(analysis, tmp_path).slides[4]
    assert slide.element.xpath(".//a:p[a:pPr/@rtl='1']//a:t/text()") == ["“تأخرت الرحلة 3 ساعات.”"]
    assert "“التأخير”\u200e, which takes" in slide.shapes.title.text


def test_a_name_too_long_for_its_place_is_cut_visibly_and_kept_whole_in_the_data(tmp_path):
    name = "Waiting at the gate " * 20 + "for hours"
    deck = deck_of(analysis_of(names=(name, *NAMES[1:])), tmp_path)
    assert re.fullmatch("“Waiting at .*…” costs most", titles(deck)[2])
    assert sheet_of(charts_of(deck.slides[2])[0])["E2"].value == name


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.text("aW i字ب", max_size=120), st.integers(40, 300), st.integers(1, 3))
def test_a_shortened_text_fits_and_is_the_start_of_the_whole(text, room, most):
    cut = fitting.shortened(text, room, 12, most)
    assert fitting.lines(cut, room, 12) <= most
    assert text.startswith(cut.removesuffix("…"))


def test_names_that_differ_only_at_the_end_can_still_be_told_apart():
    names = [f"Passengers in premium economy, {end}" for end in ("north", "south", "west 1 of the hub", "2 of the hub")]
    ends = [name.partition("… ")[2] for name in fitting.told_apart(names, 160, 12)]
    assert ends == ["north", "south", "(3)", "(4)"]


def test_points_on_one_spot_get_a_side_each_until_there_is_none():
    spots = label_spots(["Name"] * 6, [(200, 100)] * 6, (0, 0, 400, 200), LAYOUTS["Chart beside text"]["Chart 1"])
    assert [spot and spot.side for spot in spots] == ["r", "l", None, None, None, None]
    assert label_spots(["Name"], [(395, 100)], (0, 0, 400, 200), LAYOUTS["Two charts"]["Chart 1"])[0].side == "l"


def test_a_workdir_of_release_0_2_0_makes_a_deck_and_one_with_no_table_says_what_to_do(tmp_path, stars):
    stored = Path(__file__).parents[1] / "released" / "format-2" / "pretrained-rating"
    workdir = shutil.copytree(stored, tmp_path / "run")
    assert main(["topics", f"--workdir={workdir}", f"--out={tmp_path / 'old.pptx'}"]) == 0
    assert titles(pptx.Presentation(tmp_path / "old.pptx"))[1].startswith("The mean rating is")
    with pytest.raises(hintjax.InputError, match="--data=FILE"):
        deck_of(dataclasses.replace(stars, table=None), tmp_path)


def test_an_estimator_writes_decks_and_replaces_no_file_unasked(workdir, tmp_path):
    model, path = hintjax.load(workdir), tmp_path / "deck.pptx"
    path.write_text("mine")
    with pytest.raises(hintjax.InputError, match="overwrite=True"):
        model.export(path)
    with pytest.raises(hintjax.InputError, match=r"must end in .*\.pptx"):
        model.export(tmp_path / "deck.ppt")
    assert path.read_text() == "mine"
    model.export(path, quotes="none", overwrite=True)
    assert zipfile.ZipFile(path).testzip() is None
    assert "nobody’s text or row" in text_of(pptx.Presentation(path).slides[-1])
    record = model.change(["The soup was cold."] * 12, out=tmp_path / "why.pptx")
    assert titles(pptx.Presentation(tmp_path / "why.pptx"))[0] == record["headline"]
