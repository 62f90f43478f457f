from pathlib import Path

import pytest

from hintjax.api.choices import likely_choices, preview

SURVEYS = Path(__file__).parents[1] / "data/surveys"


@pytest.mark.parametrize(
    "path", sorted(path for path in SURVEYS.glob("*.*") if path.name[0] != "."), ids=lambda path: path.name
)
def test_every_awkward_survey_gets_its_questions_and_either_its_counts_or_the_cause(path):
    choices = likely_choices(path)
    found = preview(path, choices)
    assert choices.questions and set(choices.questions) <= {column.name for column in found.columns}
    assert found.problem or " count, and " in found.decisions[0]
    assert bool(found.problem) == (path.stem in ("dates-both-orders", "dates-half-swapped"))


def test_nps_and_a_score_under_any_heading_are_taken_as_such(tmp_path):
    assert likely_choices(SURVEYS / "nps-ends-worded.csv").target == "nps"
    rows = (f"{1 + n % 3},{1 + n % 5},{n % 4},The room was rather small for {n} of us" for n in range(40))
    (path := tmp_path / "a.csv").write_text("\n".join(["Speed,Overall experience,Children,Why?", *rows]))
    choices = likely_choices(path)
    assert (choices.questions, choices.score, choices.target) == (("Why?",), "Overall experience", "rating")
