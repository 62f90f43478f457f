"""The last slide of each deck: how sure the figures are, how well the texts were read, and what the file holds."""

from collections.abc import Sequence

from hintjax.analysis.groups import SMALL
from hintjax.analysis.result import Analysis
from hintjax.data.wording import counted
from hintjax.report.findings import agreement_in_words
from hintjax.report.page.quality import quality
from hintjax.report.sharing import HOLDS, MASKED, Quotes
from hintjax.report.slides.deck import Slide


def how_sure(analysis: Analysis, documents: int, figures: Sequence[str], quotes: Quotes) -> Slide:
    """`figures` say what this deck's figures mean."""
    title = f"These are estimates from {'only ' * (documents < SMALL)}{counted(documents, 'document')}"
    title += ", and no person has checked how they were read" if analysis.agreement is None else ", not proof of cause"
    reading = ["A model gave each clause its topic and its tone.", agreement_in_words(analysis.agreement)]
    if analysis.trained is None:  # accuracy was measured on the training table alone
        _, tiles, _, warnings, _ = quality(analysis.target, analysis.metrics)
        guesses = [f"Compare {tile.figure} {tile.text}" for tile in tiles if tile.text.startswith("for always")]
        guessed = [f"Its guess at the label, from the text alone: {tile.figure} {tile.text}" for tile in tiles[:1]]
        reading += [" ".join(guessed + guesses), *warnings]
    if "fallback" in analysis.metrics:
        reading.append("The usual model could not be downloaded, so this is a weaker one.")
    columns = {
        "The figures": figures,
        "The reading": reading,
        "This file": [HOLDS["none" if quotes == "none" else "few"], MASKED],
    }
    parts = {f"Heading {number}": heading for number, heading in enumerate(columns, 1)}
    texts = {f"Text {number}": text for number, text in enumerate(columns.values(), 1)}
    return Slide("Three columns", title, {**parts, **texts})
