"""What an analysis that release 0.2.0 or an earlier one stored lacks, and what it should not have held."""

import dataclasses
import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from hintjax.analysis.answers import clause_key
from hintjax.analysis.explanations import Explained, Mention
from hintjax.analysis.mentions import TONES, Codes, Mentions
from hintjax.analysis.result import Analysis
from hintjax.analysis.sides import tones_by_contribution
from hintjax.data.targets import Target
from hintjax.families.trained import TrainedModel
from hintjax.text.masking import private_words


def as_clauses(fields: dict[str, Any], target: Target) -> dict[str, Any]:
    """The fields of mentions.npz with one mention for each sentence, which has the topic and the tone that it had."""
    codes = Codes.certain(
        *(fields.pop(f"trained_{name}") for name in ("topic", "largest_z", "fit", "vectors", "scores"))
    )
    codes = codes._replace(tones=tones_by_contribution(target, fields["contribution"], codes.scores))
    if texts := fields["texts"]:
        places = zip(fields["document"].tolist(), fields["spans"].tolist(), strict=True)
        codes = codes._replace(key=np.array([clause_key(texts[n][a:b]) for n, (a, b) in places], np.uint64))
    added = {"sentence_spans": fields["spans"], "questions": [], "question": np.full(len(codes.fit), -1)}
    return fields | added | {f"trained_{name}": array for name, array in codes._asdict().items()}


def brought_up_to_date(analysis: Analysis, model: TrainedModel) -> Analysis:
    """With its private words and its examples' mentions, and with today's figures.

    Its `cost` and `gain` were read off the contributions, and it had figures for groups that are too small to show.
    So its stored topics and tones are measured again, and the old figures are kept nowhere.
    """
    topics = analysis.topics or []
    quotations = [text for topic in topics for text in (topic["name"], *topic["examples"])]
    texts = analysis.table.texts if analysis.table else None
    analysis = dataclasses.replace(analysis, private=frozenset(private_words(texts or quotations)))
    if analysis.mentions is None:
        return analysis
    if "label_attention" not in model.methods:
        _drop_borrowed_fields(analysis)
    trained: Any = analysis.edits["trained"] if analysis.edits else []
    for topic, field in itertools.product(trained, ("cost", "gain", "by")):
        topic.pop(field, None)
    _add_mentions(analysis.examples, analysis.mentions)
    from hintjax.analysis.topics.describe import describe  # SciPy is slow to import

    return describe(analysis, topics, model.link)


def _add_mentions(examples: Mapping[int, Explained], mentions: Mentions) -> None:
    for place, record in examples.items():
        for sentence, tone in zip(record["sentences"], mentions.tone[mentions.document == place], strict=True):
            mention = Mention(
                start=sentence["start"],
                end=sentence["end"],
                topic=sentence["topic"],
                subtopic=None,
                tone=TONES[tone],
                topic_probability=float(sentence["topic"] is not None),
                tone_probability=1.0,
                contribution=sentence["contribution"],
            )
            sentence["mentions"] = [mention]


def _drop_borrowed_fields(analysis: Analysis) -> None:
    """The pretrained recipe gave its pooling weights as `label_attention`, and its `words` as `paper_words`."""
    edits: Any = analysis.edits or {"trained": [], "steps": []}
    for topics in (analysis.topics or [], edits["trained"], *(step["topics"] for step in edits["steps"])):
        for topic in topics:
            topic.pop("paper_words", None)
    for record in analysis.examples.values():
        for word in (word for sentence in record["sentences"] for word in sentence["words"]):
            word.pop("label_attention", None)
