"""The edits that gather clauses by examples: one more topic, or a codebook in place of them all."""

import dataclasses
import re
import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from hintjax.analysis.mentions import NO_TOPIC, Codes, Mentions
from hintjax.analysis.topics.edit.draft import Draft, tidy_name
from hintjax.analysis.topics.find.library import GENERAL
from hintjax.analysis.topics.find.space import SHARPNESS
from hintjax.analysis.topics.quotations import quotations, typicality
from hintjax.analysis.topics.rules import LEVELS, in_levels
from hintjax.analysis.topics.steps import Rule, standing_checks
from hintjax.data.wording import counted, quoted
from hintjax.errors import InputError
from hintjax.text.vectors import unit

_FLOOR = 0.35  # the least cosine with a theme's centre at which a clause goes to it
_LEAN = 0.5  # a clause is judged with its kind, so that a topic's far edge goes where its middle does
_CODEBOOK_SHARPNESS = 15.0  # a few examples place a theme less surely than a cluster does, and costs go by the chances
_CONTEST = 0.75  # of a clause's cosine with its own topic. With less, "Bed bugs" would take every bed
_CLAIMED = 0.68  # the cosine with an example at which a whole trained topic is what the user means
_ADAPTING, _ADAPTING_ONE = 0.35, 0.15  # how far a centre moves from its examples to the clauses that they draw
_EXAMPLES_WORTH = 5.0  # in clauses, so that a centre that draws hardly any stays where it is
_SAMPLE = 20_000
_LEFT_OUT, _LEAST_OFFERED, _MOST_OFFERED = 0.6, 0.02, 5
_VERDICTS = re.compile(r"(general|overall)( (opinion|comment|impression|feedback|experience|satisfaction|verdict)s?)?")
_CATCH_ALL = re.compile(r"others?( \w+)?|misc\w*")


class Theme(NamedTuple):
    """A topic of a codebook. Its description is one of its `examples`."""

    name: str
    examples: Sequence[str]
    parent: str = ""


def add(draft: Draft, theme: Theme) -> None:
    """Gathers the clauses that are like the examples. Under the name of a topic that exists, they join it."""
    name, before = tidy_name(theme.name), draft.mentions("added")
    (examples,), existing = _embedded(draft, [theme]), draft.named(name)
    topic = _placed(draft, theme._replace(name=name)) if existing is None else existing
    leaf = draft.in_general(topic) if draft.subtopics(topic) else topic
    trained, seed = draft.coder.topics, unit(examples.sum(0))
    likeness = (trained.trained @ np.vstack([examples, seed]).T).max(-1)
    is_claimed = (likeness > _CLAIMED) & ~np.isin(trained.parent[:-1], list(trained.general))
    sources = [NO_TOPIC, *(other for other in draft.leaves(*draft.tops) if other not in draft.leaves(topic))]
    rule = Rule(sources=sources, targets=[leaf], floor=_FLOOR, contest=_CONTEST, sharpness=SHARPNESS)
    rule["yielding"] = np.flatnonzero(is_claimed).tolist()
    draft.rules.append(_adapted(draft, rule, seed[None], _ADAPTING_ONE))
    moved = len(np.setdiff1d(draft.mentions("added").of(topic), before.of(topic)))
    draft.changed |= {topic, leaf}
    if existing is not None:
        draft.said.append(f"Moved {counted(moved, 'clause')} like the examples to {draft.title(topic)}.")
    elif moved:
        draft.said.append(f"Added {draft.sized(topic)}.")
    else:
        draft.said.append(f"Added {draft.title(topic)}. No clause of this table is like it; those of new rows may be.")


