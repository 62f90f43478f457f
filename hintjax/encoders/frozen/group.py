"""The frozen encoders of the `pretrained` recipe: sentences in, their vectors and their clauses' out."""

import hashlib
import itertools
import json
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import jax
import numpy as np
import scipy.sparse
from jax.experimental import multihost_utils
from jaxtyping import Bool, Float, Int
from ml_collections import ConfigDict

from hintjax.config.keys import saved_precision
from hintjax.encoders.frozen.cache import Keyed, SentenceCache
from hintjax.encoders.frozen.choice import MANIFEST, TOKENIZER, Manifest, choose_files
from hintjax.encoders.frozen.gradients import integrated_gradients
from hintjax.encoders.frozen.rows import piece_counts
from hintjax.encoders.frozen.single import FrozenEncoder
from hintjax.errors import InputError
from hintjax.files import Blob
from hintjax.progress import Bar
from hintjax.text.documents import Documents
from hintjax.text.ragged import ranges
from hintjax.text.spool import Vectors
from hintjax.training.compute.devices import from_writer, is_writer

_ROUND_PIECES = 50_000  # for each host: packed together, and then written to the cache
_TRIAL_PIECES = 2_000
_COPIED_ROWS = 2_048
_STAGE, _UNIT = "Encoding the sentences", "word pieces"


class Clauses(NamedTuple):
    """Each clause's mean state, and its share of its sentence in each block. A sentence's shares add up to one."""

    vectors: Float[np.ndarray, "clauses width"]
    shares: Float[np.ndarray, "clauses blocks"]


