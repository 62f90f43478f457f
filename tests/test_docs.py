import re
import runpy
from pathlib import Path

import optax
import pandas as pd
import pytest

import hintjax
import hintjax.estimators.classifier
import hintjax.model
from hintjax import config
from hintjax.cli import main
from tests.reviews import TINY, TINY_FLAGS, make_reviews, read_lines

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)


def test_the_readmes_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(hintjax.estimators.classifier, "load_config", lambda _: config.update(config.recipe(), TINY))
    pd.DataFrame(dict(zip(("text", "label"), make_reviews(300), strict=True))).to_csv("reviews.csv")
    names = {}
    exec(examples("README.md")[0], names)
    assert names["why"]["label"] == "neg"
    assert hintjax.load("runs/mine").classes_.tolist() == ["neg", "pos"]


def test_the_manuals_new_loss_term_trains_and_is_logged(reviews, tmp_path, monkeypatch):
    monkeypatch.setitem(hintjax.model.losses.TERMS, "entropy", None)
    (tmp_path / "mine.py").write_text(examples("docs/python.md")[1])
    flags = [f"--config={tmp_path / 'mine.py'}", f"--data={reviews}", f"--workdir={tmp_path / 'run'}", *TINY_FLAGS]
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
    assert not [name for module in (hintjax, hintjax.model, config) for name in module.__all__ if name not in manual]


def test_the_results_page_is_what_the_result_files_give():
    assert (
        runpy.run_path(str(ROOT / "benchmarks" / "results.py"))["page"]() == (ROOT / "docs" / "results.md").read_text()
    )
