import json
import re
from pathlib import Path

import pytest

from hintjax.api.estimators.settings import config_for
from hintjax.api.fit import check
from hintjax.cli.train import default_workdir
from hintjax.config import recipe
from hintjax.config.files import config_of, load_config
from hintjax.config.keys import CHOICES, apply_overrides, check_used, check_values, flatten, unused_keys, update
from hintjax.config.recipes import OWNERS, RECIPES, UNSET_TYPES
from hintjax.errors import InputError

ROOT = Path(__file__).parents[2]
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
    "loss.drift": 1.0,  # a term that these recipes do not have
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


def test_the_quickstart_is_the_default_recipe_on_the_example_survey():
    assert keys_of(load_config("quickstart")) == RECIPES["pretrained"] | {
        "data.source": "example",
        "data.target": "rating",
    }


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_is_a_bare_name_and_a_variant_of_every_preset(name):
    assert keys_of(load_config(name)) == keys_of(load_config(f":{name}")) == keys_of(recipe(name)) == RECIPES[name]
    for path in (ROOT / "configs").glob("*.py"):
        config = load_config(f"{path.stem}:{name}")
        assert keys_of(config) == keys_of(load_config(f"{path}:{name}"))
        assert (config.recipe, config.model.encoder) == (name, RECIPES[name]["model.encoder"])
        check_values(config)


CHOOSING = ("recipe", "data.vectors", "model.name", "model.encoder", "model.mask")


def another_value(key, usual):
    if key in CHOICES:
        return next(value for value in CHOICES[key] if value != usual)
    kind = UNSET_TYPES.get(key, type(usual))
    return {bool: not usual, str: "other", int: 7, float: 0.125}[kind]


@pytest.mark.parametrize("name", [None, *RECIPES])
def test_no_key_that_tunes_a_model_chooses_another(name):
    """Each stays on the recipe, or is refused in favour of one that then takes it."""
    own = RECIPES[name or "pretrained"]
    refused = set()
    for key in own.keys() - CHOOSING:
        same = config_of(name, [f"--config.{key}={own[key]}"])
        check_used(same)
        assert keys_of(same) == own
        value = another_value(key, own[key])
        config = config_of(name, [f"--config.{key}={value}"])
        assert keys_of(config) == own | {key: value}
        try:
            check_used(config)
        except InputError as error:
            assert f"The {config.recipe} recipe has no {key}." in str(error)
            advised = re.search(r"--config=(\w+)", str(error))[1]
            baseline = ["--config.model.name=cnn"] * ("model.name" in str(error))
            check_used(config_of(advised, [f"--config.{key}={value}", *baseline]))
            refused.add(key)
    assert ("model.lstm_units" in refused) == (name not in ("lstm", "paper"))
    assert ("model.pretrained" in refused) == (name in ("lstm", "paper"))
    assert ("model.ngrams" in refused) == (name not in (None, "pretrained"))
    assert refused.isdisjoint({"seed", "model.topics", "train.epochs", "train.learning_rate"})
    assert ("model.graph_layers" in refused) == ("loss.drift" not in refused) == (name in (None, "pretrained"))


def test_a_term_that_a_model_lacks_may_be_switched_off():
    assert unused_keys(config_of(None, ["--config.loss.mask=0", "--config.loss.kl=2"])) == ["loss.kl"]


def test_no_key_that_tunes_an_estimator_chooses_another_model():
    own = RECIPES["pretrained"]
    for key in own.keys() - {*CHOOSING, "data.source", "data.target"}:
        assert keys_of(config_for({key: own[key]}, {}, "class")) == own
        changed = {key: another_value(key, own[key])}
        if "pretrained" in OWNERS.get(key, ["pretrained"]):
            assert keys_of(config_for(changed, {}, "class")) == own | changed
        else:
            with pytest.raises(InputError, match=f"has no {key}.*--config="):
                config_for(changed, {}, "class")
    assert config_for(None, {"topics": 3, "epochs": 2, "seed": 1}, "class").recipe == "pretrained"
    assert config_for(None, {"vectors": "corpus"}, "class").recipe == "lstm"


@pytest.mark.parametrize(
    ("spec", "setting", "name"),
    [
        (None, "data.vectors=corpus", "lstm"),
        (None, "model.name=han", "lstm"),
        (None, "model.encoder=transformer", "lstm"),
        (None, "model.mask=vmask", "lstm"),
        (None, "recipe=paper", "paper"),
        (None, "model.encoder=frozen", "pretrained"),
        (None, "model.mask=none", "pretrained"),
        ("quickstart", "data.vectors=corpus", "pretrained"),
        ("yelp", "seed=1", "lstm"),
    ],
)
def test_a_key_that_names_a_model_chooses_its_recipe_where_there_is_no_config(spec, setting, name):
    assert config_of(spec, [f"--config.{setting}"]).recipe == name


def test_a_command_that_names_no_recipe_goes_on_with_that_of_its_run():
    first_quickstart = load_config("quickstart:lstm")
    assert keys_of(config_of("quickstart", [], first_quickstart)) == keys_of(first_quickstart)
    assert keys_of(config_of(None, ["--config.loss.kl=0"], recipe())) == RECIPES["lstm"] | {"loss.kl": 0}
    for spec in ("pretrained", "quickstart:pretrained"):
        assert config_of(spec, [], recipe()).recipe == "pretrained"
    without_the_hub = update(recipe(), {"data.text_rules": 2})
    assert keys_of(config_of("quickstart", [], without_the_hub)) == keys_of(load_config("quickstart"))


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
