"""The errors that hintjax raises on purpose. The command line prints them without a traceback."""

import contextlib
from collections.abc import Iterator


class InputError(ValueError):
    """A mistake in the user's files, flags or settings. The message names the cause and what to do next.

    >>> import hintjax.config
    >>> hintjax.config.recipe("papre")
    Traceback (most recent call last):
    hintjax.errors.InputError: There is no variant 'papre'. The recipes are lstm, paper, pretrained, finetuned.
    """


class StaleError(InputError):
    """An edit to topics that somebody else has changed since they were shown."""


class TrainingError(RuntimeError):
    """A run that cannot go on, such as one with a non-finite loss or a full disk.

    >>> issubclass(TrainingError, RuntimeError)
    True
    """


class Interrupted(KeyboardInterrupt):
    """A run that a signal stopped, after its state was saved."""

    def __init__(self, message: str, signal_number: int) -> None:
        super().__init__(message)
        self.signal_number = signal_number


@contextlib.contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Put around the import of an optional package."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"{purpose} needs {error.name}, which is in the extra hintjax[{extra}]: pip install {_packages(extra)}"
        ) from error


def _packages(extra: str) -> str:
    """Named one by one, which works wherever hintjax itself was installed from, in the quotes that all shells share."""
    from importlib import metadata

    with contextlib.suppress(metadata.PackageNotFoundError):
        listed = (line.partition(";") for line in metadata.requires("hintjax") or ())
        return " ".join(f'"{package.strip()}"' for package, _, condition in listed if extra in condition)
    return f'".[{extra}]"'
