"""A vector for a word from the other endings that its stem has in a text.

*Mize* beside *miza*, *mizi* and *mizo* is a noun of that class, also if the text never has *mize* itself.
"""

from dataclasses import dataclass, replace

import numpy as np

from tagsetc.common.storage import stored, within
from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf.hashing import Floats, Keys, mixed
from tagsetc.tagging.crf.spellings import Spellings
from tagsetc.tagging.crf.tables import Counts, Table
from tagsetc.tagging.untagged.vectors import LEADING_ROWS, Sparse, directions, normalised, projected

_LONGEST_ENDING = 3
_SHORTEST_STEM = 3
_N_ENDINGS = 120
_N_PAIRS = 1500
_N_DIMENSIONS = 60


def _cuts(words: Spellings) -> tuple[Keys, Keys]:
    """For each word and each length of an ending, from none on: the stem, if it is long enough, and the ending."""
    lengths = range(_LONGEST_ENDING + 1)
    stems = [words.prefix(words.lengths - n) * (words.lengths - n >= _SHORTEST_STEM) for n in lengths]
    return np.stack(stems, 1), np.stack([mixed("ending", words.suffix(n)) for n in lengths], 1)


@stored("paradigms")
@dataclass(frozen=True)
class Paradigms:
    """`stems` counts each stem with each of the `endings`. A word's own ending and another that its stem has make one
    of the `pairs`, and each of those has a row in `axes`."""

    endings: Table
    stems: Counts
    pairs: Table
    axes: Floats

    def is_sound(self) -> bool:
        is_table = self.axes.ndim == 2 and len(self.axes) == len(self.pairs)
        return is_table and within(self.stems.classes, len(self.endings))

    @staticmethod
    def of(words: Spellings, frequencies: Indices) -> "Paradigms":
        """The commonest words come first."""
        stems, own_endings = _cuts(words)
        endings = Table.commonest(own_endings[stems != 0], _N_ENDINGS)
        numbers = endings.find(own_endings)
        rows, cuts = np.nonzero((numbers >= 0) & (stems != 0))
        counts = Counts.of(stems[rows, cuts], numbers[rows, cuts], frequencies[rows])
        bare, leading = Paradigms(endings, counts, endings, np.zeros(0, np.float32)), words.words[:LEADING_ROWS]
        paired = replace(bare, pairs=Table.commonest(bare._relatives(Spellings(leading))[1], _N_PAIRS))
        return replace(paired, axes=directions(paired._matrix(Spellings(leading)), len(paired.pairs), _N_DIMENSIONS))

    def vectors(self, words: Spellings) -> Floats:
        return projected(self._matrix(words), len(words), self.axes)

    def _relatives(self, words: Spellings) -> tuple[Indices, Keys, Floats]:
        """For each other word with a stem of one of the words: that word's number, the pair, and its frequency."""
        stems, endings = _cuts(words)
        rows, cuts, numbers, counts = self.stems.entries(stems, _N_ENDINGS)
        own, other = endings[rows, cuts], self.endings.keys[numbers]
        is_other = own != other
        return rows[is_other], mixed("pair", own, other)[is_other], counts[is_other]

    def _matrix(self, words: Spellings) -> Sparse:
        rows, pairs, counts = self._relatives(words)
        columns = self.pairs.find(pairs)
        cells = np.flatnonzero(columns >= 0)
        return Sparse(rows[cells], columns[cells], normalised(rows[cells], np.sqrt(np.log1p(counts[cells]))))
