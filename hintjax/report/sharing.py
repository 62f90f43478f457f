"""How much of people's text goes into a file that is made to be passed on, and the line in which it says so."""

from collections.abc import Sequence
from typing import Literal

from hintjax.results import Topic
from hintjax.text.masking import MASK, masked, masked_words
from hintjax.topics.groups import LEAST, OTHER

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


def shown_topic(topic: Topic, private: set[str], quotes: Quotes) -> Topic:
    """A copy without the `private` words, and with its name and quotations masked."""

    def quoted(examples: Sequence[str]) -> list[str]:
        return [] if quotes == "none" else [masked(example) for example in examples]

    def harmless(words: Sequence[str]) -> list[str]:
        return [word for word in words if masked_words(word, private) == word]

    shown = topic.copy()
    if (name := masked_words(topic["name"], private)) != topic["name"]:
        shown["name"] = f"{name} ({topic['topic']})"  # two names may be masked alike
    shown["words"], shown["examples"] = harmless(topic["words"]), quoted(topic["examples"])
    shown["examples_by_class"] = {name: quoted(examples) for name, examples in topic["examples_by_class"].items()}
    if "paper_words" in topic:
        shown["paper_words"] = harmless(topic["paper_words"])
    return shown
