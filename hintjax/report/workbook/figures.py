"""The workbook's lines of figures: one for each topic or sub-topic, in all and in each group, period and question."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from hintjax.analysis.mentions import Mentions
from hintjax.analysis.records import Group, Topic
from hintjax.data.columns.dates import first_day
from hintjax.data.targets.metrics import Estimate
from hintjax.report.findings import has_enough
from hintjax.report.sharing import Quotes
from hintjax.report.units import Units

SHARE, _COUNT = "0.0%", "#,##0"
_OUTPUTS = 12


class Cell(NamedTuple):
    value: Any
    format: str | None = None


Line = dict[str, Cell]


class Listed(NamedTuple):
    """A topic, or a sub-topic with its `parent`."""

    topic: Topic
    parent: Topic | None

    def named(self) -> Line:
        if self.parent is None:
            return {"Topic": Cell(self.topic["name"])}
        return {"Topic": Cell(self.parent["name"]), "Sub-topic": Cell(self.topic["name"])}


class FigureLines:
    def __init__(self, mentions: Mentions, quotes: Quotes) -> None:
        self._mentions, self._quotes, self._units = mentions, quotes, Units.of(mentions.target)
        self._amount = f"#,##0.{'0' * self._units.decimals}".rstrip(".")

    def of_topics(self, level: Sequence[Listed]) -> list[Line]:
        lines = []
        for listed in level:
            topic, line = listed.topic, listed.named()
            line["Sub-topic id" if listed.parent else "Topic id"] = Cell(topic["topic"])
            line["Documents"] = Cell(topic["documents"], _COUNT)
            if 0 < (writing := self._mentions.wrote.mean()) < 1:
                line["Raised by"] = Cell(topic["reach"]["value"], SHARE)
                line["Of those who wrote"] = Cell(min(topic["reach"]["value"] / writing, 1), SHARE)
            line |= self._figures(topic, topic)
            line |= {"General opinion": Cell(topic.get("general", False)), "Words": Cell(", ".join(topic["words"]))}
            if self._quotes != "none":
                toned = {f"Typical {tone}": own for tone, own in topic.get("examples_by_tone", {}).items()}
                for heading, examples in (toned or {"Example": topic["examples"]}).items():
                    line[heading] = Cell(next(iter(examples), None))
            lines.append(line)
        return lines

    def of_groups(self, level: Sequence[Listed], by: Sequence[str]) -> list[Line]:
        return [
            self._of_group(listed, group, {"Column": Cell(name), "Group": Cell(group["value"])})
            for name, listed in itertools.product(by, level)
            for group in listed.topic["by"][name]
        ]

    def of_periods(self, level: Sequence[Listed], by: Sequence[str]) -> list[Line]:
        def period(name: str, value: str) -> Line:
            return {"Column": Cell(name), "Period": Cell(value), "Starts": Cell(first_day(value.split()[0]))}

        return [
            self._of_group(listed, group, period(name, group["value"]))
            for name, listed in itertools.product(by, level)
            for group in listed.topic["by"][name]
        ]

    def of_questions(self, level: Sequence[Listed]) -> list[Line]:
        return [
            listed.named()
            | {"Question": Cell(group["value"]), "Answered by": Cell(group["documents"], _COUNT)}
            | self._figures(listed.topic, group)
            for listed in level
            for group in listed.topic.get("by_question", ())
        ]

    def _of_group(self, listed: Listed, group: Group, which: Line) -> Line:
        line = listed.named() | which | {"Documents in it": Cell(group["documents"], _COUNT)}
        line |= {"Small": Cell(group["small"]), "Differs": Cell(group["differs"])}
        return line | self._figures(listed.topic, group)

    def _figures(self, topic: Topic, figures: Topic | Group) -> Line:
        """The values first, as they are what is read, and then the ends of their intervals."""
        fields: Mapping[str, Any] = figures
        shares = {"Raised by": "reach", "Criticised by": "criticised", "Praised by": "praised"}
        values = {heading: Cell(fields[field], SHARE) for heading, field in shares.items() if field in fields}
        amounts, flags = self._amounts(topic, figures)
        values |= {heading: Cell(estimate, self._amount) for heading, estimate in amounts.items()}

        def cell(heading: str, part: str) -> Cell:
            estimate, style = values[heading]
            return Cell(estimate and estimate[part] * (self._units.scale if heading in amounts else 1), style)

        line = {name + f" ({self._units.name})" * (name in amounts): cell(name, "value") for name in values} | flags
        return line | {f"{name}, {end}": cell(name, end) for name, end in itertools.product(values, ("low", "high"))}

    def _amounts(self, topic: Topic, figures: Topic | Group) -> tuple[dict[str, Estimate | None], Line]:
        """By their headings, with None for what is not to be shown, and the cells that say more of them."""
        amounts: dict[str, Estimate | None] = {}
        flags: Line = {}
        if "cost" in figures:
            is_cause, documents = not topic.get("general"), len(self._mentions)
            amounts = {"Cost": figures["cost"] if is_cause else None, "Gain": figures["gain"] if is_cause else None}
            flags["Costliest"] = Cell(figures["costliest"])
            if figures is topic:  # they are the same in every group
                amounts["Cost each"] = topic["cost_each"] if has_enough(topic, "criticised", documents) else None
                amounts["Gain each"] = topic["gain_each"] if has_enough(topic, "praised", documents) else None
        impact = figures["impact"]
        if impact and len(self._mentions.target.names) > _OUTPUTS:
            most = max(impact, key=lambda output: impact[output]["value"])
            flags["Most toward"] = Cell(most if impact[most]["value"] else None)
            return amounts | {"Impact on that": impact[most]}, flags
        return amounts | {f"Impact on {output}": estimate for output, estimate in impact.items()}, flags
