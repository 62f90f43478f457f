"""The report's rows: a card for each document whose text fits, and the rest pooled by what the filters can ask."""

import collections
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from scipy import sparse

from hintjax.analysis.changes import populations
from hintjax.analysis.examples import checked_and_wrong
from hintjax.analysis.explanations import Explained
from hintjax.analysis.groups import LEAST, Grouping
from hintjax.analysis.mentions import NO_TOPIC, TONES, Mentions, Table
from hintjax.analysis.questions import answered
from hintjax.data import Label
from hintjax.data.targets import Target
from hintjax.report.page import cards
from hintjax.report.page.cards import Card, Mark
from hintjax.report.page.script_data import packed
from hintjax.report.page.views import in_words
from hintjax.text.masking import masked

MOST_TEXTS, MOST_BYTES = 10_000, 17_000_000
NO_LABEL = "(no label)"
_MOST_RATINGS, _BANDS = 12, 5
_EDITED = "topics", "tones", "asked"  # an example's record has them as they were before any edit
_QUOTABLE = 25, 160  # bytes, which suit every script better than characters do


class Rows(NamedTuple):
    """The documents as the script gets them.

    Attributes:
        cards: Those with text, in the table's order, and then the pools.
        members: A matrix of cards by documents, with 1 where the card stands for the document.
        labels: The values of the label's filter.
        unhappy: What the documents marked as unhappy are called, if there are such.
        unsure: How many documents the model is unsure of.
    """

    cards: list[Card]
    members: sparse.csc_array
    labels: list[str]
    unhappy: str | None
    unsure: int


def label_filter(target: Target, labels: Sequence[Label]) -> tuple[list[str], list[list[int]]]:
    """The values to filter by, and each document's places among them. Many different ratings fall into bands."""
    values, named = list(target.names), [label if isinstance(label, tuple) else (label,) for label in labels]
    if target.better and target.in_shares:
        values = [values[output] for output in np.argsort(target.better, kind="stable")]
    elif not target.in_shares:
        bands = _bands(np.array([label for label in labels if label is not None], np.float64))
        values = list(dict.fromkeys(bands.values()))
        named = [(bands.get(label),) for label in labels]  # type: ignore[arg-type]
    if not values or all(label is None for label in labels):
        return [], [[] for _ in labels]
    places: dict[object, int] = {value: place for place, value in enumerate([*values, None])}
    return values + [NO_LABEL] * (None in labels), [[places[name] for name in names] for names in named]


def _bands(ratings: Float[np.ndarray, " labelled"]) -> dict[float, str]:
    seen = np.unique(ratings)
    bands = np.array_split(seen, _BANDS) if len(seen) > _MOST_RATINGS else seen[:, None]
    names: dict[float, str] = {}
    for band in bands:
        name = f"{band[0]:,.10g}" if len(band) == 1 else f"{band[0]:,.10g} to {band[-1]:,.10g}"
        names |= dict.fromkeys(band.tolist(), name)
    return names


def page_rows(
    target: Target,
    documents: Table,
    groupings: Sequence[Grouping],
    examples: Mapping[int, Explained],
    mention_bytes: int,
) -> Rows:
    """`mention_bytes` is what the figures of one mention add to the page."""
    maker = _CardMaker(target, documents, groupings, examples)
    kept, size = {}, 0
    for number in maker.by_priority():
        card = maker.card(number)
        own = len(packed(card).encode()) + mention_bytes * len(card.get("topics", ()))
        if size + own <= MOST_BYTES:  # one huge text must not crowd out the rest
            kept[number], size = card, size + own
        if size > 0.99 * MOST_BYTES or len(kept) == MOST_TEXTS:
            break
    rows = [(kept[number], [number]) for number in sorted(kept)]
    pools = collections.defaultdict(list)
    for number in range(len(documents.ids)):
        if number not in kept:
            pools[repr(maker.filtered_by(number))].append(number)
    for _, members in sorted(pools.items()):
        rows.append(({**maker.filtered_by(members[0]), "count": len(members)}, members))
    return maker.rows(rows)


def total_rows(target: Target, documents: Table, groupings: Sequence[Grouping]) -> Rows:
    """A pool of everyone, then one for each label, question and group. None crosses two columns, so none is small."""
    maker = _CardMaker(target, documents, groupings, {})
    everyone = list(range(len(documents.ids)))
    nowhere: list[list[int]] = [[] for _ in groupings]
    by_label, by_question, by_group = (collections.defaultdict(list) for _ in range(3))
    for number in everyone:
        card = maker.filtered_by(number)
        for label in card["labels"]:
            by_label[label].append(number)
        for question in card.get("questions", ()):
            by_question[question].append(number)
        for facet, groups in enumerate(card["groups"]):
            for group in groups:
                by_group[facet, group].append(number)
    pools = [(Card(labels=[label]), own) for label, own in sorted(by_label.items()) if len(own) >= LEAST]
    pools += [(Card(questions=[one]), own) for one, own in sorted(by_question.items()) if len(own) >= LEAST]
    for (facet, group), own in sorted(by_group.items()):
        pools.append((Card(groups=[*nowhere[:facet], [group], *nowhere[facet + 1 :]]), own))
    blank = Card(labels=[], groups=nowhere)
    return maker.rows([(blank | card | {"count": len(own)}, own) for card, own in [(blank, everyone), *pools]])


