"""One process, such as a grid's, makes model after model without running out of memory mappings."""

import sys
from unittest import mock

import pytest

from hintjax.cli import main
from hintjax.training.compute import inference
from tests.reviews import LSTM_FLAGS

# In a process of its own, since the other tests want the compiled code that it drops.
_CROWDED = """
import pathlib, sys
import numpy as np
from hintjax.training.compute import inference
from hintjax.training.compute import process
from tests.models import documents_of, random_documents, random_model

family, documents = random_model(None).family, documents_of(random_documents(5))
scores = family.scores(documents)
limit = int(process._MAPPING_LIMIT.read_text())
used = round(process.share_of_mappings() * limit)
process._MAPPING_LIMIT = pathlib.Path(sys.argv[1])
print(used)
for limit in (3 * used, used):
    process._MAPPING_LIMIT.write_text(str(limit))
    inference.make_room_for_code()
    print(round(process.share_of_mappings() * limit))
np.testing.assert_array_equal(family.scores(documents), scores)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the limit on mappings is Linux's")
def test_compiled_code_is_dropped_only_near_the_limit_and_the_model_still_works(spawn, tmp_path):
    process = spawn("-c", _CROWDED, tmp_path / "limit")
    out, error = process.communicate()
    assert process.returncode == 0, error
    before, with_room, crowded = map(int, out.split())
    assert with_room == pytest.approx(before, abs=20)
    assert crowded < before - 40


def test_training_makes_room_even_where_it_compiles_no_new_inference(reviews, tmp_path):
    flags = [f"--data={reviews}", f"--workdir={tmp_path / 'run'}", *LSTM_FLAGS, "--config.model.name=linear"]
    with (
        mock.patch.object(inference, "share_of_mappings", return_value=0.6),
        mock.patch.object(inference, "_compiled"),
        mock.patch("jax.clear_caches") as cleared,
    ):
        assert main(["train", *flags]) == 0
    cleared.assert_called_once()
