"""Lists the public surface, one name a line.

python -m tests.released.surface > tests/released/surface.txt
"""

import argparse
import contextlib
import importlib
import inspect
import io
import json
import tempfile
from pathlib import Path

import hintjax
import hintjax.model
from hintjax import config
from hintjax.cli import _COMMANDS, main
from tests.reviews import write_reviews

SAVED = Path(__file__).parent / "format-1"


def python_names():
    for module in (hintjax, hintjax.model, config):
        for name in module.__all__:
            found = getattr(module, name)
            members = {name: found}
            if found is hintjax.HintClassifier:
                members |= {f"{name}.{key}": value for key, value in vars(found).items() if key in _METHODS}
            for path, member in members.items():
                yield f"python {module.__name__}.{path}"
                if not (inspect.isclass(member) and issubclass(member, Exception)):
                    for place, argument in enumerate(inspect.signature(member).parameters.values()):
                        where = "by name" if argument.kind == argument.KEYWORD_ONLY else place
                        if argument.name not in ("self", "parent", "name"):
                            yield f"python {module.__name__}.{path}({argument.name}, {where})"


_METHODS = ("fit", "predict", "predict_proba", "explain", "describe_topics", "save")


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
            path = f"{prefix}.{'<class>' if key in ('neg', 'pos') else key}"
            yield f"json {path}"
            yield from fields(path, item)


def json_fields(folder):
    data, hint = f"--data={write_reviews(folder / 'in.jsonl', 12)}", f"--workdir={SAVED / 'hint'}"
    measures = ("--metrics=classification,faithfulness,removal,aopc,posthoc", "--methods=contribution")
    for command in (("eval", hint, data, *measures), ("inspect", data), ("gradcheck", hint)):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            main([*command, "--json"])
        yield from fields(command[0], json.loads(printed.getvalue()))
    for command, model in (("predict", "hint"), ("explain", "hint"), ("explain", "bert-vmask"), ("topics", "hint")):
        out = folder / ("out.json" if command == "topics" else "out.jsonl")
        main([command, f"--workdir={SAVED / model}", data, f"--out={out}"])
        yield from fields(command, json.JSONDecoder().raw_decode(out.read_text())[0])


def surface(folder):
    names = {*python_names(), *json_fields(folder)}
    names |= {f"key {key}" for key, _ in config.flatten(config.recipe().to_dict())}
    for command in _COMMANDS:
        parser = argparse.ArgumentParser()
        importlib.import_module(f"hintjax.cli.{command}").add_arguments(parser)
        names.update(flags(command, parser))
    return names


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print("\n".join(sorted(surface(Path(temporary)))))