def replace(draft: Draft, themes: Sequence[Theme], floor: float | None = None) -> None:
    """Sorts every clause into these themes, or into none. They take the place of all the topics, unless they have."""
    before, earlier, old_leaves = draft.mentions("added"), draft.tops, draft.leaves(*draft.tops)
    parents = {theme.parent.casefold() for theme in themes}
    themes = sorted(themes, key=lambda theme: theme.name.casefold() in parents)  # a parent's own row comes last
    drawing = [theme for theme in themes if theme.examples or theme.name.casefold() not in parents]
    seeds = unit(np.array([own.sum(0) for own in _embedded(draft, drawing)]))
    said = f"The codebook of {counted(len(drawing), 'theme')} names none by its number, so it replaces the topics."
    if _is_in_place(draft, drawing, seeds):
        return
    old = {draft.headings[topic]["name"].casefold(): draft.leaves(topic) for topic in (*draft.parents, *earlier)}
    subjects = _subjects(draft, before)
    for topic in (*earlier, *draft.parents):
        draft.headings[topic]["name"] = ""  # so that the new ones find only each other by name
    targets = [_placed(draft, theme) for theme in drawing]
    floor = _FLOOR if floor is None else floor
    rule = Rule(
        sources=[NO_TOPIC, *old_leaves], targets=targets, floor=floor, lean=_LEAN, sharpness=_CODEBOOK_SHARPNESS
    )
    rule["heirs"] = _heirs(draft, old)
    draft.rules.append(_adapted(draft, rule, seeds, _ADAPTING) | {"seeds": _digest(seeds)})
    _file_leftovers(draft, earlier, targets)
    draft.said += [said, *(f"Added {draft.sized(topic)}." for topic in draft.headings)]
    draft.said += _lapsed(draft)
    draft.offers += _left_out(draft, subjects)


def _file_leftovers(draft: Draft, earlier: list[int], targets: list[int]) -> None:
    """What no theme drew has no topic, unless the codebook has a theme for verdicts, or one such as "Other"."""
    verdicts = [topic for topic in earlier if draft.headings[topic].get("general")]
    for kind, sources in (("general", verdicts), ("mixed", [topic for topic in earlier if topic not in verdicts])):
        homes = (leaf for leaf in targets if draft.headings[draft.parents.get(leaf, leaf)].get(kind))
        if sources:
            draft.pour(sources, next(homes, NO_TOPIC))


def _heirs(draft: Draft, old: Mapping[str, list[int]]) -> list[tuple[int, list[int]]]:
    """The old finest topics whose name, or failing that whose topic's name, is a new one's, each with its new ids."""
    heirs: dict[int, list[int]] = {}
    for name in sorted(old, key=lambda name: -len(old[name])):
        if (topic := draft.named(name)) is not None:
            heirs |= dict.fromkeys(old[name], draft.leaves(topic))
    return list(heirs.items())


def _embedded(draft: Draft, themes: Sequence[Theme]) -> list[Float[np.ndarray, "_examples width"]]:
    """For each theme, the vectors of its examples and of its name, which counts as one more."""
    vectors = draft.coder.embed([text for theme in themes for text in (*theme.examples, tidy_name(theme.name))])
    found = np.split(vectors, np.cumsum([len(theme.examples) + 1 for theme in themes]))[:-1]
    for theme, own in zip(themes, found, strict=True):
        if not (own[:-1] if theme.examples else own).any():
            name = quoted(theme.name)
            raise InputError(f"The model knows no word of the examples for {name}. Give some from the data.")
    return found


def _is_general(name: str) -> bool:
    return name == GENERAL or _VERDICTS.fullmatch(name.casefold()) is not None


def _placed(draft: Draft, theme: Theme) -> int:
    """The new finest topic for a theme. Its parent is made if need be, and a parent's own examples get a sub-topic."""
    if (own := draft.named(theme.name)) is not None and draft.subtopics(own):
        return draft.in_general(own)
    parent = draft.named(theme.parent) if theme.parent else None
    if parent is not None and parent in draft.parents:
        raise InputError(f"{quoted(theme.name)} cannot go under {draft.title(parent)}: there are only two levels.")
    if parent is not None:
        draft.open(parent)
    elif theme.parent:
        parent = draft.new(tidy_name(theme.parent))
    topic = draft.new(tidy_name(theme.name), parent)
    top = draft.headings[topic if parent is None else parent]
    top["general"] = top.get("general") or _is_general(top["name"])
    if _CATCH_ALL.fullmatch(top["name"].casefold()):
        top["mixed"] = True
    return topic


