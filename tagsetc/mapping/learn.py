"""Learns a mapping from a text with two layers of tags (Van Eynde, Zavrel and Daelemans 2000, section 5.2.2)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from tagsetc.compiler.driver import load
from tagsetc.corpus.columns import Column, Indices, paired
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.sentences import read_sentences, require_aligned
from tagsetc.errors import InputError
from tagsetc.information import gain_ratio, information_gain
from tagsetc.mapping.drafts import header, whole_tags
from tagsetc.model.attributes import Feature, formal
from tagsetc.model.reading import Tag
from tagsetc.model.sets import Tags
from tagsetc.model.tagset import Tagset
from tagsetc.paths import PathLike
from tagsetc.wording import counted, table_lines

N_FOLDS = 10
# A translation rarer than this is more likely a slip than a candidate.
_SMALLEST_SHARE = 0.02


class Measures(NamedTuple):
    """Gain is in bits. Accuracy is that of the most likely translation, by ten-fold cross-validation."""

    information_gain: float
    gain_ratio: float
    accuracy: float


@dataclass(frozen=True)
class LearnedMapping:
    """`by_word` gives the same measures for the word itself, to compare with."""

    source: Tagset
    target: Tagset
    by_tag: Measures
    by_word: Measures
    pairs: Counter[tuple[Tag, Tag]]
    n_left_out: int

    def text(self) -> str:
        rows = [
            ("", "word", self.source.name),
            (
                "information gain (bits)",
                *(f"{one.information_gain:.2f}" for one in (self.by_word, self.by_tag)),
            ),
            ("gain ratio", *(f"{one.gain_ratio:.2f}" for one in (self.by_word, self.by_tag))),
            ("accuracy (%)", *(f"{100 * one.accuracy:.1f}" for one in (self.by_word, self.by_tag))),
        ]
        start = f"What predicts the tags of {self.target.name}, on {counted(self.pairs.total(), 'token')}"
        left_out = f" ({self.n_left_out:,} more lack a legal tag, or have a composite one)" * bool(self.n_left_out)
        return "\n".join([f"{start}{left_out}:", *table_lines(rows)])

    def draft(self, path: PathLike) -> str:
        """The text of a mapping file that is to be saved at `path`."""
        by_tag: dict[Tag, Counter[Tag]] = {}
        for (tag, translation), count in self.pairs.most_common():
            by_tag.setdefault(tag, Counter())[translation] = count
        lines = [
            f"## Learned from {counted(self.pairs.total(), 'token')}. The counts follow each rule.",
            header(self.source, self.target, path),
        ]
        return (
            "\n".join(
                [
                    *lines,
                    *(line for head in self.source.parts_of_speech for line in self._rules(*head, by_tag)),
                ]
            )
            + "\n"
        )

    def _rules(self, head: tuple[str, str], tags: Tags, by_tag: dict[Tag, Counter[Tag]]) -> Iterator[str]:
        condition = formal([Feature(head[0], head[1:])])
        seen = sorted((tag for tag in by_tag if tag in tags), key=lambda tag: -by_tag[tag].total())
        yield ""
        if not seen:
            yield f'# DECIDE: the text has no such token.\n# [M] {condition} ⇒ <tag = "...">'
        elif len(seen) < tags.size:
            yield "## For the tags that the text does not have."
            [(usual, _)] = sum((by_tag[tag] for tag in seen), Counter[Tag]()).most_common(1)
            yield f"[M] {condition} ⇒ {whole_tags(self.target, [usual])}"
        for tag in seen:
            kept = {to: n for to, n in by_tag[tag].items() if n >= _SMALLEST_SHARE * by_tag[tag].total()} or dict(
                by_tag[tag].most_common(1)
            )
            yield (
                f"[M] {whole_tags(self.source, [tag])} ⇒ {whole_tags(self.target, kept)}  # "
                f"{', '.join(map(str, kept.values()))} of {by_tag[tag].total()}"
            )


def learn_mapping(
    source: PathLike | Tagset,
    target: PathLike | Tagset,
    paths: Sequence[PathLike],
    target_paths: Sequence[PathLike] = (),
    options: ReadOptions | None = None,
    target_column: str = "",
) -> LearnedMapping:
    """`paths` have both layers, unless `target_paths` have the same words with the target's tags."""
    start, end, options = load(source), load(target), options or ReadOptions()
    one = read_sentences(paths, start, options)
    other = read_sentences(target_paths or paths, end, replace(options, column=target_column, notation=""))
    require_aligned(one, other)
    if not target_paths and one.roles.tag == other.roles.tag:
        raise InputError(f"both tagsets would be read from the column {one.roles.tag}; name the other with --to-column")
    old, new = (
        text.tags.map(tagset.notation(text.roles.notation or None).judge).map(attrgetter("simple"))
        for text, tagset in ((one, start), (other, end))
    )
    rows = np.flatnonzero(old.array(bool, bool) & new.array(bool, bool))
    if len(rows) < N_FOLDS:
        raise InputError(f"only {counted(len(rows), 'token')} have a legal tag of both {start.name} and {end.name}")
    old, new = old.take(rows), new.take(rows)
    pairs = Counter(paired(old, new).counts())
    return LearnedMapping(
        start,
        end,
        _measures(old.codes, new),
        _measures(one.words.codes[rows], new),
        pairs,
        len(one) - len(rows),
    )


def _measures(feature: Indices, classes: Column[Tag]) -> Measures:
    folds, width, n_right = np.arange(len(feature)) * N_FOLDS // len(feature), len(classes.values), 0
    for fold in range(N_FOLDS):
        keys, counts = np.unique((feature * width + classes.codes)[folds != fold], return_counts=True)
        likeliest = np.full(feature.max() + 1, np.bincount(classes.codes[folds != fold]).argmax())
        # In order of rising counts, so that the commonest translation is assigned last.
        keys = keys[np.argsort(counts, kind="stable")]
        likeliest[keys // width] = keys % width
        n_right += int((likeliest[feature] == classes.codes)[folds == fold].sum())
    return Measures(
        information_gain(feature, classes.codes), gain_ratio(feature, classes.codes), n_right / len(feature)
    )
