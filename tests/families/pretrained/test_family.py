"""The pretrained recipe, on the tiny encoder."""

import dataclasses
import json
import shutil

import chex
import jax
import numpy as np
import pytest

import hintjax
from hintjax.api import fit
from hintjax.api.read import open_model
from hintjax.cli import main
from hintjax.config import recipe
from hintjax.config.keys import update
from hintjax.data import Corpus
from hintjax.encoders.frozen.group import Encoders
from hintjax.families.pretrained import closed_form, start
from hintjax.families.pretrained.nodes import Nodes
from hintjax.research.gradcheck.run import features_of
from hintjax.workdir.run import open_run
from tests.reviews import assert_adds_up, make_reviews, read_lines, rows_of

TEXTS = ["The waiter was awful. There was a sofa, and a zebra!", "The soup was lovely", "", "(...)", "Taxi. " * 600]


@pytest.fixture(scope="module")
def with_nodes(workdir):
    """With nodes that have moved far, and weigh much in the blend."""
    fitted, rng = open_model(workdir), np.random.default_rng(0)
    params, constants = fitted.model.variables["params"], fitted.model.variables["constants"]
    params = jax.tree.map(lambda leaf: leaf + 0.1 * rng.standard_normal(leaf.shape, np.float32), params)
    head = constants["head"] | {"node_map": np.eye(2, dtype=np.float32)}
    variables = {"params": params, "constants": constants | {"head": head}}
    return dataclasses.replace(fitted, model=dataclasses.replace(fitted.model, variables=variables))


def test_words_add_up_to_mentions_sentences_topics_and_the_score(workdir, with_nodes):
    scores = []
    for fitted in (open_model(workdir), with_nodes):
        records = [record for _, record in fitted.explain(rows_of(TEXTS))]
        for record in records:
            assert_adds_up(record)
        assert records[0]["base"] == records[1]["base"]
        predicted = [found for _, found, _ in fitted.model.predict(rows_of(TEXTS))]
        np.testing.assert_allclose([list(record["probabilities"].values()) for record in records], predicted, atol=1e-4)
        scores.append(records[0]["scores"]["neg"])
    assert abs(scores[0] - scores[1]) > 0.01


def test_a_prediction_holds_the_scores_of_the_module_that_was_trained(with_nodes):
    """Training runs `TopicNodes` on padded batches, and a prediction adds up its words' parts in NumPy."""
    model = with_nodes.model
    features = features_of(model, rows_of(TEXTS, ["neg", "pos"] * 2 + ["neg"]))
    family, (task, copies) = model.family, model.family.training(features)
    batch = copies.read.batch(copies.lessons(np.arange(len(TEXTS)), 8), 1024)
    params = jax.tree.map(lambda leaf: leaf[0], model.variables["params"])
    trained = np.asarray(task.step.network.apply({"params": params}, batch).scores)[: len(TEXTS)]
    constants = family.constants | {"head": family.constants["head"] | {"node_map": np.zeros((2, 2), np.float32)}}
    without = dataclasses.replace(family, variables=model.variables | {"constants": constants})
    added = family.scores(features.documents) - without.scores(features.documents)
    np.testing.assert_allclose(added + Nodes.of(model.variables["params"]).bias, trained, atol=1e-3)
    assert np.abs(added).max() > 0.1


def test_it_gives_no_field_that_it_does_not_have(workdir, capsys):
    model = hintjax.load(workdir)
    word = model.explain(TEXTS[:1])[0]["sentences"][0]["words"][0]
    assert set(word) == {"start", "end", "contribution", "topic_attention"}
    assert not any("paper_words" in topic for topic in model.describe_topics())
    assert main(["eval", f"--workdir={workdir}", "--metrics=aopc", "--methods=label_attention"]) == 2
    assert "has no label_attention" in capsys.readouterr().err


def test_a_text_gets_the_same_result_alone_and_among_others(with_nodes):
    among = [found for _, found, _ in with_nodes.model.predict(rows_of(TEXTS))]
    alone = [next(with_nodes.model.predict(rows_of([text])))[1] for text in TEXTS[:3]]
    np.testing.assert_allclose(alone, among[:3], atol=1e-5)


def test_a_sentence_alone_has_the_probabilities_that_it_is_given_in_a_document(with_nodes):
    (_, whole), (_, first) = with_nodes.explain(rows_of([TEXTS[0], "The waiter was awful."]))
    assert whole["sentences"][0]["probabilities"] == pytest.approx(first["probabilities"], abs=1e-3)


def test_a_small_table_is_judged_on_every_row_and_keeps_the_older_fields(workdir):
    metrics = json.loads((workdir / "metrics.json").read_text())
    found = metrics["cross_validation"]
    assert (metrics["headline"], found["documents"], metrics["test"]["documents"]) == ("cross_validation", 300, 30)
    assert 0.97 < found["intervals"]["accuracy"]["low"] < found["accuracy"] == 1
    assert metrics["linear"]["dev"]["accuracy"] == 1
    assert metrics["train"]["steps"] == metrics["train"]["best_step"] == 10
    history = read_lines(workdir / "history.jsonl")
    assert "drift" in history[0]["train"] and set(history[1]["dev"]) == {"log_loss"}


@pytest.mark.parametrize(("target", "values"), [("class", ("a", "b")), ("rating", (1.0, 5.0))])
def test_a_rows_own_label_has_no_part_in_the_prediction_that_it_is_judged_by(tiny, target, values):
    settings = tiny | {"data.target": target, "train.class_weights": "balanced", "train.learning_rate": 0.02}
    texts, labels = make_reviews(40)
    labels = [values[label == "pos"] for label in labels]

    def held_out(own):
        rows = rows_of(texts, [own, *labels[1:]])
        corpus = Corpus(rows[4:], rows[:4], [], values if target == "class" else ("rating",))
        model, features = fit.new_model(update(recipe("pretrained"), settings), corpus, None)
        with open_run(None, False) as run:
            found = model.family.fit(features, run)
        assert found.family.constants["head"]["node_map"].any()
        return found.held_out, features.parts["dev"][0]

    (one, row), (other, _) = map(held_out, values)
    np.testing.assert_allclose(one[row], other[row], atol=1e-4)
    assert np.abs(one - other).max() > 0.01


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
    assert "drift" not in printed.err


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
    assert steps == [5, 10, 15] and resumed.analysis.metrics["train"]["steps"] == 15
    assert max(encoded) < 200 < sum(len(text.split(". ")) for text in make_reviews(300)[0])


def test_the_nodes_alone_can_learn_the_labels(monkeypatch, tiny):
    """The ridge regressions are made useless."""

    def useless(inputs, wanted, importance, loss):
        return np.zeros((inputs.width, wanted.shape[1])), np.zeros(wanted.shape[1]), np.zeros_like(wanted)

    monkeypatch.setattr(closed_form, "dense_ridge", useless)
    monkeypatch.setattr(start, "_name_paths", lambda family, spread: [])
    model = hintjax.HintClassifier(4, epochs=20, config=tiny | {"model.ngrams": False}).fit(*make_reviews(300))
    assert model.score(*make_reviews(60, seed=1)) > 0.85
    assert_adds_up(model.explain(TEXTS[:1])[0])
