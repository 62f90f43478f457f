"""A workbook's first sheet, with its findings, and the sheet that says what the topics' columns mean."""

import textwrap
from collections.abc import Sequence
from typing import Any

from xlsxwriter.worksheet import Worksheet

from hintjax.analysis.groups import LEAST, SMALL
from hintjax.analysis.mentions import Mentions
from hintjax.report.findings import base_of
from hintjax.report.units import Units
from hintjax.report.workbook.book import Book

_WIDTH = 125


def add_summary(book: Book, headline: str, holds: str, sentences: Sequence[str], notes: Sequence[str]) -> Worksheet:
    """`holds` says what of people's text is in the workbook."""
    sheet = book.file.add_worksheet("Summary")
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, _WIDTH)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 1)
    sheet.freeze_panes(1, 0)
    lines: list[tuple[str, dict[str, Any]]] = [(headline, {"bold": True, "font_size": 15}), (holds, {"italic": True})]
    lines += [(sentence, {}) for sentence in sentences] + [(note, {"italic": True}) for note in notes]
    for row, (line, style) in enumerate(lines):
        larger = 1.5 if "bold" in style else 1
        wrapped = textwrap.wrap(line, int(_WIDTH / larger))  # LibreOffice does not wrap a cell beside a chart by itself
        sheet.set_row(row, 15 * larger * len(wrapped) + 3)
        book.text(sheet, row, 0, "\n".join(wrapped), book.file.add_format({"text_wrap": True, "valign": "top"} | style))
    return sheet


def add_notes(book: Book, mentions: Mentions, units: Units) -> None:
    target = mentions.target
    moved = "the predicted share of that label" if target.in_shares else "the mean prediction"
    notes = {"Raised by": f"The share of {base_of(mentions)} that mention the topic. In a group, it is of that group."}
    if not mentions.wrote.all():
        notes["Of those who wrote"] = f"The same share, of the {mentions.wrote.sum():,} who wrote something."
    if mentions.has_tone:
        notes["Criticised by, Praised by"] = "The share that speak against it, or for it. A document may do both."
    if units.outcome:
        notes |= {
            "Cost, Gain": f"What its criticism costs {units.outcome}, and what its praise earns.",
            "Cost each, Gain each": f"The same for one document that criticises or praises it, if {LEAST} do.",
            "Costliest": "The costliest topic, and those that cannot be told from it. None, if no cost stands out.",
        }
    if target.names:
        notes["Impact"] = f"What the model's prediction owes to the topic: how far {moved} falls without it."
        notes["Contribution"] = "A clause's part of its document's predicted score for the label under Toward."
    if mentions.questions:
        notes["Question"] = "A question's figures are of those who answered it, and count only what they wrote there."
    notes |= {
        "Sub-topic": "Its costs are estimated apart from its topic's, so they need not add up to that exactly.",
        "low, high": "The ends of a 95% interval: how far the figure could move with other documents of this kind.",
        "Differs": "More, or fewer, raise the topic here than in the rest, beyond what luck would give.",
        "Small": f"Fewer than {SMALL} documents. Do not rank these.",
        "General opinion": "A verdict with no reason, such as “Never again!”. It has no cost, and is in no ranking.",
        "Clause, Sentence": "A mention is a clause. It is bold in its sentence.",
        "Counts document": "1 on a document's first mention of a topic. Sum it in a pivot table to count documents.",
    }
    sheet = book.table("Notes", ["Column", "Means"], notes.items())
    sheet.set_column(1, 1, 125)
