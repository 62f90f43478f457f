"""What a release promises. The saved models were trained on model-written, model-labelled reviews."""

import json
from pathlib import Path

import pytest

import hintjax
from tests.released.surface import surface

HERE = Path(__file__).parent


def assert_holds(found, expected):
    """`found` may have more fields."""
    if isinstance(expected, dict):
        for key in expected:
            assert_holds(found[key], expected[key])
    elif isinstance(expected, list):
        for one, other in zip(found, expected, strict=True):
            assert_holds(one, other)
    else:
        assert found == (pytest.approx(expected, abs=1e-4) if isinstance(expected, float) else expected)


@pytest.mark.parametrize("folder", sorted(HERE.glob("format-*/*")), ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_saved_model_of_each_format_gives_the_outputs_that_it_gave(folder):
    expected = json.loads((folder / "expected.json").read_text())
    assert_holds(hintjax.load(folder).explain([record["text"] for record in expected]), expected)


def test_the_public_names_flags_keys_and_fields_are_those_pinned(tmp_path):
    """Add a line to surface.txt for each new name. Never remove one."""
    assert surface(tmp_path) == set((HERE / "surface.txt").read_text().splitlines())
