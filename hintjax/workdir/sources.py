"""The settings that name something outside the workdir: how they are stored, and what they resolved to."""

import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import NamedTuple, TypedDict

from ml_collections import ConfigDict

from hintjax.config.keys import update
from hintjax.encoders import hub
from hintjax.families.protocol import DrawsWeights
from hintjax.families.trained import TrainedModel
from hintjax.files import Blob

SOURCES = "sources.json"
PATH_KEYS = ("data.source", "data.vectors", "model.topic_vectors", "model.pretrained", "model.topic_encoder")
_NOT_PATHS = ("demo", "corpus", "encoder", "glove", "auto")


class Source(TypedDict, total=False):
    """A file's or a folder's name and digest, or the name of a model on the hub and its revision."""

    name: str
    sha256: str
    revision: str


class Named(NamedTuple):
    """A setting such as "yelp:data/yelp", in its two parts."""

    kind: str
    rest: str

    @classmethod
    def of(cls, value: str | None) -> "Named":
        kind = re.match(r"(hf|tfds|yelp|guardian|eraser):|", value or "")
        assert kind
        return cls(kind[0], (value or "")[kind.end() :])

    @property
    def path(self) -> Path | None:
        """The file or folder, if it names one."""
        if not self.rest or self.kind == "tfds:" or self.kind + self.rest in _NOT_PATHS:
            return None
        path = Path(self.rest).expanduser()
        if not path.is_absolute() and not path.exists():
            return None
        return path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name


def without_paths(config: ConfigDict, workdir: Path) -> tuple[ConfigDict, dict[str, list[str]]]:
    """A copy in which each path is cut to its last part, and the steps to each from the workdir."""
    names, steps = {}, {}
    for key in PATH_KEYS:
        named = Named.of(config[key])
        if path := named.path:
            names[key] = named.kind + path.name
            steps[key] = _steps(workdir.resolve(), path)
    return update(ConfigDict(config.to_dict()), names), steps


def _steps(start: PurePath, end: PurePath) -> list[str]:
    """The names to join to `start` to reach `end`. No `..` leads to another drive, so there they are all of its own."""
    shared = [folder for folder in (start, *start.parents) if end.is_relative_to(folder)]
    if not shared:
        return list(end.parts)
    return [".."] * len(start.relative_to(shared[0]).parts) + list(end.relative_to(shared[0]).parts)


def with_paths(config: ConfigDict, workdir: Path, steps: Mapping[str, list[str]]) -> ConfigDict:
    """Undoes `without_paths` in place, from where the workdir is now."""
    for key in steps.keys() & PATH_KEYS:
        path = os.path.normpath(workdir.resolve().joinpath(*steps[key]))
        update(config, {key: Named.of(config[key]).kind + path})
    return config


def resolve(model: TrainedModel) -> dict[str, Blob]:
    """sources.json, for a model that has just read its vectors or its transformer. Frozen encoders keep their own."""
    keys = model.family.sources(model.config) if isinstance(model.family, DrawsWeights) else []
    return {SOURCES: Blob.of_json({key: _source(key, model.config[key]) for key in keys})} if keys else {}


def difference(key: str, before: str | None, now: str | None, source: Source) -> str | None:
    """How a setting differs from the run's own. Its file may have moved, or gone: a checkpoint has what was read."""
    old, new = Named.of(before), Named.of(now)
    if "sha256" in source and new.path and new.path.exists():
        return None if _sha256(new.path) == source["sha256"] else f"{key} ({new.path.name}) has other content"
    same_name = bool(old.path or new.path) and Path(old.rest).name == Path(new.rest).name
    same_revision = "revision" in source and new.rest == f"{source['name']}@{source['revision']}"
    return None if before == now or same_name or same_revision else f"{key} was {before!r} and is now {now!r}"


def _source(key: str, value: str) -> Source:
    named = Named.of(value)
    if named.path:
        return {"name": named.path.name, "sha256": _sha256(named.path)}
    if value in _NOT_PATHS:
        return {"name": value}
    import huggingface_hub

    name, _, asked = named.rest.partition("@")
    cached = huggingface_hub.try_to_load_from_cache(name, "model.safetensors", revision=asked or hub.PINNED.get(name))
    if not isinstance(cached, str):
        return {"name": name if key == "model.pretrained" else "corpus"}  # the hub was out of reach
    return {"name": name, "revision": Path(cached).parent.name}


def _sha256(path: Path) -> str:
    with (path / "model.safetensors" if path.is_dir() else path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
