"""An analysis's topics while they are being edited. Nothing here changes the analysis."""

from collections.abc import Collection, Sequence

import numpy as np

from hintjax.analysis.mentions import NO_TOPIC, Mentions
from hintjax.analysis.records import Heading
from hintjax.analysis.result import Analysis
from hintjax.analysis.topics.coder import Coder
from hintjax.analysis.topics.find.library import in_general
from hintjax.analysis.topics.headings import head_topics
from hintjax.analysis.topics.rules import TopicMap
from hintjax.analysis.topics.steps import Check, Edits, Rule, Step, at_both_levels, heading_of, no_edits, parents_of
from hintjax.data.wording import counted, listed, quoted
from hintjax.errors import InputError


class Draft:
    """Gathers one step of edits.

    Attributes:
        can_sort: Whether the model gives clauses topics.
        edits: The steps before this one.
        headings: The topics and sub-topics that there are now, by id.
        parents: The topic of each sub-topic.
        next_id: What the next new topic will be called. An id is never used for two topics.
        said: What the step did, which is kept with it.
        offers: What else to tell the user. It quotes their table, and is not kept.
        changed: The ids whose words must be found again.
    """

    def __init__(self, analysis: Analysis, coder: Coder | None) -> None:
        self.can_sort = coder is not None
        self._stored, self._coder, topics = analysis.mentions, coder, analysis.topics or []
        self.edits: Edits = analysis.edits or no_edits(topics)
        self.headings = {topic["topic"]: heading_of(topic) for topic in at_both_levels(topics)}
        self.parents, self.next_id = parents_of(topics), self.edits["next_id"]
        self.rules: list[Rule] = []
        self.checks: list[Check] = []
        self.said: list[str] = []
        self.offers: list[str] = []
        self.changed: set[int] = set()
        self._coded = (0, dict(self.parents)), self._stored

    def step(self) -> Step | None:
        """None if nothing has changed."""
        if not self.said:
            return None
        if not self.headings:
            raise InputError("That would leave no topic. Keep at least one.")
        changed = self.changed & set(self.headings)
        for level in filter(None, (changed - set(self.parents), changed & set(self.parents))):
            for found in head_topics(self.coder, self.mentions("edited"), sorted(level), None):
                own = self.headings[found["topic"]]
                own["words"], own["paper_score"] = found["words"] or own["words"], found["paper_score"]
                own.pop("paper_words", None)  # they are the trained topic's
        return self._step() | ({"checks": self.checks} if self.checks else {})

    def known(self, topic: object) -> int:
        """The id of the topic or sub-topic that has this id or this name."""
        if isinstance(topic, str):
            if (found := self.named(topic)) is not None:
                return found
            names = listed((self.headings[top]["name"] for top in self.tops), 20)
            raise InputError(f"No topic is called {quoted(topic)}. The topics are {names}.")
        if isinstance(topic, int | np.integer) and not isinstance(topic, bool) and int(topic) in self.headings:
            return int(topic)
        now = self.successor(topic) if isinstance(topic, int) else topic
        fate = "" if now == topic else ": it is hidden" if now == NO_TOPIC else f": it was merged into {now}"
        raise InputError(f"There is no topic {topic!r}{fate}. The topics are {', '.join(map(str, self.tops))}.")

    def successor(self, topic: int) -> int:
        """The topic that this one was merged into, `NO_TOPIC` if it is hidden, or else itself."""
        for rule in self.earlier_rules + self.rules:
            if topic not in self.headings and "centres" not in rule and topic in rule["sources"]:
                topic = rule["targets"][0]
        return topic

    def named(self, name: str) -> int | None:
        """A topic comes before a sub-topic of the same name."""
        wanted = " ".join(name.split()).casefold()
        return next((n for n in (*self.tops, *self.parents) if self.headings[n]["name"].casefold() == wanted), None)

    @property
    def tops(self) -> list[int]:
        return [topic for topic in self.headings if topic not in self.parents]

    def subtopics(self, topic: int) -> list[int]:
        return [own for own in self.headings if self.parents.get(own) == topic]

    def leaves(self, *topics: int) -> list[int]:
        """The finest topics, which hold the clauses of these."""
        return [leaf for topic in topics for leaf in self.subtopics(topic) or [topic]]

    def new(self, name: str, parent: int | None = None) -> int:
        topic, self.next_id = self.next_id, self.next_id + 1
        self.headings[topic] = Heading(topic=topic, name=name, words=[], paper_score={})
        if parent is not None:
            self.parents[topic] = parent
        self.changed.add(topic)
        return topic

    def pour(self, sources: Sequence[int], target: int) -> None:
        """Gives the clauses of `sources` to a finest topic, or to none. A topic that is left with no sub-topic goes."""
        gone = list(dict.fromkeys([*sources, *self.leaves(*sources)]))
        parents = {self.parents.pop(topic) for topic in gone if topic in self.parents} - set(gone)
        self.changed |= parents
        gone += [parent for parent in parents if not self.subtopics(parent)]
        self.rules.append({"sources": gone, "targets": [target]})
        for topic in gone:
            del self.headings[topic]

    def file(self, leaves: Collection[int], topic: int, is_new: bool = False) -> None:
        """Makes these sub-topics of `topic`. What that held itself becomes its sub-topic "... in general"."""
        if not is_new:
            self.open(topic)
        earlier = {self.parents[leaf] for leaf in leaves if leaf in self.parents}
        self.parents |= dict.fromkeys(leaves, topic)
        self.changed |= {topic, *earlier}
        if emptied := [parent for parent in earlier if not self.subtopics(parent)]:
            self.pour(emptied, topic)

    def open(self, topic: int) -> None:
        """Readies a topic for sub-topics."""
        if not self.subtopics(topic):
            self.rules.append({"sources": [topic], "targets": [self.in_general(topic)]})

    def in_general(self, topic: int) -> int:
        """The sub-topic for what is said of the topic as a whole. It is made if there is none."""
        name = in_general(self.headings[topic]["name"])
        found = self.named(name)
        return found if found is not None and self.parents.get(found) == topic else self.new(self.free(name), topic)

    def free(self, name: str) -> str:
        """The name, with a number if another topic has it."""
        return name if self.named(name) is None else f"{name} ({self.next_id})"

    @property
    def earlier_rules(self) -> list[Rule]:
        return [rule for step in self.edits["steps"] for rule in step["rules"]]

    @property
    def coder(self) -> Coder:
        if self._coder is None:
            raise InputError("This model's topics belong to whole documents, so they can only be renamed or hidden.")
        return self._coder

    @property
    def topic_map(self) -> TopicMap:
        """Under the edits so far."""
        return self.coder.topics.under(self.edits | {"steps": [*self.edits["steps"], self._step()]})

    def mentions(self, verb: str) -> Mentions:
        """The training table under the edits so far."""
        topic_map = self.topic_map
        if self._stored is None:
            raise InputError(
                f"This model was saved without its training sentences, as release 0.1.0 did, so topics can be renamed "
                f"or hidden but not {verb}. Retrain it (`hintjax train --overwrite`) to get every edit."
            )
        state, mentions = self._coded
        if mentions is None or state != (len(self.rules), self.parents):
            mentions = self._stored.recoded(topic_map.code(self._stored.trained))
            self._coded = (len(self.rules), dict(self.parents)), mentions
        return mentions

    def title(self, topic: int) -> str:
        return f"{self._kind(topic)} {topic} ({quoted(self.headings[topic]['name'])})"

    def sized(self, topic: int) -> str:
        size = counted(len(self.mentions("counted").of(topic)), "clause")
        return f"{self._kind(topic)} {topic} ({quoted(self.headings[topic]['name'])}, {size})"

    def _kind(self, topic: int) -> str:
        return "sub-topic" if topic in self.parents else "topic"

    def _step(self) -> Step:
        topics = []
        for topic in self.tops:
            heading, subtopics = self.headings[topic], []
            for own in self.subtopics(topic):
                subtopic = self.headings[own] | {"general": heading.get("general", False)}
                subtopic.pop("subtopics", None)
                subtopic.pop("mixed", None)
                subtopics.append(subtopic)
            topics.append(heading | {"subtopics": subtopics} if self.can_sort else heading)
        return Step(rules=self.rules, topics=topics, said=self.said)


def tidy_name(name: object) -> str:
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"A topic's name must be some text, not {name!r}.")
    return " ".join(name.split())
