"""The tags to choose from: by a few letters of their codes or glosses, or by one feature."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from heapq import nlargest
from itertools import islice, product
from typing import NamedTuple

from tagsetc.common import limits
from tagsetc.model.diagram import step_budget
from tagsetc.model.nearest import nearest
from tagsetc.model.reading import Tag
from tagsetc.model.tagset import Tagset
from tagsetc.sheets.sentences import typed_tag
from tagsetc.workbench.describing import meaning_of

# One for each digit.
N_CHOICES = 9
_MOST_TRIED = 200
_TERM = re.compile(r"[^\s,()|:=.]+")
# A tag that starts as was typed is so many times likelier to be meant.
_AS_SPELT = 20
# How much a tag's share of the corpus counts beside the odds for this token, and the odds of any tag.
_FREQUENCY, _ANY = 0.05, 1e-6


class Choice(NamedTuple):
    """`label` says what it changes, and `odds` are the tagger's."""

    tag: str
    label: str = ""
    odds: float = 0


def _terms(text: str) -> list[str]:
    return _TERM.findall(text.casefold())


def _has_all(words: str, terms: list[str]) -> bool:
    return all(f" {term}" in words for term in terms)


class Chooser:
    def __init__(self, tagset: Tagset) -> None:
        self.tagset = tagset

    @cached_property
    def listed(self) -> list[str]:
        """Of a tagset that is too large to list, the simplest tag of each part of speech."""
        tagset = self.tagset
        if tagset.size <= limits.SITE_TAGS:
            return list(map(tagset.spell, tagset.tags()))
        return [tagset.spell(nearest(tags, (head,), n_tags=1)[0][1]) for head, tags in tagset.parts_of_speech]

    def by_letters(
        self, typed: str, odds: Mapping[str, float], shares: Mapping[str, float], shown: str
    ) -> list[Choice]:
        """Each word that is `typed` starts a code or a gloss. `shares` are the tags' in the checked text."""
        terms, start, tagset = _terms(typed), typed.casefold(), self.tagset
        tags = (tag for tag in dict.fromkeys([*odds, *shares, *self.listed]) if tag != shown)

        def likelihood(tag: str) -> float:
            prior = odds.get(tag, 0) + _FREQUENCY * shares.get(tag, 0) + _ANY
            return prior * (_AS_SPELT if start and tag.casefold().startswith(start) else 1)

        fitting = (
            tag for tag in tags if tag.casefold().startswith(start) or (terms and _has_all(_words(tagset, tag), terms))
        )
        found = nlargest(N_CHOICES, fitting if typed else tags, likelihood)
        if terms and len(found) < N_CHOICES and tagset.size > limits.SITE_TAGS:
            found += _composed(tagset, tuple(terms))
        with suppress(ValueError):
            if typed and (tagset.judge(typed) or not found):
                found.insert(0, typed_tag(tagset, typed))
        return [Choice(tag, odds=odds.get(tag, 0)) for tag in dict.fromkeys(found)][:N_CHOICES]

    def by_feature(
        self, typed: str, odds: Mapping[str, float], shares: Mapping[str, float], shown: str
    ) -> list[Choice]:
        """The tags that have one other value, and what else that takes."""
        if not (tag := self.tagset.judge(shown).simple):
            return []
        terms = _terms(typed)
        fitting = (one for one in _neighbours(self.tagset, tag) if _has_all(" " + " ".join(_terms(one.label)), terms))

        def rank(one: Choice) -> tuple[int, float]:
            """What was typed is first of all the value's own code."""
            code = "".join(_terms(one.label)[1:2])
            return sum(map(code.startswith, terms)), odds.get(one.tag, 0) + _FREQUENCY * shares.get(one.tag, 0)

        found = nlargest(N_CHOICES, fitting, rank)
        return [one._replace(odds=odds.get(one.tag, 0)) for one in found]


@lru_cache(maxsize=2 * limits.SITE_TAGS)
def _words(tagset: Tagset, text: str) -> str:
    """With a space before each."""
    return " " + " ".join(
        _terms(" ".join([text, *(f"{code} {gloss}" for _, code, gloss in meaning_of(tagset, text).features)]))
    )


@lru_cache(maxsize=1000)
@step_budget()
def _composed(tagset: Tagset, terms: tuple[str, ...]) -> list[str]:
    """In a tagset that is too large to list, the tags that have just one feature for each term."""
    words = {
        (name, code): " " + " ".join(_terms(f"{code} {value.gloss or value.long_name}"))
        for name, attribute in tagset.attributes.items()
        for code, value in attribute.values.items()
    }
    meant = [[feature for feature, own in words.items() if _has_all(own, [term])] for term in terms]
    tags = (tagset.space.in_order(features) for features in islice(product(*meant), _MOST_TRIED))
    return [tagset.spell(tag) for tag in tags if len(dict(tag)) == len(tag) and tag in tagset.inventory]


@lru_cache(maxsize=1000)
@step_budget()
def _neighbours(tagset: Tagset, tag: Tag) -> list[Choice]:
    return list({one.tag: one for one in reversed(list(_changes(tagset, tag)))}.values())[::-1]


def _changes(tagset: Tagset, tag: Tag) -> Iterator[Choice]:
    space, head, own = tagset.space, tagset.notation().head(tag), dict(tag)
    alike = dict(tagset.parts_of_speech).get(head, tagset.inventory)
    for name, values in alike.used_values().items():
        rest = [feature for feature in tag if feature[0] != name]
        if name in own and space.in_order(rest) in alike:
            yield Choice(tagset.spell(space.in_order(rest)), f"without {name}")
        for value in (value for value in values if (name, value) not in tag):
            changed = space.in_order([*rest, (name, value)])
            if changed not in alike and name in own:
                changed = nearest(alike & space.having((name, value)), changed, n_tags=1)[0][1]
            if changed in alike:
                meaning = tagset.attributes[name].values[value]
                yield Choice(tagset.spell(changed), f"{name} = {value} {meaning.gloss or meaning.long_name}".strip())
