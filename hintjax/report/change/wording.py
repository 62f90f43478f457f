"""What a comparison says, in plain sentences. The terminal, the workbook, the pages and the slides all use these.

The report's script fills the same `PHRASES` for the pair that its reader picks.
"""

import dataclasses
from typing import Literal, NamedTuple, TypedDict, cast

from hintjax.analysis.comparison.records import Comparison, Kind, Mix, Part, Share, Shift, Side
from hintjax.analysis.topics.find.library import in_general
from hintjax.data.targets import Target
from hintjax.data.targets.metrics import Estimate
from hintjax.data.wording import counted
from hintjax.report.findings import CAUTION, joined
from hintjax.report.sharing import MASKED, Quotes
from hintjax.report.units import Units, percent, rounded_parts

MOST_CAUSES, MOST_BARS = 3, 8
WORTH_NAMING = 0.25  # of a topic's part, for its complaints or its praise to be named
OTHER_TOPICS, UNEXPLAINED = "All other topics", "Unexplained"
SHARE_NAMES = {"criticised": "Criticised by", "praised": "Praised by", "reach": "Raised by"}
NOUNS = {"criticised": "Criticism", "praised": "Praise", "reach": "Mention"}
HOLDS: dict[Quotes, str] = {
    "all": f"This file holds totals, and the clauses behind each topic’s part. {MASKED}",
    "few": f"This file holds totals, and a few quotations for each topic. {MASKED}",
    "none": "This file holds totals, and nobody’s text or row.",
}
PHRASES = {
    "moved.time": "{Outcome} {rose} by {size} ({range}), from {was} in {before} to {now} in {after}.",
    "moved.group": "{Outcome} is {size} {higher} ({range}) for {after} than for {before}: {now} against {was}.",
    "chance.time": "The difference could be chance: {outcome} was {was} in {before} and {now} in {after} ({signed}).",
    "chance.group": "The difference could be chance: {outcome} is {was} for {before} and {now} for {after} ({signed}).",
    "blameless": "So no topic is named as a cause.",
    "mix.leads": "{Outcome} {is_moved} mainly because the mix of people differs: the group “{group}” ({column}), "
    "where it is {gap} {gap_way} than elsewhere, {shares}.",
    "mix.also": "Seen by who answered, a different mix of people accounts for {mix}: the group “{group}” ({column}), "
    "where {outcome} is {gap} {gap_way} than elsewhere, {shares}.",
    "mix.held": "Like for like, within each “{column}”, the score held: the difference ({within}) could be chance.",
    "mix.moved": "Like for like, within each “{column}”, the difference is {within}.",
    "shares.time": "{rose} from {was} to {now} of documents",
    "shares.group": "is {now} of documents against {was}",
    "cause.first": "“{name}” accounts for {size} ({range}), the most of any topic that stands out: {shifts}.",
    "cause.next": "“{name}” accounts for {size} ({range}): {shifts}.",
    "cause.within": "Within it, “{name}” stands out, with {size}.",
    "unspecific": in_general(""),
    "cause.more": "{names} also {stand} out.",
    "criticised": "criticism {shares}",
    "praised": "praise {shares}",
    "reach": "mention of it {shares}",
    "diffuse": "No one topic stands out, but together the topics account for {size} ({range}).",
    "silent": "The texts do not say why: no topic stands out from chance.",
    "unexplained": "What people wrote leaves {size} ({range}) of it unexplained.",
    "overexplained": "The topics account for all of it, and more (unexplained: {signed}).",
    "compares": "This compares {first} with {second}.",
    "unscored": "It leaves out {documents} with no score.",
    "unfinished": "The table ends before {period} does.",
    "headline.time": "{Outcome} {rose} by {size}",
    "headline.group": "{Outcome} is {size} {higher} for {after} than for {before}",
    "headline.chance": "The difference between {before} and {after} could be chance",
    "headline.mix": "{moved}, mainly from a different mix of people",
    "headline.cause": "{moved}, and “{name}” is the clearest reason",
    "headline.diffuse": "{moved}, and no one topic stands out",
    "headline.silent": "{moved}, and the texts do not say why",
}


class Worded(TypedDict):
    """`headline` has no full stop, to be a title. `notes` say what was compared, and end with the caution."""

    headline: str
    sentences: list[str]
    notes: list[str]


class Bar(NamedTuple):
    """A step of the waterfall. `shown` is its value so rounded that the steps add up to the rounded change."""

    name: str
    value: float
    shown: str
    interval: Estimate | None
    kind: Literal["cause", "topic", "others", "unexplained"]
    topic: int | None = None


