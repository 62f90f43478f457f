"""Compares two periods, two groups or two tables, and returns the record."""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from jaxtyping import Bool, Int

from hintjax.analysis.comparison import trend
from hintjax.analysis.comparison.mix import kinds_of_people, mix_of
from hintjax.analysis.comparison.parts import Rows, Subjects, Sums, fit_weights, split
from hintjax.analysis.comparison.records import Comparison, Kind, Part, Share, Shift, Side
from hintjax.analysis.comparison.sides import Chosen, choose, what_there_is
from hintjax.analysis.groups import LEAST, Columns, folded, grouping
from hintjax.analysis.intervals import corrected, p_values, significant
from hintjax.analysis.mentions import CRITICISM, PRAISE, Mentions
from hintjax.analysis.records import Heading, Topic
from hintjax.analysis.topics.quotations import quotations, typicality
from hintjax.data.targets.metrics import share
from hintjax.data.wording import counted, listed
from hintjax.errors import InputError

QUOTES = 3
SHARES: tuple[Share, ...] = ("criticised", "praised", "reach")


class Pair(NamedTuple):
    """The two sides, whose members are among the rows of all the `tables`, end to end.

    Attributes:
        tables: One, or for two files one for each side.
        strata: Each row's period, group or file, within which the regression is fitted.
    """

    kind: Kind
    by: str | None
    column: str | None
    tables: tuple[Mentions, ...]
    sides: tuple[Chosen, Chosen]
    strata: Int[np.ndarray, " documents"]

    def documents(self, side: int) -> tuple[Mentions, Bool[np.ndarray, " own"]]:
        """A side's table, and which of its rows are on that side."""
        table, members = self.tables[-side], self.sides[side].members
        return table, members[-len(table) :] if side else members[: len(table)]


def within(mentions: Mentions, by: str | None = None, before: str | None = None, after: str | None = None) -> Pair:
    """Two periods or groups of one table. By default they are the last two full periods of its dates."""
    if not (by := by or trend.usual_time(mentions)):
        choices = f"with --by, one of {listed(mentions.columns)}, or " if mentions.columns else ""
        raise InputError(f"This table has no dates to compare. Say what to compare {choices}with --data=FILE.")
    groups = grouping(mentions.columns, by)
    if before is None and after is None:
        before, after = trend.last_full_periods(mentions, by) or (None, None)
    if before is None or after is None:
        raise InputError(f"Say what to compare, with both --before and --after. {what_there_is(groups)}")
    sides, scored = choose(mentions.columns, groups, before, after), ~np.isnan(trend.scores_of(mentions))
    _check_sizes(sides, scored, f" Widen it, as in A..B or A,B. {what_there_is(groups)}")
    kind: Kind = "time" if groups.period else "group"
    return Pair(kind, by, groups.column, (mentions,), sides, strata_of(mentions.columns, groups.column))


def between(before: Mentions, after: Mentions, names: tuple[str, str]) -> Pair:
    """Two tables that were coded under the same topics."""
    is_new = np.arange(len(before) + len(after)) >= len(before)
    sides = Chosen(names[0], ~is_new), Chosen(names[1], is_new)
    _check_sizes(sides, ~np.isnan(np.concatenate([trend.scores_of(before), trend.scores_of(after)])), "")
    return Pair("file", None, None, (before, after), sides, is_new.astype(int))


def strata_of(columns: Columns, column: str) -> Int[np.ndarray, " documents"]:
    """Dates go by their usual period, so that 2019 and 2019-01..2019-12 give the same figures."""
    members = folded(grouping(columns, column)).members
    return np.unique(np.packbits(members, axis=1), axis=0, return_inverse=True)[1].ravel()


def compare(pair: Pair, topics: Sequence[Heading], quotes: int = QUOTES) -> Comparison:
    """Splits the change in the real score among the `topics`. Where a side has no scores, compares only the shares."""
    subjects, target = Subjects.of(topics), pair.tables[0].target
    rows = Rows(*map(np.concatenate, zip(*(Rows.of(table, subjects) for table in pair.tables), strict=True)))
    scored = ~np.isnan(rows.scores)
    has_scores = all((side.members & scored).any() for side in pair.sides)
    chosen = [side.members & scored if has_scores else side.members for side in pair.sides]
    before, after = (_side(side, own) for side, own in zip(pair.sides, chosen, strict=True))
    parts = _shares(rows, chosen, subjects, pair.tables[0].has_tone)
    found = Comparison(
        kind=pair.kind, column=pair.column, before=before, after=after, change=None, significant=False, improved=None,
        topics=[], explained=None, unexplained=None, mix=None, trend=[],
    )  # fmt: skip
    order = [-abs(cast(Shift, part[part["moved"]])["change"]["value"]) for part in parts]
    if has_scores:
        scores = [trend.mean_score(target, rows.scores[own]) for own in chosen]
        for side, score in zip((before, after), scores, strict=True):
            side.update({"score": score["value"], "low": score["low"], "high": score["high"]})
        found["change"] = change = trend.difference(*scores)
        found["significant"] = not change["low"] <= 0 <= change["high"]
        found["improved"] = change["value"] * trend.good_way(target) > 0
        found["trend"] = trend.score_over_time(pair.tables[0], pair.by) if pair.kind == "time" else []
        order = _explain(found, parts, pair, rows, chosen, subjects)
    for place in np.argsort(order, kind="stable"):
        _quote(parts[place], pair, quotes)
        siblings = found["topics"] if place < subjects.topics else parts[subjects.parent[place]]["subtopics"]
        siblings.append(parts[place])
    return found


