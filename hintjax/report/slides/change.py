"""The deck of `change --out`: the two scores, the mix of people, each topic's part, and the leading reasons."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import cast

from hintjax.analysis.comparison.records import Comparison, Part, Shift
from hintjax.analysis.result import Analysis
from hintjax.data.targets import Target
from hintjax.data.targets.metrics import Estimate
from hintjax.report.change.wording import MOST_CAUSES, NOUNS, Voice, Worded, shares_of, waterfall, worded
from hintjax.report.findings import names_of
from hintjax.report.sharing import Quotes
from hintjax.report.slides.charts import (
    BLUE,
    DARK,
    GREY,
    INTERVALS,
    MOST_BARS,
    ORANGE,
    SHARE_COLOURS,
    Mark,
    Measure,
    amount,
    bars,
    pale,
    percentage,
)
from hintjax.report.slides.deck import Figure, Line, Slide, charted, quoted, write_slides
from hintjax.report.slides.scores import score_measure, score_over_time
from hintjax.report.slides.sureness import how_sure
from hintjax.report.units import Units

_WHOLE = "The whole change"
_COLOURS = "Orange is for the worse and blue for the better. Pale bars are not named as reasons."


def write_change_deck(path: Path, found: Comparison, analysis: Analysis, quotes: Quotes) -> None:
    target, sides = analysis.target, (found["before"], found["after"])
    words, voice = worded(found, target), Voice.of(found["kind"], target)
    pair = " against ".join(voice.named(side) for side in reversed(sides))
    about = " · ".join(filter(None, [analysis.origin.source * (found["kind"] != "file"), pair]))
    slides = [Slide("Cover", words["headline"], {"Text": [about, words["notes"][0]]})]
    meaning = ["A topic is named only if it stands out from chance, allowing for how many topics there are."]
    if found["change"]:
        slides += _of_score(found, words, voice, target)
        reasons = [part for part in found["topics"] if part["cause"]]
        meaning += ["The topics’ parts and what is unexplained add up to the change.", voice.units.good_end]
    else:
        reasons = [part for part in found["topics"] if _shift(part)["stands_out"]]
    slides += [_shares(found, target), *(_reason(part, found, voice) for part in reasons[:MOST_CAUSES])]
    slides.append(how_sure(analysis, sum(side["documents"] for side in sides), [*meaning, *words["notes"][1:]], quotes))
    write_slides(path, slides, about)


def what_moved(found: Comparison, target: Target, most: int = 8) -> list[Figure]:
    """Each topic's part of the change in the score, or with no scores the shares that moved most."""
    voice = Voice.of(found["kind"], target)
    units, sides = voice.units, f"from {voice.named(found['before'])} to {voice.named(found['after'])}"
    if not found["change"]:
        shifts = [(part, kind, cast(Shift, part[kind])) for part in found["topics"] for kind in shares_of(found)]
        shifts.sort(key=lambda one: (not one[2]["stands_out"], -abs(one[2]["change"]["value"])))
        marks = [
            Mark(f"{NOUNS[kind]}: {part['name']}", shift["change"], _lit(SHARE_COLOURS[kind], shift["stands_out"]))
            for part, kind, shift in shifts[:most]
        ]
        draw = partial(bars, Measure("Change (points)", 100, 1, signed=True), marks)
        return [Figure(f"The shares that moved most {sides}, in points", draw)] * bool(marks)
    marks = []
    for bar in waterfall(found, target, most):
        value = float(bar.shown.replace(",", "")) / units.scale  # as it was rounded, so that the labels add up
        low, high = (bar.interval["low"], bar.interval["high"]) if bar.interval else (value, value)
        colour = GREY if bar.topic is None else _lit(_way(bar.value, units), bar.kind == "cause")
        marks.append(Mark(bar.name, {"value": value, "low": min(low, value), "high": max(high, value)}, colour))
    draw = partial(bars, amount("Part", units, signed=True), [*marks, Mark(_WHOLE, found["change"], DARK)])
    return [Figure(f"Each topic’s part of the change {sides}, in {units.name}", draw)]


