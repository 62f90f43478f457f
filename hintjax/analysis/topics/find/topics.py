"""Finds a table's topics and sub-topics. docs/topics.md gives the reason for each step."""

import dataclasses
import functools
import json
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from jaxtyping import Float, Int

from hintjax.analysis.topics.find.library import GENERAL, IS_SUBJECT, NOTHING, SUBJECTS, Library, Subject, in_general
from hintjax.analysis.topics.find.names import Embed, find_names, written_as_names
from hintjax.analysis.topics.find.parents import OTHER, Parent, group
from hintjax.analysis.topics.find.space import TopicSpace, draw, least_usual, origin_of, subjects_of
from hintjax.analysis.topics.find.starts import borne_out, far_fetched, own_starts, settled
from hintjax.analysis.topics.rules import TopicMap
from hintjax.text.documents import Documents
from hintjax.text.spool import Vectors
from hintjax.text.vectors import sums_by, unit
from hintjax.text.vocabulary import Vocabulary

_SAMPLE_WORDS, _ANCHORS, _CALIBRATING_WORDS = 300_000, 4_000, 50_000
_WHOLE_SUBJECT = 0.6  # the cosine with the table's mean at which a cluster of its own is about the whole subject
_NO_SUBJECT = 0.55  # and that with verdicts, routes or dates at which it is more of those
_SAME_SUBJECT, _OWN_GAIN = 0.7, 0.004  # a smaller cluster of the table's own would make no steady topic
_SAME_COUNTED, _COUNTED_GAIN = 0.9, 0.0015  # finer, where the leaves are then joined into a given number
_LEAST_VERDICTS = 0.02
_OWN = Subject("", "", ())
_VERDICT, _NOTHING = Subject(GENERAL, GENERAL, ()), Subject(NOTHING, NOTHING, ())


@dataclasses.dataclass(frozen=True, eq=False)
class Found:
    """Topics and their leaves, each the largest first. A topic with one leaf has no sub-topics, and that leaf's name.

    Attributes:
        parent: Each leaf's topic.
        names, leaf_names: None where a phrase of the clauses must be found.
    """

    space: TopicSpace
    parent: Int[np.ndarray, " leaves"]
    names: list[str | None]
    leaf_names: list[str | None]

    @functools.cached_property
    def leaf_ids(self) -> Int[np.ndarray, " leaves"]:
        """Topics are numbered first, and then sub-topics. A topic's only leaf is that topic."""
        is_subtopic = np.bincount(self.parent)[self.parent] > 1
        return np.where(is_subtopic, len(self.names) + np.cumsum(is_subtopic) - 1, self.parent)

    @functools.cached_property
    def topic_map(self) -> TopicMap:
        ids, centres = self.leaf_ids.tolist(), self.space.centres
        parents = {leaf: topic for leaf, topic in zip(ids, self.parent.tolist(), strict=True) if leaf != topic}
        trained = np.concatenate(
            [sums_by(self.parent, centres, len(self.names)), centres[self.leaf_ids != self.parent]]
        )
        names = dict(zip(ids, self.leaf_names, strict=True)) | dict(enumerate(self.names))
        general, mixed = (frozenset(n for n, name in enumerate(self.names) if name == one) for one in (GENERAL, OTHER))
        named = {topic: name for topic, name in names.items() if name}
        return TopicMap(unit(trained), parents, general=general, mixed=mixed, names=named)

    def arrays(self) -> dict[str, Any]:
        names = np.frombuffer(json.dumps([self.names, self.leaf_names]).encode(), np.uint8)
        return self.space._asdict() | {"parent": self.parent, "names": names}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Found":
        space = TopicSpace(*(np.asarray(arrays[name]) for name in TopicSpace._fields))
        return cls(space, np.asarray(arrays["parent"]), *json.loads(np.asarray(arrays["names"]).tobytes()))


def find_topics(
    vectors: Vectors,
    documents: Documents,
    vocabulary: Vocabulary,
    texts: Sequence[str],
    columns: Mapping[str, list[Any]],
    library_vectors: Float[np.ndarray, "library width"],
    embed: Embed,
    count: int | None,
    seed: int,
    english: bool,
) -> Found:
    """Returns the topics of a bounded sample of the documents, which must hold a clause.

    Args:
        vectors: The topic encoder's, as `embed` gives them for any texts, and as `library_vectors` has for `LIBRARY`.
        documents: With the clauses as their sentences.
        texts: Each document's.
        columns: The table's other columns, which help to tell which words are names.
        count: The number of topics, or None for one that follows the data.
        english: Whether the library's names are in the texts' language.
    """
    chosen, library = _sample(documents, texts, seed), Library.of(library_vectors)
    vectors, documents = unit(vectors[documents.sentences_of(chosen)]), documents.select(chosen)
    candidates = written_as_names([texts[number] for number in chosen], columns)
    names = find_names(vectors, documents, vocabulary, candidates, (library.names, library.nouns), embed)
    vectors = vectors - names.within(documents)
    distinct = np.sort(np.unique(documents.as_sentences().copies(), return_index=True)[1])
    origin = origin_of(vectors[distinct])
    every = subjects_of(vectors, origin, library.tone)

    points, subjects = _points(every[distinct], library, count)
    leaf_of, leaves = _leaves(subjects)
    drawn = sums_by(leaf_of, draw(every, points).T, len(leaves))
    homes = [leaf.parent or None for leaf in leaves]
    parents = group(homes, drawn @ (every - every.mean(0)), drawn.mean(1) + 1e-9, count)

    order = [leaf for parent in parents for leaf in parent.leaves]
    leaf_of = np.append(np.argsort(order), -1)[leaf_of]
    space = TopicSpace(*names, origin, library.tone, points, leaf_of, *_usual(every, documents))
    return _named(space, parents, leaves, english)


