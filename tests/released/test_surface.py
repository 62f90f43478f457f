"""The names that a released program may use, and the paths in a released model's weights."""

from pathlib import Path

import jax
import numpy as np
import pytest

from hintjax.config import recipe
from hintjax.config.keys import flatten, update
from hintjax.data.targets import Classes
from hintjax.families import family_of
from hintjax.model import make_batch
from tests.released.surface import shown, surface

PINNED = set(Path(__file__).with_name("surface.txt").read_text().splitlines())


def test_no_pinned_name_flag_key_or_field_is_gone(tmp_path):
    """To remove a line from surface.txt takes a step in CHANGELOG.md."""
    pytest.importorskip("gensim", reason="needs the research extra")
    assert not sorted(PINNED - surface(tmp_path))


def test_the_docs_show_every_pinned_name():
    assert not sorted(PINNED - shown(PINNED))


def test_the_networks_with_no_saved_model_here_keep_their_weights_paths_and_shapes():
    kinds = {
        name: update(recipe(), {"model.name": name}) for name in ("cnn", "lstm", "lstm_attention", "han", "scholar")
    }
    variables, found = {"params": {"vectors": np.zeros((9, 4))}, "constants": {"word_weights": np.zeros(9)}}, []
    for name, settings in (kinds | {"paper": recipe("paper")}).items():
        network = family_of(settings)(settings, None, Classes(("a", "b"), ()), variables, {}).network
        shapes = jax.eval_shape(network.init, jax.random.key(0), make_batch([[[2]]]))
        found += [f"{name} {path} {leaf.shape}" for path, leaf in flatten(shapes)]
    assert sorted(found) == Path(__file__).with_name("weights.txt").read_text().splitlines()
