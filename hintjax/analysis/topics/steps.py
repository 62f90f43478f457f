"""The records of edits.json: the user's edits and checks, step by step."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from typing import NotRequired, TypedDict, cast

import numpy as np
from numpy.typing import DTypeLike

from hintjax.analysis.mentions import NO_TOPIC
from hintjax.analysis.records import Agreement, Correction, Heading, Topic


class Rule(TypedDict):
    """Moves clauses from the finest topics `sources` to the nearest of `targets`.

    Attributes:
        centres: A vector for each target, in `LEVELS`. Without them, all go to the one target.
        floor: A clause whose cosine with that centre is less stays where it is.
        contest: So does one that is nearer to the centre of the topic that it has, times this.
        yielding: Trained topics whose clauses go unless they are far from the centres.
        sharpness: The log-odds for a difference of one in cosine. Without it, the nearest takes all.
        lean: How much of its trained topic's centre is added to a clause's vector.
        heirs: For a codebook that replaces the topics: each old one that it names, with its new ids.
        seeds: For the same, a checksum of its examples.
    """

    sources: list[int]
    targets: list[int]
    centres: NotRequired[list[list[int]]]
    floor: NotRequired[float]
    contest: NotRequired[float]
    yielding: NotRequired[list[int]]
    sharpness: NotRequired[float]
    lean: NotRequired[float]
    heirs: NotRequired[list[tuple[int, list[int]]]]
    seeds: NotRequired[int]


class Seen(TypedDict):
    """What the model made of a checked clause, so that the clause still teaches where the table lacks it."""

    vector: str
    likeliest: list[int]
    chances: list[float]
    tones: list[float]


class Check(TypedDict):
    """A person's answer for the clauses with this `key`: the finest topics, and the tones, that fit. Empty is any."""

    key: int
    topics: list[int]
    tones: list[int]
    seen: NotRequired[Seen]


class Step(TypedDict):
    """One call of `edit`: its rules and then its checks, the topics that there are after it, and what it said.

    `random` has the checks so far that are a random sample of the table: each one's key, and how often it was drawn.
    """

    rules: list[Rule]
    topics: list[Heading]
    said: list[str]
    checks: NotRequired[list[Check]]
    random: NotRequired[list[tuple[int, int]]]


class Learned(TypedDict):
    """What the checks teach. It applies `after` so many rules, to the finest topics `leaves` under their `parents`."""

    after: int
    leaves: list[int]
    parents: list[int]
    topic_weights: str
    tone_weights: str


class Edits(TypedDict):
    """`trained` is topics.json as training wrote it, and `next_id` is above every id in use so far.

    The last three follow from the steps' checks. `corrections` are by a topic's id, and then by figure.
    """

    trained: list[Topic]
    steps: list[Step]
    next_id: int
    learned: NotRequired[Learned]
    agreement: NotRequired[Agreement]
    corrections: NotRequired[dict[str, dict[str, Correction]]]


def no_edits(trained: list[Topic]) -> Edits:
    return Edits(trained=trained, steps=[], next_id=len(list(at_both_levels(trained))))


def current_headings(edits: Edits) -> Sequence[Heading]:
    return edits["steps"][-1]["topics"] if edits["steps"] else edits["trained"]


def heading_of(topic: Heading) -> Heading:
    """A copy of the fields that are the same on any rows."""
    own = {key: value for key, value in topic.items() if key in Heading.__annotations__}
    if "subtopics" in topic:
        own["subtopics"] = list(map(heading_of, topic["subtopics"]))
    return cast(Heading, {"general": False} | own)


def at_both_levels(headings: Sequence[Heading]) -> Iterator[Heading]:
    """Each topic, followed by its sub-topics."""
    for heading in headings:
        yield heading
        yield from heading.get("subtopics", ())


def parents_of(headings: Sequence[Heading]) -> dict[int, int]:
    """The topic of each sub-topic."""
    return {one["topic"]: heading["topic"] for heading in headings for one in heading.get("subtopics", ())}


def finest(headings: Sequence[Heading]) -> list[Heading]:
    """The sub-topics, and the topics that have none. Only these hold clauses themselves."""
    return [one for heading in headings for one in heading.get("subtopics") or [heading]]


def with_names(topics: Sequence[Topic], names: Mapping[int, str]) -> list[Topic]:
    """Copies of the topics, in which each id at either level has its name of these."""
    named = [topic | {"name": names[topic["topic"]]} for topic in topics]
    return [one | {"subtopics": with_names(one["subtopics"], names)} if "subtopics" in one else one for one in named]


def standing_checks(steps: Sequence[Step]) -> dict[int, Check]:
    """The latest check of each clause by its key, with its topics as the later steps have left them."""
    checks: dict[int, Check] = {}
    for step in steps:
        for rule in step["rules"]:
            checks = {key: check | {"topics": _followed(rule, check["topics"])} for key, check in checks.items()}
        for check in step.get("checks", ()):
            earlier = checks.get(check["key"], check)
            kept = {"topics": check["topics"] or earlier["topics"], "tones": check["tones"] or earlier["tones"]}
            checks[check["key"]] = cast(Check, check | kept)
    return checks


def random_checks(steps: Sequence[Step]) -> dict[int, int]:
    """How often each check of the random sample was drawn, by its key."""
    return next((dict(step["random"]) for step in reversed(steps) if "random" in step), {})


def _followed(rule: Rule, topics: list[int]) -> list[int]:
    """An answer follows a merge, fits both halves of a split, and lapses with a codebook that drops its topic."""
    if "heirs" in rule:
        heirs, named = dict(rule["heirs"]), set(topics) - {NO_TOPIC}
        if not named or not named <= heirs.keys():
            return []
        return sorted({heir for topic in topics for heir in heirs.get(topic, [NO_TOPIC])})
    if "floor" in rule:
        return topics
    return sorted({now for topic in topics for now in (rule["targets"] if topic in rule["sources"] else [topic])})


def as_text(array: np.ndarray, dtype: DTypeLike) -> str:
    """An array as JSON can hold it in little room. Its shape is not kept."""
    return base64.b64encode(array.astype(dtype).tobytes()).decode()


def from_text(text: str, dtype: DTypeLike) -> np.ndarray:
    return np.frombuffer(base64.b64decode(text), dtype).astype(np.float32)
