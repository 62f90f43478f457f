"""The page that `explain` writes: every row word by word, with the wrong ones marked."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hintjax.analysis.explanations import Explained
from hintjax.analysis.records import Topic
from hintjax.data import Label, Row
from hintjax.data.columns.labels import match_labels
from hintjax.data.targets import Target
from hintjax.report.page import cards
from hintjax.report.page.cards import Card, Mark
from hintjax.report.page.render import card_settings, render
from hintjax.report.page.script_data import PageData
from hintjax.report.page.topic_data import named_topics
from hintjax.report.page.views import in_words


class Verdict(NamedTuple):
    """`wrong` and `doubt` are None for a row with no label, or with one that the model does not know."""

    wrong: bool | None
    doubt: float | None
    unsure: bool


def verdict(target: Target, record: Explained, label: Label) -> Verdict:
    values = [record["rating"]] if "rating" in record else list(record.get("probabilities", {}).values())
    predictions = np.array([values], np.float64)
    unsure = bool(target.uncertainty(predictions)[0] > cards.UNSURE_ABOVE)
    labels = target.encode([match_labels(label, target.names)])
    if not target.labelled(labels)[0]:
        return Verdict(None, None, unsure)
    return Verdict(not target.right(predictions, labels)[0], float(target.doubt(predictions, labels)[0]), unsure)


def explanations_page(
    target: Target, explained: Iterable[tuple[Row, Explained]], topics: Sequence[Topic] | None, source: str = ""
) -> Iterator[str]:
    data = card_settings(target) | PageData(label="label", labels=list(target.names) if target.in_shares else [])
    data["topics"] = named_topics(topics or ())
    made = (_card(target, number, row.label, record) for number, (row, record) in enumerate(explained, 1))
    return render("explanations.html", source=source, data=data, cards=made)


def _card(target: Target, number: int, label: Label, record: Explained) -> Card:
    known, found = match_labels(label, target.names), verdict(target, record, label)
    card: Card = {"row": number, "id": str(record["id"]), **cards.explained_card(target, record, known)}
    card["marks"] = Mark.WRONG.value * bool(found.wrong) + Mark.UNSURE.value * found.unsure
    given = known if isinstance(known, tuple) else (known,)
    card["labels"] = [place for place, name in enumerate(target.names) if name in given]
    if target.names:
        card["said"] = card["fitted"] = in_words(record, cards.decimals_of(target))
    if label is not None:
        card["label"] = cards.label_in_words(label if known is None else known)
    if found.doubt is not None:
        card["doubt"] = round(found.doubt, 3)
    elif label is not None:
        card["warnings"] = [*record["warnings"], "The model does not know this label, so the row is not judged."]
    if "topics" in record:
        card |= Card(main=record["main_topic"], contrast=record["contrast_topic"])
    return card
