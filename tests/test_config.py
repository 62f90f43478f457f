import json
import re
from pathlib import Path

import pytest

from hintjax.cli.train import default_workdir
from hintjax.config import apply_overrides, check_values, flatten, recipe
from hintjax.config.files import config_of, load_config
from hintjax.config.keys import warn_of_ignored
from hintjax.config.recipes import RECIPES
from hintjax.errors import InputError
from hintjax.pipeline import check

ROOT = Path(__file__).parents[1]
RELEASED = json.loads((ROOT / "tests" / "recipes_0_1_0.json").read_text())  # the others as changes to "lstm"
AS_BEFORE = {
    "data.target": "class",
    "data.order": None,
    "data.text_rules": 1,
    "model.topic_encoder": "auto",
    "model.encoder_layers": None,
    "model.precision": "auto",
    "model.ngrams": False,
    "data.dates": None,
    "train.lazy_vectors": True,
    "train.balance_lengths": True,
    "data.rescale_vectors": True,
    "model.topic_vector_dropout": 0.0,
    "model.chunk_pieces": None,
    "train.step_words": None,
    "train.warm_up": 0.0,
    "train.decay": "none",
    "loss.scaled_discrepancy": 0.0,
}


def keys_of(config):
    return dict(flatten(config.to_dict()))


@pytest.mark.parametrize(
    ("spec", "released", "name"),
    [
        ("lstm", "lstm", "lstm"),
        (None, "lstm", "lstm"),
        ("paper", "paper", "paper"),
        ("quickstart:lstm", "quickstart", "lstm"),
    ],
)
def test_the_frozen_recipes_keep_every_value_of_the_first_release(spec, released, name):
    assert keys_of(load_config(spec)) == RELEASED["lstm"] | RELEASED[released] | AS_BEFORE | {"recipe": name}


@pytest.mark.parametrize(("fast", "reviews"), [(True, 4_000), (False, 1_000)])
def test_the_quickstart_takes_more_reviews_on_a_faster_processor(fast, reviews, monkeypatch):
    monkeypatch.setattr("hintjax.compute.process.cpu_has_bfloat16", lambda: fast)
    assert load_config("quickstart").data.max_documents == reviews


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_is_a_bare_name_and_a_variant_of_every_preset(name):
    assert keys_of(load_config(name)) == keys_of(load_config(f":{name}")) == keys_of(recipe(name)) == RECIPES[name]
    for path in (ROOT / "configs").glob("*.py"):
        config = load_config(f"{path.stem}:{name}")
        assert keys_of(config) == keys_of(load_config(f"{path}:{name}"))
        assert (config.recipe, config.model.encoder) == (name, RECIPES[name]["model.encoder"])
        check_values(config)


@pytest.mark.parametrize(
    ("spec", "flag", "name"),
    [
        (None, "--config.model.topics=9", "pretrained"),
        (None, "--config.data.vectors=corpus", "lstm"),
        ("quickstart", "--config.seed=1", "pretrained"),
        ("quickstart", "--config.model.name=han", "lstm"),
        (str(ROOT / "configs" / "quickstart.py"), "--config.model.lstm_units=9", "lstm"),
        ("quickstart:pretrained", "--config.model.lstm_units=9", "pretrained"),
        ("yelp", "--config.seed=1", "lstm"),
    ],
)
def test_a_key_of_the_older_recipe_chooses_it_unless_another_is_named(spec, flag, name):
    assert config_of(spec, [flag]).recipe == name


def test_a_changed_key_that_the_pretrained_recipe_ignores_is_named(caplog):
    for spec, flag in (("pretrained", "--config.model.topics=9"), ("lstm", "--config.model.lstm_units=9")):
        warn_of_ignored(config_of(spec, [flag]))
    assert not caplog.text
    warn_of_ignored(config_of("pretrained", ["--config.model.lstm_units=9", "--config.loss.kl=1"]))
    assert "ignores loss.kl, model.lstm_units." in caplog.text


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
