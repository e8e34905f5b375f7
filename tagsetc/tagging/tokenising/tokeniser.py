"""Learns from a sample's spacing where its tokens and sentences end."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagsetc.common.storage import stored
from tagsetc.corpus.columns import Indices
from tagsetc.corpus.passages import Cuts
from tagsetc.corpus.sentences import Sentences
from tagsetc.corpus.tokens import FUSED, SPACE_AFTER
from tagsetc.tagging.crf.features import Stream
from tagsetc.tagging.crf.guidance import Biases
from tagsetc.tagging.crf.hashing import Keys
from tagsetc.tagging.crf.model import Crf, Observations
from tagsetc.tagging.crf.spellings import Spellings
from tagsetc.tagging.crf.structure import flat_structure
from tagsetc.tagging.crf.tables import NO_KEYS, Table
from tagsetc.tagging.crf.training import Schedule, train_crf
from tagsetc.tagging.text import Text
from tagsetc.tagging.tokenising.features import gap_features
from tagsetc.tagging.tokenising.gaps import JOINT, SENTENCE_END, TOKEN_END, WITHIN_TOKEN, Gaps

_N_LABELS = 4
_N_FOLDS = 5
_MOST_TOKENS = 50_000
# The lead of what the plain rules say, before the sample has had its say. Models rely on this.
_LEAD = 1.5
_SCHEDULE = Schedule(n_epochs=20, dropout=0.3, rate=0.2)


class _Token(NamedTuple):
    form: str
    is_glued: bool
    is_last: bool
    is_fused: bool = False


@stored("tokeniser")
@dataclass(frozen=True)
class Tokeniser:
    """Without a `crf`, it has the plain rules and keeps the `known` words whole. The fields are as `Gaps` has them."""

    known: Table
    clitics: Table = NO_KEYS
    crf: Crf | None = None

    def is_sound(self) -> bool:
        return self.crf is None or self.crf.n_labels == _N_LABELS

    @staticmethod
    def train(sample: Sentences) -> "Tokeniser":
        """`sample` has the columns of its surface. Without spacing, it teaches only its words."""
        tokens = _written_tokens(sample)
        known = _table(tokens)
        if not any(token.is_glued for token in tokens):
            return Tokeniser(known)
        tokens = tokens[:_MOST_TOKENS]
        clitics = _clitics(*_written(tokens, NO_KEYS, NO_KEYS))
        features, rules, labels = [], [], []
        for part in np.array_split(np.arange(len(tokens)), min(_N_FOLDS, len(tokens))):
            # Each part knows only the words of the others, as new text will.
            others = _table([*tokens[: part[0]], *tokens[part[-1] + 1 :]])
            gaps, right = _written(tokens[part[0] : part[-1] + 1], others, clitics)
            rows = _doubtful(gaps)
            features.append(gap_features(gaps, rows))
            rules.append(gaps.by_rule[rows])
            labels.append(right[gaps.ends[rows]])
        if not sum(map(len, labels)):
            return Tokeniser(known)
        seen = _observed(np.concatenate(features), np.concatenate(rules))
        return Tokeniser(known, clitics, train_crf(seen, np.concatenate(labels), flat_structure(_N_LABELS), _SCHEDULE))

    def cut(self, text: str) -> Cuts:
        """A line break ends a sentence."""
        if not text.strip() or not len(gaps := Gaps(text, self.known, self.clitics)):
            return Cuts(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, bool), np.zeros(0, bool))
        labels = gaps.by_rule.copy()
        if self.crf and len(rows := _doubtful(gaps)):
            labels[rows] = self.crf.decode(_observed(gap_features(gaps, rows), labels[rows])).labels[:, 0]
        labels[gaps.is_spaced & np.isin(labels, (WITHIN_TOKEN, JOINT))] = TOKEN_END
        lasts = np.flatnonzero(labels != WITHIN_TOKEN)
        return Cuts(
            gaps.starts[np.append(0, lasts[:-1] + 1)],
            gaps.ends[lasts],
            labels[lasts] == SENTENCE_END,
            labels[lasts] == JOINT,
        )


PLAIN_RULES = Tokeniser(NO_KEYS)


def _doubtful(gaps: Gaps) -> Indices:
    """Most gaps are a space between a word and a small letter, which needs no thought."""
    is_plain = gaps.is_spaced & gaps.is_alphanumeric[gaps.starts] & gaps.is_before_lower_case
    return np.flatnonzero(~is_plain & ~gaps.is_last & ~gaps.is_in_address)


def _observed(features: Keys, by_rule: Indices) -> Observations:
    """Each gap is a sequence by itself."""
    rows = np.arange(len(features))
    text = Text(Spellings([""]), 0 * rows, np.arange(len(rows) + 1))
    leads = np.eye(_N_LABELS + 1, _N_LABELS, -1, np.float32) * np.float32(_LEAD)
    return Observations(text, [Stream("gap", rows, features)], biases=Biases(leads, by_rule + 1))


def _written_tokens(sample: Sentences) -> list[_Token]:
    """A fused word is cut only if its parts add up to it."""
    is_glued, is_last = sample.extra(SPACE_AFTER).array(bool, bool).tolist(), np.roll(sample.is_first, -1).tolist()
    words, fused, tokens, row = sample.words.tolist(), sample.extra(FUSED).tolist(), [], 0
    while row < len(words):
        size, _, form = fused[row].partition(" ")
        form, last = form or words[row], min(row + int(size or 1), len(words)) - 1
        if last > row and "".join(words[row : last + 1]) == form:
            tokens += [_Token(word, is_glued=True, is_last=False, is_fused=True) for word in words[row:last]]
            form = words[last]
        if form.strip():
            tokens.append(_Token(" ".join(form.split()), is_glued[last], is_last[last]))
        row = last + 1
    return tokens


def _table(tokens: Sequence[_Token]) -> Table:
    return Table.of(Spellings([token.form for token in tokens]).keys)


def _written(tokens: Sequence[_Token], known: Table, clitics: Table) -> tuple[Gaps, Indices]:
    """The gaps of the tokens as one paragraph, and the right label for each position in it."""
    texts = [token.form if token.is_glued else f"{token.form} " for token in tokens]
    gaps = Gaps("".join(texts), known, clitics)
    ends = np.cumsum(list(map(len, texts))) - [not token.is_glued for token in tokens]
    labels = np.full(len(gaps.text) + 1, WITHIN_TOKEN)
    labels[ends] = [SENTENCE_END if token.is_last else JOINT if token.is_fused else TOKEN_END for token in tokens]
    return gaps, labels


def _clitics(gaps: Gaps, labels: Indices) -> Table:
    return Table.of(gaps.clitic_keys(np.setdiff1d(np.flatnonzero(labels != WITHIN_TOKEN), gaps.ends)))
