import re
from pathlib import Path

import pytest

from hintjax.cli.train import default_workdir
from hintjax.config import apply_overrides, flatten, recipe
from hintjax.config.files import load_config
from hintjax.errors import InputError
from hintjax.pipeline import check

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("preset", sorted(path.stem for path in (ROOT / "configs").glob("*.py")))
def test_every_preset_loads_by_name_and_by_path_in_both_recipes(preset):
    plain, paper = load_config(preset), load_config(f"{ROOT}/configs/{preset}.py:paper")
    check(plain)
    check(paper)
    assert (plain.loss.combined, plain.data.read_words, paper.loss.combined, paper.data.read_words) == (
        0,
        None,
        0.01,
        60,
    )


def test_flags_are_parsed_to_their_keys_type():
    flags = ["--config.train.epochs=3", "--config.loss.kl", "2", "--config.train.calibrate=false", "--config.seed=7"]
    config = apply_overrides(recipe(), flags)
    assert (config.train.epochs, config.loss.kl, config.train.calibrate, config.seed) == (3, 2.0, False, 7)


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--config.model.topcs=3", "Did you mean model.topics"),
        ("--config.epochs=3", "Did you mean train.epochs"),
        ("--config.train.epochs=many", "whole number"),
        ("--config.train.batch_size=0", "at least 1"),
        ("--config.train.learning_rate=nan", "finite"),
        ("--config.model.dropout=1", "below 1"),
        ("--config.model.head=round", "attention or printed"),
        ("--config.model.topics=None", "must be set"),
        ("--epochs=3", "Unknown argument --epochs"),
    ],
)
def test_a_bad_setting_is_named(flag, message):
    with pytest.raises(InputError, match=message):
        check(apply_overrides(recipe(), [flag]))


def test_a_broken_config_file_is_named(tmp_path):
    (tmp_path / "mine.py").write_text("def get_config():\n    return 1 / 0\n")
    with pytest.raises(InputError, match=r"mine.py failed with ZeroDivisionError"):
        load_config(str(tmp_path / "mine.py"))
    with pytest.raises(InputError, match="The presets are guardian, imdb"):
        load_config("yelpp")
    with pytest.raises(InputError, match="no variant 'papre'"):
        load_config("yelp:papre")


def test_the_default_workdir_names_the_preset_the_variant_and_the_data():
    assert default_workdir("quickstart", None) == Path("runs/quickstart")
    assert default_workdir("configs/yelp.py:paper", None) == Path("runs/yelp-paper")
    assert default_workdir("yelp", "exports/march.csv.gz") == Path("runs/yelp-march")


def test_the_manual_lists_every_key():
    listed = set(re.findall(r"`([a-z_.]+)`", (ROOT / "docs" / "commands.md").read_text()))
    assert not {key for key, _ in flatten(recipe().to_dict())} - listed