def kept_topics(found: Found, vectors: Vectors, documents: Documents, texts: Sequence[str]) -> Found:
    """Returns an earlier table's topics as they are, with these documents as what is familiar."""
    chosen = _sample(documents, texts, 0)
    seen = found.space.look(vectors[documents.sentences_of(chosen)], documents.select(chosen))
    anchors, usual = _usual(seen, documents.select(chosen))
    return dataclasses.replace(found, space=found.space._replace(anchors=anchors, usual=usual))


def _usual(
    seen: Float[np.ndarray, "clauses width"], documents: Documents
) -> tuple[Float[np.ndarray, "anchors width"], Float[np.ndarray, ""]]:
    """A space's `anchors` and `usual`."""
    anchors = seen[np.sort(np.unique(documents.as_sentences().copies(), return_index=True)[1])[:_ANCHORS]]
    some = documents.select(next(documents.pieces_of(_CALIBRATING_WORDS)))
    return anchors, least_usual(seen[: some.document_starts[-1]], some, anchors)


def _sample(documents: Documents, texts: Sequence[str], seed: int) -> Int[np.ndarray, " chosen"]:
    """Documents in the order of a hash of their text, so that neither sorting nor new rows reshuffle the sample."""
    order = np.argsort([zlib.crc32(f"{text}{seed}".encode(errors="replace")) for text in texts], kind="stable")
    order = order[documents.sentence_counts[order] > 0]
    return order[: np.searchsorted(np.cumsum(documents.word_counts[order]), _SAMPLE_WORDS) + 1]


def _points(
    seen: Float[np.ndarray, "clauses width"], library: Library, count: int | None
) -> tuple[Float[np.ndarray, "points width"], list[Subject]]:
    """The centres, and what each stands for. At least one stands for a topic."""
    accepted = borne_out(seen, library.starts) if library.is_understood else np.zeros(0, int)
    starts = library.starts[accepted]
    is_own = far_fetched(seen, starts, accepted)
    starts[is_own] = unit(draw(seen, settled(seen, starts))[:, is_own].T @ seen)
    known, kinds = (
        settled(seen, starts),
        [_OWN if own else SUBJECTS[n] for n, own in zip(accepted, is_own, strict=True)],
    )
    own = own_starts(seen, known, _COUNTED_GAIN if count else _OWN_GAIN, (count or 1) - IS_SUBJECT[accepted].sum())
    drawn, mean = unit(draw(seen, known).T @ seen), unit(seen.mean(0))
    kinds += [_kind(point, drawn @ point, kinds, mean, _SAME_COUNTED if count else _SAME_SUBJECT) for point in own]
    points = settled(seen, np.concatenate([starts, own]))
    is_general = np.array([kind.parent == GENERAL for kind in kinds], bool)
    if count == 1 or draw(seen, points)[:, is_general].sum() < _LEAST_VERDICTS * len(seen):
        kinds = [_NOTHING if kind.parent == GENERAL else kind for kind in kinds]
    if all(kind.parent == NOTHING for kind in kinds):
        return unit(seen.mean(0))[None], [_OWN]
    return points, kinds


def _kind(point: np.ndarray, cosines: np.ndarray, kinds: list[Subject], mean: np.ndarray, same: float) -> Subject:
    """What a cluster of the table's own stands for: more of a known kind, the whole subject, or a new one."""
    if len(cosines):
        nearest = kinds[cosines.argmax()]
        if cosines.max() > (_NO_SUBJECT if nearest.parent in (GENERAL, NOTHING) else same):
            return nearest
        if point @ mean > _WHOLE_SUBJECT:
            return _VERDICT
    return _OWN


def _leaves(subjects: list[Subject]) -> tuple[Int[np.ndarray, " points"], list[Subject]]:
    """Each point's leaf, and the leaves. The verdicts share one."""
    leaf_of, leaves = [], []
    for subject in subjects:
        kind = _VERDICT if subject.parent == GENERAL else subject
        if kind is _OWN or (kind not in leaves and kind.parent != NOTHING):
            leaves.append(kind)
        leaf_of.append(-1 if kind.parent == NOTHING else len(leaves) - 1 - leaves[::-1].index(kind))
    return np.array(leaf_of), leaves


def _named(space: TopicSpace, parents: list[Parent], leaves: list[Subject], english: bool) -> Found:
    def shown(name: str | None) -> str | None:
        return name if name and (english or name in (GENERAL, OTHER)) else None

    def of_topic(name: str | None, own: list[int]) -> str | None:
        """One that is a single sub-topic goes by that one's name."""
        lone = leaves[own[0]]
        return name if len(own) > 1 else lone.parent if lone.name == in_general(lone.parent) else lone.name

    names = [shown(of_topic(*parent)) for parent in parents]
    leaf_names = [shown(leaves[leaf].name) for _, own in parents for leaf in own]
    parent = np.repeat(np.arange(len(parents)), [len(own) for _, own in parents])
    return Found(space, parent, names, leaf_names)
