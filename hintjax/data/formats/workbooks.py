"""Excel workbooks."""

import collections
import contextlib
import dataclasses
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from hintjax.data.cells import Profile, as_text, is_blank, peek, plain
from hintjax.data.columns.names import TEXT, has_role
from hintjax.data.formats.header import grid_table
from hintjax.data.limits import check_expansion, refusing_damage
from hintjax.data.records import Cell, Record, Request, Table
from hintjax.data.wording import counted, listed, quoted, say
from hintjax.errors import InputError

_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, SyntaxError)
# openpyxl's streaming reader shows neither. A formula whose value is "" has t="str".
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_HIDDEN = re.compile(rb'<(?:\w+:)?row [^<>]*hidden="(?:1|true)"[^<>]*(?<!/)>')
_UNSAVED = re.compile(rb'<c r="([A-Z]+\d+)"(?![^<>]*t="str")[^<>]*><f\b[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')


def workbook_table(path: Path, request: Request) -> Table:
    with refusing_damage(path.name, *_ERRORS), zipfile.ZipFile(path) as archive:
        if not any(name.startswith("xl/") for name in archive.namelist()):
            raise InputError(f"{path.name} is not an .xlsx workbook. Unpack it, or save it as .xlsx or CSV.")
        expanded = sum(member.file_size for member in archive.infolist())
    check_expansion(path.name, path.stat().st_size, expanded, request.options)
    with refusing_damage(path.name, *_ERRORS), contextlib.ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        sheets = _sheets(file)
        sheet = _choose_sheet(sheets, path.name, request)
        with sheet._get_source() as source:
            markup = source.read()
        merged, unsaved = ([place.decode() for place in pattern.findall(markup)] for pattern in (_MERGED, _UNSAVED))
        name = f"{path.name}, sheet {quoted(sheet.title)}" if len(sheets) > 1 else path.name
        fault = _unsaved_fault(name, unsaved)
        opened = stack.pop_all()
    if hidden := len(_HIDDEN.findall(markup)):
        say(f"{name} has {counted(hidden, 'hidden row')}, read like the rest. To leave rows out, delete them.")

    def records() -> Iterator[Record]:
        with opened, refusing_damage(path.name, *_ERRORS):
            yield from _unmerged(_rows(sheet), merged)

    table = grid_table(name, "Excel", records(), request.names, ragged=True)
    return dataclasses.replace(table, sheet=sheet.title, faults=fault)


def _unsaved_fault(name: str, places: list[str]) -> dict[int, str]:
    """What to say of each column that has formulas without a value, as a program that is not Excel leaves them."""
    from openpyxl.utils import coordinate_to_tuple

    first = {coordinate_to_tuple(place)[1] - 1: place for place in reversed(places)}
    advice = "Open the file in Excel or LibreOffice, and save it."
    return {at: f"{name}: formulas such as {place} have no saved values. {advice}" for at, place in first.items()}


def _sheets(file: IO[bytes]) -> list[Any]:
    import openpyxl

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which hold no data
        return openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets


def _unmerged(records: Iterator[Record], merged: list[str]) -> Iterator[Record]:
    """Yields the records, with a merged cell's value in each of its rows that is not empty."""
    from openpyxl.utils import range_boundaries

    opening = collections.defaultdict(list)
    for column, first, _, last in map(range_boundaries, merged):
        opening[first].append((column - 1, last))
    held: dict[int, tuple[int, Cell]] = {}
    for number, cells in records:
        held = {at: (last, value) for at, (last, value) in held.items() if number <= last}
        if held and cells:
            row = dict(enumerate(cells)) | {at: value for at, (_, value) in held.items()}
            cells = tuple(map(row.get, range(max(row) + 1)))
        held |= {at: (last, cells[at]) for at, last in opening.pop(number, ()) if at < len(cells)}
        yield number, cells


def _rows(sheet: Any) -> Iterator[Record]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # some programs state a wrong size, which would hide rows
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = [unescape(value) if isinstance(value, str) else plain(value) for value in values]
        while cells and cells[-1] is None:
            cells.pop()
        yield number, tuple(cells)


def _choose_sheet(sheets: list[Any], name: str, request: Request) -> Any:
    """The sheet that --sheet names, or else the visible one that looks most like a table of documents."""
    titles = [sheet.title for sheet in sheets]
    if wanted := request.options.sheet:
        for sheet in sheets:
            if sheet.title.strip().casefold() == wanted.strip().casefold():
                return sheet
        if wanted.isdecimal() and 1 <= int(wanted) <= len(sheets):
            return sheets[int(wanted) - 1]
        raise InputError(f"--sheet={wanted}: {name} has no such sheet. It has {listed(titles)}.")
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    if len(visible) == 1:
        return visible[0]
    scores = [_likeness(sheet, request.names) for sheet in visible]
    best = [sheet for sheet, score in zip(visible, scores, strict=True) if score == max(scores)]
    best = [sheet for sheet in best if sheet.title == request.prefer.sheet] or best
    if len(best) > 1 and max(scores):
        raise InputError(
            f"{name} has several sheets that could hold the documents: {listed(sheet.title for sheet in best)}. "
            "Choose one with --sheet."
        )
    if others := [sheet.title for sheet, score in zip(visible, scores, strict=True) if score and sheet is not best[0]]:
        say(f"{name}: reading sheet {quoted(best[0].title)}, not {listed(others)}. --sheet picks another.")
    return best[0]


def _likeness(sheet: Any, given: tuple[str, ...]) -> int:
    """How much a sheet looks like a table of documents; 0 for an empty one."""
    rows = [cells for _, cells in peek(_rows(sheet))[0] if not all(map(is_blank, cells))]
    if not rows:
        return 0
    profiles = [Profile.of(row[at] for row in rows if at < len(row)) for at in range(max(map(len, rows)))]
    top = [as_text(cell).strip() for row in rows[:10] for cell in row]
    has_name = any(cell in given or (" " not in cell and has_role(cell, TEXT)) for cell in top)
    has_texts = any(profile.wordy and profile.mean_length > 20 for profile in profiles)
    has_labels = any(profile.categorical for profile in profiles)
    return 1 + (has_name or (has_texts and has_labels)) + (len(rows) > 3 and has_texts)