def worded(found: Comparison, target: Target) -> Worded:
    voice = Voice.of(found["kind"], target)
    names = {"before": voice.named(found["before"]), "after": voice.named(found["after"])}
    headline, sentences = _of_score(found, voice, names) if found["change"] else _of_shares(found, voice, names)
    sides = found["before"], found["after"]
    sizes = [f"{counted(side['documents'], 'document')} {voice.place} {voice.named(side)}" for side in sides]
    notes = [PHRASES["compares"].format(first=sizes[0], second=sizes[1])]
    if unscored := sum(side["unscored"] for side in sides):
        notes.append(PHRASES["unscored"].format(documents=counted(unscored, "document")))
    if not found["change"] and target.better is not None:
        notes.append("One side has no scores, so only what people wrote is compared.")
    for period in found["trend"]:
        if not period["full"] and any(side["name"].endswith(period["name"]) for side in sides):
            notes.append(PHRASES["unfinished"].format(period=period["name"]))
    return {"headline": headline, "sentences": sentences, "notes": [*notes, CAUTION]}


def waterfall(found: Comparison, target: Target, most: int = MOST_BARS) -> list[Bar]:
    """The causes and the largest other parts, then the other topics as one, then what is unexplained."""
    if not (found["change"] and found["unexplained"]):
        return []
    parts = [(part, cast(Estimate, part["change"])) for part in found["topics"]]
    by_size = sorted(parts, key=lambda pair: (not pair[0]["cause"], -abs(pair[1]["value"])))
    kept = {part["topic"] for part, _ in by_size[: most + (len(parts) == most + 1)]}
    bars = [
        Bar(part["name"], change["value"], "", change, "cause" if part["cause"] else "topic", part["topic"])
        for part, change in parts
        if part["topic"] in kept
    ]
    if others := [change["value"] for part, change in parts if part["topic"] not in kept]:
        bars.append(Bar(OTHER_TOPICS, sum(others), "", None, "others"))
    bars.append(Bar(UNEXPLAINED, found["unexplained"]["value"], "", found["unexplained"], "unexplained"))
    units = Units.of(target)
    total, quoted = found["change"]["value"] * units.scale, [bar.kind in ("cause", "unexplained") for bar in bars]
    rounded = rounded_parts([bar.value * units.scale for bar in bars], total, units.decimals, quoted)
    return [bar._replace(shown=units.signed(value / units.scale)) for bar, value in zip(bars, rounded, strict=True)]


@dataclasses.dataclass(frozen=True)
class Voice:
    """How figures and sides are written. Two files are spoken of as two times are."""

    kind: Literal["time", "group"]
    units: Units
    suffix: str

    @classmethod
    def of(cls, kind: Kind, target: Target) -> "Voice":
        is_share = target.in_shares and len(target.names) == 2
        return cls("group" if kind == "group" else "time", Units.of(target), "%" if is_share else "")

    @property
    def place(self) -> str:
        return "for" if self.kind == "group" else "in"

    def named(self, side: Side) -> str:
        return f"“{side['name']}”" if self.kind == "group" else side["name"]

    def score(self, value: float) -> str:
        """As in "3.42" or "61.0%"."""
        return self.units.figure(value) + self.suffix

    def figures(self, estimate: Estimate) -> dict[str, str]:
        """The fields of a phrase that speak of one change."""
        units, rose = self.units, estimate["value"] > 0
        low, high = units.signed(estimate["low"]), units.signed(estimate["high"])
        return {
            "size": units.amount(estimate["value"]),
            "range": units.interval(estimate, 1 if rose else -1),
            "signed": f"{units.signed(estimate['value'])} {units.name}; {low} to {high}",
            "rose": "rose" if rose else "fell",
            "higher": "higher" if rose else "lower",
        }

    def shares(self, was: float, now: float) -> str:
        rose = "rose" if now > was else "fell" if now < was else "went"
        return PHRASES[f"shares.{self.kind}"].format(was=percent(was), now=percent(now), rose=rose)

    def shifts(self, part: Part) -> str:
        """What moved, as in "criticism rose from 12% to 25% of documents"."""
        kinds, amounts = [part["moved"]], (part["of_criticism"] or 0, part["of_praise"] or 0)
        if sum(amounts) and min(amount / sum(amounts) for amount in amounts) >= WORTH_NAMING:
            kinds.append("praised" if part["moved"] == "criticised" else "criticised")
        shifts = {kind: cast(Shift, part[kind]) for kind in kinds}
        said = [
            PHRASES[kind].format(shares=self.shares(shift["before"]["value"], shift["after"]["value"]))
            for kind, shift in shifts.items()
        ]
        return ", and ".join([said[0], *(one.replace(" of documents", "") for one in said[1:])])

    def mix(self, mix: Mix) -> list[str]:
        """If the mix `leads`, the first of these opens the findings and the second follows the change itself."""
        units, change = self.units, self.figures(mix["change"])
        fields = {
            "outcome": units.outcome,
            "Outcome": capitalised(units.outcome),
            "is_moved": change["rose"] if self.kind == "time" else "differs",
            "mix": "{size} ({range})".format(**change),
            "column": mix["column"],
            "group": mix["group"],
            "gap": units.amount(mix["gap"]),
            "gap_way": "higher" if mix["gap"] > 0 else "lower",
            "shares": self.shares(mix["before"], mix["after"]),
            "within": self.figures(mix["within"])["signed"],
        }
        keys = "mix.leads" if mix["leads"] else "mix.also", "mix.held" if mix["held"] else "mix.moved"
        return [PHRASES[key].format(**fields) for key in keys[: 1 + mix["leads"]]]