class Encoders:
    """One or two checkpoints that read the same pieces. A vector is their tapped layers, side by side.

    Attributes:
        files: All that `from_files` needs.
        manifest: The names, revisions, layers and precision that were chosen.
        positions: The longest sequence that the splitter may make, marks included.
        blocks: The columns of each tapped layer of each encoder.
        topic_columns: The block that the topics read.
        tone_columns: The main encoder's blocks, which tone is read from.
        identity: A digest of the manifest, which names their vectors in a cache.
        cuts: Whether the model was made to read clauses, so that its `TextReader` should cut them.
    """

    def __init__(self, files: dict[str, Blob]) -> None:
        self.files = files
        self.manifest: Manifest = files[MANIFEST].json()
        precision = saved_precision(self.manifest["precision"])
        self._encoders = [FrozenEncoder(record, files, precision) for record in self.manifest["encoders"]]
        self.positions = min(each.positions - len(each.record["prefix_ids"]) for each in self._encoders)
        self.blocks = _side_by_side([each.settings.width for each in self._encoders for _ in each.record["layers"]])
        self.topic_columns = self.blocks[-1]
        self._columns = _side_by_side([each.width for each in self._encoders])
        self.tone_columns = slice(0, self._encoders[0].width)
        self.width: int = self.blocks[-1].stop
        self.cuts = "by_clause" in self.manifest["encoders"][0]
        self.identity = hashlib.sha256(json.dumps(self.manifest, sort_keys=True).encode()).hexdigest()[:16]

    @classmethod
    def choose(cls, config: ConfigDict, texts: Sequence[str]) -> "Encoders":
        """Resolves the config for these texts, and says what it chose. Raises `HubError`."""
        return cls(choose_files(config, texts))

    @classmethod
    def from_files(cls, files: Mapping[str, Blob]) -> "Encoders":
        """The encoders of a saved model, from among its files. Never asks the hub."""
        own = {name: file for name, file in files.items() if name.startswith("encoders/")}
        try:
            return cls({TOKENIZER: own[TOKENIZER], **own})
        except (KeyError, TypeError, json.JSONDecodeError, UnicodeDecodeError) as error:
            raise InputError(
                f"The model's encoder files are missing or damaged ({error}). Copy the whole workdir again."
            ) from error

    def __reduce__(self) -> tuple[type, tuple[dict[str, Blob]]]:
        return Encoders, (self.files,)

    def alone(self, place: int) -> "Encoders":
        """The main encoder at 0, or the topics' at -1, for vectors that need no other."""
        manifest = self.manifest | {"encoders": [self.manifest["encoders"][place]]}
        alone = Encoders(self.files | {MANIFEST: Blob.of_json(manifest)})
        alone._encoders = [self._encoders[place]]  # whose weights may be on the devices already
        return alone

    @property
    def tokenizer(self) -> str:
        """The text of tokenizer.json."""
        return self.files[TOKENIZER].text()

    def clauses(self, documents: Documents, cache: Path | None = None, *, across_hosts: bool = False) -> Clauses:
        """Returns each clause's mean state, as `fill` makes it, and its share of its sentence."""
        vectors = np.zeros((len(documents.clause_lengths), self.width), np.float32)
        self.fill(vectors, documents, cache, across_hosts=across_hosts)
        return Clauses(vectors, self.clause_shares(documents))

    def fill(self, vectors: Vectors, documents: Documents, cache: Path | None, *, across_hosts: bool) -> None:
        """Writes each clause's mean state into `vectors`, with few of them in memory at a time.

        Args:
            cache: A folder that keeps each vector from the moment that it is made.
            across_hosts: Share the work. Every host must make the same call, and gets the whole result. Only host 0
                uses its cache.
        """
        if not len(vectors):
            return
        shared = across_hosts and jax.process_count() > 1
        keyed, store = Keyed.of(documents), SentenceCache(cache if is_writer() or not shared else None, self.identity)
        is_first = keyed.first == np.arange(len(vectors))
        cached = np.zeros(len(vectors), bool)
        for rows, found in store.read(keyed):
            vectors[rows], cached[rows] = found, True
        if shared:
            cached = self._share_cached(keyed, cached, vectors)
        missing, sizes = _sentences_with(documents, is_first & ~cached), piece_counts(documents)
        host, hosts = (jax.process_index(), jax.process_count()) if shared else (0, 1)
        rounds, firsts = _rounds(missing, sizes, hosts), documents.first_clauses
        with Bar(_STAGE, sum(int(sizes[sentences[host::hosts]].sum()) for sentences in rounds), _UNIT) as bar:
            for sentences in rounds:
                own = self._encode(documents.only(sentences[host::hosts]), False, bar)
                taken = [sentences[number::hosts] for number in range(hosts)]
                by_host = [ranges(firsts[each], firsts[each + 1] - firsts[each]) for each in taken]
                rows = np.concatenate(by_host)
                vectors[rows] = _gathered(own, list(map(len, by_host))) if shared else own
                store.write(keyed.keys[rows], vectors[rows])
        for rows in _slices(np.flatnonzero(~is_first)):
            vectors[rows] = vectors[keyed.first[rows]]

    def clause_shares(self, documents: Documents) -> Float[np.ndarray, "clauses blocks"]:
        """Returns the sum of each clause's `word_shares`."""
        sums = np.add.reduceat(self.word_shares(documents), documents.clause_edges[:-1], dtype=np.float64)
        return sums.astype(np.float32)

    def sentences(
        self, documents: Documents, cache: Path | None = None, *, across_hosts: bool = False
    ) -> Float[np.ndarray, "sentences width"]:
        """Each sentence's vector: the mean of its pieces' states, unless a checkpoint says otherwise."""
        return self.sum_clauses(documents, self.clauses(documents, cache, across_hosts=across_hosts))

    def sum_clauses(self, documents: Documents, clauses: Clauses) -> Float[np.ndarray, "sentences width"]:
        """Each sentence's vector: the sum of its clauses' vectors, each block times its share."""
        firsts, count = documents.first_clauses, len(clauses.vectors)
        if len(firsts) - 1 == count:
            return clauses.vectors
        vectors = np.empty((len(firsts) - 1, self.width), np.float32)
        for block, shares in zip(self.blocks, clauses.shares.T, strict=True):
            vectors[:, block] = scipy.sparse.csr_array((shares, np.arange(count), firsts)) @ clauses.vectors[:, block]
        return vectors

    def word_shares(self, documents: Documents) -> Float[np.ndarray, "words blocks"]:
        """Each word's share of its sentence's states, with an equal part of the marks and the prefix."""
        if not len(documents.tokens):
            return np.zeros((0, len(self.blocks)), np.float32)
        shares = [each.word_shares(documents) for each in self._encoders for _ in each.record["layers"]]
        return np.stack(shares, axis=1).astype(np.float32)

    def words(self, documents: Documents) -> Float[np.ndarray, "words width"]:
        """Each word's share of its sentence's vector: its own pieces, and an equal part of the prefix and marks."""
        if not len(documents.tokens):
            return np.zeros((0, self.width), np.float32)
        with Bar(_STAGE, int(piece_counts(documents).sum()), _UNIT) as bar:
            return self._encode(documents, True, bar)

    def integrated_gradients(
        self, documents: Documents, slopes: Float[np.ndarray, "sentences width"], steps: int = 8
    ) -> Float[np.ndarray, " words"]:
        """Each word's part in `sum(slopes * sentences(documents))`, by integrated gradients in float32.

        The path starts from zero vectors for the words' own pieces; the marks and the prefix stay as they are.
        """
        found = np.zeros(len(documents.tokens), np.float32)
        with Bar("Integrating gradients", len(found) * len(self._encoders), "words") as bar:
            for encoder, columns in zip(self._encoders, self._columns, strict=True):
                for words, values in integrated_gradients(encoder, documents, slopes[:, columns], steps):
                    found[words] += values
                    bar.advance(len(words))
        return found

    def seconds_for(self, documents: Documents, cache: Path | None = None) -> float:
        """About how long `sentences` will take on this host alone, from a short timed trial."""
        if not len(documents.tokens):
            return 0.0
        keyed, sizes = Keyed.of(documents), piece_counts(documents)
        wanted = keyed.first == np.arange(len(keyed.keys))
        for _, rows in SentenceCache(cache, self.identity).held(keyed):
            wanted[rows[rows >= 0]] = False
        if not wanted.any():
            return 0.0
        shuffled = np.random.default_rng(0).permutation(_sentences_with(documents, wanted))
        enough = np.searchsorted(np.cumsum(sizes[shuffled]), _TRIAL_PIECES * jax.local_device_count()) + 1
        trial = documents.only(shuffled[:enough])
        for _ in range(2):  # the first compiles
            started = time.perf_counter()
            self._encode(trial, False)
        return (time.perf_counter() - started) * float(sizes[shuffled].sum() / max(sizes[shuffled[:enough]].sum(), 1))

    def _encode(self, documents: Documents, by_word: bool, bar: Bar | None = None) -> Float[np.ndarray, "rows width"]:
        count = len(documents.tokens) if by_word else len(documents.clause_lengths)
        vectors = np.zeros((count, self.width), np.float32)
        costs = np.array([each.depth * each.settings.width**2 for each in self._encoders])
        for encoder, own, share in zip(self._encoders, self._columns, (costs / costs.sum()).tolist(), strict=True):
            for pooled in encoder.pool(documents, by_word):
                vectors[pooled.rows, own] = pooled.vectors
                if bar:
                    bar.advance(int(share * pooled.pieces))
        return vectors

    def _share_cached(
        self, keyed: Keyed, cached: Bool[np.ndarray, " clauses"], vectors: Vectors
    ) -> Bool[np.ndarray, " clauses"]:
        """Gives every host the rows of `vectors` that host 0 found in its cache, and says which they are."""
        digest = hashlib.sha256(self.identity.encode() + keyed.keys.tobytes()).digest()
        digests = np.asarray(multihost_utils.process_allgather(np.frombuffer(digest, np.int32)))
        if (digests != digests[0]).any():
            raise InputError(
                "The hosts have different sentences or encoders. Give all the same data and model, and set "
                "model.precision if their processors differ."
            )
        cached = from_writer(cached.astype(np.int32)) > 0
        for rows in _slices(np.flatnonzero(cached)):
            vectors[rows] = from_writer(vectors[rows])
        return cached


