"""What each column of a table is for: the likely answer, what an answer would lead to, and training by it."""

import contextlib
import dataclasses
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ml_collections import ConfigDict

from hintjax.analysis.groups import asked_columns, kept_columns, usual_groupings
from hintjax.analysis.set_aside import passages_of, set_aside
from hintjax.api import fit
from hintjax.api.edit.changes import Changes, edit_workdir
from hintjax.api.edit.codebook import read_codebook
from hintjax.config.files import config_of
from hintjax.data import Corpus, ReadOptions, corpus_of, wording
from hintjax.data.cells import Profile, as_text, spread
from hintjax.data.columns import dates, names
from hintjax.data.columns.choice import choose_columns
from hintjax.data.columns.ratings import RatingStyle
from hintjax.data.formats import open_table, sheet_names
from hintjax.data.loading import describe_labels
from hintjax.data.records import Cell, Request
from hintjax.data.targets import fit_target
from hintjax.data.wording import counted, listed, quoted
from hintjax.errors import InputError
from hintjax.families.features import PARTS

_SHOWN_ROWS = 4
_OF_THE_WHOLE = re.compile("overall|recommend|satisf|experience", re.IGNORECASE)


@dataclasses.dataclass(frozen=True)
class Choices:
    """Whatever is None is worked out from the table.

    Attributes:
        target: What the score is: "rating", "nps" or "class".
        groups: The columns of groups and dates.
        order: As `data.order`.
        dates: As `data.dates`.
        as_written: Whether totals, repeated rows and codes such as 99 count as rows and scores.
    """

    questions: Sequence[str] = ()
    score: str | None = None
    target: str = "rating"
    groups: Sequence[str] = ()
    id: str | None = None
    order: str | None = None
    dates: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    as_written: bool = False


class Column(NamedTuple):
    name: str
    first: list[str]
    is_dates: bool


class Preview(NamedTuple):
    """`problem` is why the choices cannot be trained by, and `classes` are the score's values if they are words."""

    columns: list[Column]
    sheets: list[str]
    decisions: list[str]
    classes: list[str]
    problem: str | None


def likely_choices(path: Path, sheet: str | None = None, encoding: str | None = None) -> Choices:
    """Raises only if the file is no table. Where a role is unclear it takes the likeliest, for the user to confirm."""
    sheets = sheet_names(path)
    try:
        columns, head, sheet = _head(path, sheet, encoding)
    except InputError:
        if sheet or len(sheets) < 2:
            raise
        columns, head, sheet = _head(path, sheets[0], encoding)
    cells = {name: [row[place] for row in head] for place, name in enumerate(columns)}
    read = _roles(path, columns, head, ReadOptions(target="none"))
    longest = max(columns, key=lambda name: (own := Profile.of(cells[name])).mean_length * own.filled)
    read = read or _roles(path, columns, head, ReadOptions((longest,), target="none")) or ReadOptions((longest,))
    for target in ("rating", "class"):
        scored = _roles(path, columns, head, dataclasses.replace(read, target=target))
        if scored and scored.label_column:
            read = scored
            break
    if not read.label_column:
        read = dataclasses.replace(read, label_column=_likeliest_score(cells, read.columns), target="rating")
    score, target = read.label_column, read.target
    if score and target == "rating" and _is_nps(score, cells[score]):
        target = "nps"
    others = {name: own for name, own in cells.items() if name not in read.columns}
    groups = [name for name in others if _is_group(name, others[name])]
    return Choices(read.text_columns, score, target, groups, read.id_column, sheet=sheet, encoding=encoding)


def preview(path: Path, choices: Choices, settings: Sequence[str] = ()) -> Preview:
    """Reads the whole table as training would, and says each decision in a sentence."""
    columns: list[Column] = []
    said: list[str] = []
    classes: list[str] = []
    try:
        headings, head, _ = _head(path, choices.sheet, choices.encoding)
        for name, cells in zip(headings, zip(*head, strict=True), strict=True):
            first = [text for cell in cells if (text := as_text(cell).strip())][:_SHOWN_ROWS]
            columns.append(Column(name, first, dates.holds_dates(name, cells)))
        with wording.decisions() as said:
            config, corpus = _read(path, choices, settings)
            classes = list(corpus.classes) if config.data.target == "class" else []
            _describe(config, corpus, choices, said)
    except InputError as error:
        return Preview(columns, sheet_names(path), said, classes, str(error))
    return Preview(columns, sheet_names(path), list(dict.fromkeys(said)), classes, None)


