"""The refusals of a file that is damaged, or that would fill the memory."""

import contextlib
import dataclasses
from collections.abc import Iterator

from ml_collections import ConfigDict

from hintjax.data.records import ReadOptions
from hintjax.data.targets import target_of
from hintjax.errors import InputError

_SMALL_FILE = 4096  # a tiny file's ratio says nothing, so every file counts as at least this many bytes


def with_limits(options: ReadOptions, config: ConfigDict) -> ReadOptions:
    """`options` with the config's limits and target."""
    limits = {key: config.data[key] for key in ("max_classes", "max_cell_characters", "max_expansion")}
    target = "nps" if config.data.target == "nps" else target_of(config.data.target).read_as  # it has its own checks
    return dataclasses.replace(options, target=target, **limits)


def cell_too_long(place: str, options: ReadOptions) -> InputError:
    return InputError(
        f"{place}: a cell has more than {options.max_cell_characters:,} characters. "
        "If that is right, raise --config.data.max_cell_characters."
    )


def most_bytes(stored: int, options: ReadOptions) -> int:
    return options.max_expansion * max(stored, _SMALL_FILE)


def check_expansion(name: str, stored: int, expanded: int, options: ReadOptions) -> None:
    if expanded > most_bytes(stored, options):
        raise InputError(
            f"{name} expands to more than {options.max_expansion:,} times its compressed size. "
            "If that is right, raise --config.data.max_expansion."
        )


@contextlib.contextmanager
def refusing_damage(name: str, *errors: type[Exception]) -> Iterator[None]:
    """Turns the `errors` that a library raises for a damaged file into an InputError."""
    try:
        yield
    except InputError:
        raise
    except errors as error:
        raise InputError(f"{name} is damaged or cut short ({error}). Save, copy or download it again.") from None
