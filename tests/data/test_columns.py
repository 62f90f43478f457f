import pytest

from hintjax.data import ReadOptions, stream_rows
from hintjax.errors import InputError

CELLS = {
    "long": lambda n: f"Visit {n} was much as we had expected it to be.",
    "short": lambda n: f"Visit {n}",
    "brief": lambda n: f"Not so good {n}",
    "two": lambda n: "ab"[n % 2],
    "three": lambda n: str(1 + n % 3),
    "serial": lambda n: f"A{n:03}",
    "day": lambda n: f"2024-03-0{1 + n % 2}",
    "link": lambda n: f"https://example.org/reviews/of/a/very/long/path/that/is/longer/than/the/text/{n}",
    "empty": lambda n: "",
}


@pytest.fixture
def table(write):
    """A table of twelve rows. Each column is given as "name:kind of cell"."""

    def make(*columns, header=True):
        names, kinds = zip(*(column.split(":") for column in columns), strict=True)
        rows = [[CELLS[kind](number) for kind in kinds] for number in range(12)]
        return write("a.csv", "".join(",".join(row) + "\n" for row in [names] * header + rows))

    return make


def roles(source, labels="required", prefer=None, **options):
    chosen = stream_rows(source, ReadOptions(**options), labels=labels, prefer=prefer).chosen
    return *chosen.text_columns, chosen.label_column, chosen.id_column


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        (["reviewId:serial", "user_id:two", "reviewText:long", "Stars:three"], ("reviewText", "Stars", "reviewId")),
        (["text:short", "notes:long", "label:two", "category:three"], ("text", "label", None)),
        (["title:short", "story:long", "url:link", "when:day", "mood:two"], ("story", "mood", None)),
        (["content:short", "replyContent:long", "score:three"], ("content", "score", None)),
        (["said:brief", "Owner response:long", "label:two"], ("said", "label", None)),
        (["review:long", "description:short", "label:two"], ("review", "label", None)),
        (["id:serial", "story:long", "genre:two"], ("story", "genre", "id")),
        (["feedback:two", "said:long"], ("said", "feedback", None)),
        (["review:three", "said:long"], ("said", "review", None)),
        (["text:long", "score:serial", "mood:two"], ("text", "mood", None)),
        (["text:long", "predicted_label:two", "sentiment:two"], ("text", "sentiment", None)),
        (
            ["How was your visit?:long", "Would you come again?:two"],
            ("How was your visit?", "Would you come again?", None),
        ),
    ],
)
def test_columns_are_found_by_name_and_then_by_content(columns, expected, table):
    assert roles(table(*columns)) == expected


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (["before:long", "after:long", "label:two"], r"'before', 'after'\. Choose with --text_column"),
        (["text:long", "text:long", "label:two"], r"'text', 'text \(2\)'"),
        (["text:long", "sentiment:two", "stars:three"], r"'sentiment', 'stars'\. Choose with --label_column"),
        (["id:serial", "text:long"], "no column of labels"),
        (["text:long", "cabin:two", "site:empty"], r"no column of labels.*\n  'cabin', such as 'a'$"),
        (["text:long", "kind:two", "spend:serial"], r"no column of labels.*\n  'kind'.*\n  'spend', such as 'A000'$"),
        (["text:long", "topic:two", "stars:three", "mood:two"], r"'topic', 'stars'\. .*\n.*\n.*\n  'mood'"),
        (["said:brief", "told:long", "label:two"], r"\n  'said', such as 'Not so good 0'\n  'told', such as 'Visit 0"),
        (["comment:brief", "response:long", "label:two"], r"'comment', 'response'\. Choose"),
        (["cabin:short", "kind:two", "label:two"], "no column holds text"),
        (["id:serial", "label:two"], "no column holds text"),
    ],
)
def test_doubt_names_the_candidates_and_the_flag(columns, message, table):
    with pytest.raises(InputError, match=message):
        roles(table(*columns))


def test_flags_take_names_in_any_case_or_numbers_and_join_texts(table):
    source = table("Title:short", "Story:long", "mood:two", "branch:three")
    row = next(stream_rows(source, ReadOptions(("title", "2"), "BRANCH"), labels="required").rows)
    assert (row.text, row.label) == ("Visit 0\n\nVisit 0 was much as we had expected it to be.", "1")
    with pytest.raises(InputError, match=r"--label_column=moods: a\.csv has no such column\. It has 'Title'"):
        roles(source, label_column="moods")


def test_a_first_label_that_is_also_a_column_name_is_not_a_header(write):
    rows = ["question,When do you open?", "complaint,The soup was cold.", "question,Is there parking?"]
    assert len(list(stream_rows(write("a.csv", "\n".join(rows)), labels="required").rows)) == 3


def test_optional_labels_are_taken_only_where_clear(table):
    assert roles(table("text:long", "mood:two"), "optional") == ("text", "mood", None)
    assert roles(table("text:long", "mood:two", "branch:three"), "optional") == ("text", None, None)
    assert roles(table("text:long", "label:two"), "ignored") == ("text", None, None)


def test_remembered_names_are_used_only_where_the_table_has_them(table):
    prefer = ReadOptions(("cons",), "branch", "ticket")
    both = table("pros:long", "cons:long", "mood:two", "branch:three", "ticket:serial")
    assert roles(both, prefer=prefer) == ("cons", "branch", "ticket")
    assert roles(both, prefer=prefer, text_columns=("pros",)) == ("pros", "branch", "ticket")
    assert roles(table("review:long", "label:two"), prefer=prefer) == ("review", "label", None)
