"""A flag is obeyed or refused, never dropped: the ways in which every command refuses one."""

import argparse
from collections.abc import Collection, Iterable
from typing import Any

from ml_collections import ConfigDict

from hintjax.config.keys import flag_settings, update
from hintjax.errors import InputError


class _Once(argparse.Action):
    def __call__(self, parser: Any, namespace: argparse.Namespace, values: Any, option_string: Any = None) -> None:
        if values == "":
            raise argparse.ArgumentError(self, "has no value. Give one, or leave the flag out")
        if vars(namespace).setdefault(f"first_{self.dest}", values) != values:
            raise argparse.ArgumentError(self, "is given twice, and takes one value. Keep one")
        setattr(namespace, self.dest, values)


class Parser(argparse.ArgumentParser):
    """Refuses an empty or a second value for a flag that takes one. So do the parsers of its subcommands."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.register("action", None, _Once)


def given(args: argparse.Namespace, flags: Iterable[str]) -> list[str]:
    """Those of `flags` that the command line has. None of them may have a default."""
    return [flag for flag in flags if getattr(args, flag, None)]


def refuse(args: argparse.Namespace, flags: Iterable[str], reason: str) -> None:
    """Stops if any of `flags` is given. `reason` follows its name, as in "goes with --data"."""
    if found := given(args, flags):
        raise InputError(f"--{found[0]} {reason}.")


def refuse_other_keys(args: argparse.Namespace, allowed: Collection[str], reason: str) -> None:
    """Stops at a `--config.KEY` that is not `allowed`."""
    for key in flag_settings(args.overrides):
        if key not in allowed:
            raise InputError(f"--config.{key}: {reason}" + (f", except {', '.join(allowed)}." if allowed else "."))


def set_from_flags(config: ConfigDict, args: argparse.Namespace, keys: dict[str, str]) -> None:
    """Sets the key that each given flag stands for, and stops if a `--config.KEY` says otherwise."""
    settings = flag_settings(args.overrides)
    for flag in given(args, keys):
        key, value = keys[flag], getattr(args, flag)
        if settings.get(key, value) != value:
            raise InputError(f"--{flag}={value} and --config.{key}={settings[key]} set the same thing. Keep one.")
        update(config, {key: value})
