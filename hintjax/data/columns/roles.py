"""Which column is plainly the text, the label or the id. Where none is, the user sees the candidates and chooses."""

import re

from hintjax.data.cells import Profile, as_text, label_key
from hintjax.data.columns import names
from hintjax.data.columns.names import ID, LABEL, TEXT, has_role, is_positional
from hintjax.data.columns.ratings import RatingStyle
from hintjax.data.columns.scales import rank_of, ranks_by_point
from hintjax.data.records import Cell, Request
from hintjax.data.wording import listed, quoted
from hintjax.errors import InputError

Profiles = dict[str, Profile]

_VERDICT = re.compile(
    r"(?:very[ _]|not |un|dis)?(?:pos|neg|positi\w+|negati\w+|satisfied|happy|good|bad|recommended|spam|promoter)"
)


def named(profiles: Profiles, role: tuple[re.Pattern[str], ...]) -> list[str]:
    """The columns that match the surest of a role's patterns that any of them matches."""
    for pattern in role:
        if matches := [name for name in profiles if has_role(name, (pattern,))]:
            return matches
    return []


def _doubt(question: str, candidates: list[str], profiles: Profiles) -> InputError:
    samples = [f"\n  {quoted(name)}, such as {quoted(profiles[name].sample)}" for name in candidates[:30]]
    return InputError(question + "".join(samples))


def find_id(profiles: Profiles, rows: int) -> str | None:
    if exact := named(profiles, ID[:1]):
        return exact[0]
    nearly_unique = {name: profile for name, profile in profiles.items() if profile.distinct >= 0.8 * rows}
    return max(named(nearly_unique, ID), key=lambda name: profiles[name].distinct, default=None)


def find_text(table: str, profiles: Profiles) -> str:
    if len(exact := named(profiles, TEXT[:1])) == 1:
        return exact[0]
    wordy = {name: p for name, p in profiles.items() if p.wordy and not has_role(name, ID[:1] + LABEL[:2])}
    wordy = {name: p for name, p in wordy.items() if not has_role(name, LABEL) or p.mean_length > 30}
    wordy = {name: p for name, p in wordy.items() if p.distinct > 1} or wordy
    own = {name: p for name, p in wordy.items() if not has_role(name, names.REPLY)} or wordy
    likely = _likely_texts({name: p for name, p in own.items() if not _is_group(name, p)}) or named(profiles, TEXT)[:1]
    if not likely and len(profiles) == 1:
        likely = [name for name in profiles if not has_role(name, LABEL + ID)]
    if len(likely) == 1:
        return likely[0]
    if not likely:
        raise InputError(f"{table}: no column holds text. Name one of {listed(profiles)} with --text_column.")
    likely += [name for name, profile in wordy.items() if name not in likely and profile.mean_words >= 2]
    question = f"{table}: the text could be in any of {listed(likely, 30)}. Choose with --text_column"
    raise _doubt(f"{question}, and repeat the flag to join several.", likely, profiles)


def _is_group(name: str, profile: Profile) -> bool:
    """Whether a column only says who, where or what was asked, and so is no text even if nothing else is."""
    is_short = has_role(name, names.QUESTION) or (profile.mean_words < 2.5 and not has_role(name, TEXT))
    return is_short and (profile.categorical or has_role(name, names.GROUP))


def _likely_texts(wordy: Profiles) -> list[str]:
    """The columns that could be the text. Of two columns of sentences, length alone rules out neither."""
    amount = {name: profile.mean_length * profile.filled for name, profile in wordy.items()}
    most = max(amount.values(), default=0)
    longest = [name for name in wordy if amount[name] > most / 2]
    varied = {name: p for name, p in wordy.items() if name in longest or not p.categorical}
    sentences = [name for name, p in varied.items() if p.mean_words >= 2.5 and not has_role(name, names.BESIDE_TEXT)]
    called = named(varied, TEXT)
    plain = [name for name in called if not has_role(name, names.VAGUE_TEXT)]
    if len(called) > 1 and len(plain) == 1 and [name for name in called if name in longest] == plain:
        called = plain
    # A name decides unless the column is a trifle beside another, as a "comment" beside the article may be.
    if any(amount[name] >= most / 4 for name in called):
        return called
    likely = [name for name in wordy if name in called or name in sentences]
    return likely + [name for name in longest if name not in likely and (not likely or amount[name] == most)]


def find_label(table: str, profiles: Profiles, cells: dict[str, list[Cell]], request: Request) -> list[str]:
    """A list of the one label column. Where that is unclear, it is empty if the request allows, or else an error."""
    target = "rating" if request.options.is_rated else request.options.target
    values = {name: [text for cell in cells[name] if (text := as_text(cell).strip())] for name in profiles}
    filled = {name: profile for name, profile in profiles.items() if profile.filled}
    varied = {name: p for name, p in filled.items() if p.distinct > 1 and not p.dates and not has_role(name, ID)}
    fitting = {name: profile for name, profile in filled.items() if _fits(target, name, profile, values[name])}
    called = named(fitting, {"rating": names.RATING, "tags": names.TAGS}.get(target, ()))
    if request.options.target == "nps":
        called = named(fitting, names.NPS) or called
    if target == "rating":
        called = called or named(fitting, LABEL)
    elif target == "class" or not fitting:
        # Any column may be called "score" or "topic". Only the surest names count whatever the column holds.
        called = named(profiles, LABEL[:1]) or named(filled, LABEL[:2]) or named(fitting, LABEL)
    likely = called or list(fitting) or named(filled, LABEL)
    is_alone = len(varied or filled) == 1
    if not likely and len(filled) == 1 and (request.labels == "required" or all(map(is_positional, cells))):
        likely = list(filled)  # the checks on its classes will say what is wrong with it
    if len(likely) == 1 and (called or _is_plainly_a_label(likely[0], values[likely[0]], is_alone, target)):
        return likely if request.labels != "optional" or called or len(filled) == 1 else []
    if request.labels == "optional" or (request.labels == "expected" and len(likely) < 2):
        return []
    others = [name for name, profile in varied.items() if name not in likely and profile.mean_length <= 60]
    if len(likely) > 1:
        question = f"{table}: the label could be in any of {listed(likely, 30)}. Choose with --label_column"
    else:
        question = f"{table}: found no column of labels. Name one with --label_column"
    several = ", once for each tag that has a column" if target == "tags" else ""
    raise _doubt(f"{question}{several}, or give --target=none for topics alone.", likely + others, profiles)


def _fits(target: str, name: str, profile: Profile, values: list[str]) -> bool:
    if target == "rating":
        ratings = sum(RatingStyle().read(value) is not None for value in values)
        if ranks_by_point(values, set()):
            ratings += sum(rank_of(value) is not None for value in values)
        return ratings > len(values) / 2 and profile.distinct > 1 and not has_role(name, ID)
    if target == "tags":
        return has_role(name, names.TAGS) or any(re.search(r"[;\n]|^\[", value) for value in values)
    return profile.categorical


def _is_plainly_a_label(name: str, values: list[str], is_alone: bool, target: str) -> bool:
    """Whether a column of few values is an outcome, and not who or where, as "cabin" is."""
    if has_role(name, names.GROUP):
        return False
    if is_alone or target == "tags" or has_role(name, names.OUTCOME + LABEL):
        return True
    return any(_VERDICT.fullmatch(label_key(value)) for value in set(values))