def _of_score(found: Comparison, words: Worded, voice: Voice, target: Target) -> Iterator[Slide]:
    """A mix of people that accounts for most of the change comes before the topics."""
    mix = found["mix"]
    of_mix = voice.mix(mix) if mix else []
    moved, *others = [sentence for sentence in words["sentences"] if sentence not in of_mix]
    marks = [
        Mark(side["name"], cast(Estimate, {"value": side["score"], "low": side["low"], "high": side["high"]}), colour)
        for side, colour in ((found["before"], pale(BLUE)), (found["after"], BLUE))
    ]
    measure = score_measure(target)
    figures = [Figure(measure.title, partial(bars, measure, marks)), *score_over_time(found["trend"], target)]
    yield charted(moved, figures, " ".join([*words["notes"][:-1], voice.units.good_end]), INTERVALS, wide=True)
    causes = [part for part in found["topics"] if part["cause"]]
    title, text = others[0], others[1:]
    if causes:
        title, text = (
            f"{names_of(causes)} {'stand out as reasons' if causes[1:] else 'stands out as a reason'}",
            others[-1:],
        )
    elif not found["significant"]:
        title, text = "The difference could be chance, so no topic is named as a cause", []
    explains = "A part is what the change in a topic’s criticism and praise did to the score."
    parts = charted(title, what_moved(found, target), " ".join([explains, *text]), f"{_COLOURS} {INTERVALS}", wide=True)
    if mix is None:
        yield parts
    else:
        slides = [_mix(found, of_mix, voice.units), parts]
        yield from slides if mix["leads"] else reversed(slides)


def _shares(found: Comparison, target: Target) -> Slide:
    """What people wrote on each side, whatever that did to the score."""
    unscored = found | {"change": None}
    words, note = worded(unscored, target), f"Pale bars could be chance. {INTERVALS}"
    if any(cast(Shift, part[kind])["stands_out"] for part in found["topics"] for kind in shares_of(found)):
        return charted(words["headline"], what_moved(unscored, target), words["sentences"][:4], note)
    return charted(words["sentences"][0], what_moved(unscored, target), words["notes"][0], note)


def _mix(found: Comparison, sentences: list[str], units: Units) -> Slide:
    mix = found["mix"]
    assert mix is not None
    marks = [
        Mark("A different mix of people", mix["change"], _way(mix["change"]["value"], units)),
        Mark("Like for like", mix["within"], _lit(_way(mix["within"]["value"], units), not mix["held"])),
        Mark(_WHOLE, found["change"], DARK),
    ]
    heading = f"The change, split by {mix['column']}, in {units.name}"
    note = f"This splits the same change in another way, so it does not add to the topics’ parts. {INTERVALS}"
    title = f"A different mix of people accounts for {units.amount(mix['change']['value'])}"
    return charted(title, [Figure(heading, partial(bars, amount("Part", units, True), marks))], sentences, note)


def _reason(part: Part, found: Comparison, voice: Voice) -> Slide:
    """One topic: its sub-topics' parts or its shares on each side, and the clauses behind the one that moved."""
    units, kind, subtopics = voice.units, part["moved"], part["subtopics"][:MOST_BARS]
    text: list[str | Line] = []
    if change := part["change"]:
        text.append("It accounts for {size} ({range}) of the change.".format(**voice.figures(change)))
    if change and len(subtopics) > 1:
        parts = [(one, _without_minus_zero(cast(Estimate, one["change"]), units)) for one in subtopics]
        marks = [Mark(one["name"], own, _lit(_way(own["value"], units), one["cause"])) for one, own in parts]
        figure = Figure(f"Its sub-topics’ parts, in {units.name}", partial(bars, amount("Part", units, True), marks))
        note = f"{_COLOURS} {INTERVALS}"
    else:
        marks = []
        for one in shares_of(found):
            shift, noun, colour = cast(Shift, part[one]), NOUNS[one], SHARE_COLOURS[one]
            marks.append(Mark(f"{noun}, {found['before']['name']}", shift["before"], pale(colour)))
            marks.append(Mark(f"{noun}, {found['after']['name']}", shift["after"], colour))
        figure, note = Figure("The share of documents", partial(bars, percentage("Documents"), marks)), INTERVALS
    text += quoted(f"Typical {NOUNS[kind].lower()}, {voice.named(found[part['quoted']])}", part["quotes"])
    return charted(f"“{part['name']}”: {voice.shifts(part)}", [figure], text, note)


def _without_minus_zero(part: Estimate, units: Units) -> Estimate:
    """A chart's label would give a sign to what rounds to nothing."""
    value = part["value"] if round(units.scale * part["value"], units.decimals) else 0.0
    return {"value": value, "low": min(part["low"], value), "high": max(part["high"], value)}


def _shift(part: Part) -> Shift:
    return cast(Shift, part[part["moved"]])


def _way(change: float, units: Units) -> str:
    return ORANGE if (change < 0) != units.lowest_is_best else BLUE


def _lit(colour: str, stands_out: bool) -> str:
    return colour if stands_out else pale(colour)