def _gathered(own: Float[np.ndarray, "own width"], counts: list[int]) -> Float[np.ndarray, "rows width"]:
    """Every host's rows, host after host. `counts` says how many each has."""
    gathered = np.asarray(multihost_utils.process_allgather(np.pad(own, ((0, max(counts) - len(own)), (0, 0)))))
    return np.concatenate([rows[:count] for rows, count in zip(gathered, counts, strict=True)])


def _sentences_with(documents: Documents, marked: Bool[np.ndarray, " clauses"]) -> Int[np.ndarray, " chosen"]:
    return np.flatnonzero(np.logical_or.reduceat(marked, documents.first_clauses[:-1]))


def _side_by_side(widths: Sequence[int]) -> tuple[slice, ...]:
    return tuple(itertools.starmap(slice, itertools.pairwise(itertools.accumulate(widths, initial=0))))


def _rounds(rows: Int[np.ndarray, " rows"], sizes: Int[np.ndarray, " sentences"], hosts: int) -> list[np.ndarray]:
    number = np.cumsum(sizes[rows]) // (_ROUND_PIECES * hosts)
    return np.split(rows, np.flatnonzero(np.diff(number)) + 1) if len(rows) else []


def _slices(rows: Int[np.ndarray, " rows"]) -> list[np.ndarray]:
    return [rows[start : start + _COPIED_ROWS] for start in range(0, len(rows), _COPIED_ROWS)]