def shares_of(found: Comparison) -> tuple[Share, ...]:
    """The shares worth showing: those of each tone, where the model reads any."""
    return ("criticised", "praised") if any(part["criticised"] for part in found["topics"]) else ("reach",)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _of_score(found: Comparison, voice: Voice, names: dict[str, str]) -> tuple[str, list[str]]:
    change, explained, left = found["change"], found["explained"], found["unexplained"]
    assert change is not None and explained is not None and left is not None
    was, now = (voice.score(cast(float, side["score"])) for side in (found["before"], found["after"]))
    outcome = {"outcome": voice.units.outcome, "Outcome": capitalised(voice.units.outcome)}
    whole = names | outcome | voice.figures(change) | {"was": was, "now": now}

    def say(key: str, **fields: str) -> str:
        return PHRASES[key].format(**whole | fields)

    if not found["significant"]:
        return say("headline.chance"), [say(f"chance.{voice.kind}"), say("blameless")]
    sentences, causes = [say(f"moved.{voice.kind}")], [part for part in found["topics"] if part["cause"]]
    for part in causes[:MOST_CAUSES]:
        key, figures = "cause.first" if part is causes[0] else "cause.next", cast(Estimate, part["change"])
        sentences.append(say(key, name=part["name"], shifts=voice.shifts(part), **voice.figures(figures)))
        specific = [one for one in part["subtopics"] if not one["name"].endswith(PHRASES["unspecific"])]
        if inner := next((one for one in specific if one["cause"]), None):
            size = voice.units.amount(cast(Estimate, inner["change"])["value"])
            sentences[-1] += " " + say("cause.within", name=inner["name"], size=size)
    if more := [f"“{part['name']}”" for part in causes[MOST_CAUSES:]]:
        sentences.append(say("cause.more", names=joined(more), stand="stand" if more[1:] else "stands"))
    is_diffuse = min(explained["low"] * change["value"], explained["high"] * change["value"]) > 0
    reason = "cause" if causes else "diffuse" if is_diffuse else "silent"
    mix = found["mix"]
    if not causes and not (mix and mix["leads"] and reason == "silent"):
        sentences.append(say(reason, **voice.figures(explained)))
    if reason != "silent":
        sentences.append(
            say("unexplained" if left["value"] * change["value"] > 0 else "overexplained", **voice.figures(left))
        )
    if mix and mix["leads"]:
        (first, second), reason = voice.mix(mix), "mix"
        sentences = [first, sentences[0], second, *sentences[1:]]
    elif mix:
        sentences += voice.mix(mix)
    name = causes[0]["name"] if causes else ""
    return say(f"headline.{reason}", moved=say(f"headline.{voice.kind}"), name=name), sentences


def _of_shares(found: Comparison, voice: Voice, names: dict[str, str]) -> tuple[str, list[str]]:
    kinds = shares_of(found)
    every = [(f"{NOUNS[kind]} of “{part['name']}”", part[kind]) for part in found["topics"] for kind in kinds]
    shifts = [(subject, shift) for subject, shift in every if shift]
    moved = sorted((one for one in shifts if one[1]["stands_out"]), key=lambda one: -abs(one[1]["change"]["value"]))
    sides = "{before} and {after}".format(**names)
    if not moved:
        what = "praise and criticism" if len(kinds) == 2 else "what people raise"
        return f"The differences between {sides} could be chance", [
            f"The differences in {what} between {sides} could be chance: no topic stands out."
        ]
    sentences = []
    for subject, shift in moved[: 2 * MOST_CAUSES]:
        was, now = percent(shift["before"]["value"]), percent(shift["after"]["value"])
        if voice.kind == "group":
            sentences.append(
                f"{subject} is in {now} of documents for {names['after']}, against {was} for {names['before']}."
            )
        else:
            rose = voice.figures(shift["change"])["rose"]
            sentences.append(
                f"{subject} {rose} from {was} of documents in {names['before']} to {now} in {names['after']}."
            )
    return f"{moved[0][0]} {'differs' if voice.kind == 'group' else 'changed'} most between {sides}", sentences
