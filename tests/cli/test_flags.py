"""A flag is obeyed or refused, never dropped."""

import argparse
import importlib
import json
import shutil
from pathlib import Path

import pytest

from hintjax.api.read import open_model
from hintjax.cli import _COMMANDS, main
from hintjax.cli.flags.parser import Parser
from hintjax.workdir.run import Run

RELEASED = Path(__file__).parents[1] / "released"
INPUTS = Path(__file__).parents[1] / "data" / "inputs"


def flags_with_one_value(parser, words):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, subparser in action.choices.items():
                yield from flags_with_one_value(subparser, [*words, name])
        elif action.nargs is None and not isinstance(action, argparse._AppendAction):
            yield words, action


@pytest.mark.parametrize("command", _COMMANDS)
def test_no_flag_that_takes_one_value_takes_two(command, capsys):
    parser = Parser()
    importlib.import_module(f"hintjax.cli.{command}").add_arguments(parser)
    lists = {"metrics": ("aopc", "topics"), "methods": ("lime", "random")}
    found = list(flags_with_one_value(parser, [command]))
    assert found
    for words, action in found:
        values = list(action.choices or lists.get(action.dest, ("1", "2")))
        with pytest.raises(SystemExit, match="2"):
            main([*words, *(f"--{action.dest}={value}" for value in values[:2])])
        assert f"--{action.dest}: is given twice" in capsys.readouterr().err


def test_an_empty_value_is_not_taken_for_no_flag(workdir, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["eval", f"--workdir={workdir}", "--data="])
    assert "--data: has no value" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train DATA --config.model.lstm_units=9", "no model.lstm_units. The lstm recipe has it: choose that with"),
        ("train DATA --config=quickstart --config.data.vectors=corpus", "--config=PRESET:lstm"),
        ("train DATA --config=yelp --config.model.pretrained=a/b", "The lstm recipe has no model.pretrained"),
        ("train DATA --target=tags --order=a,b", "--order (data.order) is for classes and ratings"),
        ("train DATA --target=rating --config.data.target=tags", "set the same thing"),
        ("train DATA --config.data.source=demo", "set the same thing"),
        ("train DATA --sheet=2", "--sheet does not apply"),
        ("train DATA --label_separator=,", "is for --target=tags"),
        ("train DATA --config.model.name=linear --codebook=a.csv", "--codebook needs HINT's topics"),
        ("inspect DATA --config.model.topics=3", "--config.model.topics: inspect takes no settings"),
        ("inspect DATA --target=tags --config.data.target=rating", "set the same thing"),
        ("inspect DATA --overwrite", "--overwrite goes with --out"),
        ("inspect DATA --label_column=", "has no value"),
        ("inspect WORKBOOK --encoding=cp1251", "--encoding does not apply"),
        ("inspect --data=classes --text_column=body", "no columns to choose from, such as 'body'"),
        ("predict RUN --text=Soup. --text_column=body", "--text_column says how to read --data"),
        ("predict RUN DATA --sheet=2", "--sheet does not apply"),
        ("predict RUN DATA --config.seed=1", "a trained model's settings are fixed"),
        ("explain RUN --text=Soup. --label_column=mood", "--label_column says how to read --data"),
        ("topics RUN --id_column=id", "--id_column says how to read --data"),
        ("eval RUN --label_column=mood", "no such column"),
        ("eval RUN --documents=5", "--documents does not apply to classification"),
        ("eval RUN --metrics=topics --methods=lime", "--methods goes with"),
        ("eval RUN --metrics=posthoc --samples=5", "--samples goes with --methods=lime"),
        ("eval RUN --metrics=aopc --methods=random --samples=5", "--samples goes with --methods=lime"),
        ("eval RUN --metrics=removal --top_words=5", "--top_words goes with --metrics=aopc"),
        ("edit RUN --rename=1=Food --rename=1=Staff", "two names, 'Food' and 'Staff'"),
        ("edit RUN --hide=1 --config.seed=1", "a trained model's settings are fixed"),
        ("gradcheck RUN --config=paper", "A workdir has its own recipe"),
        ("gradcheck --encoding=utf-8", "--encoding says how to read --data"),
        ("gradcheck --config=pretrained --config.loss.kl=1", "has no loss.kl"),
        ("study make RUN DATA --out=study --config.seed=1", "a trained model's settings are fixed"),
        ("study make RUN DATA --out=study --config.data.max_words=2", "raise --config.data.max_words"),
        ("study score --sheets=study --config.data.max_words=2", "takes no settings"),
        ("compare --config=vmask --only=imdb/cnn-* --only=imbd/*", "--only=imbd/* matches no cell"),
        ("compare --config=vmask --only=imdb/cnn-base-0 --config.seed=3", "the grid gives each cell its seed"),
        ("compare --config=vmask --only=imdb/cnn-base-0 --config.model.ngrams=1", "has no model.ngrams"),
        ("compare --config=vmask --only=imdb/cnn-base-0 --data=classes", "holds none of the grid's sets"),
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(command, message, workdir, reviews, tmp_path, monkeypatch, capsys):
    def started(*arguments):
        pytest.fail("The work began.")

    for work in (
        "api.fit.train",
        "research.grids.grid.run_cell",
        "research.gradcheck.run.check_model",
        "api.edit.changes.edit",
    ):
        monkeypatch.setattr(f"hintjax.{work}", started)
    monkeypatch.chdir(tmp_path)
    for name in ("good", "bad"):
        (tmp_path / "classes" / name).mkdir(parents=True)
        (tmp_path / "classes" / name / "1.txt").write_text(f"The soup was {name}.")
    words = {"RUN": f"--workdir={workdir}", "DATA": f"--data={reviews}"}
    words["WORKBOOK"] = f"--data={min(INPUTS.glob('*.xlsx'))}"
    assert main([words.get(word, word) for word in command.split()]) == 2
    assert message in capsys.readouterr().err


