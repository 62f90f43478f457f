import functools
import json

import jax
import pytest

from hintjax.cli import main
from hintjax.model import regularisers
from hintjax.research import gradcheck
from tests.models import random_model


def probe(variant=None):
    model = random_model(variant)
    return gradcheck.make_probe(model.family.settings, model.variables, seed=0)


def test_the_printed_recipes_gradients_agree_with_differences_and_closed_forms():
    checks = gradcheck.check_gradients(probe("paper"))
    assert all(check.passed for check in checks)
    assert {(c.equation, c.matrix) for c in checks if c.against == "closed form" and c.gradient_norm > 0} == {
        (equation, matrix) for equation in (15, 17) for matrix in ("decoder", "encoder")
    }


def test_the_command_passes_on_trained_weights_and_shows_that_equation_14_is_off(workdir, capsys):
    assert main(["gradcheck", f"--workdir={workdir}", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert {check["equation"] for check in found["checks"]} == {10, 11, 15, 17}
    assert found["equation_14"]["relative_error"] > 0.1


@pytest.mark.parametrize("scale", [1.0, 1e-9])
def test_a_gradient_that_is_wrong_by_a_thousandth_fails_however_small_it_is(scale):
    def planted(topics, _):
        decoder = 1.001 * topics.decoder - jax.lax.stop_gradient(0.001 * topics.decoder)
        return scale * regularisers.uniqueness(decoder)

    checks = gradcheck.check_gradients(probe(), {"uniqueness": (11, planted)})
    assert [check.matrix for check in checks if not check.passed] == ["decoder"]


def test_the_command_exits_with_1_when_the_path_through_g_is_cut(monkeypatch, capsys):
    right = regularisers.discrepancy
    monkeypatch.setattr(regularisers, "discrepancy", lambda decoder, g: right(decoder, jax.lax.stop_gradient(g)))
    only = {"discrepancy": gradcheck.REGULARISERS["discrepancy"]}
    monkeypatch.setattr(gradcheck, "check_gradients", functools.partial(gradcheck.check_gradients, terms=only))
    assert main(["gradcheck", "--config.model.topics=5", "--config.model.lstm_units=4"]) == 1
    assert [line.split()[2] for line in capsys.readouterr().out.splitlines() if "MISMATCH" in line] == ["encoder"] * 2
