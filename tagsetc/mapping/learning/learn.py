"""Learns a mapping from a text with two layers of tags (Van Eynde, Zavrel and Daelemans 2000, section 5.2.2)."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from tagsetc.common import progress
from tagsetc.common.errors import InputError, LimitError, SpecError
from tagsetc.common.information import gain_ratio, information_gain
from tagsetc.common.paths import PathLike, Paths
from tagsetc.common.wording import counted, listing, printable, table_lines
from tagsetc.compiler.driver import load
from tagsetc.corpus.columns import Column, Indices
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.mapping.declared import compile_stored_mapping
from tagsetc.mapping.drafts import header
from tagsetc.mapping.learning.by_feature import feature_rules
from tagsetc.mapping.learning.by_tag import whole_tag_rules
from tagsetc.mapping.learning.parts import LearnedChoice, learn_part_choice
from tagsetc.mapping.learning.sample import Evidence, Token, read_sample
from tagsetc.model.composites import Parts
from tagsetc.model.reading import Tag
from tagsetc.model.tagset import Tagset
from tagsetc.syntax.formatter import format_source
from tagsetc.syntax.lines import make_source

N_FOLDS = 10
_ENOUGH_TOKENS = 2000
# If rules by feature do not compile, drafts with rules for so many whole tags are tried in turn.
_MOST_WHOLE_TAGS = (1000, 150, 50)


class Measures(NamedTuple):
    """Gain is in bits. Accuracy is that of the most likely translation, by ten-fold cross-validation."""

    information_gain: float
    gain_ratio: float
    accuracy: float


@dataclass(frozen=True)
class LearnedMapping:
    """`by_word` gives the same measures for the word itself, to compare with. `tokens` has those without a target
    tag too, and `dropped` counts the features that the target lacks."""

    source: Tagset
    target: Tagset
    by_tag: Measures
    by_word: Measures
    tokens: Mapping[Token, int]
    dropped: Counter[str]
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
        start = f"What predicts the tags of {self.target.name}, on {counted(self._paired.total(), 'token')}"
        left_out = f" ({self.n_left_out:,} more have an illegal tag, or alternatives)" * bool(self.n_left_out)
        lines = [f"{start}{left_out}:", *table_lines(rows), *self._dropped()]
        if self._paired.total() * 4 < _ENOUGH_TOKENS:
            lines.append(f"So few tokens give rules that hold only by chance. Aim for {_ENOUGH_TOKENS:,}.")
        return "\n".join(lines)

    def draft(self, path: PathLike) -> str:
        """The text of a mapping file that is to be saved at `path`."""
        lines = [
            f"## Learned from {counted(self._paired.total(), 'token')}. Beside a rule are those that it decides.",
            header(self.source, self.target, path),
            *(f"# {line}" for line in self._dropped()),
            *(["", self._part_choice.statement] if self._part_choice else []),
            *self._rules,
        ]
        return format_source(make_source("draft.mapping", "\n".join(lines)))

    @property
    def n_rules(self) -> int:
        return sum(line.startswith("[") for line in self._rules)

    @property
    def n_guesses(self) -> int:
        return sum(line.startswith("[guess]") for line in self._rules)

    def _dropped(self) -> Iterator[str]:
        if self.dropped:
            features = (f"{printable(name)} ({count:,})" for name, count in self.dropped.most_common())
            yield f"Dropped, since {self.target.name} does not have or allow them: {listing(features)}."

    @cached_property
    def _paired(self) -> Counter[Token]:
        return Counter({token: count for token, count in self.tokens.items() if token.translation})

    @cached_property
    def _part_choice(self) -> LearnedChoice | None:
        is_needed = self.source.has_sequences and not self.target.has_sequences
        return learn_part_choice(self.source, self.target, self._paired) if is_needed else None

    @cached_property
    def _pairs(self) -> Counter[tuple[Tag, str, Tag]]:
        """Each source part with its lemma, and the part that it becomes."""
        pairs = Counter[tuple[Tag, str, Tag]]()
        for (parts, lemmas, _, translation), count in self._paired.items():
            if self._part_choice:
                at = self._part_choice.choice.index(parts)
                pairs[parts[at], lemmas[at], translation[0]] += count
            elif len(parts) in (1, len(translation)):
                pairs.update(dict.fromkeys(zip(parts, lemmas, translation, strict=False), count))
        return pairs

    @cached_property
    def _rules(self) -> list[str]:
        """The first draft that compiles."""
        if not self._pairs:
            raise InputError("no token has as many parts in its one tag as in its other")
        progress.report("Learning")
        evidence = Evidence(self.source, self.target, self.tokens, self._pairs)
        drafts = [feature_rules(evidence), *(whole_tag_rules(evidence, n_tags) for n_tags in _MOST_WHOLE_TAGS)]
        for draft in drafts:
            with suppress(LimitError, SpecError):
                text = "\n".join([header(self.source, self.target, "."), *(rules := list(draft))])
                compile_stored_mapping((make_source("draft.mapping", text),), self.source, self.target)
                return rules
        raise LimitError(f"no mapping from {self.source.name} to {self.target.name} was found that compiles")


def learn_mapping(
    source: PathLike | Tagset,
    target: PathLike | Tagset,
    paths: Paths,
    target_paths: Paths = (),
    options: ReadOptions | None = None,
    target_column: str = "",
) -> LearnedMapping:
    """`paths` have both layers, unless `target_paths` have the same words with the target's tags."""
    start, end = load(source), load(target)
    sample = read_sample(start, end, paths, target_paths, options or ReadOptions(), target_column)
    tokens = sample.tokens.take(sample.tokens.where(lambda token: bool(token.translation)))
    if len(tokens) < N_FOLDS:
        raise InputError(
            f"only {counted(len(tokens), 'token')} have a legal tag of both {start.name} and {end.name}; give some "
            f"{_ENOUGH_TOKENS:,} tokens a tag of {end.name} too, or name the column that has those with --to-column"
        )
    translations = tokens.map(attrgetter("translation"))
    by_tag, by_word = (_measures(tokens.map(attrgetter(name)).codes, translations) for name in ("parts", "word"))
    return LearnedMapping(start, end, by_tag, by_word, sample.tokens.counts(), sample.dropped, sample.n_left_out)


def _measures(feature: Indices, classes: Column[Parts]) -> Measures:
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
