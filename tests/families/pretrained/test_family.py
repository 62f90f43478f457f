"""The pretrained recipe, on the tiny encoder."""

import dataclasses
import json
import shutil

import chex
import jax
import numpy as np
import pytest

import hintjax
from hintjax.api.read import open_model
from hintjax.cli import main
from hintjax.encoders.frozen.group import Encoders
from hintjax.families.pretrained.closed_form import ClosedForm
from tests.reviews import assert_adds_up, make_reviews, read_lines, rows_of

TEXTS = ["The waiter was awful. There was a sofa, and a zebra!", "The soup was lovely", "", "(...)", "Taxi. " * 600]


@pytest.fixture(scope="module")
def with_a_graph(workdir):
    """As if the gradient steps had been kept."""
    fitted = open_model(workdir)
    model = fitted.model
    classes = np.random.default_rng(0).normal(size=model.variables["params"]["classes"].shape).astype(np.float32)
    params = model.variables["params"] | {"classes": classes}
    return dataclasses.replace(fitted, model=dataclasses.replace(model, variables=model.variables | {"params": params}))


def test_words_add_up_to_sentences_topics_and_the_score(workdir, with_a_graph):
    scores = []
    for fitted in (open_model(workdir), with_a_graph):
        records = [record for _, record in fitted.explain(rows_of(TEXTS))]
        for record in records:
            assert_adds_up(record)
        assert records[0]["base"] == records[1]["base"]
        predicted = [found for _, found, _ in fitted.model.predict(rows_of(TEXTS))]
        np.testing.assert_allclose([list(record["probabilities"].values()) for record in records], predicted, atol=1e-4)
        scores.append(records[0]["scores"]["neg"])
    assert abs(scores[0] - scores[1]) > 0.01


def test_it_gives_no_field_that_it_does_not_have(workdir, capsys):
    model = hintjax.load(workdir)
    word = model.explain(TEXTS[:1])[0]["sentences"][0]["words"][0]
    assert set(word) == {"start", "end", "contribution", "topic_attention"}
    assert not any("paper_words" in topic for topic in model.describe_topics())
    assert main(["eval", f"--workdir={workdir}", "--metrics=aopc", "--methods=label_attention"]) == 2
    assert "has no label_attention" in capsys.readouterr().err


def test_a_text_gets_the_same_result_alone_and_among_others(with_a_graph):
    among = [found for _, found, _ in with_a_graph.model.predict(rows_of(TEXTS))]
    alone = [next(with_a_graph.model.predict(rows_of([text])))[1] for text in TEXTS[:3]]
    np.testing.assert_allclose(alone, among[:3], atol=1e-5)


def test_a_sentence_alone_has_the_probabilities_that_it_is_given_in_a_document(with_a_graph):
    (_, whole), (_, first) = with_a_graph.explain(rows_of([TEXTS[0], "The waiter was awful."]))
    assert whole["sentences"][0]["probabilities"] == pytest.approx(first["probabilities"], abs=1e-3)


def test_a_small_table_is_judged_on_every_row_and_keeps_the_older_fields(workdir):
    metrics = json.loads((workdir / "metrics.json").read_text())
    found = metrics["cross_validation"]
    assert (metrics["headline"], found["documents"], metrics["test"]["documents"]) == ("cross_validation", 300, 30)
    assert 0.97 < found["intervals"]["accuracy"]["low"] < found["accuracy"] == 1
    assert metrics["linear"]["dev"]["accuracy"] == 1
    assert metrics["train"]["steps"] > metrics["train"]["best_step"] == 0
    assert "reconstruction" in read_lines(workdir / "history.jsonl")[1]["train"]


def test_labels_of_pure_chance_are_not_called_predictable_though_texts_repeat(tiny):
    texts = make_reviews(100)[0]
    labels = np.random.default_rng(0).choice(["a", "b"], 100).tolist()
    model = hintjax.HintClassifier(config=tiny).fit(texts * 3, labels * 3)
    assert model.metrics_["cross_validation"]["accuracy"] < 0.65


def test_a_rare_class_is_named_with_its_own_figure(tiny_flags, tmp_path, capsys):
    rows = [{"text": text, "label": "odd" if n % 100 == 7 else "usual"} for n, text in enumerate(make_reviews(300)[0])]
    (tmp_path / "rare.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert main(["train", f"--data={tmp_path / 'rare.jsonl'}", f"--workdir={tmp_path / 'run'}", *tiny_flags]) == 0
    printed = capsys.readouterr()
    assert "Rare class 'odd': it finds 0 of its 3 rows" in printed.out
    assert "95% interval" in printed.out
    assert "reconstruction" not in printed.err


def test_no_sentence_is_encoded_twice_and_a_longer_run_resumes(workdir, reviews, tiny_flags, tmp_path, monkeypatch):
    run, encoded, encode = shutil.copytree(workdir, tmp_path / "run"), [], Encoders._encode

    def counted(self, documents, *arguments):
        encoded.append(len(documents.sentence_lengths))
        return encode(self, documents, *arguments)

    monkeypatch.setattr(Encoders, "_encode", counted)
    command = ["train", f"--data={reviews}", f"--workdir={run}", *tiny_flags]
    assert main([*command, "--config.train.epochs=3"]) == 0
    resumed = open_model(run)
    assert main([*command, "--config.train.epochs=3", "--overwrite"]) == 0
    chex.assert_trees_all_close(resumed.model.variables, open_model(run).model.variables, atol=1e-5)
    steps = [record["step"] for record in read_lines(run / "history.jsonl") if "dev" in record]
    assert steps == [0, 4, 8, 12] and resumed.analysis.metrics["train"]["steps"] == 12
    assert max(encoded) < 200 < sum(len(text.split(". ")) for text in make_reviews(300)[0])


def test_steps_are_kept_where_they_win_on_held_out_rows(monkeypatch, tiny):
    """The closed form is made useless, so the graph has everything to learn."""
    head = ClosedForm.head
    monkeypatch.setattr(ClosedForm, "head", lambda self: jax.tree.map(np.zeros_like, head(self)))
    config = tiny | {"train.learning_rate": 0.01}
    model = hintjax.HintClassifier(4, epochs=20, config=config).fit(*make_reviews(300))
    assert model.metrics_["train"]["best_step"] > 0
    assert model.score(*make_reviews(60, seed=1)) > 0.85
    assert_adds_up(model.explain(TEXTS[:1])[0])
    family = model._fitted.model.family
    assert np.sum(family.topic_centres() * family._space.centres, -1).min() > 0.9
