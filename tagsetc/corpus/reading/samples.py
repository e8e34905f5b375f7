"""What some tokens show about a field that has no name of its own."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise, permutations

import numpy as np

from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Indices
from tagsetc.corpus.fields import UNTAGGED
from tagsetc.corpus.format import mostly
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.layers import Layer

SAMPLE_SIZE = 500
_has_letters = lru_cache(maxsize=10_000)(re.compile(r"[^\W_]").search)
_FEATURES = re.compile(r"\w[\w\[\]]*=[^|=]+(\|[^|=]+=[^|=]+)*")
# Sketch Engine's lemma with a letter for its part of speech.
_LEMPOS = re.compile(r".+-[a-z]")
_CHUNK_OR_NUMBER = re.compile(r"O|[BIELSU]-.+|\d+")


@dataclass(frozen=True)
class Sample:
    """Some rows of some batches; None stands for all."""

    parts: Sequence[tuple[Batch, Indices | None]]

    def texts(self, name: str) -> list[str]:
        return [text for batch, rows in self.parts for text in batch.column(name, rows).tolist()]

    def is_filled(self, name: str) -> bool:
        return any(text not in UNTAGGED for text in self.texts(name))

    def fit(self, layer: Layer) -> "Fit":
        texts = list(chain.from_iterable(layer.read(batch, rows).tolist() for batch, rows in self.parts))
        counts = {text: count for text, count in Counter(texts).items() if _has_letters(text)}
        legal = set(filter(layer.notation.judge, counts)) if layer.tagset else set()
        return Fit(layer, texts, counts, legal, sum(map(counts.__getitem__, legal)))

    def has_tags_of_others(self, layer: Layer, own: Layer, names: Sequence[str]) -> bool:
        """Whether `layer` copies the tags that other tokens have in `own`, as a column for the syntactic head does.
        Two of the fields `names` then link a token to that other one, by its id or its word."""
        copies, tags = (list(map(one.notation.judge, self.fit(one).texts)) for one in (layer, own))
        rows = [row for row, tag in enumerate(copies) if tag]
        if not mostly(copies[row] != tags[row] for row in rows):
            return False
        columns = [self.texts(name) for name in names if name not in (*layer.fields, *own.fields)]
        for keys, links in permutations(columns, 2):
            tagged = set(zip(keys, tags, strict=True))
            if mostly(links[row] != keys[row] and (links[row], copies[row]) in tagged for row in rows):
                return True
        return False


def samples(file: CorpusFile, names: Sequence[str]) -> Iterator[Sample]:
    """Runs of the tokens that have something in one of some fields, wherever the batches end. If no token has,
    the first tokens."""
    parts: list[tuple[Batch, Indices | None]] = []
    n_rows, is_first = 0, True
    for batch in file.preview():
        if len(batch) <= SAMPLE_SIZE and file.is_one_batch():
            yield Sample([(batch, None)])
            return
        is_filled = np.zeros(len(batch), bool)
        for name in names:
            is_filled[batch.column(name).where(lambda text: text not in UNTAGGED)] = True
        rows = np.flatnonzero(is_filled)
        while len(rows):
            some, rows = rows[: SAMPLE_SIZE - n_rows], rows[SAMPLE_SIZE - n_rows :]
            parts.append((batch, None if len(some) == len(batch) else some))
            n_rows += len(some)
            if n_rows == SAMPLE_SIZE:
                yield Sample(parts)
                parts, n_rows, is_first = [], 0, False
    if parts or is_first:
        yield Sample(parts) if parts else first_tokens(file)


def is_ever_filled(file: CorpusFile, name: str) -> bool:
    """Whether a field has anything, as far as the file is previewed."""
    return any(text not in UNTAGGED for batch in file.preview() for text in batch.column(name).values)


def first_tokens(file: CorpusFile, n_wanted: int = SAMPLE_SIZE) -> Sample:
    parts = []
    for batch in file.preview():
        parts.append((batch, np.arange(min(len(batch), n_wanted))))
        if (n_wanted := n_wanted - len(batch)) <= 0:
            break
    return Sample(parts)


@dataclass(frozen=True)
class Fit:
    """What a layer has for the tokens of a sample. `counts` leaves out punctuation marks, which show nothing, since
    they can be a word, a lemma and a tag at once."""

    layer: Layer
    texts: list[str]
    counts: dict[str, int]
    legal: set[str]
    n_legal: int

    @property
    def holds_tags(self) -> bool:
        return self.n_legal * 2 > sum(self.counts.values())

    @property
    def fills_its_fields(self) -> bool:
        """Whether it holds the tags in its second field too, and not only their heads beside something else."""
        whole = {text: count for text, count in self.counts.items() if " " in text and len(self.layer.fields) > 1}
        return self.holds_tags and sum(whole[text] for text in whole.keys() & self.legal) * 2 >= sum(whole.values())

    @property
    def n_alike(self) -> int:
        """How many have the notation's punctuation, which tells notations apart where no tag is legal."""
        notation = self.layer.notation
        if notation.ids is not None or notation.form.filler:
            return 0
        form = notation.form
        return sum(n for text, n in self.counts.items() if form.opener in text or (form.bare and text.isalpha()))

    def _pairs(self, holder: "Fit") -> list[tuple[str, str]]:
        """This field's texts, each with the legal tag that `holder` has for the same token."""
        pairs = zip(self.texts, holder.texts, strict=True)
        return [(text, tag) for text, tag in pairs if text in self.counts and tag in holder.legal]

    def has_heads_of(self, holder: "Fit") -> bool:
        """Whether this field has the same tags cut short: always at the same point, and not now and then by mistake."""
        pairs = set(self._pairs(holder))
        cut = {tag for text, tag in pairs if text != tag and tag.startswith(text)}
        return mostly(tag in cut for text, tag in pairs if text != tag) and not any((tag, tag) in pairs for tag in cut)

    def respells(self, holder: "Fit") -> bool:
        """Whether this field has the same tags in another notation."""
        own, other = self.layer.notation, holder.layer.notation
        return own is not other and mostly(own.judge(text) == other.judge(tag) for text, tag in self._pairs(holder))

    def might_rival(self, holder: "Fit") -> bool:
        """Whether this could be a field of the same tags with many mistakes. Another tagset shares a few tags at most.
        A field with mistakes has most of the usual tags somewhere, or else slips of them."""
        from rapidfuzz.fuzz import ratio

        pairs = self._pairs(holder)
        if self.holds_tags or mostly(tag in self.legal for _, tag in pairs):
            return True
        return mostly(text in self.legal or ratio(text.lower(), tag.lower()) > _SLIP for text, tag in pairs)