def clauses_behind(pair: Pair, part: Part, side: int) -> tuple[Mentions, Int[np.ndarray, " own"]]:
    """The table of a side (0 is before), and the numbers of its clauses of the kind that moved."""
    table, members = pair.documents(side)
    own = table.of(part["topic"])
    own = own[members[table.document[own]]]
    if part["moved"] != "reach":
        own = own[table.tone[own] == (CRITICISM if part["moved"] == "criticised" else PRAISE)]
    return table, own


def _check_sizes(sides: Sequence[Chosen], scored: np.ndarray, advice: str) -> None:
    has_scores = all((side.members & scored).any() for side in sides)
    for side in sides:
        if (size := int(np.sum(side.members & scored if has_scores else side.members))) < LEAST:
            has = counted(size, "document") + (" with a score" if has_scores else "")
            raise InputError(f"{side.name} has only {has}, and a comparison needs {LEAST} on each side.{advice}")


def _side(side: Chosen, compared: np.ndarray) -> Side:
    documents = int(compared.sum())
    unscored = int(side.members.sum()) - documents
    return Side(name=side.name, documents=documents, unscored=unscored, score=None, low=None, high=None)


def _shares(rows: Rows, chosen: list[np.ndarray], subjects: Subjects, has_tone: bool) -> list[Part]:
    """Each subject's record, with its shares of documents and nothing of the score yet."""
    sizes, counts = [int(own.sum()) for own in chosen], [rows.counted[own].sum(0) for own in chosen]
    p = p_values(counts[1], np.array([[sizes[1]]]), counts[0] + counts[1], sum(sizes))
    stands_out, tones = np.zeros(p.shape, bool), slice(2) if has_tone else slice(2, 3)
    for level in (slice(subjects.topics), slice(subjects.topics, None)):
        stands_out[level, 2] = significant(p[level, 2])
        stands_out[level, tones] = significant(p[level, tones])
    parts = []
    for place, heading in enumerate(subjects.headings):
        shifts: dict[str, Any] = dict.fromkeys(SHARES)
        for kind in range(0 if has_tone else 2, 3):
            was, now = (share(int(own[place, kind]), size) for own, size in zip(counts, sizes, strict=True))
            if correction := cast(Topic, heading).get("corrections", {}).get(SHARES[kind]):
                was, now = corrected(was, correction), corrected(now, correction)
            flag = bool(stands_out[place, kind])
            shifts[SHARES[kind]] = Shift(before=was, after=now, change=trend.difference(was, now), stands_out=flag)
        moved = SHARES[tones][int(p[place, tones].argmin())]
        blank = dict.fromkeys(("change", "of_criticism", "of_praise")) | {"cause": False, "moved": moved}
        named = {"topic": heading["topic"], "name": heading["name"]}
        parts.append(cast(Part, named | blank | shifts | {"quotes": [], "quoted": "after", "subtopics": []}))
    return parts


def _explain(
    found: Comparison, parts: list[Part], pair: Pair, rows: Rows, chosen: list[np.ndarray], subjects: Subjects
) -> list[float]:
    """Fills in the parts, what is left of the change, and the mix. Returns a key by which to sort the parts."""
    fit = fit_weights(rows, subjects.topics, pair.strata)
    before, after = (Sums.of(rows, own, subjects, fit) for own in chosen)
    shared, way = split(before, after, subjects, fit), 1 if after.score > before.score else -1
    for place, (part, change) in enumerate(zip(parts, shared.parts, strict=True)):
        part["change"], (part["of_criticism"], part["of_praise"]) = change, shared.by_tone[place].tolist()
        part["moved"] = SHARES[int(np.argmax(shared.by_tone[place] * np.sign(change["value"])))]
        may_be = found["significant"] if place < subjects.topics else parts[subjects.parent[place]]["cause"]
        is_subject = not subjects.headings[place].get("mixed")
        part["cause"] = bool(may_be and is_subject and shared.stands_out[place] and way * change["value"] > 0)
    found["explained"], found["unexplained"] = shared.explained, shared.unexplained
    if found["significant"]:
        shared_columns = [name for name in pair.tables[0].columns if name in pair.tables[-1].columns]
        columns = {name: [cell for table in pair.tables for cell in table.columns[name]] for name in shared_columns}
        kinds = kinds_of_people(columns, rows.scores, pair.column)
        found["mix"] = mix_of(kinds, *([one.cells(rows.scores, own) for one in kinds] for own in chosen))
    return [-way * change["value"] for change in shared.parts]


def _quote(part: Part, pair: Pair, count: int) -> None:
    side = int(cast(Shift, part[part["moved"]])["change"]["value"] >= 0)
    part["quoted"] = "after" if side else "before"
    table, own = clauses_behind(pair, part, side)
    if count and len(own):
        sureness = table.chance_of(part["topic"])[own] * table.tones[own].max(1)
        part["quotes"] = quotations(table, own, typicality(table, own) + sureness, count)