@pytest.fixture
def train_again(workdir, reviews, tiny_flags, tmp_path):
    run = shutil.copytree(workdir, tmp_path / "run")
    return lambda *flags: main(["train", f"--data={reviews}", f"--workdir={run}", *tiny_flags, *flags])


def test_another_codebook_on_a_finished_run_sorts_the_sentences_anew(train_again, tmp_path, capsys):
    def names_under(*rows):
        (tmp_path / "codebook.csv").write_text("\n".join(["name,examples", *rows]))
        assert train_again(f"--codebook={tmp_path / 'codebook.csv'}") == 0
        analysis = open_model(tmp_path / "run").analysis
        names = {topic["topic"]: topic["name"] for topic in analysis.topics}
        return [names.get(topic) for topic in analysis.mentions.topic]

    food, room = "The soup and the pizza by the bread were lovely.", "There was a sofa and a lamp with a carpet."
    swapped = (f"One,{room}", f"Two,{food}")
    expected = names_under(*swapped)
    assert "Topics: 2." in capsys.readouterr().out
    assert names_under(f"One,{food}", f"Two,{room}") != expected
    assert names_under(*swapped) == expected
    assert "Nothing changed" not in capsys.readouterr().err
    assert names_under(*swapped) == expected
    assert "Nothing changed" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--config.report.examples=0", "report.examples was 4 and is now 0"),
        ("--order=pos,neg", "data.order was None"),
        ("--id_column=label", "--id_column cannot change the ids of a finished run"),
        ("--config=finetuned", "model.encoder was 'frozen'"),
    ],
)
def test_a_finished_run_refuses_what_it_cannot_take_up(train_again, flag, message, capsys):
    assert train_again("--label_column=label", flag) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("version", ["format-1", "format-2"])
def test_a_killed_run_keeps_its_recipe_unless_another_is_named(version, tmp_path, monkeypatch, capsys):
    """The config file is like the quickstart: its recipe was lstm when the run began, and is now pretrained."""

    def stop_once_the_settings_are_accepted(run):
        raise KeyboardInterrupt

    monkeypatch.setattr(Run, "resumed_model", stop_once_the_settings_are_accepted)
    run = shutil.copytree(RELEASED / version / "half", tmp_path / "run")
    stored = json.loads((run / "config.json").read_text())
    (tmp_path / "mine.py").write_text(
        "from hintjax.config.keys import from_dict, recipe\n"
        f"def get_config(variant=None):\n    return from_dict({stored}) if variant == 'lstm' else recipe('pretrained')"
    )
    command = ["train", f"--data={run / 'reviews.jsonl'}", f"--workdir={run}"]
    assert main([*command, "--config=pretrained"]) == 2
    assert "model.encoder was 'lstm' and is now 'frozen'" in capsys.readouterr().err
    assert main([*command, f"--config={tmp_path / 'mine.py'}"]) == 130
    assert "begun with the lstm recipe, and keeps it" in capsys.readouterr().err


def test_the_page_of_a_rating_model_has_its_figures(tmp_path, capsys):
    workdir, page = RELEASED / "format-2" / "pretrained-rating", tmp_path / "measures.html"
    assert main(["eval", f"--workdir={workdir}", "--json", f"--out={page}"]) == 0
    assert f"R² {json.loads(capsys.readouterr().out)['r2']:.3f}" in page.read_text(encoding="utf-8")
