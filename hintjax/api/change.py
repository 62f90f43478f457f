"""Why the score differs between two periods, two groups, or the training table and new rows."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from hintjax.analysis.comparison import compare
from hintjax.analysis.comparison.records import Comparison
from hintjax.analysis.result import Analysis
from hintjax.api.analyse import topics_of
from hintjax.data import RowStream
from hintjax.errors import InputError
from hintjax.files import write_json
from hintjax.report.change.wording import worded
from hintjax.report.change.workbook import write_change
from hintjax.report.page.change import change_page
from hintjax.report.page.render import write_page
from hintjax.report.sharing import Quotes, chosen_quotes, shown_topics
from hintjax.text.masking import masked_all
from hintjax.workdir.results import Fitted


class Compared(NamedTuple):
    """A comparison as it may be passed on: masked, and with as much text as `quotes` allows.

    Attributes:
        analysis: That of the training table.
        pair: The rows that were compared.
    """

    found: Comparison
    analysis: Analysis
    pair: compare.Pair
    quotes: Quotes

    def record(self) -> dict[str, object]:
        """The figures, after their `headline`, `sentences` and `notes`."""
        return {**worded(self.found, self.analysis.target), **self.found}


def change(
    fitted: Fitted,
    by: str | None = None,
    before: str | None = None,
    after: str | None = None,
    stream: RowStream | None = None,
    dates: str | None = None,
    quotes: str | None = None,
) -> Compared:
    """Compares `before` with `after` in the column `by`, or else the training table with the rows of `stream`.

    With none of these, it compares the last two full periods. `dates` is an order such as "dmy".
    """
    if stream is not None and (by, before, after) != (None, None, None):
        raise InputError(
            "--data compares the training table with a new file, and --by, --before and --after two parts of the "
            "table. Give one or the other. To compare parts of a new file, add its rows to the table first."
        )
    fitted.model.check_topics()
    if fitted.model.coder is None:
        raise InputError(f"A change is split by each topic's sentences, and a {fitted.model.name} model has none.")
    if fitted.analysis.mentions is None:
        raise InputError("This workdir does not hold its training table, which a comparison needs. Train again.")
    analysis = topics_of(fitted, by=[] if by is None else [by], dates=None if stream else dates)
    allowed, table = chosen_quotes(analysis, quotes), analysis.mentions
    assert table is not None
    if stream is None:
        pair = compare.within(table, by, before, after)
    else:
        new = topics_of(fitted, stream, dates=dates)
        assert new.mentions is not None
        names = analysis.origin.source, new.origin.source
        is_named = all(names) and names[0] != names[1]
        pair = compare.between(table, new.mentions, names if is_named else ("the training table", "the new rows"))
    found = compare.compare(pair, shown_topics(analysis, allowed), 0 if allowed == "none" else compare.QUOTES)
    return Compared(masked_all(found), analysis, pair, allowed)


def _deck(path: Path, compared: Compared) -> None:
    from hintjax.report.slides.change import write_change_deck  # python-pptx is slow to import

    write_change_deck(path, compared.found, compared.analysis, compared.quotes)


def _records(path: Path, compared: Compared) -> None:
    write_json(path, compared.record())


def _page(path: Path, compared: Compared) -> None:
    write_page(path, change_page(compared.found, compared.analysis.target, compared.quotes))


def _workbook(path: Path, compared: Compared) -> None:
    write_change(path, compared.found, compared.analysis.target, compared.pair, compared.quotes)


OUTPUTS: dict[str, Callable[[Path, Compared], None]] = {
    ".html": _page,
    ".xlsx": _workbook,
    ".pptx": _deck,
    ".json": _records,
}
"""What `change --out` writes, by the file's ending. To add an output, add its function here."""


def export(path: Path, compared: Compared) -> None:
    OUTPUTS[path.suffix.lower()](path, compared)
