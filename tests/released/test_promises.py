"""What a release promises. The saved models were trained on model-written, model-labelled reviews."""

import json
import shutil
from pathlib import Path

import pytest

import hintjax
from hintjax.cli import main
from hintjax.config import flatten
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


@pytest.mark.parametrize("folder", sorted(HERE.glob("format-*/run")), ids=lambda path: path.parent.name)
def test_a_stopped_run_of_each_format_opens_and_goes_on_from_its_checkpoint(folder, tmp_path, capsys):
    run = shutil.copytree(folder, tmp_path / "run")
    manifest, expected = (json.loads((run / name).read_text()) for name in ("hintjax.json", "expected.json"))
    (run / "hintjax.json").write_text(json.dumps(manifest | {"finished": False}))
    (run / "weights.safetensors").unlink()
    assert_holds(hintjax.load(run).explain([record["text"] for record in expected]), expected)

    settings = dict(flatten(json.loads((run / "config.json").read_text()))) | {"train.max_steps": 12}
    flags = [f"--config.{key}={value}" for key, value in settings.items()]
    assert main(["train", f"--data={run / 'reviews.jsonl'}", f"--workdir={run}", *flags]) == 0
    assert "Resuming from step 10." in capsys.readouterr().err
    assert hintjax.load(run).metrics_["train"]["steps"] == 12


def test_the_public_names_flags_keys_and_fields_are_those_pinned(tmp_path):
    """Add a line to surface.txt for each new name. Never remove one."""
    pytest.importorskip("gensim", reason="needs the research extra")
    assert surface(tmp_path) == set((HERE / "surface.txt").read_text().splitlines())
