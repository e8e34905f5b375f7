"""Finds tokens by their word, lemma and features, and by those of their neighbours."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagsetc.common.errors import InputError
from tagsetc.corpus.columns import Flags, Indices
from tagsetc.corpus.sentences import composed
from tagsetc.model.tagset import Tagset
from tagsetc.project.corpora import Corpora, Token

_MOST_WILDCARDS = 5


@dataclass(frozen=True)
class Query:
    """All that is given must hold. In a `word`, `lemma` or `tag`, `*` is any letters and `|` separates alternatives,
    and small letters find capitals too. `where` is a condition such as `POS = N, GETAL != ev`. `before` and `after` are
    for the neighbours in the same sentence: each is a query, or a word."""

    word: str = ""
    lemma: str = ""
    tag: str = ""
    where: str = ""
    before: "Query | str | None" = None
    after: "Query | str | None" = None
    checked: bool | None = None
    flagged: bool = False


@dataclass(frozen=True)
class Matches:
    """The tokens at the `rows` of the project's text."""

    corpora: Corpora
    rows: Indices

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[Token]:
        return self.corpora.tokens(self.rows)

    def __getitem__(self, number: int) -> Token:
        return next(self.corpora.tokens(self.rows[[number]]))

    @cached_property
    def tags(self) -> dict[str, int]:
        """How many have each tag, the commonest first."""
        return dict(sorted(self.corpora.text.tags.take(self.rows).counts().items(), key=lambda item: -item[1]))


def matching(tagset: Tagset, corpora: Corpora, query: Query | str) -> Flags:
    text, query = corpora.text, Query(query) if isinstance(query, str) else query
    flags = np.ones(len(text), bool)
    for pattern, column in ((query.word, text.words), (query.lemma, text.lemmas)):
        if pattern:
            flags &= column.array(_matcher(composed(pattern)), bool)
    if wanted := query.tag and tagset.judge(query.tag):
        flags &= text.tags.array(lambda tag: tagset.judge(tag) == wanted, bool)
    elif query.tag:
        is_literal = query.tag in text.tags.values or not {"*", "|"} & set(query.tag)
        flags &= text.tags.array(query.tag.__eq__ if is_literal else _matcher(query.tag), bool)
    if query.where:
        tags = tagset.where(query.where)
        flags &= text.tags.array(lambda tag: any(own in tags for own in tagset.judge(tag).tags), bool)
    if query.before:
        flags &= np.roll(matching(tagset, corpora, query.before), 1) & ~text.is_first
    if query.after:
        flags &= np.roll(matching(tagset, corpora, query.after) & ~text.is_first, -1)
    if query.checked is not None:
        flags &= corpora.checked_tokens == query.checked
    if query.flagged:
        flags &= np.isin(np.arange(len(text)), list(filter(corpora.marks.note, corpora.marks.flags)))
    return flags


def _matcher(pattern: str) -> Callable[[str], object]:
    """A star or a bar alone is itself."""
    alternatives = [one for one in pattern.split("|") if one] or [pattern]
    if max(one.count("*") for one in alternatives) > _MOST_WILDCARDS:
        raise InputError(f"a search takes at most {_MOST_WILDCARDS} stars in a word")
    parts = (".*".join(map(re.escape, one.split("*"))) if one.strip("*") else re.escape(one) for one in alternatives)
    return re.compile("|".join(parts), re.IGNORECASE if pattern == pattern.lower() else 0).fullmatch
