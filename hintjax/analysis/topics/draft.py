"""An analysis's topics while they are being edited. Nothing here changes the analysis."""

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np
from jaxtyping import Float

from hintjax.analysis.mentions import NO_TOPIC, Mentions
from hintjax.analysis.records import Heading
from hintjax.analysis.result import Analysis
from hintjax.analysis.topics import sorting
from hintjax.analysis.topics.coder import Coder
from hintjax.analysis.topics.headings import head_topics
from hintjax.analysis.topics.rules import Edits, Rule, Step, TopicMap, heading_of
from hintjax.data.wording import counted, quoted
from hintjax.errors import InputError
from hintjax.text.vectors import unit

_LEAST_TO_SPLIT = 4  # different sentences


class Draft:
    """Gathers one step of edits.

    Attributes:
        can_sort: Whether the model gives sentences topics.
        edits: The steps before this one.
        headings: The topics that there are now, by id.
        next_id: What the next new topic will be called. An id is never used for two topics.
    """

    def __init__(self, analysis: Analysis, coder: Coder | None) -> None:
        self.can_sort = coder is not None
        self._stored, self._coder, topics = analysis.mentions, coder, analysis.topics or []
        self.edits = edits = analysis.edits or Edits(
            trained=topics, steps=[], next_id=sum(1 + len(one.get("subtopics", ())) for one in topics)
        )
        self.headings, self.next_id = {topic["topic"]: heading_of(topic) for topic in topics}, edits["next_id"]
        self._assigned = {} if self._stored is None else {0: self._stored}  # by the number of this step's rules
        self._earlier = [rule for step in edits["steps"] for rule in step["rules"]]
        self._rules: list[Rule] = []
        self._said: list[str] = []
        self._changed: set[int] = set()

    def step(self) -> Step | None:
        """None if nothing has changed."""
        if not self._said:
            return None
        if not self.headings:
            raise InputError("That would leave no topic. Keep at least one.")
        if changed := sorted(self._changed & set(self.headings)):
            for found in head_topics(self.coder, self._mentions("edited"), changed, None):
                own = self.headings[found["topic"]]
                own["words"] = found["words"] or own["words"]
                own["paper_score"] = found["paper_score"]
                own.pop("paper_words", None)  # they are the trained topic's
        return {"rules": self._rules, "topics": list(self.headings.values()), "said": self._said}

    def known(self, topic: object) -> int:
        """The id, if it is a topic's."""
        if isinstance(topic, int | np.integer) and not isinstance(topic, bool) and int(topic) in self.headings:
            return int(topic)
        now = self.successor(topic) if isinstance(topic, int) else topic
        fate = "" if now == topic else ": it is hidden" if now == NO_TOPIC else f": it was merged into {now}"
        raise InputError(f"There is no topic {topic!r}{fate}. The topics are {', '.join(map(str, self.headings))}.")

    def successor(self, topic: int) -> int:
        """The topic that this one was merged into, `NO_TOPIC` if it is hidden, or else itself."""
        for rule in self._earlier + self._rules:
            if "centres" not in rule and topic in rule["sources"]:
                topic = rule["targets"][0]
        return topic

    def named(self, name: str) -> int | None:
        same = (topic for topic, heading in self.headings.items() if heading["name"].casefold() == name.casefold())
        return next(same, None)

    def topics_of(self, texts: Sequence[str]) -> list[set[int]]:
        """The topics that the sentences of each text would have."""
        found: list[set[int]] = [set() for _ in texts]
        if any(self.coder.segment(text).words for text in texts):
            sentences, numbers = self.coder.place(texts)
            for number, topic in zip(numbers, self._map.code(sentences).topic.tolist(), strict=True):
                found[number].add(topic)
        return found

    def rename(self, names: Mapping[int, str]) -> None:
        """All at once, so that two topics can exchange names."""
        wanted = {self.known(topic): _checked(name) for topic, name in names.items()}
        wanted = {topic: name for topic, name in wanted.items() if name != self.headings[topic]["name"]}
        for topic, name in wanted.items():
            self._said.append(f"Renamed {self._title(topic)} to {quoted(name)}.")
            self.headings[topic]["name"] = name
        for topic, name in wanted.items():
            if same := [n for n, other in self.headings.items() if other["name"].casefold() == name.casefold()][1:]:
                first = self.named(name)
                raise InputError(
                    f"Topic {topic} cannot be called {quoted(name)}, since {first} and {same[0]} would have one name. "
                    f"Choose another, or join them with --merge={first},{same[0]}."
                )

    def merge(self, topics: Sequence[int]) -> None:
        """The first keeps its id and its name."""
        ids = list(dict.fromkeys(map(self.known, topics)))
        if len(ids) < 2:
            raise InputError("A merge needs two or more different topics, as in --merge=3,7.")
        self._mentions("merged")
        kept, *others = ids
        self._said.append(f"Merged {' and '.join(map(self._title, others))} into {self._title(kept)}.")
        self.headings[kept]["general"] = all(self.headings[topic].get("general") for topic in ids)
        self._move(others, kept)
        self._changed.add(kept)

    def hide(self, topic: int) -> None:
        self._said.append(f"Hid {self._title(self.known(topic))}. Its sentences now have no topic.")
        self._move([self.known(topic)], NO_TOPIC)

    def split(self, topic: int) -> None:
        """The larger part keeps the id. Both are named anew."""
        topic, mentions = self.known(topic), self._mentions("split")
        vectors, title = mentions.trained.vectors[mentions.topic == topic], self._title(topic)
        if len({vector.tobytes() for vector in vectors}) < _LEAST_TO_SPLIT:
            raise InputError(f"{title.capitalize()} has too few different sentences to split.")
        whole = self.headings[topic]["name"]
        parts = [topic, self._new(whole)]
        self._rules.append(
            {"sources": [topic], "targets": parts, "centres": sorting.in_levels(sorting.halves(vectors))}
        )
        taken = [heading["name"] for other, heading in self.headings.items() if other not in parts]
        for heading in head_topics(self.coder, self._mentions("split"), parts, taken):
            self.headings[heading["topic"]] = heading | {"name": heading["name"] or f"{whole} ({heading['topic']})"}
        self._said.append(f"Split {title} into {' and '.join(map(self._sized, parts))}.")

    def add(self, name: str, examples: Sequence[str]) -> None:
        """Gathers the sentences that are nearer to the examples than to their topic. The name may be a topic's."""
        name, before = _checked(name), self._mentions("added").topic
        centres = sorting.in_levels(self._seed(name, examples)[None])
        existing = self.named(name)
        topic = self._new(name) if existing is None else existing
        sources = [NO_TOPIC, *(other for other in self.headings if other != topic)]
        self._rules.append(
            {"sources": sources, "targets": [topic], "centres": centres, "floor": sorting.FLOOR, "contest": True}
        )
        moved = int(np.sum(self._mentions("added").topic != before))
        self._changed.add(topic)
        if existing is not None:
            self._said.append(f"Moved {counted(moved, 'sentence')} like the examples to {self._title(topic)}.")
        elif moved:
            self._said.append(f"Added {self._sized(topic)}.")
        else:
            self._said.append(f"Added {self._title(topic)}. No training sentence is like it; those of new rows may be.")

    def replace(self, examples: Mapping[str, Sequence[str]]) -> None:
        """Sorts every sentence into these topics, which take the place of all the others, unless they have."""
        vectors, earlier = self._mentions("added").trained.vectors, list(self.headings)
        seeds = np.array([self._seed(_checked(name), own) for name, own in examples.items()])
        centres = sorting.in_levels(sorting.settled(seeds, vectors))
        is_in_place = any((rule["targets"], rule.get("centres")) == (earlier, centres) for rule in self._earlier)
        if is_in_place and [heading["name"] for heading in self.headings.values()] == list(examples):
            return
        topics = list(map(self._new, examples))
        self._rules.append(
            {"sources": [NO_TOPIC, *earlier], "targets": topics, "centres": centres, "floor": sorting.LOOSE_FLOOR}
        )
        self._move(earlier, NO_TOPIC)
        self._changed.update(topics)
        self._said.append(f"The codebook names no topic by its number, so it replaces the {len(earlier)} there were.")
        self._said += [f"Added {self._sized(topic)}." for topic in topics]

    @property
    def coder(self) -> Coder:
        if self._coder is None:
            raise InputError("This model's topics belong to whole documents, so they can only be renamed or hidden.")
        return self._coder

    @property
    def _map(self) -> TopicMap:
        return dataclasses.replace(self.coder.topics, rules=self._earlier + self._rules)

    def _mentions(self, verb: str) -> Mentions:
        """The training table under the edits so far."""
        topic_map = self._map
        if self._stored is None:
            raise InputError(
                f"This model was saved without its training sentences, as release 0.1.0 did, so topics can be renamed "
                f"or hidden but not {verb}. Retrain it (`hintjax train --overwrite`) to get every edit."
            )
        if len(self._rules) not in self._assigned:
            self._assigned[len(self._rules)] = self._stored.recoded(topic_map.code(self._stored.trained))
        return self._assigned[len(self._rules)]

    def _seed(self, name: str, examples: Sequence[str]) -> Float[np.ndarray, " width"]:
        """The name counts as one more example."""
        vectors = self.coder.embed([*examples, name])
        if not (vectors[:-1] if examples else vectors).any():
            raise InputError(f"The model knows no word of the examples for {quoted(name)}. Give some from the data.")
        return unit(vectors.sum(0))

    def _new(self, name: str) -> int:
        topic, self.next_id = self.next_id, self.next_id + 1
        self.headings[topic] = Heading(topic=topic, name=name, words=[], paper_score={})
        return topic

    def _move(self, sources: list[int], target: int) -> None:
        self._rules.append({"sources": sources, "targets": [target]})
        for topic in sources:
            del self.headings[topic]

    def _title(self, topic: int) -> str:
        return f"topic {topic} ({quoted(self.headings[topic]['name'])})"

    def _sized(self, topic: int) -> str:
        size = counted(int(np.sum(self._mentions("counted").topic == topic)), "sentence")
        return f"topic {topic} ({quoted(self.headings[topic]['name'])}, {size})"


def _checked(name: object) -> str:
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"A topic's name must be some text, not {name!r}.")
    return " ".join(name.split())