class _CardMaker:
    def __init__(
        self,
        target: Target,
        documents: Table,
        groupings: Sequence[Grouping],
        examples: Mapping[int, Explained],
    ) -> None:
        self._target, self._documents, self._examples = target, documents, examples
        self._decimals, self._labels = cards.decimals_of(target), target.decode(documents.labels)
        self._label_values, self._label_places = label_filter(target, self._labels)
        self._groups = [grouping.members for grouping in groupings]
        self._checked, self._wrong = checked_and_wrong(documents)
        self._doubt = np.zeros(len(self._labels))
        if self._checked.any():
            self._doubt[self._checked] = target.doubt(
                documents.held_out[self._checked], documents.labels[self._checked]
            )
        self._said, self._unhappy, self._answered = documents.held_out, None, np.zeros((len(documents), 0), bool)
        marks = Mark.WRONG.value * self._wrong
        if isinstance(documents, Mentions):
            self._said = np.where(np.isnan(documents.held_out), documents.predictions, documents.held_out)
            self._starts = np.searchsorted(documents.document, np.arange(len(documents) + 1))
            self._tones = np.array([cards.SIGNS[tone] for tone in TONES])[documents.tone]
            self._finest = np.where(documents.subtopic == NO_TOPIC, documents.topic, documents.subtopic)
            sure = documents.trained.fit.clip(0, 1) + documents.tones.max(-1)
            self._merit, self._answered = 25 * sure.astype(np.float32), answered(documents)
            self._unhappy, members = populations(documents)[0]
            marks += Mark.UNHAPPY.value * members * (self._unhappy is not None)
        self._marks = (marks + Mark.UNSURE.value * (target.uncertainty(self._said) > cards.UNSURE_ABOVE)).tolist()

    def rows(self, pairs: list[tuple[Card, list[int]]]) -> Rows:
        """From each card and the documents that it stands for."""
        card = np.repeat(np.arange(len(pairs)), [len(own) for _, own in pairs])
        document = [number for _, own in pairs for number in own]
        members = sparse.csc_array((np.ones(len(card)), (card, document)), (len(pairs), len(self._labels)))
        unsure = sum(bool(marks & Mark.UNSURE) for marks in self._marks)
        return Rows([card for card, _ in pairs], members, self._label_values, self._unhappy, unsure)

    def by_priority(self) -> Iterator[int]:
        """The examples, the mistakes as far as half the room, and then the others by chance."""
        mistakes = np.flatnonzero(self._wrong)
        mistakes = mistakes[np.argsort(-self._doubt[mistakes], kind="stable")][: MOST_TEXTS // 2]
        others = np.random.default_rng(0).permutation(len(self._labels))
        return iter(dict.fromkeys([*self._examples, *mistakes.tolist(), *others.tolist()]))

    def filtered_by(self, number: int) -> Card:
        groups = [members[number].nonzero()[0].tolist() for members in self._groups]
        card: Card = {"labels": self._label_places[number], "groups": groups, "marks": self._marks[number]}
        return card | {"questions": own} if (own := self._answered[number].nonzero()[0].tolist()) else card

    def card(self, number: int) -> Card:
        documents, label = self._documents, self._labels[number]
        assert documents.texts is not None
        text = masked(documents.texts[number])
        card: Card = {"row": number + 1, "id": str(documents.ids[number]), **self.filtered_by(number)}
        if label is not None:
            card["label"] = cards.label_in_words(label)
        if self._checked[number]:
            card["doubt"] = round(float(self._doubt[number]), 3)
        if self._target.names and not np.isnan(self._said[number]).any():
            card["said"] = self._in_words(self._said, number)
        if isinstance(documents, Mentions):
            card |= self._by_mention(documents, number, text)
        elif number not in self._examples:
            card |= cards.text_card(text, [(0, len(text))])
        if (record := self._examples.get(number)) is not None:
            words = cards.explained_card(self._target, record | {"text": text}, label)
            card |= words | {field: card[field] for field in _EDITED if field in card}  # type: ignore[literal-required, typeddict-item]
            card["fitted"] = in_words(record, self._decimals)
        return card

    def _by_mention(self, mentions: Mentions, number: int, text: str) -> Card:
        own = slice(*self._starts[number : number + 2])
        card = cards.clauses_card(text, mentions.sentence_spans[own], mentions.spans[own])
        card["first"], card["topics"] = int(own.start), self._finest[own].tolist()
        clauses = [card["sentences"][sentence][start:end] for sentence, start, end in card["mentions"]]
        lengths = np.array([len(clause.encode(errors="replace")) for clause in clauses])
        awkward = (lengths < _QUOTABLE[0]) | (lengths > _QUOTABLE[1])
        card["merit"] = np.rint(self._merit[own] + 49 * ~awkward).astype(int).tolist()
        if mentions.has_tone:
            card["tones"] = self._tones[own].tolist()
        if mentions.questions:
            card["asked"] = mentions.question[own].tolist()
        if self._target.names:
            direction = cards.directions(self._target, mentions.scores[number])[0]
            parts, sentence_of = mentions.contribution[own], [sentence for sentence, _, _ in card["mentions"]]
            card["views"] = [cards.view_of(direction, mentions.base[number], parts, self._decimals, sentence_of)]
            card["fitted"] = self._in_words(mentions.predictions, number)
        return card

    def _in_words(self, predictions: Float[np.ndarray, "documents outputs"], number: int) -> str:
        return in_words(self._target.outcomes(predictions[number : number + 1])[0], self._decimals)
