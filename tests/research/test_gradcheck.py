import dataclasses
import json

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from hintjax.api.read import open_model
from hintjax.cli import main
from hintjax.config import recipe
from hintjax.config.keys import update
from hintjax.errors import InputError
from hintjax.model import held, losses, regularisers
from hintjax.model.frozen import nodes
from hintjax.research.gradcheck import run
from hintjax.research.gradcheck.objective import check_objective
from hintjax.research.gradcheck.regularisers import REGULARISERS, Probe, check_regularisers
from tests.reviews import lstm_config

DIFFERENCES = "the step's differences"
TOPIC_TERMS = {"reconstruction", "orthogonality", "uniqueness"}


def probe(variant=None):
    rng, model = np.random.default_rng(0), run.random_model(lstm_config(variant))
    params = jax.tree.map(lambda leaf: rng.normal(0, 0.4, leaf.shape), model.variables["params"]["autoencoder"])
    attended = rng.normal(size=(12, params["encoder"].shape[1]))
    return Probe(model.family.settings, params, attended, rng.normal(size=(12, 16)))


def checked(model):
    subject = run.subject_of(model)
    with jax.enable_x64():
        return check_objective(subject)


def failures(checks):
    return {(check.term, check.matrix, check.against) for check in checks if not check.passed}


@pytest.fixture
def frozen(workdir):
    """A model of the pretrained recipe, whose step is the quickest to compile, with these terms alone."""

    def with_terms(**weights):
        model = open_model(workdir).model
        update(model.config, {f"loss.{name}": weights.get(name, 0.0) for name in [*model.config.loss, *weights]})
        return model

    return with_terms