def train_by(
    path: Path, choices: Choices, workdir: Path, codebook: Path | None, settings: Sequence[str] = ()
) -> list[str]:
    """Trains in `workdir` afresh, and returns what the codebook left out.

    `settings` are flags such as --config.model.topics=12.
    """
    entries = codebook and read_codebook(codebook, keep_ids=False)
    config, corpus = _read(path, choices, settings)
    fit.train(config, corpus, workdir, overwrite=True, new_topics=True, groups=choices.groups)
    said = edit_workdir(workdir, Changes(codebook=entries))[1] if entries else []
    return [sentence for sentence in said[1:] if not sentence.startswith("Added ")]


def _head(
    path: Path, sheet: str | None, encoding: str | None
) -> tuple[tuple[str, ...], list[tuple[Cell, ...]], str | None]:
    table = open_table(path, Request(ReadOptions(sheet=sheet, encoding=encoding), "ignored"))
    if not (head := [cells for _, cells in spread(table.records)[0]]):
        raise InputError(f"{table.name} has no rows, only the header {listed(table.columns)}.")
    return table.columns, head, table.sheet


def _roles(path: Path, columns: tuple[str, ...], head: list, options: ReadOptions) -> ReadOptions | None:
    with contextlib.suppress(InputError):
        request = Request(options, "ignored" if options.target == "none" else "expected")
        return choose_columns(path.name, columns, head, request, [])
    return None


def _likeliest_score(cells: Mapping[str, Sequence[Cell]], taken: Sequence[str]) -> str | None:
    """Of the columns that hold points on a scale, the first whose heading speaks of the whole, or else the first."""
    scales = []
    for name, own in cells.items():
        texts = [text for cell in own if (text := as_text(cell).strip())]
        points = [point for text in texts if (point := RatingStyle().read(text)) in range(11)]
        is_scale = len(set(points)) > 2 and len(points) > 0.8 * len(texts)
        if is_scale and name not in taken and not names.has_role(name, names.GROUP + names.ID):
            scales.append(name)
    return min(scales, key=lambda name: not _OF_THE_WHOLE.search(name), default=None)


def _is_nps(name: str, cells: Sequence[Cell]) -> bool:
    scores = {RatingStyle().read(as_text(cell)) for cell in cells} & set(range(11))
    return bool(scores & {9, 10}) and (0 in scores or names.has_role(name, names.NPS))


def _is_group(name: str, cells: Sequence[Cell]) -> bool:
    """Dates that cannot be read yet are still dates."""
    try:
        return bool(kept_columns({name: cells}))
    except InputError:
        return True


def _read(path: Path, choices: Choices, settings: Sequence[str]) -> tuple[ConfigDict, Corpus]:
    if not choices.questions:
        raise InputError("No column is an open question. Choose the one that holds what people wrote.")
    config = config_of(None, settings)
    config.data.source, config.data.target = str(path), choices.target if choices.score else "none"
    config.data.order, config.data.dates = choices.order if choices.score else None, choices.dates
    options = ReadOptions(tuple(choices.questions), choices.score, choices.id, choices.sheet, choices.encoding)
    corpus = corpus_of(config, dataclasses.replace(options, as_written=choices.as_written))
    if strange := [name for name in choices.groups if name not in corpus.columns]:
        raise InputError(f"{quoted(strange[0])} cannot be a group, since it holds ids or long texts.")
    return config, corpus


def _describe(config: ConfigDict, corpus: Corpus, choices: Choices, said: list[str]) -> None:
    """Adds to `said` what is decided after reading, and puts the counts first."""
    texts = [row for part in PARTS for row in getattr(corpus, part)]
    rows = [*texts, *corpus.silent]
    order = config.data.order or corpus.chosen.order
    fit_target(config.data.target, corpus.classes, [row.label for row in corpus.train], order)
    cells = {name: [row.cells[corpus.columns.index(name)] for row in rows] for name in choices.groups}
    columns = asked_columns(cells, list(cells), choices.dates) | kept_columns(cells, choices.dates)
    shown = {by.rpartition(":")[0] if by not in columns else by for by in usual_groupings(columns)}
    if others := [name for name in columns if name not in shown]:
        said.append(
            f"The report has no filter for {listed(others)}. "
            "It takes up to four columns of 2 to 30 groups, names before numbers."
        )
    said += set_aside(texts, passages_of(texts)).sentences
    said.insert(0, f"{counted(len(rows), 'row')} count, and {len(texts):,} of them have some text.")
    if choices.score:
        said.insert(1, f"{quoted(choices.score)} is the score: {describe_labels(rows)}.")
    else:
        said.insert(1, "There is no score, so you get the topics and their tone, and no costs.")
