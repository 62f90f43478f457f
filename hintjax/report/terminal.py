"""Results as text for a terminal."""

import re
from collections.abc import Sequence
from typing import Any

from hintjax.explain.records import strength
from hintjax.report.views import pieces, ranked_topics, shading_scale, topic_name

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FOR, _AGAINST = (195, 153, 111), (230, 223, 215)  # blues and oranges of the 256-colour palette, light to strong
_FAINT = 0.12


def printable(text: Any) -> str:
    """On one line, with any character that a terminal would act on written out as an escape."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], re.sub(r"[\t\r\n]+", " ", str(text)))


def topic_table(topics: list[dict[str, Any]]) -> str:
    parts = []
    for name, ranked in ranked_topics(topics).items():
        rows = [
            [
                f"{one['topic']:>3} {' '.join(one['words'][:6])}",
                f"{one['reach_by_class'][name]:.0%}",
                f"{one['drive_by_class'][name]:+.3f}",
            ]
            for one in ranked
        ]
        parts.append(table([[f"What drives {name}", "in documents", "drive"], *rows]))
    every = [[f"{one['topic']:>3} {' '.join(one['words'])}", f"{one['share']:.1%}"] for one in topics]
    return "\n\n".join([*parts, table([["All topics", "of the text"], *every])])


def table(rows: Sequence[Sequence[Any]]) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells)


def explanation(record: dict[str, Any], topics: list[dict[str, Any]] | None, colour: bool) -> str:
    """Each sentence with its push toward the predicted label, then the strongest words and the topics."""
    label, text = str(record["label"]), record["text"]
    scale = shading_scale(record, label)
    lines = [f"{printable(record['id'])}: {printable(label)} ({record['probabilities'][label]:.1%})"]
    signed = "base" in record
    if colour and signed:
        lines[0] += f"   {_shade(' for ', 1)} {_shade(' against ', -1)}"
    lines += [f"  warning: {warning}" for warning in record["warnings"]]
    for sentence in record["sentences"]:
        shown = "".join(
            _shade(printable(part), strength(word, label) / scale) if word and colour else printable(part)
            for part, word in pieces(text, sentence)
        )
        weighed = signed or "importance" in sentence
        lines.append(f"  {strength(sentence, label):+6.2f}  {shown}" if weighed else f"  {shown}")
    words = [(strength(w, label), text[w["start"] : w["end"]]) for s in record["sentences"] for w in s["words"]]
    for heading, sign in (("for", 1), ("against", -1)) if signed else (("important", 1),):
        strongest = sorted((pair for pair in words if sign * pair[0] > _FAINT * scale), key=lambda pair: -abs(pair[0]))
        if strongest:
            lines.append(f"  {heading}: " + ", ".join(f"{printable(word)} {push:+.2f}" for push, word in strongest[:6]))
    for group in record.get("topics", ()):
        numbers = ", ".join(str(number + 1) for number in group["sentences"])
        name = printable(topic_name(group["topic"], topics))
        lines.append(f"  {group['contribution'][label]:+6.2f}  [{name}] in sentence {numbers}")
    return "\n".join(lines)


def _shade(word: str, value: float) -> str:
    if abs(value) < _FAINT:
        return word
    background = (_FOR if value > 0 else _AGAINST)[min(int(abs(value) * 3), 2)]
    return f"\x1b[{'' if value > 0 else '4;'}38;5;16;48;5;{background}m{word}\x1b[0m"
