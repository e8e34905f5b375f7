"""Tags as the pages show them."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from tagsetc.inquiry.sentences import sentence
from tagsetc.model.diagnosis import diagnose
from tagsetc.model.tagset import Tagset
from tagsetc.site.manual import explorer_url

_MOST_RULES = 2


def manual_url(tag: str) -> str:
    return f"/manual/{explorer_url(tag)}"


def _gloss(features: Iterable[tuple[str, str, str]]) -> str:
    return ", ".join(dict.fromkeys(meaning or value for _, value, meaning in features))


class Meaning(NamedTuple):
    """Each of the `features` is an attribute, a value, and what that means. An illegal tag has a `fault`, and
    as its `doc` what the rules say that it breaks."""

    tag: str
    features: tuple[tuple[str, str, str], ...] = ()
    doc: str = ""
    fault: str = ""

    @property
    def gloss(self) -> str:
        return _gloss(self.features)

    def gloss_beside(self, other: "Meaning") -> str:
        """Of a tag with the same part of speech as the `other`, only what differs."""
        own = [feature for feature in self.features if feature not in other.features]
        return _gloss(own) if own and self.features[:1] == other.features[:1] else self.gloss

    @property
    def url(self) -> str:
        return manual_url(self.tag)


@lru_cache(maxsize=20_000)
def meaning_of(tagset: Tagset, text: str) -> Meaning:
    if not (annotation := tagset.judge(text)):
        if not text:
            return Meaning(text)
        diagnosis = diagnose(tagset, text)
        said = " ".join(sentence(tagset, rule) for rule in diagnosis.rules[:_MOST_RULES])
        return Meaning(text, doc=said, fault=diagnosis.message)
    notation, features = tagset.notation(), []
    for tag in annotation.tags:
        shown = (one for one in notation.ordered(tag) if notation.layout(tag).entries[one].spelling)
        for name, code in shown:
            value = tagset.attributes[name].values[code]
            features.append((name, code, value.gloss or value.long_name))
    return Meaning(text, tuple(features), tagset.entry(annotation.simple).doc if annotation.simple else "")
