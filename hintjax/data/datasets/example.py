"""`example`: a made-up survey, in which each complaint has a known cost, and late deliveries soar in the last month."""

import datetime
import tomllib
from collections.abc import Iterator
from importlib import resources

import numpy as np

from hintjax.data.records import Record, Request, RowStream, Table
from hintjax.data.tables import table_stream

NAME = "A made-up survey"
COLUMNS = ("Response ID", "Date", "Region", "Plan", "Rating", "What did you like?", "What could we do better?")

_MONTHS, _A_MONTH = 4, 160
_RISEN, _RISEN_TO = "Delays", 0.5
_BASE, _NOISE, _SILENT = 4.1, 0.45, 0.08


def example_records() -> Iterator[Record]:
    """Yields the same rows every time, each with its number as a spreadsheet has it."""
    subjects = tomllib.loads(resources.files(__package__).joinpath("example.toml").read_text("utf-8"))
    rng = np.random.default_rng(0)
    for number in range(_MONTHS * _A_MONTH):
        month, place = divmod(number, _A_MONTH)
        first, after = (datetime.date(2025, month + step, 1) for step in (1, 2))
        date = first + datetime.timedelta((after - first).days * place // _A_MONTH)
        rating, liked, disliked = rng.normal(_BASE, _NOISE), [], []
        for name, subject in subjects.items():
            share, dice = _RISEN_TO if (name, month) == (_RISEN, _MONTHS - 1) else subject["criticised"], rng.random()
            if dice < share:
                rating -= subject["cost"]
                disliked.append(rng.choice(subject["criticism"]))
            elif dice < share + subject["praised"]:
                rating += subject["gain"]
                liked.append(rng.choice(subject["praise"]))
        answers = ("", "") if rng.random() < _SILENT else (_written(liked, rng), _written(disliked, rng))
        groups = str(rng.choice(["North", "South", "West"])), str(rng.choice(["Weekly", "Pay as you go"]))
        yield number + 2, (f"R{number + 1:04}", date.isoformat(), *groups, int(np.clip(round(rating), 1, 5)), *answers)


def read_example(request: Request) -> RowStream:
    return table_stream(Table(NAME, "model-written", COLUMNS, example_records()), request)


def _written(clauses: list[str], rng: np.random.Generator) -> str:
    if not clauses:
        return str(rng.choice(["", "", "", "Nothing"]))
    sentences = [", and ".join(clauses)] if len(clauses) == 2 else rng.permutation(clauses).tolist()
    return " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in sentences)