def _adapted(draft: Draft, rule: Rule, seeds: Float[np.ndarray, "targets width"], part: float) -> Rule:
    """The rule, with centres between the examples and the clauses that those draw."""
    codes = draft.mentions("added").trained
    step, topic_map = -(-len(codes.fit) // _SAMPLE), draft.topic_map
    trial = dataclasses.replace(topic_map, rules=[*topic_map.rules, rule | {"centres": in_levels(seeds)}])
    found = trial.sort(Codes(*(field[::step] for field in codes)))
    drawn = unit(found.chances[:, rule["targets"]].T @ found.vectors + _EXAMPLES_WORTH * seeds)
    return rule | {"centres": in_levels(unit((1 - part) * seeds + part * drawn))}


def _is_in_place(draft: Draft, themes: Sequence[Theme], seeds: Float[np.ndarray, "themes width"]) -> bool:
    """Whether this very codebook made the topics that there are."""
    leaves = sorted(draft.leaves(*draft.tops))
    if not any((rule["targets"], rule.get("seeds")) == (leaves, _digest(seeds)) for rule in draft.earlier_rules):
        return False
    tops = [draft.headings[draft.parents.get(leaf, leaf)]["name"] for leaf in leaves]
    return tops == [theme.parent or theme.name for theme in themes]


def _digest(seeds: Float[np.ndarray, "themes width"]) -> int:
    return zlib.crc32(np.rint(seeds * LEVELS).astype(np.int8).tobytes())


def _subjects(draft: Draft, mentions: Mentions) -> list[tuple[str, list[tuple[str, np.ndarray]], np.ndarray]]:
    """Each topic that is a subject: its name, its sub-topics' names and clauses, and its own clauses."""
    found = []
    for topic in draft.tops:
        if not draft.headings[topic].get("general"):
            parts = [(draft.headings[own]["name"], mentions.of(own)) for own in draft.subtopics(topic)]
            name = "" if draft.headings[topic].get("mixed") else draft.headings[topic]["name"]
            found.append((name, parts, mentions.of(topic)))
    return found


def _left_out(draft: Draft, subjects: Sequence[tuple[str, list[tuple[str, np.ndarray]], np.ndarray]]) -> list[str]:
    """Offers the table's own subjects whose clauses mostly fit no theme."""
    mentions, offers = draft.mentions("added"), []
    is_out = np.isin(mentions.topic, [NO_TOPIC, *(top for top in draft.tops if draft.headings[top].get("mixed"))])
    for name, parts, clauses in subjects:
        is_whole = name and is_out[clauses].sum() > _LEFT_OUT * len(clauses)
        for own_name, own in [(name, clauses)] if is_whole else parts:
            out = own[is_out[own]]
            documents = len(np.unique(mentions.document[out]))
            if len(out) > _LEFT_OUT * len(own) and documents >= max(_LEAST_OFFERED * len(mentions), 3):
                offers.append((documents, own_name, quotations(mentions, out, typicality(mentions, out), 3)))
    said = [f"{np.mean(is_out[~mentions.trained.set_aside]):.0%} of the clauses fit no theme."]
    for documents, name, examples in sorted(offers, reverse=True)[:_MOST_OFFERED]:
        such_as = f", such as {' and '.join(map(quoted, examples[:2]))}" if examples else ""
        said.append(f"A subject that you could add: {quoted(name)}, in {counted(documents, 'document')}{such_as}.")
    return said


def _lapsed(draft: Draft) -> list[str]:
    before, now = standing_checks(draft.edits["steps"]), draft.topic_map.checks
    count = sum(bool(check["topics"]) and not now[key]["topics"] for key, check in before.items())
    return [f"The answers of {counted(count, 'check')} are for topics that it drops, and no longer apply."] * bool(
        count
    )
