"""A survey's scale: its points in words, and the answers that are not on it. The word lists are model-written."""

import collections
import re
from collections.abc import Iterable

_WORDS = {
    -2: "terrible, awful, never",
    -1: "neg, negative, no, n, false, bad, poor, unhappy, dissatisfied, unsatisfied, detractor, dislike, disagree, "
    "unlikely, difficult, rarely, seldom, negativ, nein, unzufrieden, schlecht, unwahrscheinlich, négatif, non, "
    "insatisfait, mécontent, mauvais, en désaccord, negativo, insatisfecho, en desacuerdo, malo, improbable, "
    "insoddisfatto, in disaccordo, insatisfeito, discordo, ruim, negatief, ontevreden, oneens, slecht, olumsuz, "
    "hayır, katılmıyorum, memnun değilim, kötü, 差评, 负面, 不満",
    0: "neutral, neu, mixed, passive, average, fair, ok, okay, maybe, undecided, sometimes, teils teils, mittel, "
    "neutre, moyen, neutro, neutrale, regular, indiferente, neutraal, tarafsız, nötr, kararsızım, "
    "中评, 中性, 一般, 普通",
    1: "pos, positive, yes, y, true, good, happy, satisfied, promoter, like, recommended, agree, likely, easy, often, "
    "positiv, ja, zufrieden, stimme zu, trifft zu, gut, wahrscheinlich, positif, oui, satisfait, d'accord, bon, "
    "positivo, sí, satisfecho, de acuerdo, bueno, probable, soddisfatto, d'accordo, sim, satisfeito, concordo, bom, "
    "positief, tevreden, eens, goed, olumlu, evet, katılıyorum, memnunum, iyi, 好评, 正面, 满意, 同意, 満足",
    2: "excellent, great, always, ausgezeichnet, excelente",
}
_RANKS = {word: rank for rank, words in _WORDS.items() for word in words.split(", ")}
# What each does to the rank of the word beside it. "Not very" comes before "very" and "not".
_MODIFIERS = (
    (-1, r"\b(?:not (?:very|so)|weniger|peu|poco|pouco)\b|不太"),
    (-1.5, r"\b(?:not at all|(?:überhaupt|gar) nicht|pas du tout|nada|per n(?:iente|ulla))\b"),
    (1.75, r"\b(?:extremely|äußerst|extrêmement|extremadamente)\b"),
    (
        1.5,
        r"\b(?:very|strongly|completely|totally|sehr|voll(?: und ganz)?|völlig|très|tout à fait|muy|molto)\b|非常に?",
    ),
    (1.5, r"\b(?:totalmente|completamente|muito|zeer|helemaal|çok|kesinlikle)\b"),
    (0.75, r"\b(?:moderately|mostly|fairly|quite)\b"),
    (0.5, r"\b(?:somewhat|slightly|tend to|eher|plutôt|assez|algo|abbastanza|parcialmente|enigszins)\b|比较|やや"),
    (-1, r"\b(?:not|nicht|pas|niet)\b|不(?!満)"),
    (1, r"\b(?:mee|ich|i)\b|\(e\)"),
)
_MIDDLE = re.compile(r"(?:neither|weder|ni|né|nem|noch) (?:.+ )?(?:nor|or|noch|ni|né|nem)\b.*|どちらと?で?も.*")
_OFF_THE_SCALE = re.compile(
    r"\b(?:(?:do ?n[o'’]?t|can ?n?[o'’]?t) (?:know|say|remember)|not (?:applicable|sure|answered|used)|unsure|n/a"
    r"|no (?:opinion|answer|response)|(?:prefer|rather) not|does not apply|refused|wei(?:ß|ss) (?:ich )?nicht"
    r"|keine angabe|ne sai[st] pas|nsp|sans (?:avis|opinion)|non concerné|no s(?:é|abe)|ns/nc|no aplica|non so"
    r"|não s(?:ei|abe)|weet (?:ik )?niet|geen mening|bilmiyorum|fikrim yok|nie wiem|не знаю|затрудняюсь)\b"
    r"|不知道|不适用|わからない",
    re.IGNORECASE,
)
_CODES = {77, 88, 97, 98, 99, 997, 998, 999, 9999, -7, -8, -9, -77, -88, -97, -98, -99, -999}
_USUAL_ENDS = ((0, 10), (1, 5), (1, 7), (1, 10))


def is_off_the_scale(cell: str) -> bool:
    """Whether an answer says "don't know", "not applicable" or the like, with or without a number."""
    return _OFF_THE_SCALE.search(cell[:200]) is not None


def rank_of(name: str) -> float | None:
    """How good an answer such as "Strongly agree" is, from about -2 to 2, or None if it is no point of a scale."""
    words, factor = " ".join(re.sub(r"[_/,.-]", " ", name[:200].lower().replace("’", "'")).split()), 1.0
    if _MIDDLE.fullmatch(words):
        return 0
    for degree, pattern in _MODIFIERS:
        if words not in _RANKS and re.search(pattern, words):
            words, factor = " ".join(re.sub(pattern, " ", words).split()), factor * degree
    return factor * _RANKS[words] if words in _RANKS else None


def ranks_by_point(words: Iterable[str], numbers: set[float]) -> tuple[float | None, ...]:
    """The rank of the words for each point, from 0. Empty if these `words`, beside these `numbers`, are no scale."""
    ranks = sorted({rank for rank in map(rank_of, set(words)) if rank is not None})
    if numbers:  # only the ends are worded
        worded = [rank for rank in ranks if rank]
        low, high = int(min(numbers)) - any(r < 0 for r in worded), int(max(numbers)) + any(r > 0 for r in worded)
        if not 1 <= len(worded) == len({rank > 0 for rank in worded}) or (low, high) not in _USUAL_ENDS:
            return ()
        points = {low if rank < 0 else high if rank else (low + high) // 2: rank for rank in ranks}
        return tuple(map(points.get, range(high + 1)))
    if len(ranks) < 3:
        return ()
    if len(ranks) not in (5, 7):  # a point that nobody chose is still on the scale
        ranks = sorted({*ranks, *(-rank for rank in ranks)})
    return (None, *ranks)


def missing_codes(ratings: list[float]) -> set[float]:
    """The numbers that stand for no answer on a short scale: 99 and its like, and a 9 or a -1 far from the rest."""
    counts = collections.Counter(rating for rating in ratings if rating not in _CODES)
    scale = {rating for rating in counts if -5 <= rating <= 10}
    if len(scale) < 2 or sum(counts[rating] for rating in scale) < 0.9 * counts.total():
        return set()
    codes: set[float] = set(_CODES) if counts.total() > len(ratings) / 2 else set()
    if counts.total() >= 20 and {2, 3, 4} <= scale:
        codes |= scale & {8, 9} if scale.isdisjoint({6, 7, 10}) else set()
        codes |= scale & {-1} if min(scale) == -1 else set()
    return codes


def is_best_first(points: dict[str, float]) -> bool:
    """Whether the words beside these numbers get worse as they rise, as from "1 - Very satisfied"."""
    worded = {number: rank_of(re.sub(r"[\d()=:–—]", " ", text)) for text, number in points.items()}
    ranks = [rank for _, rank in sorted(worded.items()) if rank is not None]
    return len(ranks) > 1 and ranks[0] > ranks[-1]
