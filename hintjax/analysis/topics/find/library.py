"""The model-written library of everyday subjects, and the other fixed texts that the topic encoder is shown.

They are in English. A multilingual encoder puts other languages' clauses beside them.
"""

import tomllib
from importlib import resources
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from hintjax.analysis.topics.find.space import origin_of, subjects_of
from hintjax.text.ragged import owners
from hintjax.text.vectors import sums_by, unit

GENERAL, NOTHING = "General opinion", "No topic"
"""The library's two parents that are no subject: bare verdicts, and routes, dates and greetings."""

_NAMES = (
    *("london", "chicago", "singapore", "madrid", "toronto", "beijing", "istanbul", "sydney", "dubai", "brooklyn"),
    *("heathrow", "jfk", "lax", "fra", "sfo", "john", "maria", "david", "sarah", "smith", "jones", "mohammed", "wang"),
    *("hilton", "samsung", "lufthansa", "tesco", "toyota", "tuesday", "march", "october"),
)
_COMMON_NOUNS = (
    *("delay", "cancellation", "problem", "booking", "payment", "card", "money", "password", "internet", "television"),
    *("food", "drink", "room", "seat", "staff", "service", "class", "club", "machine", "software", "holiday", "story"),
    *("government", "sport", "illness", "company", "message", "good", "bad", "not", "very", "country", "currency"),
)
_LEAST_SORTED = 0.3


class Subject(NamedTuple):
    """`clauses` are two of praise, two of criticism, a plain one and the name; or, where it is no subject, any."""

    parent: str
    name: str
    clauses: tuple[str, ...]


def in_general(topic: str) -> str:
    """The name of the sub-topic for what is said of a topic as a whole, such as "The staff were great"."""
    return f"{topic} in general"


def _read() -> tuple[Subject, ...]:
    parents = tomllib.loads(resources.files(__package__).joinpath("subjects.toml").read_text("utf-8"))
    subjects = []
    for parent, own in parents.items():
        if parent in (GENERAL, NOTHING):
            subjects += [Subject(parent, name, tuple(clauses)) for name, clauses in own.items()]
        else:
            subjects += [Subject(parent, name, (*clauses, name)) for name, clauses in own.items()]
            subjects.append(Subject(parent, in_general(parent), (parent,)))
    return tuple(subjects)


SUBJECTS = _read()
LIBRARY = (*(clause for subject in SUBJECTS for clause in subject.clauses), *_NAMES, *_COMMON_NOUNS)
"""Every fixed text, in the order that `Library.of` takes their vectors."""

SUBJECT_OF = owners(np.array([len(subject.clauses) for subject in SUBJECTS]))
PARENT_OF = np.array([subject.parent for subject in SUBJECTS])
IS_SUBJECT = ~np.isin(PARENT_OF, (GENERAL, NOTHING))
IS_WHOLE = np.array([subject.parent == GENERAL and subject.name.startswith("The ") for subject in SUBJECTS])
"""What a whole table may be about, such as "The hotel"."""
IS_BROAD = np.array([subject.name == in_general(subject.parent) for subject in SUBJECTS])


class Library(NamedTuple):
    """The unit vectors of `LIBRARY`. A capitalised word is a name if it is nearer to `names` than to `nouns`."""

    clauses: Float[np.ndarray, "clauses width"]
    names: Float[np.ndarray, "names width"]
    nouns: Float[np.ndarray, "nouns width"]

    @classmethod
    def of(cls, vectors: Float[np.ndarray, "texts width"]) -> "Library":
        return cls(*np.split(unit(vectors), np.cumsum([len(SUBJECT_OF), len(_NAMES)])))

    @property
    def starts(self) -> Float[np.ndarray, "subjects width"]:
        """Each subject's mean clause, without its tone. That of a topic in general lies among its sub-topics'."""
        examples = subjects_of(self.clauses, origin_of(self.clauses), self.tone)
        starts, parent = (
            unit(sums_by(SUBJECT_OF, examples, len(SUBJECTS))),
            np.unique(PARENT_OF, return_inverse=True)[1],
        )
        return unit(starts + IS_BROAD[:, None] * unit(sums_by(parent, starts, parent.max() + 1))[parent])

    @property
    def tone(self) -> Float[np.ndarray, " width"]:
        """The unit direction from criticism to praise of the same things."""
        toned = IS_SUBJECT & ~IS_BROAD
        means = self.clauses[toned[SUBJECT_OF]].reshape(toned.sum(), -1, self.clauses.shape[1]).mean(0)
        return unit(means[:2].sum(0) - means[2:4].sum(0))

    @property
    def is_understood(self) -> bool:
        """Whether the encoder groups by subject: enough clauses are nearest to the rest of their own parent's."""
        centred, parent = self.clauses - self.clauses.mean(0), np.unique(PARENT_OF, return_inverse=True)[1][SUBJECT_OF]
        centres = unit(sums_by(parent[::2], centred[::2], parent.max() + 1))
        return bool(np.mean((centred[1::2] @ centres.T).argmax(-1) == parent[1::2]) > _LEAST_SORTED)
