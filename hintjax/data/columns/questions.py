"""Which of a survey's columns are open questions."""

from hintjax.data.cells import Profile, as_text, choices_of
from hintjax.data.columns import names
from hintjax.data.columns.scales import rank_of
from hintjax.data.records import Cell
from hintjax.text.headings import ONE_SIDE, asks, name_key, side_of

_MOST_OPTIONS = 12  # a closed question has no more answers than this


def open_questions(profiles: dict[str, Profile], cells: dict[str, list[Cell]]) -> list[str]:
    """The columns of people's own words, in order. Empty unless the heading of one asks something."""
    texts = {name: [as_text(cell).strip() for cell in cells[name]] for name, p in profiles.items() if p.wordy}
    own = [name for name in texts if _is_open(name, profiles[name], texts[name])]
    asked = [name for name in own if asks(name) or side_of(name)]
    plain = [name for name in own if names.has_role(name, names.TEXT) and not names.has_role(name, names.VAGUE_TEXT)]
    found = [name for name in own if asked and name in asked + plain]
    for name in plain if asked else ():
        others = [other for other in found if other != name]
        parts = [[texts[other][row] for other in others] for row in range(len(texts[name]))]
        held = [
            whole for whole, own in zip(texts[name], parts, strict=True) if any(own) and all(p in whole for p in own)
        ]
        if others and len(held) >= 0.9 * sum(map(any, parts)):
            # It is the answers joined, or else they are extracts from it. Either way, nothing is read twice.
            is_joined = sum(map(len, texts[name])) <= 1.3 * sum(len(part) for own in parts for part in own)
            return others if is_joined else [name]
    return found


def question_column(columns: tuple[str, ...], head: list[tuple[Cell, ...]], texts: list[int]) -> int | None:
    """Where a table has a row for each answer, the place of the column that says which question it answers."""
    named = (at for at, name in enumerate(columns) if at not in texts and names.has_role(name, names.QUESTION))
    return next((at for at in named if len({as_text(row[at]) for row in head}) <= min(len(head) / 3, 30)), None)


def _is_open(name: str, profile: Profile, texts: list[str]) -> bool:
    if names.has_role(name, names.REPLY + names.ID) or all(rank_of(text) is not None for text in set(texts) - {""}):
        return False
    if names.has_role(name, ONE_SIDE + names.TEXT):
        return profile.distinct > profile.filled / 2 or profile.mean_words >= 1.5
    is_closed = (profile.categorical and profile.distinct <= _MOST_OPTIONS) or choices_of(texts) is not None
    return not is_closed and profile.mean_words >= 1.5 and not names.WHO_OR_WHERE.search(name_key(name))
