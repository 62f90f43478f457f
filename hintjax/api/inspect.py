"""Everything that training would decide about a source, before any model is loaded."""

from hintjax.analysis.groups import kept_columns
from hintjax.analysis.set_aside import passages_of, set_aside
from hintjax.data import ReadOptions, wording
from hintjax.data.inspection import Inspection, inspect_source


def inspect(source: str, options: ReadOptions, dates: str | None = None) -> tuple[Inspection, list[str]]:
    """The source's rows, and a plain sentence for each decision about its rows, scale, dates, groups and texts."""
    with wording.decisions() as decisions:
        inspection = inspect_source(source, options)
        columns: dict[str, list] = {}
        for split in inspection.splits.values():
            for place, name in enumerate(split.columns):
                columns.setdefault(name, []).extend(row.cells[place] for row in split.rows)
        kept_columns(columns, dates)
    rows = [row for split in inspection.splits.values() for row in split.rows]
    return inspection, decisions + set_aside(rows, passages_of(rows)).sentences
