"""The analyses that the app may open. Each is a workdir, with the user's files and choices in a folder inside it."""

import dataclasses
import datetime
import functools
import json
import secrets
import shutil
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple, TypedDict

from hintjax.api.choices import Choices
from hintjax.api.desk import Desk
from hintjax.data.formats import TABLE_SUFFIXES, table_suffix
from hintjax.files import MANIFEST, replacing, write_json

MOST_BYTES = 200 * 2**20
"""Of an upload."""

_OWN, _ABOUT = "app", "about.json"
_PINNED = "_opened"


class Upload(TypedDict):
    """`file` is our name for it in the folder, and `name` the user's, which is only ever shown."""

    file: str
    name: str


class About(TypedDict, total=False):
    table: Upload
    codebook: Upload | None
    added: list[Upload]
    choices: dict[str, Any]
    made_up: bool


@dataclasses.dataclass(frozen=True)
class Item:
    """One analysis. A workdir that the command line made has nothing `about` it."""

    key: str
    workdir: Path

    @property
    def folder(self) -> Path:
        return self.workdir / _OWN

    @property
    def about(self) -> About:
        return json.loads((self.folder / _ABOUT).read_text("utf-8")) if (self.folder / _ABOUT).is_file() else {}

    @property
    def name(self) -> str:
        return about["table"]["name"] if "table" in (about := self.about) else self.workdir.resolve().name

    @property
    def choices(self) -> Choices:
        return Choices(**self.about["choices"])

    @property
    def is_finished(self) -> bool:
        try:
            return bool(json.loads((self.workdir / MANIFEST).read_text("utf-8")).get("finished", True))
        except (OSError, ValueError):
            return (self.workdir / MANIFEST).exists()  # opening it says what is wrong

    @property
    def changed(self) -> datetime.datetime:
        files = [file for file in (self.workdir / MANIFEST, self.folder / _ABOUT) if file.exists()]
        return datetime.datetime.fromtimestamp(max(file.stat().st_mtime for file in files))

    @property
    def desk(self) -> Desk:
        return _desk(self.workdir)

    def note(self, **changes: Any) -> None:
        write_json(self.folder / _ABOUT, self.about | changes)

    def path_of(self, upload: Upload) -> Path:
        return self.folder / PurePosixPath(upload["file"]).name

    def keep(self, stem: str, name: str, content: IO[bytes]) -> Upload:
        """Stores an upload under a name of our own. Of the user's it takes only an ending that we know."""
        name = name.replace("\\", "/").rpartition("/")[2]
        ending = table_suffix(Path(name.replace("\0", "") or "table"))
        upload = Upload(file=stem + (ending if ending in TABLE_SUFFIXES else ".txt"), name=name)
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(self.path_of(upload)) as temporary, temporary.open("wb") as file:
            shutil.copyfileobj(content, file)
        return upload

    def in_users_names(self, message: str, *others: Upload | None) -> str:
        about = self.about
        for upload in filter(None, (about.get("table"), about.get("codebook"), *about.get("added", ()), *others)):
            message = message.replace(str(self.path_of(upload)), upload["file"]).replace(upload["file"], upload["name"])
        return message


class Shelf(NamedTuple):
    """`home` is the folder of analyses, and `pinned` a workdir elsewhere that the app was started on."""

    home: Path
    pinned: Path | None = None

    def items(self) -> list[Item]:
        """The latest first."""
        folders = sorted(self.home.iterdir()) if self.home.is_dir() else []
        found = [Item(one.name, one) for one in folders if not one.is_symlink() and _is_analysis(one)]
        found += [Item(_PINNED, self.pinned)] if self.pinned else []
        return sorted(found, key=lambda item: item.changed, reverse=True)

    def find(self, key: str) -> Item | None:
        """A key is looked up, and never made into a path."""
        return next((item for item in self.items() if item.key == key), None)

    def first(self) -> Item | None:
        return self.find(_PINNED)

    def new(self) -> Item:
        key = f"{datetime.date.today()}-{secrets.token_hex(3)}"
        (self.home / key).mkdir(mode=0o700, parents=True)
        return Item(key, self.home / key)


def _is_analysis(folder: Path) -> bool:
    return (folder / MANIFEST).is_file() or (folder / _OWN / _ABOUT).is_file()


@functools.lru_cache(maxsize=2)  # each holds a whole table
def _desk(workdir: Path) -> Desk:
    return Desk(workdir)