def test_the_command_checks_every_term_at_trained_weights_and_shows_that_equation_14_is_off(
    lstm_workdir, reviews, capsys
):
    assert main(["gradcheck", f"--workdir={lstm_workdir}", f"--data={reviews}", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    moved = {(check["term"], check["matrix"]) for check in found["checks"] if check["against"] == DIFFERENCES}
    assert {part for term, part in moved if term == "cross_entropy"} == {"vectors", "context", "head"}
    assert {part for term, part in moved if term == "discrepancy"} == {"topic_attention", "encoder", "decoder"}
    on_several = {check["term"] for check in found["checks"] if check["against"] == "1 device, on 2"}
    assert on_several == {term for term, _ in moved} == TOPIC_TERMS | {"cross_entropy", "kl", "discrepancy"}
    assert {check["equation"] for check in found["checks"]} == {9, 10, 11, 15, 17, 20}
    assert found["equation_14"]["relative_error"] > 0.1


@pytest.mark.parametrize(("name", "target"), [("paper", "class"), ("finetuned", "tags"), ("pretrained", "rating")])
def test_each_recipe_and_target_passes_at_random_weights(name, target, tiny_bert):
    config = update(recipe(name), {"model.topics": 4}) if name == "pretrained" else lstm_config(name)
    update(config, {"data.target": target, "model.pretrained": str(tiny_bert), "model.chunk_pieces": 128})
    checks = checked(run.random_model(config))
    assert not failures(checks)
    terms = {check.term for check in checks if check.against == DIFFERENCES}
    assert {"cross_entropy", *(["drift"] if name == "pretrained" else ["reconstruction", "orthogonality"])} <= terms


def test_without_labels_the_pretrained_recipe_has_nothing_to_check():
    with pytest.raises(InputError, match="takes no steps"):
        run.random_model(update(recipe("pretrained"), {"data.target": "none"}))


def test_a_gradient_cut_in_the_pooling_of_clauses_is_found(frozen, monkeypatch):
    right = nodes.segment_sum
    monkeypatch.setattr(nodes, "segment_sum", lambda *arguments: jax.lax.stop_gradient(right(*arguments)))
    found = failures(checked(frozen(cross_entropy=1.0, drift=1.0)))
    below = ("tone", "tone_bias", "emphasis", "sharpness", "topic_bias")
    assert found == {("cross_entropy", part, DIFFERENCES) for part in below}


def test_every_weight_of_trained_nodes_is_checked_and_an_idle_term_is_named(frozen, monkeypatch, caplog):
    monkeypatch.setitem(losses.TERMS, "idle", lambda output, batch: jnp.ones(len(batch.labels)))
    model = frozen(cross_entropy=1.0, drift=1.0, idle=1.0)
    checks, equation_14 = run.check_model(model)
    assert not failures(checks) and equation_14 is None
    moved = {(check.term, check.matrix) for check in checks if check.gradient_norm and check.against == DIFFERENCES}
    held_near = {("drift", part) for part in ("tone", "emphasis", "head")}
    assert moved == held_near | {("cross_entropy", part) for part in model.variables["params"]}
    assert "The term idle has no gradient" in caplog.text


def test_users_terms_fail_by_name_for_a_nan_a_slight_error_or_a_dependence_on_the_devices(frozen, monkeypatch):
    def size(output, batch):
        return losses.sentence_mean(jnp.sum(output.context.sentence_states**2, -1), output, batch)

    terms = {
        "root_of_zero": lambda output, batch: jnp.sqrt(0 * size(output, batch)),
        "slightly_off": lambda output, batch: (
            1e-9 * (1.001 * (v := size(output, batch)) - jax.lax.stop_gradient(v / 1e3))
        ),
        "by_device": lambda output, batch: size(output, batch) * size(output, batch).sum(),
        "meant": lambda output, batch: size(output, batch) * held(size(output, batch)),
    }
    for name, term in terms.items():
        monkeypatch.setitem(losses.TERMS, name, term)
    checks = checked(frozen(**dict.fromkeys(terms, 1.0)))
    assert failures(checks) == {
        ("root_of_zero", "all", DIFFERENCES),
        ("slightly_off", "tone", DIFFERENCES),
        ("slightly_off", "tone_bias", DIFFERENCES),
        ("by_device", "all", "1 device, on 2"),
    }
    assert {check.term for check in checks} == set(terms)
    json.dumps([dataclasses.asdict(check) for check in checks], allow_nan=False)


def test_the_command_takes_terms_from_a_config_file_and_exits_with_1(tiny_bert, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(losses.TERMS, "mine", None)
    (tmp_path / "mine.py").write_text("""
import jax.numpy as jnp
from hintjax.config import recipe
from hintjax.model import loss_term

@loss_term
def mine(output, batch):
    return jnp.sqrt(0 * output.scores[:, 0])

def get_config():
    config = recipe("pretrained")
    config.loss.update(dict.fromkeys(config.loss, 0.0), mine=1.0)
    return config
""")
    assert main(["gradcheck", f"--config={tmp_path / 'mine.py'}", f"--config.model.pretrained={tiny_bert}"]) == 1
    assert "Some do NOT agree, in float64: mine." in capsys.readouterr().out


def test_the_printed_regularisers_agree_with_differences_and_closed_forms():
    checks = check_regularisers(probe("paper"))
    assert all(check.passed for check in checks)
    assert {(c.equation, c.matrix) for c in checks if c.against == "closed form" and c.gradient_norm > 0} == {
        (equation, matrix) for equation in (15, 17) for matrix in ("decoder", "encoder")
    }


def test_a_regulariser_fails_if_it_is_wrong_by_a_thousandth_however_small_or_its_path_through_g_is_cut(monkeypatch):
    def planted(topics, _):
        return 1e-9 * regularisers.uniqueness(1.001 * topics.decoder - jax.lax.stop_gradient(0.001 * topics.decoder))

    right = regularisers.discrepancy
    monkeypatch.setattr(regularisers, "discrepancy", lambda decoder, g: right(decoder, jax.lax.stop_gradient(g)))
    checks = check_regularisers(probe(), {"uniqueness": (11, planted), "discrepancy": REGULARISERS["discrepancy"]})
    assert failures(checks) == {
        ("uniqueness", "decoder", "central differences"),
        ("discrepancy", "encoder", "central differences"),
        ("discrepancy", "encoder", "closed form"),
    }
