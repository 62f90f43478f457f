"""Each topic's effects, row by row, so that under a filter the page's script has only to add them up."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from jaxtyping import Float, Int

from hintjax.analysis.estimates import Effects, effects
from hintjax.analysis.mentions import Mentions
from hintjax.analysis.records import Topic
from hintjax.data.targets import Target
from hintjax.report.page.rows import Rows
from hintjax.report.page.script_data import Measure, PageUnits, TopicData
from hintjax.report.units import Units

_OUTPUTS, _LARGEST = 8, 3  # past so many outputs, a topic has only those that it moves most
_SHARES = "reach", "praised", "criticised"


def page_units(target: Target) -> PageUnits:
    units = Units.of(target)
    return {"name": units.name, "decimals": units.decimals, "outcome": units.outcome, "step": 0.01 / 10**units.decimals}


def measures(target: Target) -> list[Measure]:
    reach = Measure(key="reach", name="Raised by", kind="share")
    if target.better:
        return [
            reach,
            Measure(key="criticised", name="Criticised by", kind="share"),
            Measure(key="praised", name="Praised by", kind="share"),
            Measure(key="cost", name="Cost of the criticism", kind="amount"),
            Measure(key="gain", name="Gain from the praise", kind="amount"),
        ]
    impacts = [Measure(key=f"impact:{name}", name=f"Impact on “{name}”", kind="amount") for name in target.names]
    return [reach, *impacts]


def mention_bytes(target: Target) -> int:
    """About what `topic_data` writes for one topic in one document."""
    amounts = len(target.names) if len(target.names) <= _OUTPUTS else _LARGEST
    return 20 if target.better else 7 + 5 * amounts


def topic_data(topics: Sequence[Topic], mentions: Mentions, rows: Rows) -> list[TopicData]:
    """`topics` have their estimates, with a `by` for each of the page's facets."""
    target, found = mentions.target, []
    scale, step = Units.of(target).scale, page_units(target)["step"]
    with_text = sum("count" not in card for card in rows.cards)
    for topic, own in zip(topics, [effects(mentions, topic["topic"]) for topic in topics], strict=True):
        members = rows.members[:, own.documents]
        places = np.flatnonzero(members.sum(1))
        sums, squares = {}, {}
        for key, values in _by_measure(target, own).items():
            steps = values if key in _SHARES else values * scale / step
            sums[key] = _whole(members @ steps)[places].tolist()
            if key not in _SHARES:
                squares[key] = _whole(members @ steps**2)[places[places >= with_text]].tolist()
        exact, differs = {"": _exact(topic, list(sums), scale)}, []
        for facet, groups in enumerate(topic.get("by", {}).values()):
            for value, group in enumerate(groups):
                exact[f"{facet}:{value}"] = _exact(group, list(sums), scale)
                differs += [f"{facet}:{value}"] * group["differs"]
        about = TopicData(id=topic["topic"], name=topic["name"], general=topic.get("general", False))
        about["words"] = topic["words"]
        about["quotes"] = [] if with_text else topic["examples"]
        found.append(about | TopicData(rows=places.tolist(), sums=sums, squares=squares, exact=exact, differs=differs))
    return found


def _by_measure(target: Target, own: Effects) -> dict[str, Float[np.ndarray, " mentioning"]]:
    found = {"reach": np.ones(len(own.documents))}
    if target.better:
        return found | {
            "criticised": 1.0 * own.criticised,
            "praised": 1.0 * own.praised,
            "cost": 0 * own.praised,
            "gain": 0 * own.praised,
        }
    outputs = own.outputs if len(target.names) <= _OUTPUTS else own.outputs[:_LARGEST]
    return found | {f"impact:{target.names[output]}": own.impact[:, place] for place, output in enumerate(outputs)}


def _whole(sums: Float[np.ndarray, " rows"]) -> Int[np.ndarray, " rows"]:
    return np.rint(sums).astype(np.int64)


def _exact(figures: Any, keys: list[str], scale: float) -> dict[str, list[float]]:
    """From a topic's record or a group's."""
    named = {**figures, **{f"impact:{name}": estimate for name, estimate in figures["impact"].items()}}
    exact = {}
    for key in filter(named.__contains__, keys):
        factor = 1 if key in _SHARES else scale
        exact[key] = [float(f"{factor * named[key][part]:.7g}") for part in ("value", "low", "high")]
    return exact
