"""The trees of Alpino and Lassy. A word is a `node`, whose `postag` is repeated as an attribute for each feature."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, pairwise
from operator import itemgetter
from typing import Any

from tagsetc.corpus.batch import Repeated
from tagsetc.corpus.fields import Fields
from tagsetc.corpus.format import Head
from tagsetc.corpus.parsing.xml_edits import Edit, with_attribute
from tagsetc.corpus.parsing.xml_tokens import (
    Attributes,
    Collector,
    Rewrite,
    Sentence,
    Token,
    XmlBatch,
    XmlFormat,
    new_token,
)

# These are Alpino's own, whatever attributes a tagset has.
_RESERVED = frozenset("pos case tense def gen num per wh id word lemma root rel cat begin end index postag pt".split())  # noqa: SIM905


@cache
def _repeating(keys: tuple[str, ...]) -> list[str]:
    """The attributes that repeat a tag: the one for its head, and then one or '' for each key."""
    return ["pt", *("" if key in _RESERVED else key for key in keys)]


@cache
def _pickers(keys: tuple[str, ...]) -> Callable[[tuple[str, ...]], tuple[tuple[str, ...], Callable[[Attributes], Any]]]:
    """Nodes come with few different sets of attributes, so which of them repeat the tag is worked out once for each."""

    @lru_cache(maxsize=10_000)
    def picker(attributes: tuple[str, ...]) -> tuple[tuple[str, ...], Callable[[Attributes], Any]]:
        own = [name for name in _repeating(keys) if name in attributes]
        pick = itemgetter(*own) if len(own) > 1 else lambda node: tuple(map(node.get, own))
        return tuple("head" if name == "pt" else name for name in own), pick

    return picker


@dataclass(kw_only=True)
class _AlpinoBatch(XmlBatch):
    id_attribute = "id"
    repeats_tags = True

    def repeated(self, name: str, keys: Sequence[str]) -> list[Repeated]:
        pickers = _pickers(tuple(keys))
        nodes = (token[0] for token in self.tokens) if name == "postag" else ()
        return [(node.get(name, ""), names, pick(node)) for node in nodes for names, pick in [pickers(tuple(node))]]

    def filled_fields(self) -> Sequence[str]:
        return self.fields.names

    def beyond_tokens(self) -> list[str]:
        return ["the trees, with the other attributes of their nodes"]

    def token_edits(self, token: Token, rewrites: Sequence[Rewrite]) -> Iterable[Edit]:
        start, end, text = self.start_tag(token.offset, token.line)
        for field, new, _, repeats, _ in rewrites:
            text = with_attribute(text, field, new or None)
            if repeats and field == "postag" and ("pt" in token.values or repeats.are_wanted):
                head, features = repeats.of(new)
                # What repeats a tag of an unknown tagset is known by its value.
                old = set(re.findall(r"[^(,)|]+", token.values.get("postag", ""))[1:])
                for name in (name for name, value in token.values.items() if value in old):
                    text = text if name in _RESERVED or name in features else with_attribute(text, name, None)
                values = [head.lower(), *map(features.get, repeats.keys)]
                for name, value in zip(_repeating(tuple(repeats.keys)), values, strict=True):
                    text = with_attribute(text, name, value or None) if name else text
        return [Edit(start, end, text)]


def _in_order(tokens: list[Token]) -> list[Token]:
    try:
        return sorted(tokens, key=lambda token: int(token[0]["begin"]))
    except (KeyError, ValueError):
        return tokens


class _Nodes(Collector):
    batch = _AlpinoBatch
    fields = Fields(("word", "lemma", "postag", "pos", "root"), "word", "lemma", (("postag",),))

    def start(self, name: str, attributes: Attributes) -> None:
        if name == "node":
            if "word" in attributes:
                parser = self.parser
                token = attributes, parser.CurrentLineNumber, parser.CurrentByteIndex, self.sentence
                self.tokens.append(new_token(Token, token))
        elif name == "alpino_ds":
            self.sentence = Sentence(attributes.get("id", ""), [])
        elif name == "sentence":
            self.sentence.id = attributes.get("sentid", self.sentence.id)

    def finished(self, *, is_last: bool) -> tuple[list[Token], list[int], int]:
        """A tree has its words in the order of its structure, so they are put back in that of the text."""
        tokens, starts, end = super().finished(is_last=is_last)
        sentences = (_in_order(tokens[first:last]) for first, last in pairwise([*starts, len(tokens)]))
        return list(chain.from_iterable(sentences)), starts, end


class Alpino(XmlFormat):
    name = "alpino"
    collector = _Nodes

    def recognises(self, head: Head) -> bool:
        return head.root == "alpino_ds" or b"<alpino_ds" in head.markup
