"""Finds the table in a grid of cells: titles above it, its header if it has one, and its empty rows."""

import collections
import logging
import operator
import re
import statistics
from collections.abc import Iterator

from hintjax.data.cells import Profile, as_text, is_blank, is_number_or_date, label_key, peek
from hintjax.data.columns.names import distinct_names, is_known
from hintjax.data.records import Record, Table
from hintjax.data.wording import Tally, quoted, say
from hintjax.errors import InputError
from hintjax.text.headings import asks, name_key

_LOWEST_HEADER = 20
_SURVEY_MARK = re.compile(r'\{"ImportId":.*|Open-Ended Response')  # Qualtrics' and SurveyMonkey's
_ERRORS = {"#N/A", "#VALUE!", "#NAME?", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"}
_Grid = list[list[str]]


def grid_table(name: str, format: str, records: Iterator[Record], given: tuple[str, ...], *, ragged: bool) -> Table:
    """Makes a table of rows of cells.

    Args:
        name: What messages call the table.
        format: How it is stored, in words.
        records: Every row, empty ones too.
        given: Column names from the user, which mark a header as the usual names do.
        ragged: Whether a row may pass the header's end, as in a sheet. In CSV that is an unquoted separator.
    """
    head, records = peek(records)
    head = [record for record in head if not all(map(is_blank, record[1]))]
    if not head:
        raise InputError(f"{name} is empty.")
    width = max(len(cells) for _, cells in head)
    grid = [[as_text(cell).strip() for cell in cells] + [""] * (width - len(cells)) for _, cells in head]
    at = _named_header(grid, given)
    if at is None:
        at = _unnamed_header(grid, [number for number, _ in head])
    if at is None:
        width = width if ragged else statistics.mode(len(cells) for _, cells in head)
        columns = distinct_names([""] * width)
        return Table(name, f"{format}, no header", columns, _body(name, records, 0, [""] * width, ragged))
    if at and _filled(grid[at - 1]) >= _filled(grid[at]) > 2 and _repeats(grid[at - 1], grid[at]):
        at -= 1
    number, names = head[at][0], grid[at] if ragged else grid[at][: len(head[at][1])]
    questions: dict[int, str] = {}
    for below in range(at + 1, min(at + 3, len(grid) - 1)):
        if not _is_more_header(grid[at], grid[below], grid[below + 1 :]):
            break
        number, names = head[below][0], [upper or lower for upper, lower in zip(names, grid[below], strict=False)]
        questions |= {column: cell for column, cell in enumerate(grid[below]) if asks(cell)}
        say(f"{name}: row {number} is part of the header, not a document.")
    if _has_row_names(len(names), grid[at + 1 :]):
        names = ["", *names]
    if at:
        say(f"{name}: the header is row {head[at][0]}; what stands above it is not read.")
    return Table(name, format, distinct_names(names), _body(name, records, number, names, ragged), questions=questions)


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _usual_filled(grid: _Grid) -> int:
    return statistics.median_high(map(_filled, grid))


def _named_header(grid: _Grid, given: tuple[str, ...]) -> int | None:
    """The index of the row near the top with the most known names, or None. A lone name needs further evidence."""
    best, most, usual = None, 0, _usual_filled(grid)
    for index, row in enumerate(grid[: _LOWEST_HEADER if usual > 1 else 3]):
        below = [other for other in grid[index + 1 :] if other != row]
        known = [column for column, cell in enumerate(row) if cell and is_known(cell, given)]
        known = [column for column in known if all(other[column] != row[column] for other in below)]
        if len(known) == 1:
            above_are_titles = all(_filled(other) < _filled(row) for other in grid[:index])
            is_phrase = " " in row[known[0]] and row[known[0]] not in given
            is_title = _filled(row) == 1 and usual > 1 and not _is_beside_an_index(row, below)
            if is_title or not above_are_titles or (is_phrase and not _is_header(row, below)):
                continue
        if len(known) > most and not (most > 1 and _filled(row) <= _filled(grid[best or 0])):
            best, most = index, len(known)
    return best


def _is_beside_an_index(row: list[str], below: _Grid) -> bool:
    return not row[0] and all(other[0].isdigit() for other in below)


def _unnamed_header(grid: _Grid, numbers: list[int]) -> int | None:
    """The index of the first full row, or the first after a gap, if it is unlike the rows below. Otherwise None."""
    usual = _usual_filled(grid)
    full = [index for index, row in enumerate(grid[:_LOWEST_HEADER]) if _filled(row) >= min(usual, max(2, usual - 1))]
    after_gap = [index for index in full if index and numbers[index] - numbers[index - 1] > 1]
    for index in (after_gap[:1] if usual > 1 else []) + full[:1]:
        is_first = index == full[0]
        if _is_header(grid[index], grid[index + 1 :]) and (is_first or not _is_data(grid[index - 1], grid[index:])):
            return index
    return None


def _is_data(row: list[str], below: _Grid) -> bool:
    """Whether a row has a number above numbers, or a label that comes again."""
    for cell, column in zip(row, zip(*below, strict=True), strict=False):
        profile = Profile.of(column)
        if is_number_or_date(cell) and (profile.numeric or profile.dates):
            return True
        if cell and profile.mean_length <= 60 and label_key(cell) in map(label_key, column):
            return True
    return False


def _is_header(row: list[str], below: _Grid) -> bool:
    """Whether a row's cells are unlike the values below them, as names are."""
    cells = [cell for cell in row if cell]
    if len(cells) > 1 and cells == [str(n) for n in range(len(cells))]:  # what pandas writes for nameless columns
        return True
    below = [other for other in below if other != row]
    if not below or _is_data(row, below):
        return False
    columns = [(cell, column) for cell, column in zip(row, zip(*below, strict=True), strict=True) if cell]
    profiles = [Profile.of(column) for _, column in columns]
    if any(profile.numeric or profile.dates for profile in profiles):
        return True
    questions = [asks(cell) and sum(map(asks, column)) <= len(column) / 10 for cell, column in columns]
    over_options = [profile.categorical and profile.mean_length < 25 for profile in profiles]
    if len(cells) > 1 and (all(questions) or any(map(operator.and_, questions, over_options))):
        return True
    if any(cell.endswith((".", "!", "。")) and len(cell) > 12 for cell in cells):
        return False
    for (_, column), profile in zip(columns, profiles, strict=True):
        seen_once = sum(count == 1 for count in collections.Counter(map(label_key, column)).values())
        # Where every label comes up several times, a first cell that never does is hardly a label.
        if profile.categorical and profile.filled >= 3 * profile.distinct and seen_once <= profile.filled / 20:
            return True
    longest = max(profile.mean_length for profile in profiles)
    return all(len(cell.split()) <= 3 and len(cell) <= 30 for cell in cells) and longest > 2 * max(map(len, cells))


def _repeats(header: list[str], row: list[str]) -> bool:
    """Whether a row says two of a header's names again, as "Start Date" says "StartDate"."""
    return sum(name_key(upper) == name_key(lower) != "" for upper, lower in zip(header, row, strict=True)) > 1


def _is_more_header(header: list[str], row: list[str], below: _Grid) -> bool:
    """Whether a row under the header is more of it: survey tools put their questions and codes there."""
    if any(map(_SURVEY_MARK.fullmatch, row)) or _repeats(header, row) or '{"ImportId":' in below[0][0]:
        return True
    if len(below) < 5 or _is_data(row, below[1:]):
        return False
    cells = [(cell, Profile.of(column[1:])) for cell, *column in zip(row, *below, strict=True) if cell]
    above_numbers = {
        cell for cell, profile in cells if (profile.numeric or profile.dates) and not re.search(r"\d", cell)
    }
    is_asked = any(cell.endswith("?") and " " in cell and p.categorical and p.mean_length < 25 for cell, p in cells)
    return len(above_numbers) > 1 or (is_asked and len(cells) > 1)


def _has_row_names(width: int, below: _Grid) -> bool:
    """Whether each row starts with a number that has no name in the header, as R writes it."""
    numbered = all(len(row) == width + 1 and row[0].isdigit() for row in below)
    return numbered and len({row[0] for row in below}) == len(below) > 1 and all(row[-1] for row in below)


def _body(name: str, records: Iterator[Record], header_row: int, header: list[str], ragged: bool) -> Iterator[Record]:
    """The rows below the header. In a single column, an empty row between others is a document with no text."""
    width, empty, repeated, outside, errors = len(header), Tally(), Tally(), Tally(), Tally()
    last = header_row
    for number, cells in records:
        if number <= header_row:
            continue
        if all(map(is_blank, cells)) and not (width == 1 and cells == ("",)):
            continue
        for skipped in range(last + 1, number):
            if width == 1:
                yield skipped, ("",)
            else:
                empty.add(f"{name}, row {skipped}")
        last = number
        if extra := [cell for cell in cells[width:] if not is_blank(cell)]:
            if not ragged:
                raise InputError(
                    f"{name}, row {number} has {len(cells)} cells where the table has {width} columns "
                    f"({quoted(as_text(extra[0]))} is left over). Put a text that holds the separator in double quotes."
                )
            outside.add(f"{name}, row {number}")
        cells = cells[:width] + (None,) * (width - len(cells))
        if any(isinstance(cell, str) and cell in _ERRORS for cell in cells):
            errors.add(f"{name}, row {number}")
            cells = tuple(None if isinstance(cell, str) and cell in _ERRORS else cell for cell in cells)
        is_header = all(as_text(cell).strip(" \ufeff") == title for cell, title in zip(cells, header, strict=True))
        if is_header and header_row and width > 1:
            repeated.add(f"{name}, row {number}")
        else:
            yield number, cells
    empty.announce("Skipped {count}: {where}.", "empty row", logging.INFO)
    repeated.announce("Skipped {count} of the header: {where}.", "repeat")
    errors.announce("Error cells, such as #N/A, are read as empty: {where}.")
    outside.announce("Cells to the right of the table are not read: {where}.")
