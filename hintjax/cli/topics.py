"""`hintjax topics`."""

import argparse
import dataclasses
import logging
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from hintjax.cli.flags import refuse
from hintjax.cli.outputs import add_overwrite_flag, check_output, wrote
from hintjax.cli.run_flags import add_model_flags, open_model, open_rows
from hintjax.errors import InputError
from hintjax.files import write_json

if TYPE_CHECKING:
    from hintjax.data import RowStream
    from hintjax.predictor import TrainedModel
    from hintjax.report.sharing import Quotes
    from hintjax.results import News, Topic
    from hintjax.topics.mentions import Mentions

_log = logging.getLogger(__name__)

_NO_TABLE = (
    "This workdir was made by release 0.1.0, which did not keep its training table. "
    "For intervals, costs and --by, give the table with --data=FILE, or train again."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser, "rows to measure the topics on, labelled or not (default: the training table)")
    parser.add_argument(
        "--by",
        action="append",
        default=[],
        metavar="COLUMN",
        help="compare the groups of a column, or with COLUMN:year (quarter, month, week) its dates; may be repeated",
    )
    parser.add_argument(
        "--quotes", choices=("all", "few", "none"), help="how much of people's text goes into --out, masked (all)"
    )
    parser.add_argument("--dates", choices=("dmy", "mdy"), help="whether 03/04/2024 has the day or the month first")
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help=".html, .xlsx, .csv or .json (default: a table, printed)"
    )
    add_overwrite_flag(parser)


def run(args: argparse.Namespace) -> None:
    args.out = check_output(args, (".html", ".xlsx", ".csv", ".json"))
    if args.quotes and not args.out:
        raise InputError("--quotes says how much text goes into a file. Name the file with --out.")
    args.by = list(dict.fromkeys(args.by))
    model = open_model(args)
    from hintjax.publish import chosen_quotes, shown_topics
    from hintjax.report import terminal_topics
    from hintjax.topics.describe import check_topics
    from hintjax.topics.news import whats_new

    check_topics(model)
    if not model.family.has_sentence_topics:
        refuse(args, ["by", "dates"], f"is for each topic's sentences, and a {model.name} model has none. Train HINT")
    if not args.data and model.config.data.dates not in (None, args.dates):
        refuse(args, ["dates"], f"cannot change how training read them ({model.config.data.dates}). Give --data")
    quotes = chosen_quotes(model, args.quotes, of_new_rows=bool(args.data))
    stream = open_rows(args, model, "optional") if args.data else None
    topics, mentions = _on_data(args, model, stream) if stream else _on_training_table(args, model)
    news = whats_new(model, mentions) if args.data and mentions is not None else None
    if args.out:
        id_column = (stream.chosen if stream else model.columns).id_column
        _write(args, model, shown_topics(model, topics, quotes), mentions, news, quotes, id_column)
        wrote(args.out)
    elif mentions is None:
        print(terminal_topics.listed_topics(topics))
    else:
        print(terminal_topics.topics_text(topics, mentions, args.by), end="\n\n" if news else "\n")
    if news:
        print(terminal_topics.news_text(news, str(args.workdir)))


def _on_training_table(args: argparse.Namespace, model: "TrainedModel") -> tuple[list["Topic"], "Mentions | None"]:
    from hintjax.topics.describe import describe, trained_topics
    from hintjax.topics.groups import asked_columns, usual_groupings, with_dates
    from hintjax.topics.stored import stored_mentions

    topics, mentions = trained_topics(model), stored_mentions(model)
    if topics is None:
        raise InputError(f"The run in {args.workdir} has not described its topics yet. Finish it, or give --data.")
    if mentions is None and (args.by or args.dates):
        raise InputError(_NO_TABLE)
    if mentions is None and model.family.has_sentence_topics:
        _log.info(_NO_TABLE)
    if mentions is not None and (args.by or args.dates):
        labels = {model.columns.label_column or "label": model.target.decode(mentions.labels)}
        asked = asked_columns(
            mentions.columns | labels if model.target.names else mentions.columns, args.by, args.dates
        )
        mentions = dataclasses.replace(mentions, columns=with_dates(mentions.columns, args.dates) | asked)
        topics = describe(model, mentions, args.by or usual_groupings(mentions.columns))
    return topics, mentions


def _on_data(
    args: argparse.Namespace, model: "TrainedModel", stream: "RowStream"
) -> tuple[list["Topic"], "Mentions | None"]:
    from hintjax.topics import groups
    from hintjax.topics.describe import describe, describe_topics, note_unlabelled
    from hintjax.topics.mentions import find_mentions

    if not model.family.has_sentence_topics:
        return describe_topics(model, stream.rows), None
    rows = list(stream.rows)
    cells = {name: [row.cells[place] for row in rows] for place, name in enumerate(stream.columns)}
    order = args.dates or model.config.data.get("dates")
    asked = groups.asked_columns(cells, args.by, order) if rows else {}  # a typo fails before the model runs
    others = {name: column for name, column in cells.items() if name not in (*stream.chosen.columns, *asked)}
    columns = groups.kept_columns(others, order) | asked
    mentions = dataclasses.replace(find_mentions(model, rows), columns=columns)
    note_unlabelled(model, model.target.labelled(mentions.labels).tolist())
    return describe(model, mentions, args.by or groups.usual_groupings(columns)), mentions


def _write(
    args: argparse.Namespace,
    model: "TrainedModel",
    topics: list["Topic"],
    mentions: "Mentions | None",
    news: "News | None",
    quotes: "Quotes",
    id_column: str | None,
) -> None:
    from hintjax.report import pages, tables, tidy, workbook_topics
    from hintjax.report.inputs import ReportInput
    from hintjax.report.training import training_report
    from hintjax.text.masking import masked_all

    match args.out.suffix.lower():
        case ".html":
            source = PurePath(args.data or model.config.data.source or "").name
            report = ReportInput(
                model.target,
                source,
                model.columns.label_column,
                mentions,
                topics,
                workdir=str(args.workdir),
                quotes=quotes,
                id_column=id_column,
                fallback=(model.metrics or {}).get("fallback"),
            )
            pages.write_page(args.out, [training_report(report)])
        case ".xlsx":
            workbook_topics.write_topics(args.out, topics, model.target, mentions, news, quotes)
        case ".csv":
            tables.write_table(args.out, *tidy.as_table(masked_all(tidy.codebook_records(topics, args.by))))
        case _:
            write_json(args.out, masked_all(topics))
