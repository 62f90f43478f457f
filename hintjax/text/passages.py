"""Passages that many documents share word for word around their own words: disclaimers, stamps and signatures."""

import collections
import itertools
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

Span = tuple[int, int]

# What sites and programs add to people's words, which is known however few documents have it. Model-written.
_STAMP = re.compile(
    r"\W*(?:(?:trip |not |un)?verified(?: (?:review|purchase|buyer|stay))?|(?:read|show|see) more"
    r"|(?:translated|übersetzt|traduit|traducido|tradotto) \w+ google|von google übersetzt"
    r"|sent from my \w+|von meinem \w+ gesendet|envoyé de mon \w+|enviado desde mi \w+)\W*"
)
_LINE = re.compile(r"[^\r\n|]+")
_BRACKET = r"(?:\([^()]+\)|\[[^][]+\])"
_BRACKETED = re.compile(rf"^\s*{_BRACKET}|(?<=[.!?。] ){_BRACKET}|{_BRACKET}\s*$|\([^()]*Google[^()]*\)")
_LEAD = re.compile(r"[^.:]{1,30} \w+(?::| [-–—]) ")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?。])\s+|(?<=。)")
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W_]+")
_MOST_SENTENCES = 6
_LONG = 14  # words, which people do not happen to write alike
_LEAST_DOCUMENTS, _LEAST_SHARE = 5, 0.02
_LEAST_SHARE_OF_SHORT_LINES = 0.1  # a title such as "Great hotel" is common too
_SAMPLE = 5_000


def shared_passages(texts: Sequence[str]) -> list[str]:
    """What many of the texts have beside words of their own, in lower case, for `passage_spans`.

    A passage is a line, a part between bars, a bracket, an opening before a colon, or a long run of sentences. What
    people also give as their whole answer is an opinion, however common.
    """
    texts = [text for text in texts if text]
    texts = texts[:: len(texts) // _SAMPLE + 1]
    holders = collections.defaultdict(set)
    for number, text in enumerate(texts):
        for start, end in _candidates(text):
            holders[_key(text[start:end])].add(number)
    stamps = set(filter(_STAMP.fullmatch, holders))
    least = max(_LEAST_DOCUMENTS, _LEAST_SHARE * len(texts))
    repeated = {key: own for key, own in holders.items() if len(own) >= least}
    marked = [own for key, own in repeated.items() if _words(key) > _LONG / 2 or not key[0].isalnum()]
    many = _LEAST_SHARE_OF_SHORT_LINES * len(texts)
    common = {key for key, own in repeated.items() if own in marked or len(own) >= many}  # or a disclaimer's last line
    with_own = {n for n, text in enumerate(texts) if _words(without(text, passage_spans(text, common)))}
    alone = collections.Counter(map(_key, texts))
    beside_own = {key for key in common if len(holders[key] & with_own) > len(holders[key]) / 2}
    return sorted(stamps | {key for key in beside_own if alone[key] <= len(holders[key]) / 10})


def passage_spans(text: str, shared: Collection[str]) -> list[Span]:
    """Where the text has any of the `shared` passages, with the bars beside them. The spans are in order and apart."""
    found = [(start, end) for start, end in _candidates(text) if _key(text[start:end]) in shared] if shared else []
    merged: list[Span] = []
    for start, end in sorted(found):
        start, end = start - text.endswith("|", 0, start), end + text.startswith("|", end)
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def without(text: str, spans: Iterable[Span]) -> str:
    """The text with a space for each of these spans, which are in order and apart."""
    edges = [0, *itertools.chain.from_iterable(spans), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _candidates(text: str) -> Iterator[Span]:
    for found in _LINE.finditer(text):
        line = found[0]
        if not any(map(str.isalpha, line)):
            continue
        edges = [0, *(gap.end() for gap in _SENTENCE_BREAK.finditer(line)), len(line)]
        runs = [(0, edge) for edge in edges[1:_MOST_SENTENCES]] + list(itertools.pairwise(edges))
        runs += [(edge, len(line)) for edge in edges[-_MOST_SENTENCES:-1]]
        spans = [(start, end) for start, end in runs if _is_long_or_a_stamp(line[start:end])]
        spans += [part.span() for part in (_LEAD.match(line), *_BRACKETED.finditer(line)) if part]
        for start, end in dict.fromkeys([(0, len(line)), *spans]):
            yield found.start() + start, found.start() + end


def _is_long_or_a_stamp(run: str) -> bool:
    return run.count(" ") > _LONG or _words(run) >= _LONG or _STAMP.fullmatch(_key(run)) is not None


def _words(text: str) -> int:
    return len(_WORD.findall(text.strip()[:2_000]))


def _key(passage: str) -> str:
    return " ".join(passage.casefold().split())
