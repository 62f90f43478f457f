import dataclasses

import jax
import numpy as np
import pytest

from hintjax import InputError
from hintjax.config import recipe
from hintjax.model import Hint, HintSettings, make_batch
from hintjax.text.documents import Documents
from tests.models import random_documents, random_model


def test_a_batch_of_ids_gives_the_scores_that_prediction_gives():
    model, documents = random_model(), random_documents(5, longest=90)
    scores = jax.jit(Hint(model.family.settings).apply)(model.variables, make_batch(documents)).scores
    np.testing.assert_allclose(scores, model.family.scores(Documents.of_ids(documents)), atol=1e-5)


def test_batches_of_ids_take_few_shapes():
    batches = [make_batch(random_documents(32, seed), range(32)) for seed in range(30)]
    assert len({tuple(leaf.shape for leaf in jax.tree.leaves(batch)) for batch in batches}) <= 4
    assert batches[0].labels.tolist() == list(range(32))


@pytest.mark.parametrize("sentence", [[], [3, 0]])
def test_padded_ids_are_refused(sentence):
    with pytest.raises(InputError, match="Document 1 has an empty sentence or an id below 1"):
        make_batch([[[2]], [sentence]])


def test_the_modules_defaults_are_the_default_recipes():
    settings, keys = dataclasses.asdict(HintSettings(vocabulary=9, classes=2)), recipe().model.to_dict()
    shared = settings.keys() & keys.keys()
    assert len(shared) > 10
    assert {key: settings[key] for key in shared} == {key: keys[key] for key in shared}
