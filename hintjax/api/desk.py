"""A workdir that stays open between edits, for a person who is working in it."""

import contextlib
import dataclasses
import threading
from pathlib import Path

from hintjax.analysis.result import Analysis
from hintjax.api.edit.changes import Changes, edit
from hintjax.errors import InputError
from hintjax.workdir import storage
from hintjax.workdir.results import Fitted


class Desk:
    """Other processes may change the workdir meanwhile. A `version` names one state of its topics and its rows."""

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.RLock()
        self._held: tuple[Fitted, str] | None = None

    def opened(self) -> tuple[Fitted, str]:
        """The model and its analysis as they are now, and their version."""
        with self._lock:
            while (version := storage.version_of(self.path)) != (self._held and self._held[1]):
                fitted = storage.open_workdir(self.path)
                self._held = Fitted(fitted.model, fitted.analysis), version
            assert self._held
            return self._held

    def edit(self, changes: Changes, seen: str) -> tuple[Analysis, str, list[str]]:
        """Saves the edit at once, unless the workdir is no longer at the version `seen`. `redraw` should follow.

        Returns the new analysis, its version, and what changed.
        """
        with self._lock:
            fitted, version = self.opened()
            storage.check_version(version, seen)
            edited, said = edit(fitted, changes)
            if edited is not fitted:
                self._held = edited, storage.save_topics(self.path, edited, seen)
            return edited.analysis, self.opened()[1], said

    def redraw(self) -> None:
        """Brings the workdir's own report up to date, which an edit does not wait for."""
        with contextlib.suppress(InputError):  # whoever opens it next is told what is wrong
            if storage.lacks_report(self.path):
                fitted, version = self.opened()
                storage.save_report(self.path, fitted.analysis, version, self._lock)

    def named(self, source: str | None) -> tuple[Analysis, str]:
        """The analysis and its version, with its table called `source`."""
        fitted, version = self.opened()
        origin = fitted.analysis.origin
        return dataclasses.replace(fitted.analysis, origin=origin._replace(source=source or origin.source)), version
