"""The architecture page's three examples work with their one line in a registry, and the analysis needs no JAX."""

import json
import re
import sys
from pathlib import Path

import hintjax
from hintjax import families
from hintjax.api.save import OUTPUTS
from hintjax.cli import main
from hintjax.data.targets import TARGETS
from tests.reviews import make_reviews

PAGE = Path(__file__).parents[1] / "docs" / "contributing.md"
TARGET, FAMILY, OUTPUT = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.S)


def defined(code, name):
    names = {}
    exec(code, names)
    return names[name]


def trained(folder, texts, labels, *flags):
    rows = (json.dumps({"text": text, "label": label}) for text, label in zip(texts, labels, strict=True))
    (folder / "rows.jsonl").write_text("\n".join(rows))
    assert main(["train", f"--data={folder / 'rows.jsonl'}", f"--workdir={folder / 'run'}", *flags]) == 0
    return hintjax.load(folder / "run")


def test_a_new_target_is_trained_saved_and_opened(tmp_path, monkeypatch, tiny_flags):
    monkeypatch.setitem(TARGETS, "percent", defined(TARGET, "Percent"))
    texts, labels = make_reviews(60)
    ratings = [20 if label == "neg" else 80 for label in labels]
    model = trained(tmp_path, texts, ratings, "--target=percent", *tiny_flags)
    records = model.explain(texts[:6])
    assert [record["rating"] > 50 for record in records] == [rating > 50 for rating in ratings[:6]]
    assert [record["label"] for record in records] == [round(record["rating"]) for record in records]
    assert json.loads((tmp_path / "run" / "hintjax.json").read_text())["target"]["values"] == list(range(101))


def test_a_new_family_is_trained_saved_and_opened(tmp_path, monkeypatch):
    (tmp_path / "lengths.py").write_text(FAMILY)
    monkeypatch.setattr(families, "__path__", [*families.__path__, str(tmp_path)])
    monkeypatch.setitem(families._FAMILIES, "lengths", "lengths:Lengths")
    texts = [f"Soup {number} " + "and bread " * 8 * (number % 2) for number in range(40)]
    model = trained(tmp_path, texts, ["short", "long"] * 20, "--config.model.name=lengths")
    assert model.predict(["Tea.", "more tea " * 9]).tolist() == ["short", "long"]
    del sys.modules["hintjax.families.lengths"]


def test_a_new_output_is_written(workdir, tmp_path, monkeypatch):
    monkeypatch.setitem(OUTPUTS, ".md", defined(OUTPUT, "write_list"))
    assert main(["topics", f"--workdir={workdir}", f"--out={tmp_path / 'topics.md'}"]) == 0
    names = [topic["name"] for topic in hintjax.load(workdir).describe_topics()]
    assert names and (tmp_path / "topics.md").read_text().splitlines() == [f"- {name}" for name in names]


def test_importing_the_whole_analysis_imports_no_jax(spawn):
    code = (
        "import importlib, pkgutil, sys, hintjax.analysis as analysis\n"
        "for module in pkgutil.walk_packages(analysis.__path__, 'hintjax.analysis.'):\n"
        "    importlib.import_module(module.name)\n"
        "print([name for name in ('hintjax.analysis.topics.find.space', 'jax', 'flax') if name in sys.modules])"
    )
    printed, errors = spawn("-c", code).communicate()
    assert printed.strip() == "['hintjax.analysis.topics.find.space']", errors
