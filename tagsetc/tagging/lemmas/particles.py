"""Lemmas that take in another word of the sentence, if the sample has them: *belt ... op* as `op_bellen`."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from tagsetc.common.storage import stored
from tagsetc.corpus.columns import Column, Indices, intern, paired
from tagsetc.tagging.crf.hashing import Keys, mixed
from tagsetc.tagging.crf.spellings import Spellings
from tagsetc.tagging.crf.tables import NO_COUNTS, Counts, Table
from tagsetc.tagging.lemmas.ranking import rate
from tagsetc.tagging.text import Text

_FEWEST = 3


def separated(text: Text, lemmas: Column[str], mark: str) -> tuple[Indices, Indices, Column[str]]:
    """The tokens whose lemma starts with another word of their sentence, those words, and the lemmas without them."""
    lower = Column(text.types.lower.words, text.codes)
    pairs = paired(lower, lemmas)
    hosts, particles, own = [], [], lemmas.tolist()
    for row in pairs.where(
        lambda pair: mark and mark in pair[1][1:-1] and not pair[0].startswith(pair[1][:2].lower())
    ).tolist():
        first, _, rest = own[row].partition(mark)
        start, end = text.bounds[text.sentence_numbers[row] :][:2]
        if others := [other for other in range(start, end) if other != row and lower[other] == first]:
            hosts.append(row)
            particles.append(min(others, key=lambda other: (other < row, abs(other - row))))
            own[row] = rest
    return np.array(hosts, np.int64), np.array(particles, np.int64), intern(own)


@stored("particles")
@dataclass(frozen=True)
class Particles:
    """A token with one of `particle_labels` may belong to the nearest token before it with one of `host_labels`.
    `counts` says how often it did, by the particle, and by whether the two make a known word."""

    mark: str
    particle_labels: Indices
    host_labels: Indices
    counts: Counts

    @staticmethod
    def train(
        mark: str,
        text: Text,
        labels: Indices,
        lemmas: Column[str],
        hosts: Indices,
        particles: Indices,
        real: Table,
    ) -> "Particles | None":
        def typical(rows: Indices, smallest_share: float) -> Indices:
            return np.array(
                [
                    label
                    for label, n in sorted(Counter(labels[rows].tolist()).items())
                    if n >= _FEWEST and n >= smallest_share * (labels == label).sum()
                ],
                np.int64,
            )

        if not len(kinds := typical(particles, 0.05)):
            return None
        model = Particles(mark, kinds, typical(hosts[hosts < particles], 0.02), NO_COUNTS)
        found_hosts, found, keys = model._candidates(text, labels, lemmas, real)
        return replace(
            model,
            counts=Counts.of(
                keys,
                np.isin(found_hosts * len(text) + found, hosts * len(text) + particles).astype(np.int64)[:, None],
            ),
        )

    def _candidates(
        self, text: Text, labels: Indices, lemmas: Column[str], real: Table
    ) -> tuple[Indices, Indices, Keys]:
        hosts, particles = (
            np.flatnonzero(np.isin(labels, self.host_labels)),
            np.flatnonzero(np.isin(labels, self.particle_labels)),
        )
        before = np.searchsorted(hosts, particles) - 1
        hosts, particles = hosts[before[before >= 0]], particles[before >= 0]
        together = text.sentence_numbers[hosts] == text.sentence_numbers[particles]
        hosts, particles = hosts[together], particles[together]
        pairs = paired(Column(text.types.lower.words, text.codes[particles]), lemmas.take(hosts))
        whole = Spellings([first + rest for first, rest in pairs.values]).keys[pairs.codes]
        is_real = real.find(whole) >= 0
        # A particle that the end of the clause follows is more likely the verb's own.
        following = text.shifted(text.types.kinds[text.types.starts][text.codes] == ord("x"), 1, False)[particles]
        keys = [
            mixed("real", is_real, following),
            mixed("particle", is_real, text.types.lower.keys[text.codes[particles]]),
            mixed("host", is_real, Spellings(lemmas.values).keys[lemmas.codes[hosts]]),
            mixed("pair", whole),
        ]
        return hosts, particles, np.stack(keys, 1)

    def joined(self, text: Text, labels: Indices, lemmas: Column[str], real: Table) -> Column[str]:
        hosts, particles, keys = self._candidates(text, labels, lemmas, real)
        general = rate(self.counts, keys[:, 0], 0.3)
        chance = rate(
            self.counts,
            keys[:, 3],
            (general + rate(self.counts, keys[:, 1], general) + 2 * rate(self.counts, keys[:, 2], general)) / 4,
        )
        hosts, particles = hosts[chance > 0.5], particles[chance > 0.5]
        pairs = paired(Column(text.types.lower.words, text.codes[particles]), lemmas.take(hosts))
        codes = lemmas.codes.copy()
        codes[hosts] = pairs.codes + len(lemmas.values)
        return Column([*lemmas.values, *map(self.mark.join, pairs.values)], codes)
