"""The edits that rearrange the topics: rename, merge, move, hide and split. All work at both levels."""

from collections.abc import Mapping, Sequence

import numpy as np
from jaxtyping import Float

from hintjax.analysis.mentions import NO_TOPIC
from hintjax.analysis.topics.edit.draft import Draft, tidy_name
from hintjax.analysis.topics.find.library import in_general
from hintjax.analysis.topics.headings import head_topics
from hintjax.analysis.topics.rules import in_levels
from hintjax.data.wording import quoted
from hintjax.errors import InputError
from hintjax.text.vectors import unit

Named = int | str
"""A topic or a sub-topic, by its id or by its name."""

_LEAST_TO_SPLIT = 4  # different clauses
_SAMPLE = 20_000


def rename(draft: Draft, names: Mapping[Named, str]) -> None:
    """All at once, so that two topics can exchange names. "... in general" follows its topic."""
    headings = draft.headings
    wanted = {draft.known(topic): tidy_name(name) for topic, name in names.items()}
    wanted = {topic: name for topic, name in wanted.items() if name != headings[topic]["name"]}
    draft.said += [f"Renamed {draft.title(topic)} to {quoted(name)}." for topic, name in wanted.items()]
    for topic, name in list(wanted.items()):
        for own in draft.subtopics(topic):
            if headings[own]["name"] == in_general(headings[topic]["name"]):
                wanted.setdefault(own, in_general(name))
    for topic, name in wanted.items():
        headings[topic]["name"] = name
    for topic, name in wanted.items():
        same = [other for other in headings if headings[other]["name"].casefold() == name.casefold()]
        rivals = [other for other in same if other != topic and draft.parents.get(other) != topic]
        if rivals:
            first, second = sorted((topic, rivals[0]))
            raise InputError(
                f"Topic {topic} cannot be called {quoted(name)}, since {first} and {second} would have one name. "
                f"Choose another, or join them with --merge={first},{second}."
            )


def merge(draft: Draft, topics: Sequence[Named]) -> None:
    """The first keeps its id and its name. Where topics have sub-topics, it keeps them all."""
    ids = list(dict.fromkeys(map(draft.known, topics)))
    if len(ids) < 2:
        raise InputError("A merge needs two or more different topics, as in --merge=3,7.")
    draft.mentions("merged")
    kept, *others = ids
    for topic in ids:
        if (parent := draft.parents.get(topic)) in ids:
            raise InputError(f"The {draft.title(topic)} is already part of {draft.title(parent)}.")
    draft.said.append(f"Merged {' and '.join(map(draft.title, others))} into {draft.title(kept)}.")
    for kind in ("general", "mixed"):
        draft.headings[kept][kind] = all(draft.headings[topic].get(kind) for topic in ids)
    if kept in draft.parents or not any(map(draft.subtopics, ids)):
        draft.pour(others, kept)
        draft.changed |= {kept, draft.parents.get(kept, kept)}
    else:
        draft.file(draft.leaves(*others), kept)


def move(draft: Draft, subtopic: Named, topic: Named) -> None:
    """Files a sub-topic under another topic. Under itself, it becomes a topic of its own."""
    subtopic, topic = draft.known(subtopic), draft.known(topic)
    if draft.subtopics(subtopic):
        raise InputError(f"The {draft.title(subtopic)} has sub-topics. Move those, or merge it into the other topic.")
    if topic != subtopic and topic in draft.parents:
        raise InputError(f"Nothing can go under {draft.title(topic)}: there are two levels. Name a topic, or merge.")
    if draft.parents.get(subtopic, subtopic) == topic:
        return
    draft.mentions("moved")
    if topic == subtopic:
        draft.said.append(f"Made {draft.title(subtopic)} a topic of its own.")
        _promote(draft, subtopic)
    else:
        draft.said.append(f"Moved {draft.title(subtopic)} under {draft.title(topic)}.")
        draft.file([subtopic], topic)


def hide(draft: Draft, topic: Named) -> None:
    topic = draft.known(topic)
    draft.said.append(f"Hid {draft.title(topic)}. Its clauses now have no topic.")
    draft.pour([topic], NO_TOPIC)


def split(draft: Draft, topic: Named) -> None:
    """The larger part keeps the id. A topic's sub-topics are shared out whole; a finest topic is cut by its clauses."""
    topic = draft.known(topic)
    leaves, title = draft.leaves(topic), draft.title(topic)
    parts = _share_out(draft, topic, leaves) if len(leaves) > 1 else _cut(draft, leaves[0])
    draft.said.append(f"Split {title} into {' and '.join(map(draft.sized, parts))}.")


def _promote(draft: Draft, subtopic: int) -> None:
    parent = draft.parents.pop(subtopic)
    draft.changed.add(parent)
    if not draft.subtopics(parent):
        draft.pour([parent], subtopic)


def _share_out(draft: Draft, topic: int, leaves: list[int]) -> list[int]:
    mentions = draft.mentions("split")
    sums = np.array([mentions.trained.vectors[mentions.of(leaf)].sum(0, np.float32) for leaf in leaves])
    smaller = (sums @ _halves(draft, topic).T).argmax(-1) == 1
    if smaller.all() or not smaller.any():
        smaller = np.arange(len(leaves)) == np.argmin(unit(sums) @ sums.sum(0))
    leaving = [leaf for leaf, goes in zip(leaves, smaller, strict=True) if goes]
    if len(leaving) == 1:
        _promote(draft, leaving[0])
        return [topic, leaving[0]]
    other = draft.new(draft.free(draft.headings[topic]["name"]))
    draft.parents |= dict.fromkeys(leaving, other)
    draft.changed.add(topic)
    _name_anew(draft, [other], draft.headings[topic]["name"])
    return [topic, other]


def _cut(draft: Draft, leaf: int) -> list[int]:
    centres, whole = in_levels(_halves(draft, leaf)), draft.headings[leaf]["name"]
    parts = [leaf, draft.new(whole, draft.parents.get(leaf))]
    draft.rules.append({"sources": [leaf], "targets": parts, "centres": centres})
    _name_anew(draft, parts, whole)
    return parts


def _name_anew(draft: Draft, topics: list[int], whole: str) -> None:
    taken = [heading["name"] for other, heading in draft.headings.items() if other not in topics]
    for heading in head_topics(draft.coder, draft.mentions("split"), topics, taken):
        draft.headings[heading["topic"]] = heading | {"name": heading["name"] or f"{whole} ({heading['topic']})"}


def _halves(draft: Draft, topic: int) -> Float[np.ndarray, "2 width"]:
    """The centres of two clusters of its clauses, the larger first."""
    from sklearn.cluster import KMeans  # slow to import

    mentions = draft.mentions("split")
    vectors = mentions.trained.vectors[mentions.of(topic)]
    if len({vector.tobytes() for vector in vectors}) < _LEAST_TO_SPLIT:
        raise InputError(f"The {draft.title(topic)} has too few different clauses to split.")
    found = KMeans(2, n_init=5, random_state=0).fit(unit(vectors[:: -(-len(vectors) // _SAMPLE)]))
    return unit(found.cluster_centers_[np.argsort(-np.bincount(found.labels_, minlength=2), kind="stable")])
