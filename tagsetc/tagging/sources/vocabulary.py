"""Untagged text as a source: a vector for each word, and how common it is, which the lemmatiser asks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import file_digest
from itertools import chain, islice
from pathlib import Path

import numpy as np

from tagsetc.common import progress
from tagsetc.common.errors import InputError, TagsetcError
from tagsetc.common.paths import STANDARD_STREAM
from tagsetc.common.storage import stored, within
from tagsetc.common.wording import listing
from tagsetc.corpus.columns import Indices
from tagsetc.corpus.reading.folders import find_files
from tagsetc.model.tagset import Tagset
from tagsetc.tagging.crf.model import Embedding
from tagsetc.tagging.crf.spellings import Spellings
from tagsetc.tagging.crf.tables import Table
from tagsetc.tagging.crf.weights import Packed
from tagsetc.tagging.evidence import Testimony
from tagsetc.tagging.lemmas.references import Frequencies
from tagsetc.tagging.sources.cache import cached
from tagsetc.tagging.sources.resources import Resource
from tagsetc.tagging.sources.source import Context, Source
from tagsetc.tagging.text import Text
from tagsetc.tagging.tokenising.tokeniser import PLAIN_RULES
from tagsetc.tagging.untagged.contexts import count_contexts
from tagsetc.tagging.untagged.paradigms import Paradigms
from tagsetc.tagging.untokenised import text_parts

NAME = "untagged text"
# These bound the size of a model.
_MOST_WORDS, _MOST_VECTORS = 500_000, 120_000
# A vector is stored in whole numbers, of which the largest takes a byte.
_LARGEST = 127
# How long each of the two vectors is, which sets how fast its weights are learned. Models rely on this.
_LENGTH = 6.5


@stored("vocabulary")
@dataclass(frozen=True)
class Vocabulary(Source):
    """The word with number `w` in the `frequencies` has the row `rows[w]` of `contexts`; row 0 is for no word."""

    name: str
    frequencies: Frequencies
    rows: Indices
    contexts: Packed
    paradigms: Paradigms

    is_stored = True
    tokens_at_once = 100_000

    def is_sound(self) -> bool:
        is_table = self.contexts.ndim == 2 and len(self.rows) == len(self.frequencies.words)
        return is_table and within(self.rows, len(self.contexts))

    @staticmethod
    def of(texts: Iterable[Text]) -> "Vocabulary":
        counted = count_contexts(texts, _MOST_WORDS)
        progress.report("Comparing the words of the untagged text")
        words, vectors = Spellings(counted.words), counted.vectors(_MOST_VECTORS)
        contexts = np.zeros((len(vectors) + 1, vectors.shape[1]), np.int16)
        contexts[1:] = np.rint(vectors * _LARGEST)
        keys, ranks = np.unique(words.keys, return_index=True)
        frequencies = Frequencies(Table(keys), counted.frequencies[ranks].astype(np.float32))
        rows = np.where(ranks < len(vectors), ranks + 1, 0)
        return Vocabulary(NAME, frequencies, rows, contexts, Paradigms.of(words, counted.frequencies))

    def testimony(self, text: Text, context: Context) -> Testimony:
        words = text.types.lower
        contexts = self.contexts[self.frequencies.words.lookup(words.keys, self.rows, 0)]
        vectors = np.hstack([contexts, self.paradigms.vectors(words)], dtype=np.float32)
        vectors[:, : contexts.shape[1]] /= _LARGEST
        vectors *= _LENGTH
        return Testimony(vectors=[Embedding(vectors, text.codes)])


def read_vocabulary(paths: Sequence[str], corpora: Sequence[Resource], tagset: Tagset) -> Vocabulary:
    """Of some files, and of the words of the corpora. It comes from the cache if the same were read before."""
    if STANDARD_STREAM in paths:
        raise TagsetcError("untagged text is read twice, so it must be a file and not standard input")

    def read() -> Vocabulary:
        texts = map(Text.of, filter(len, text_parts(paths, tagset, PLAIN_RULES) if paths else ()))
        first = list(islice(texts, 1))
        if paths and not first:
            raise InputError(f"there are no words in {listing(paths, 'and')}, so it cannot be a source")
        return Vocabulary.of(chain((corpus.text for corpus in corpora), first, texts))

    digests = map(_digest, find_files(paths).sizes if paths else ())
    return cached(Vocabulary, [NAME, *digests, *(corpus.digest for corpus in corpora)], read)


def _digest(path: str) -> bytes:
    """The suffixes say how a file is read."""
    with Path(path).open("rb") as file:
        return "".join(Path(path).suffixes).encode() + file_digest(file, "blake2b").digest()
