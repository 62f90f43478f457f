"""Writes a model as a workdir, and an analysis as a file to pass on."""

from pathlib import Path

from hintjax.analysis.result import Analysis
from hintjax.files import write_json
from hintjax.report import tables, tidy
from hintjax.report.page.render import write_page
from hintjax.report.page.report import report_page
from hintjax.report.sharing import chosen_quotes, shown_topics
from hintjax.report.workbook.topics import write_topics
from hintjax.text.masking import masked_all
from hintjax.workdir.storage import save

__all__ = ["OUTPUTS", "export", "save"]


def _page(path: Path, analysis: Analysis, quotes: str | None, workdir: str | None) -> None:
    write_page(path, [report_page(analysis, quotes, workdir)])


def _workbook(path: Path, analysis: Analysis, quotes: str | None, workdir: str | None) -> None:
    write_topics(path, analysis, quotes)


def _deck(path: Path, analysis: Analysis, quotes: str | None, workdir: str | None) -> None:
    from hintjax.report.slides.topics import write_topics_deck  # python-pptx is slow to import

    write_topics_deck(path, analysis, quotes)


def _codebook(path: Path, analysis: Analysis, quotes: str | None, workdir: str | None) -> None:
    topics = shown_topics(analysis, chosen_quotes(analysis, quotes))
    tables.write_table(path, *tidy.as_table(masked_all(tidy.codebook_records(topics, analysis.by))))


def _records(path: Path, analysis: Analysis, quotes: str | None, workdir: str | None) -> None:
    write_json(path, masked_all(shown_topics(analysis, chosen_quotes(analysis, quotes))))


OUTPUTS = {".html": _page, ".xlsx": _workbook, ".pptx": _deck, ".csv": _codebook, ".json": _records}
"""What `topics --out` writes, by the file's ending. To add an output, add its function here."""


def export(path: Path, analysis: Analysis, quotes: str | None = None, workdir: str | None = None) -> None:
    """`quotes` says how much of people's text goes in. `workdir` is for the commands that a page composes."""
    OUTPUTS[path.suffix.lower()](path, analysis, quotes, workdir)
