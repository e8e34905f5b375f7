"""What a lemmatiser can look up, besides its sample."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tagsetc.common.storage import stored
from tagsetc.corpus.columns import joined, paired
from tagsetc.corpus.sentences import Sentences
from tagsetc.tagging.crf.hashing import Floats, Keys
from tagsetc.tagging.crf.spellings import Spellings
from tagsetc.tagging.crf.tables import NO_KEYS, Table
from tagsetc.tagging.lemmas.scripts import Scripts, is_infixed


@stored("frequencies")
@dataclass(frozen=True)
class Frequencies:
    """How often each word occurs in some untagged text, in lower case."""

    words: Table
    counts: Floats

    def is_sound(self) -> bool:
        return self.counts.shape == (len(self.words),)

    def of(self, keys: Keys) -> Floats:
        return self.words.lookup(keys, self.counts, np.float32(0))


NO_FREQUENCIES = Frequencies(NO_KEYS, np.zeros(0, np.float32))


@dataclass(frozen=True)
class References:
    """`lexicons` have words, perhaps with lemmas. Those that are `labelled` have the lemmatiser's own labels too.

    What is made of them is kept, since a lemmatiser is trained for each fold of a sample.
    """

    lexicons: Sequence[Sentences] = ()
    labelled: Sequence[Sentences] = ()
    frequencies: Frequencies = NO_FREQUENCIES
    _scripts: dict[str, Scripts] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.lexicons or len(self.frequencies.words))

    @cached_property
    def _entries(self) -> Sequence[tuple[str, str]]:
        words, lemmas = (joined([getattr(one, name) for one in self.lexicons]) for name in ("words", "lemmas"))
        return paired(words, lemmas).values if self.lexicons else []

    @cached_property
    def lemmas(self) -> Table:
        return Table.of(Spellings([lemma for _, lemma in self._entries]).keys)

    @cached_property
    def words_and_lemmas(self) -> Table:
        return Table.of(np.append(Spellings([word for word, _ in self._entries]).keys, self.lemmas.keys))

    def scripts(self, infix: str, contexts: Mapping[str, Keys]) -> Scripts:
        """Those of the entries. `contexts` has the keys of each label."""
        if infix not in self._scripts:
            self._scripts[infix] = Scripts.of_lexicon(*_bases([entry for entry in self._entries if entry[1]], infix))
        labelled = [
            (entry, contexts[tag])
            for lexicon in self.labelled
            for entry, tag in paired(paired(lexicon.words, lexicon.lemmas), lexicon.tags).values
            if entry[1] and tag in contexts
        ]
        if not labelled:
            return self._scripts[infix]
        entries, keys = zip(*labelled, strict=True)
        return self._scripts[infix].with_labelled(*_bases(entries, infix), np.array(keys))


def _bases(entries: Sequence[tuple[str, str]], infix: str) -> tuple[Spellings, list[str]]:
    """Scripts apply to a word without its infix, so the forms lose theirs too."""
    forms = [
        form.replace(infix, "", 1) if infix and infix in form and is_infixed(form, lemma, infix) else form
        for form, lemma in entries
    ]
    return Spellings(forms), [lemma for _, lemma in entries]
