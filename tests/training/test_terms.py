import shutil

import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hintjax.cli import main
from hintjax.config.files import load_config
from hintjax.model import losses, regularisers
from hintjax.training.terms import term_fingerprints

CONFIG = """
import jax.numpy as jnp
from hintjax.config import recipe
from hintjax.model import loss_term

POWER = 2

def size(scores):
    return jnp.sum(scores**POWER, -1)

@loss_term
def mine(output, batch):
    return size(output.scores)

def get_config():
    config = recipe("pretrained")
    config.loss.mine = 0.5
    return config
"""


@pytest.fixture
def config_file(tmp_path, monkeypatch):
    monkeypatch.setitem(losses.TERMS, "mine", None)  # so that it is removed afterwards

    def write(old="", new=""):
        assert old in CONFIG
        path = tmp_path / f"config{len(list(tmp_path.glob('*.py')))}.py"
        path.write_text(CONFIG.replace(old, new))
        return str(path)

    return write


@pytest.fixture
def train(reviews, tiny_flags, tmp_path):
    flags = [f"--data={reviews}", f"--workdir={tmp_path / 'run'}", *tiny_flags]
    return lambda config: main(["train", f"--config={config}", *flags])


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("    return size(", '    """Why."""\n    # How.\n    return  size(', True),
        ("size(output.scores)", "-size(output.scores)", False),
        ("jnp.sum", "jnp.mean", False),
        ("POWER = 2", "POWER = 4", False),
    ],
)
def test_a_terms_fingerprint_follows_its_code_its_helpers_and_their_constants(config_file, old, new, same):
    before, after = (term_fingerprints(load_config(path)) for path in (config_file(), config_file(old, new)))
    assert [name for name in before if before[name] != after[name]] == ([] if same else ["loss.mine"])


def test_a_run_is_not_taken_for_one_of_an_edited_term(workdir, train, tmp_path, monkeypatch, capsys):
    shutil.copytree(workdir, tmp_path / "run")
    assert train("pretrained") == 0
    monkeypatch.setitem(losses.TERMS, "drift", losses.uniqueness)
    assert train("pretrained") == 2
    assert "loss.drift" in capsys.readouterr().err


def test_a_term_of_the_wrong_shape_is_named(config_file, train, capsys):
    assert train(config_file("POWER, -1)", "POWER, -1, keepdims=True)")) == 2
    assert "The loss term mine must give one value for each document" in capsys.readouterr().err


def test_a_term_whose_gradient_stops_being_finite_is_named(config_file, train, capsys):
    zero_once_trained = "(1 + size(output.scores)) * (output.scores == 0).all()"
    assert train(config_file("size(output.scores)", f"jnp.sqrt({zero_once_trained} + (batch.labels < 0))")) == 1
    assert "The gradient of the loss term mine is not finite at step 2." in capsys.readouterr().err


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_the_scaled_discrepancy_is_equation_15_magnified(seed):
    rng, topics = np.random.default_rng(seed), 50
    decoder, occurrence = rng.normal(size=(topics, 8)), rng.dirichlet(np.full(topics, 0.3), 4)
    decoder /= np.linalg.norm(decoder, axis=1, keepdims=True)
    between_two_draws = np.einsum("da,db,ab->d", occurrence, occurrence, 1 - decoder @ decoder.T)
    inputs = jnp.asarray(decoder), jnp.asarray(occurrence)
    np.testing.assert_allclose(regularisers.scaled_discrepancy(*inputs), between_two_draws, atol=1e-4)
    np.testing.assert_allclose(1 + topics * (regularisers.discrepancy(*inputs) - topics), between_two_draws, atol=0.02)
