"""Results as text for a terminal."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from wcwidth import wcswidth

from hintjax.analysis.explanations import Explained, Sentence, focus_of, strength
from hintjax.analysis.records import Topic
from hintjax.report.page.views import mentions_in, pieces, shading_scale, topic_name
from hintjax.report.units import rounded_parts, signed

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FOR, _AGAINST = (195, 153, 111), (230, 223, 215)  # blues and oranges of the 256-colour palette, light to strong
_FAINT = 0.12


def printable(text: Any) -> str:
    """On one line, with any character that a terminal would act on written out as an escape."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], re.sub(r"[\t\r\n]+", " ", str(text)))


def table(rows: Sequence[Sequence[Any]], left: Collection[int] = (0,)) -> str:
    """Columns are aligned on the right, but for those in `left`."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(wcswidth, column)) for column in zip(*cells, strict=True)]

    def padded(column: int, cell: str) -> str:
        space = " " * (widths[column] - wcswidth(cell))
        return cell + space if column in left else space + cell

    return "\n".join("  ".join(map(padded, range(len(row)), row)).rstrip() for row in cells)


def explanation(record: Explained, topics: Sequence[Topic] | None, colour: bool) -> str:
    """Each sentence with its push toward the prediction, then the strongest words and the topics."""
    focus, sentences = focus_of(record), record["sentences"]
    adds_up = focus is not None and "base" in record
    scale = shading_scale(record, focus)
    lines = [printable(f"{record['id']}: {_outcome(record, focus)}".rstrip())]
    if colour and adds_up:
        lines[0] += f"   {_shade(' for ', 1)} {_shade(' against ', -1)}"
    lines += [f"  warning: {printable(warning)}" for warning in record["warnings"]]
    mentions = mentions_in(record)
    pushes = [strength(mention, focus) for _, mention in mentions]
    if focus is not None and adds_up:
        base, score = round(record["base"][focus], 2), round(record["scores"][focus], 2)
        pushes = rounded_parts(pushes, score - base)
    for number, sentence in enumerate(sentences):
        shown = _shaded(record["text"], sentence, focus, scale if colour else None)
        push = sum(push for push, (own, _) in zip(pushes, mentions, strict=True) if own == number)
        weighed = adds_up or (focus is not None and "importance" in sentence)
        lines.append(_line(push if weighed else None, shown))
    if adds_up and sentences:
        whole = "the rating" if "rating" in record else f"the score of {printable(focus)}"
        lines += [_line(base, "(where every document starts)"), _line(score, f"(the sum: {whole})")]
    lines += _strongest_words(record, focus, scale, adds_up)
    for group in record.get("topics", ()):
        numbers = ", ".join(str(number + 1) for number in group["sentences"])
        own = [(push, one) for push, (_, one) in zip(pushes, mentions, strict=True) if one["topic"] == group["topic"]]
        toned = [one for _, one in own if one.get("tone", "neither") != "neither"]
        said = "; ".join(f"{one['tone']} “{record['text'][one['start'] : one['end']]}”" for one in toned)
        about = f"[{topic_name(group['topic'], topics)}] in sentence {numbers}{said and ': '}{said}"
        lines.append(_line(sum(push for push, _ in own) if adds_up else None, printable(about)))
    return "\n".join(lines)


def _outcome(record: Explained, focus: str | None) -> str:
    if "rating" in record:
        return f"{record['rating']:z,.2f}"
    labels = [str(record["label"])] if "label" in record else record.get("labels", [])
    chosen = ", ".join(f"{label} ({record['probabilities'][label]:.1%})" for label in labels)
    if chosen or focus is None:
        return chosen
    return f"no tag; the nearest is {focus} ({record['probabilities'][focus]:.1%})"


def _line(push: float | None, text: str) -> str:
    return f"  {text}" if push is None else f"  {signed(push):>6}  {text}"


def _shaded(text: str, sentence: Sentence, focus: str | None, scale: float | None) -> str:
    parts = []
    for part, word in pieces(text, sentence):
        parts.append(_shade(printable(part), strength(word, focus) / scale) if word and scale else printable(part))
    return "".join(parts)


def _strongest_words(record: Explained, focus: str | None, scale: float, adds_up: bool) -> list[str]:
    words = [word for sentence in record["sentences"] for word in sentence["words"]]
    words.sort(key=lambda word: -abs(strength(word, focus)))
    lines = []
    for heading, sign in (("for", 1), ("against", -1)) if adds_up else (("important", 1),):
        strongest = [word for word in words if sign * strength(word, focus) > _FAINT * scale][:6]
        named = [f"{record['text'][one['start'] : one['end']]} {signed(strength(one, focus))}" for one in strongest]
        if named:
            lines.append(f"  {heading}: {printable(', '.join(named))}")
    return lines


def _shade(word: str, value: float) -> str:
    if abs(value) < _FAINT:
        return word
    background = (_FOR if value > 0 else _AGAINST)[min(int(abs(value) * 3), 2)]
    return f"\x1b[{'' if value > 0 else '4;'}38;5;16;48;5;{background}m{word}\x1b[0m"
