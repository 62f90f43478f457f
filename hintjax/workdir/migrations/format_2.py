"""What an analysis that release 0.2.0 or an earlier one stored lacks, and what it should not have held."""

import dataclasses
from typing import Any

from hintjax.analysis.groups import folded, grouping
from hintjax.analysis.result import Analysis
from hintjax.families.trained import TrainedModel
from hintjax.text.masking import private_words


def brought_up_to_date(analysis: Analysis, model: TrainedModel) -> Analysis:
    """With its private words and its groups as they are now cut, and without the fields that its model lacks."""
    topics = analysis.topics or []
    quotations = [text for topic in topics for text in (topic["name"], *topic["examples"])]
    texts = analysis.table.texts if analysis.table else None
    analysis = dataclasses.replace(analysis, private=frozenset(private_words(texts or quotations)))
    if analysis.mentions is None:
        return analysis
    if "label_attention" not in model.methods:
        _drop_borrowed_fields(analysis)
    by = topics[0].get("by", {}) if topics else {}
    columns = analysis.mentions.columns
    if all([group["value"] for group in by[name]] == folded(grouping(columns, name)).values for name in by):
        return analysis
    from hintjax.analysis.topics.describe import describe  # SciPy is slow to import

    return describe(analysis, topics, model.link)


def _drop_borrowed_fields(analysis: Analysis) -> None:
    """The pretrained recipe gave its pooling weights as `label_attention`, and its `words` as `paper_words`."""
    edits: Any = analysis.edits or {"trained": [], "steps": []}
    for topics in (analysis.topics or [], edits["trained"], *(step["topics"] for step in edits["steps"])):
        for topic in topics:
            topic.pop("paper_words", None)
    for record in analysis.examples.values():
        for word in (word for sentence in record["sentences"] for word in sentence["words"]):
            word.pop("label_attention", None)
