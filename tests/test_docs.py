import doctest
import re
import runpy
import shlex
from pathlib import Path

import jax
import optax
import pandas as pd
import pytest

import hintjax
import hintjax.model
from hintjax import config
from hintjax.cli import _parse, main
from hintjax.config import recipes
from hintjax.config.keys import apply_overrides
from tests.reviews import LSTM_FLAGS, make_reviews, read_lines

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
PUBLIC = {name: getattr(module, name) for module in (hintjax, hintjax.model, config) for name in module.__all__}


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)


def commands_of(page):
    blocks = "".join(re.findall(r"```(?:sh|console)\n(.*?)```", (ROOT / page).read_text(), re.S))
    found = re.findall(r"^(?:\$ )?(?:hintjax (\w+)|python (train|eval)\.py)(.*)", blocks, re.M)
    return [[name or script, *shlex.split(flags, comments=True)] for name, script, flags in found]


@pytest.fixture
def spreadsheets(tmp_path, monkeypatch, tiny):
    """A folder with the manual's files, of made-up reviews. The default recipe reads them with a tiny encoder."""
    monkeypatch.chdir(tmp_path)
    quick = tiny | {"model.topics": 20}
    monkeypatch.setitem(recipes.RECIPES, "pretrained", recipes.RECIPES["pretrained"] | quick)
    texts, labels = make_reviews(300)
    table = pd.DataFrame({"review": texts, "rating": [1 if label == "neg" else 9 for label in labels]})
    table = table.assign(date=pd.date_range("2019-01-01", periods=300, freq="6D"), cabin=["Economy", "First"] * 150)
    table.to_excel("reviews.xlsx", index=False)
    table[:20].drop(columns="rating").to_excel("new.xlsx", index=False)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_example_runs(page, spreadsheets):
    exec(examples(page)[0], {})
    assert hintjax.load("runs/mine").predict(["The waiter was awful."])[0] < 4


def test_the_analysts_commands_run(spreadsheets):
    """Of the edits, those of the worked example. Other pages name topics that this table lacks."""
    worked = commands_of("docs/example.md")
    assert {command[0] for command in worked} == {"train", "topics", "edit", "change", "audit", "predict"}
    others = [
        command for page in ("figures", "report", "trust", "topics") for command in commands_of(f"docs/{page}.md")
    ]
    for command in worked + [one for one in others if one not in worked and not re.search(r"--(merge|move)", str(one))]:
        assert main(command) == 0, command
    assert pd.read_excel("scored.xlsx")["predicted_rating"].round().tolist()[:3] == [1, 9, 9]
    exec(examples("docs/python.md")[1], {"hintjax": hintjax, "pd": pd})


def test_every_command_in_the_manual_has_only_flags_and_keys_that_exist():
    commands = [command for page in PAGES for command in commands_of(page)]
    assert len(commands) > 50
    for command in commands:
        apply_overrides(config.recipe(), _parse(command).overrides)


@pytest.mark.parametrize("name", PUBLIC)
def test_every_public_name_has_an_example_that_runs(name, request):
    if name in ("HintClassifier", "HintRegressor", "HintTopics"):
        request.getfixturevalue("default_encoders")
    given = PUBLIC | {"jax": jax, "jnp": jax.numpy, "key": jax.random.key(0)}
    failed, attempted = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, given, name, None, None)
    )
    assert attempted and not failed


def test_the_manuals_new_loss_term_trains_and_is_logged(reviews, tmp_path, monkeypatch):
    monkeypatch.setitem(hintjax.model.losses.TERMS, "entropy", None)
    (tmp_path / "mine.py").write_text(examples("docs/research.md")[0])
    flags = [f"--config={tmp_path / 'mine.py'}", f"--data={reviews}", f"--workdir={tmp_path / 'run'}", *LSTM_FLAGS]
    assert main(["train", *flags, "--config.train.epochs=1"]) == 0
    assert read_lines(tmp_path / "run" / "history.jsonl")[0]["train"]["entropy"] > 0
    assert main(["predict", f"--workdir={tmp_path / 'run'}", "--text=soup"]) == 0


def test_the_manuals_own_loop_gives_every_part_a_gradient():
    names = {}
    exec(examples("docs/python.md")[2], names)
    for part in names["gradients"].values():
        assert 0 < optax.tree.norm(part) < float("inf")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_public_name_is_in_the_manual():
    manual = (ROOT / "docs" / "python.md").read_text()
    assert not [name for name in PUBLIC if name not in manual]


def test_the_results_page_is_what_the_result_files_give():
    assert (
        runpy.run_path(str(ROOT / "benchmarks" / "results.py"))["page"]() == (ROOT / "docs" / "results.md").read_text()
    )
