"""The errors that hintjax raises on purpose. The command line prints them without a traceback."""


class InputError(ValueError):
    """A mistake in the user's files, flags or settings. The message names the cause and what to do next."""


class TrainingError(RuntimeError):
    """A run that cannot go on, such as one with a non-finite loss or a full disk."""


class Interrupted(KeyboardInterrupt):
    """A run that a signal stopped, after its state was saved."""

    def __init__(self, message: str, signal_number: int) -> None:
        super().__init__(message)
        self.signal_number = signal_number
