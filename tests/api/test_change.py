"""`change` through the command and the estimators, and the files that it writes."""

import json

import openpyxl
import pandas as pd
import pytest

import hintjax
from hintjax.analysis.comparison.compare import compare, within
from hintjax.api.change import Compared, export
from hintjax.cli import main
from hintjax.report.change.wording import waterfall
from tests.made_up_changes import NAMES, analysis_of, survey, years
from tests.reviews import make_reviews, write_reviews


def test_the_command_and_the_estimator_compare_the_table_with_a_new_file(workdir, tmp_path, capsys):
    texts, labels = make_reviews(120, seed=1)
    new = pd.DataFrame({"text": texts, "label": labels}).drop(index=range(1, 120, 3))
    new.to_csv(tmp_path / "new.csv", index=False)
    assert (
        main(["change", f"--workdir={workdir}", f"--data={tmp_path / 'new.csv'}", f"--out={tmp_path / 'c.json'}"]) == 0
    )
    found = json.loads((tmp_path / "c.json").read_text(encoding="utf-8"))
    assert [(found[side]["documents"], found[side]["score"]) for side in ("before", "after")] == [
        (300, 2 / 3),
        (80, 0.5),
    ]
    assert capsys.readouterr().out.startswith("The share of “pos” fell by 16.7 points")
    assert found["topics"][0]["cause"] and found["topics"][0]["quotes"]
    model = hintjax.load(workdir)
    assert model.change(new["text"], new["label"])["topics"] == found["topics"]
    unscored = model.change(new["text"], quotes="none")
    assert unscored["change"] is None and not any(part["quotes"] for part in unscored["topics"])


def test_flags_that_do_not_go_together_are_refused(workdir, tmp_path, capsys):
    new = write_reviews(tmp_path / "new.jsonl", 5)
    for flags, message in (
        ([], "no dates to compare"),
        ([f"--data={new}", "--by=label"], "Give one or the other"),
        ([f"--data={new}"], "new.jsonl has only 5 documents"),
    ):
        assert main(["change", f"--workdir={workdir}", *flags]) == 2
        assert message in capsys.readouterr().err


@pytest.mark.parametrize("quotes", ["all", "few", "none"])
def test_the_workbook_adds_up_and_obeys_quotes(tmp_path, quotes):
    later, dates = years(200, 200)
    analysis = analysis_of(survey({"date": dates}, 0.2 + 0.4 * later), names=["=1+1", *NAMES[1:]])
    pair = within(analysis.mentions, "date", "2020", "2021")
    found = compare(pair, analysis.topics, quotes != "none")
    export(tmp_path / "c.xlsx", Compared(found, analysis, pair, quotes))
    book = openpyxl.load_workbook(tmp_path / "c.xlsx")
    name, *_ = rows = list(book["Topics"].iter_rows(min_row=2))
    assert (name[0].value, name[0].data_type) == ("=1+1", "s")
    assert sum(row[1].value for row in rows) == pytest.approx(found["change"]["value"])
    steps = [row[1:4] for row in book["Chart"].iter_rows(min_row=2, values_only=True)]
    sizes = [abs(bar.value) for bar in waterfall(found, analysis.target)] + [abs(found["change"]["value"])]
    assert [above - below for _, above, below in steps] == pytest.approx(sizes)
    assert steps[1][0] == pytest.approx(-sizes[0], abs=sizes[1] + 1e-9) and steps[0][0] == steps[-1][0] == 0
    assert ("Clauses" in book) == (quotes != "none")
    if quotes == "all":
        complaints = [row for row in book["Clauses"].values if (row[0], row[3]) == ("=1+1", "2021")]
        assert len(complaints) == round(200 * found["topics"][0]["criticised"]["after"]["value"])
