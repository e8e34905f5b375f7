"""How a corpus uses a tagset: frequencies, typical words, example sentences and ambiguous words."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from tagsetc.common.errors import InputError
from tagsetc.common.paths import Paths, several
from tagsetc.corpus.columns import paired
from tagsetc.corpus.places import Place
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.sentences import Sentences, read_sentences
from tagsetc.model.reading import Tag
from tagsetc.model.tagset import Tagset

_IDEAL_LENGTH = 11
_REACH = 12


@dataclass(frozen=True)
class Usage:
    """`words` counts the (lower-case) words of each tag, and `tags` the tags of each word. A word of
    several parts counts for each of them, and stands in `sequences` under its tag."""

    n_tokens: int = 0
    n_illegal: int = 0
    counts: Counter[Tag] = field(default_factory=Counter)
    words: dict[Tag, Counter[str]] = field(default_factory=dict)
    tags: dict[str, Counter[Tag]] = field(default_factory=dict)
    sequences: dict[str, Counter[str]] = field(default_factory=dict)
    text: Sentences | None = None
    rows: dict[tuple[Tag, str], int] = field(default_factory=dict)
    spellings: dict[tuple[Tag, str], str] = field(default_factory=dict)

    def example(self, tag: Tag, word: str) -> Place:
        assert self.text is not None
        return self.text.place(self.rows[tag, word], _REACH)

    def typical(self, tag: Tag, most: int) -> list[str]:
        return [word for word, _ in self.words.get(tag, Counter()).most_common(most)]

    def shown(self, tag: Tag, most: int) -> list[str]:
        """The typical words as they are written, so that a name has its capital."""
        return [self.spellings[tag, word] for word in self.typical(tag, most)]

    def commonest_sequences(self, most: int) -> list[tuple[str, Counter[str]]]:
        return sorted(self.sequences.items(), key=lambda item: -item[1].total())[:most]

    def ambiguous(self, most: int) -> list[str]:
        """The words, numbers aside, that most often have another tag than their commonest."""
        several = {word: tags for word, tags in self.tags.items() if len(tags) > 1 and not word.isdigit()}
        doubts = {word: tags.total() - max(tags.values()) for word, tags in several.items()}
        return sorted(sorted(doubts, key=lambda word: -doubts[word])[:most])


def read_usage(tagset: Tagset, paths: Paths, options: ReadOptions | None = None) -> Usage:
    if not (paths := several(paths)):
        return Usage()
    text = read_sentences(paths, tagset, options)
    pairs = paired(text.tags.map(tagset.notation(text.roles.notation or None).judge), text.words.map(str.lower))
    # The example of a word is the sentence nearest to a length that is easy to read.
    order = np.argsort(abs(np.diff(text.bounds) - _IDEAL_LENGTH)[text.sentence_numbers], kind="stable")
    _, firsts, counts = np.unique(pairs.codes[order], return_index=True, return_counts=True)
    n_legal = int(pairs.array(lambda pair: bool(pair[0])).sum())
    if not n_legal or n_legal * 2 < text.is_tagged.sum():
        raise InputError(f"most tags of the corpus are not tags of {tagset.name}; 'tagsetc validate' says why")
    usage = Usage(n_legal, len(text) - n_legal, text=text)
    lowered = {pair for pair in paired(text.tags, text.words).values if pair[1].islower()}
    for row, count in zip(order[firsts].tolist(), counts.tolist(), strict=True):
        annotation, word = pairs[row]
        if annotation.has_sequence:
            # The word is no example of any of its parts.
            usage.counts.update(dict.fromkeys(annotation.tags, count))
            usage.sequences.setdefault(text.tags[row], Counter())[word] += count
            continue
        for tag in annotation.tags:
            usage.counts[tag] += count
            usage.words.setdefault(tag, Counter())[word] += count
            usage.tags.setdefault(word, Counter())[tag] += count
            usage.rows[tag, word] = row
            usage.spellings[tag, word] = word if (text.tags[row], word) in lowered else text.words[row]
    return usage
