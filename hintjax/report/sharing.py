"""How much of people's text goes into a file that is made to be passed on, and the line in which it says so."""

from collections.abc import Sequence
from typing import Literal, cast, get_args

from hintjax.analysis.groups import LEAST, OTHER
from hintjax.analysis.records import Topic
from hintjax.analysis.result import Analysis
from hintjax.errors import InputError
from hintjax.text.masking import MASK, masked, masked_words

Quotes = Literal["all", "few", "none"]

HOLDS: dict[Quotes, str] = {
    "all": "This file holds what people wrote, with each document’s label and groups.",
    "few": "This file holds totals and a few quotations for each topic, and nobody’s row.",
    "none": "This file holds totals and the topics’ words, and nobody’s text or row.",
}
MASKED = (
    f"Addresses, phone, card and account numbers, and names after a title are masked ({MASK * 3}), and groups of under "
    f"{LEAST} are in “{OTHER}”. Masking can miss, so read it before you pass it on."
)


def chosen_quotes(analysis: Analysis, asked: str | None) -> Quotes:
    """How much text to pass on: what was asked for, by default "all", or "none" under `report.examples=0`."""
    if asked not in (None, *get_args(Quotes)):
        raise InputError(f"quotes={asked!r}: choose from {', '.join(get_args(Quotes))}.")
    has_text = analysis.most_examples or (analysis.table is not None and analysis.table.texts is not None)
    if asked in ("all", "few") and not has_text:
        raise InputError("This model was trained with report.examples=0, so it holds no text to quote. Give it rows.")
    return cast(Quotes, asked or ("all" if analysis.most_examples else "none"))


def shown_topics(analysis: Analysis, quotes: Quotes) -> list[Topic]:
    """The topics as they may be passed on: with no personal detail in their names, words or quotations."""
    return [_shown(topic, analysis.private, quotes) for topic in analysis.topics or ()]


def _shown(topic: Topic, private: frozenset[str], quotes: Quotes) -> Topic:
    def quoted(examples: Sequence[str]) -> list[str]:
        return [] if quotes == "none" else [masked(example) for example in examples]

    def harmless(words: Sequence[str]) -> list[str]:
        return [word for word in words if masked_words(word, private) == word]

    shown = topic.copy()
    if (name := masked_words(topic["name"], private)) != topic["name"]:
        shown["name"] = f"{name} ({topic['topic']})"  # two names may be masked alike
    shown["words"], shown["examples"] = harmless(topic["words"]), quoted(topic["examples"])
    shown["examples_by_class"] = {name: quoted(examples) for name, examples in topic["examples_by_class"].items()}
    if "examples_by_tone" in topic:
        shown["examples_by_tone"] = {tone: quoted(examples) for tone, examples in topic["examples_by_tone"].items()}
    if "subtopics" in topic:
        shown["subtopics"] = [_shown(one, private, quotes) for one in topic["subtopics"]]
    if "paper_words" in topic:
        shown["paper_words"] = harmless(topic["paper_words"])
    return shown
