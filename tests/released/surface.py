"""Lists the public names that the docs show, one a line. Run it for each release.

python -m tests.released.surface > tests/released/surface.txt
"""

import argparse
import contextlib
import importlib
import inspect
import io
import json
import re
import sys
import tempfile
from pathlib import Path

import hintjax
import hintjax.model
from hintjax import config
from hintjax.cli import _COMMANDS, main
from hintjax.config.keys import flatten
from tests.reviews import LSTM_FLAGS, read_lines, write_eraser, write_reviews

SAVED, ROOT = Path(__file__).parent / "format-1", Path(__file__).parents[2]


def is_own(name, method):
    return method.__module__.startswith("hintjax") and not name.startswith("_")


def python_names():
    for module in (hintjax, hintjax.model, config):
        for name in module.__all__:
            found = getattr(module, name)
            members = {name: found}
            if name in ("HintClassifier", "HintRegressor", "HintTopics"):
                methods = {key: inspect.unwrap(one) for key, one in inspect.getmembers(found, inspect.isfunction)}
                members |= {f"{name}.{key}": one for key, one in methods.items() if is_own(key, one)}
            for path, member in members.items():
                yield f"python {module.__name__}.{path}"
                if not (inspect.isclass(member) and issubclass(member, Exception)):
                    for place, argument in enumerate(inspect.signature(member).parameters.values()):
                        where = "by name" if argument.kind == argument.KEYWORD_ONLY else place
                        if argument.name not in ("self", "parent", "name"):
                            yield f"python {module.__name__}.{path}({argument.name}, {where})"


_OUTPUTS, _WITH_AN_OUTCOME = ("neg", "pos", "0", "1", "rating"), ("predict", "explain", "sentences[]")


def flags(prefix, parser):
    for action in parser._actions:
        yield from (f"flag {prefix} {option}" for option in action.option_strings if option not in ("-h", "--help"))
        if isinstance(action, argparse._SubParsersAction):
            for name, subparser in action.choices.items():
                yield from flags(f"{prefix} {name}", subparser)


def fields(prefix, value):
    if isinstance(value, list):
        for item in value:
            yield from fields(f"{prefix}[]", item)
    elif isinstance(value, dict):
        for key, item in value.items():
            path = f"{prefix}.{'<class>' if key in _OUTPUTS and not prefix.endswith(_WITH_AN_OUTCOME) else key}"
            yield f"json {path}"
            yield from fields(path, item)


def printed_json(*command):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main([*command, "--json"]) == 0
    return json.loads(printed.getvalue())


def experiment_fields(folder, reviews):
    variants = {"linear": {"model.name": "linear"}}
    grid = {"data": {"set": {"source": str(reviews)}}, "variants": variants, "seeds": [0], "faithfulness": True}
    (folder / "grid.py").write_text(f"def get_config():\n    return {grid}\n")
    with contextlib.redirect_stdout(io.StringIO()):
        main(["compare", f"--config={folder / 'grid.py'}", f"--workdir={folder}"])
        main(["study", "make", f"--workdir={SAVED / 'linear'}", f"--data={reviews}", f"--out={folder / 'study'}"])
    for name, file in (("compare", "grid.json"), ("compare-cell", "set/linear-0.json")):
        yield from fields(name, json.loads((folder / file).read_text()))
    (folder / "study" / "rater-1" / "sheet.csv").write_text("item,correctness\nitem-1,3\n")
    scores = printed_json("study", "score", f"--sheets={folder / 'study'}")
    yield from fields("study", scores | {"models": {"<model>": scores["models"].popitem()[1]}})


def workdir_fields(folder, reviews):
    """Of a new run: those of a saved one cannot change."""
    with contextlib.redirect_stdout(io.StringIO()):
        main(["train", f"--data={reviews}", f"--workdir={folder / 'run'}", *LSTM_FLAGS, "--config.train.epochs=1"])
    yield from fields("metrics", json.loads((folder / "run" / "metrics.json").read_text()))
    yield from fields("history", read_lines(folder / "run" / "history.jsonl"))
    yield from fields("words", json.loads((folder / "set" / "linear-0" / "words.json").read_text()))


def json_fields(folder):
    data, hint = f"--data={write_reviews(folder / 'in.jsonl', 12)}", f"--workdir={SAVED / 'hint'}"
    measures = ("--metrics=classification,topics,faithfulness,removal,aopc,posthoc", "--methods=contribution")
    marked = (f"--data=eraser:{write_eraser(folder / 'eraser')}", "--metrics=rationales", "--methods=contribution")
    for command in (("eval", hint, data, *measures), ("eval", hint, *marked), ("inspect", data), ("gradcheck", hint)):
        yield from fields(command[0], printed_json(*command))
    for command, model in (("predict", "hint"), ("explain", "hint"), ("explain", "bert-vmask"), ("topics", "hint")):
        out = folder / ("out.json" if command == "topics" else "out.jsonl")
        main([command, f"--workdir={SAVED / model}", data, f"--out={out}"])
        yield from fields(command, json.JSONDecoder().raw_decode(out.read_text())[0])


def target_fields(folder, reviews):
    """Of the pretrained recipe, for each target."""
    for target in ("class", "rating", "tags", "none"):
        workdir = f"--workdir={SAVED.with_name('format-2') / f'pretrained-{target}'}"
        for command in ("predict", "explain", "topics", "audit")[: 3 if target == "none" else 4]:
            out = folder / ("out.json" if command == "topics" else "out.jsonl")
            data = [f"--data={reviews}"] if command in ("predict", "explain") else []
            assert main([command, workdir, *data, f"--out={out}"]) == 0
            yield from fields(command, json.JSONDecoder().raw_decode(out.read_text())[0])
        yield from fields("metrics", hintjax.load(workdir.partition("=")[2]).metrics_)


def surface(folder):
    reviews = write_reviews(folder / "reviews.jsonl", 300)
    names = {*python_names(), *json_fields(folder), *experiment_fields(folder, reviews)}
    names |= {*workdir_fields(folder, reviews), *target_fields(folder, folder / "in.jsonl")}
    names |= {f"key {key}" for key, _ in flatten(config.recipe().to_dict())}
    for command in _COMMANDS:
        parser = argparse.ArgumentParser()
        importlib.import_module(f"hintjax.cli.{command}").add_arguments(parser)
        names.update(flags(command, parser))
    return names


def shown(names):
    """Those whose last part stands in the manual's code, or in a public docstring."""
    pages = [page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))]
    code = [span for page in pages for span in re.findall(r"```.*?```|`[^`]*`", page, re.S)]
    code += [getattr(module, name).__doc__ for module in (hintjax, hintjax.model, config) for name in module.__all__]
    words = set(re.findall(r"\w+", " ".join(code)))
    return {name for name in names if re.findall(r"\w+", re.sub(r", [\w ]+\)$|<\w+>", "", name))[-1] in words}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary, contextlib.redirect_stdout(sys.stderr):
        names = shown(surface(Path(temporary)))
    print("\n".join(sorted(names)))