# Two spellings that are more alike than this, in %, are taken for one tag.
_SLIP = 70


def has_utterances(texts: Sequence[str]) -> bool:
    """Whether a third of the cells have three words or more, as even talk full of `yes` and `mm` does.
    Features such as `Case=Nom` are no words."""
    lengths = [sum("=" not in word and not word[1:].isupper() for word in text.split()) for text in texts if text]
    return sum(length > 2 for length in lengths) * 3 >= len(lengths) > 0


def has_chunks_or_numbers(texts: Iterable[str]) -> bool:
    """Whether a column has labels such as `B-NP` and `O`, or only numbers."""
    labels = set(texts)
    return labels != {"O"} and all(map(_CHUNK_OR_NUMBER.fullmatch, labels))


def has_runs(texts: Sequence[str]) -> bool:
    return mostly(one == other for one, other in pairwise(texts))


def repeats(texts: Sequence[str], words: Sequence[str]) -> bool:
    """Whether a column plainly has the words again, or their lemmas."""
    pairs = zip(texts, words, strict=True)
    return mostly(text[:3].lower() == word[:3].lower() for text, word in pairs if word.isalpha() and word[1:])


def starts_like(texts: Sequence[str], words: Sequence[str]) -> bool:
    """Whether a column looks like the lemmas of some words."""
    pairs = [(text, word) for text, word in zip(texts, words, strict=True) if text not in UNTAGGED]
    return mostly(text[:1].lower() == word[:1].lower() for text, word in pairs) and not _has_lempos(texts)


def has_labels(texts: Sequence[str], words: Sequence[str]) -> bool:
    """Whether a column plainly has no lemmas, but tags, features or numbers."""
    pairs = [(text, word) for text, word in zip(texts, words, strict=True) if text not in UNTAGGED and word.isalpha()]
    return _has_lempos(texts) or mostly(
        text[:1].lower() != word[:1].lower() and (text[0].isupper() or text[0].isdigit() or "=" in text)
        for text, word in pairs
    )


def _has_lempos(texts: Sequence[str]) -> bool:
    return mostly(map(_LEMPOS.fullmatch, texts))


def features_after(sample: Sample, name: str, names: Sequence[str]) -> str:
    """The column after `name`, if that is like UD's FEATS."""
    following = dict(pairwise(names)).get(name, "")
    texts = (text for text in sample.texts(following) if text not in UNTAGGED)
    return following if mostly(map(_FEATURES.fullmatch, texts)) else ""
