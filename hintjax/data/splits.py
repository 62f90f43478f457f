"""Seeded, stratified samples and splits. Rows keep the order that they came in."""

import bisect
import collections
import hashlib
import math
import random
import unicodedata
from collections.abc import Sequence

from hintjax.data.columns.labels import name_counts, names_in
from hintjax.data.records import Row
from hintjax.text.cleaning import stream_safe

_HELD_OUT_SHARE = 0.1


def text_key(text: str) -> int:
    """An unsigned 64-bit hash, the same in every process, that ignores case and spacing."""
    folded = " ".join(unicodedata.normalize("NFC", stream_safe(text)).casefold().split())
    return int.from_bytes(hashlib.blake2b(folded.encode("utf-8", "surrogatepass"), digest_size=8).digest(), "big")


def _strata(rows: Sequence[Row]) -> list[str]:
    """What each cut keeps in proportion: a row's class, its rarest tag, or the tenth in which its rating falls."""
    ratings = sorted(row.label for row in rows if isinstance(row.label, float))
    bands = min(10, len(ratings) // 5 + 1)
    counts = name_counts(rows)

    def stratum(row: Row) -> str:
        if isinstance(row.label, float):
            return str(bisect.bisect_left(ratings, row.label) * bands // len(ratings))
        return min(names_in(row.label), key=counts.__getitem__, default="")

    return list(map(stratum, rows))


def stratified_sample(rows: Sequence[Row], size: int, seed: int) -> list[Row]:
    """`size` rows in the classes' proportions, with one of each class if `size` allows."""
    by_class = collections.defaultdict(list)
    for index, stratum in enumerate(_strata(rows)):
        by_class[stratum].append(index)
    generator, ranked = random.Random(seed), []
    for members in by_class.values():
        generator.shuffle(members)
        # Spreading each class evenly over [0, 1] makes every prefix of the merged order stratified.
        ranked += [((rank + 0.5) / len(members) if rank else 0.0, index) for rank, index in enumerate(members)]
    return [rows[index] for index in sorted(index for _, index in sorted(ranked)[:size])]


def hold_out(rows: Sequence[Row], keys: Sequence[int], parts: int, seed: int) -> list[list[Row]]:
    """The training rows, then `parts` tenths. Rows with one key stay together, and each class or tag is trained on."""
    copies = collections.Counter(keys)
    order = list(range(len(rows)))
    random.Random(seed).shuffle(order)
    part_of: dict[int, int] = {}
    by_class = collections.defaultdict(list)
    strata, trained = _strata(rows), set[str]()
    for index in order:
        names = {strata[index], *names_in(rows[index].label)}
        if not names <= trained:
            part_of[keys[index]] = 0
            trained |= names
        by_class[strata[index]].append(keys[index])

    for part in range(1, parts + 1):
        owed = 0.0  # carried from class to class, so that many small classes still add up to a tenth
        for _, members in sorted(by_class.items(), key=lambda item: (len(item[1]), item[0])):
            share = _HELD_OUT_SHARE * len(members)
            owed += share
            room = min(round(owed), math.ceil(round(share, 6)))
            for key in members:
                if room <= 0:
                    break
                if key not in part_of and copies[key] <= 2 * room:
                    part_of[key] = part
                    room -= copies[key]
                    owed -= copies[key]
            owed = max(owed, -0.5)

    result: list[list[Row]] = [[] for _ in range(parts + 1)]
    for row, key in zip(rows, keys, strict=True):
        result[part_of.get(key, 0)].append(row)
    return result
