"""Where each XML format keeps its tokens: Alpino, FoLiA, TEI and CGN's `.tag`."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from typing import ClassVar, NamedTuple
from xml.parsers.expat import XMLParserType

import numpy as np

from tagsetc.corpus.batch import Fields, Repeats
from tagsetc.corpus.columns import Column, Flags, intern
from tagsetc.corpus.elements import START_TAG, escaped, with_attribute

Attributes = dict[str, str]

_START_TAG = re.compile(START_TAG.pattern.encode() + rb"\s*/?>")
_LONGEST_SENTENCE = 200_000


class Token(NamedTuple):
    """`values` has the fields, and `offset` is that of the element in the file. The tokens of a sentence
    share the list `sentence`, which holds its id, since a file may give that only after them."""

    values: Attributes
    line: int
    offset: int
    sentence: list[str]


_new_token = tuple.__new__


class Vocabulary:
    """Collects the tokens of one file while expat reads it."""

    fields: ClassVar[Fields]

    def __init__(self, parser: XMLParserType) -> None:
        self.parser = parser
        self.tokens: list[Token] = []
        self.sentence = [""]
        self.text: list[str] = []
        parser.StartElementHandler = self.start

    def start(self, name: str, attributes: Attributes) -> None:
        raise NotImplementedError

    def add(self, values: Attributes) -> None:
        parser = self.parser
        self.tokens.append(
            _new_token(Token, (values, parser.CurrentLineNumber, parser.CurrentByteIndex, self.sentence))
        )

    def finished(self, *, is_last: bool) -> tuple[list[Token], list[int], int]:
        """Hands over the whole sentences so far: their tokens, their first rows, and the offset of what follows."""
        tokens = self.tokens
        starts = [0, *(row for row, (one, other) in enumerate(pairwise(tokens), 1) if one[3] is not other[3])]
        if is_last:
            self.tokens = []
            return tokens, starts if tokens else [], 0
        n_done = starts.pop() if len(tokens) - starts[-1] < _LONGEST_SENTENCE else len(tokens) - 1
        self.tokens = tokens[n_done:]
        return tokens[:n_done], starts, self.tokens[0].offset if n_done else 0

    @classmethod
    def column(cls, tokens: Sequence[Token], name: str) -> Column[str]:
        return intern([token[0].get(name, "") for token in tokens])

    @classmethod
    def virtual(cls, tokens: Sequence[Token]) -> Flags | None:
        return None

    @classmethod
    def repeating(cls, keys: Sequence[str]) -> list[str]:
        """The fields that repeat a tag: the one for its head, and then one for each key."""
        return []

    @classmethod
    def extent(cls, data: bytes, token: Token, base: int) -> tuple[int, int] | None:
        """The part of `data` that `edited` works on."""
        match = _START_TAG.match(data, token.offset - base)
        return match.span() if match else None

    @classmethod
    def edited(cls, text: str, token: Token, field: str, new: str, repeats: Repeats | None) -> str:
        return with_attribute(text, field, new)


class Alpino(Vocabulary):
    fields = Fields("alpino", ("word", "lemma", "postag", "pos", "pt", "root"), {"postag": 0, "pos": 1}, lemma="lemma")

    def start(self, name: str, attributes: Attributes) -> None:
        if "word" in attributes and name == "node":
            self.add(attributes)
        elif name == "alpino_ds":
            self.sentence = [attributes.get("id", "")]
        elif name == "sentence":
            self.sentence[0] = attributes.get("sentid", self.sentence[0])

    def finished(self, *, is_last: bool) -> tuple[list[Token], list[int], int]:
        """A tree has its words in the order of its structure, so they are put back in that of the text."""
        tokens, starts, cut = super().finished(is_last=is_last)
        sentences = (tokens[start:end] for start, end in pairwise([*starts, len(tokens)]))
        return (
            list(chain.from_iterable(sorted(sentence, key=_position) for sentence in sentences)),
            starts,
            cut,
        )

    @classmethod
    def repeating(cls, keys: Sequence[str]) -> list[str]:
        # `pos` is Alpino's own tagset, and `case` and the like are its own features.
        return ["pt", *("" if key in _ALPINO_OWN else key for key in keys)]

    @classmethod
    def edited(cls, text: str, token: Token, field: str, new: str, repeats: Repeats | None) -> str:
        text = with_attribute(text, field, new)
        if repeats and field == "postag" and "pt" in token.values:
            head, features = repeats.of(new)
            for key, value in zip(
                cls.repeating(repeats.keys), [head.lower(), *map(features.get, repeats.keys)], strict=True
            ):
                text = with_attribute(text, key, value) if key else text
        return text


_ALPINO_OWN = {
    "pos",
    "case",
    "tense",
    "def",
    "gen",
    "num",
    "per",
    "wh",
    "id",
    "word",
    "lemma",
    "root",
    "rel",
    "cat",
}


def _position(token: Token) -> int:
    begin = token[0].get("begin", "")
    return int(begin) if begin.isdecimal() else 0


class SpokenDutch(Vocabulary):
    fields = Fields("cgn-tag", ("w", "pos", "lem"), {"pos": 0}, "w", "lem")

    def start(self, name: str, attributes: Attributes) -> None:
        if name in ("pw", "pl", "pm"):
            self.add(attributes)
        elif name in ("pau", "pmu"):
            self.sentence = [attributes.get("ref") or attributes.get("id", ""), name]

    @classmethod
    def virtual(cls, tokens: Sequence[Token]) -> Flags | None:
        return np.array([token.sentence[-1] == "pmu" for token in tokens], bool)


class Tei(Vocabulary):
    """`XPOS` is that part of `@msd`. `@ana` points at a tag, so its prefix or `#` is not part of it."""

    fields = Fields(
        "tei",
        ("word", "lemma", "pos", "msd", "XPOS", "ana", "type", "ctag"),
        {"XPOS": 0, "ana": 1, "pos+msd": 2, "pos": 2, "msd": 3, "ctag": 4, "type": 5},
        lemma="lemma",
    )
    _PARTS: ClassVar = {
        "XPOS": ("msd", re.compile(r"(?:^|\|)XPOS=([^|]*)")),
        "ana": ("ana", re.compile(r"^(?:#|\w+:(?=\w))?(.*)")),
    }

    def __init__(self, parser: XMLParserType) -> None:
        super().__init__(parser)
        self.open: list[Attributes] = []
        parser.EndElementHandler = self.end

    def start(self, name: str, attributes: Attributes) -> None:
        name = name.rpartition(":")[2] if ":" in name else name
        if name in ("w", "pc") or (name == "c" and not self.open and attributes.keys() & self.fields.tags):
            # A word that only wraps its parts, such as a contraction, carries no tag of its own.
            if (
                self.open
                and self.tokens
                and self.tokens[-1].values is self.open[-1]
                and not self.open[-1].keys() & self.fields.tags
            ):
                self.tokens.pop()
            self.add(attributes)
            self.open.append(attributes)
            self.parser.CharacterDataHandler = self.text.append
        elif name in ("s", "p", "u", "head", "l"):
            self.sentence = [attributes.get("xml:id", "")]

    def end(self, name: str) -> None:
        if self.open and name.rpartition(":")[2] in ("w", "pc", "c"):
            values = self.open.pop()
            values["word"] = values.get("norm", "") if self.open and "norm" in values else "".join(self.text).strip()
            self.text.clear()
            if not self.open:
                self.parser.CharacterDataHandler = None

    @classmethod
    def column(cls, tokens: Sequence[Token], name: str) -> Column[str]:
        if name not in cls._PARTS:
            return super().column(tokens, name)
        attribute, pattern = cls._PARTS[name]
        return super().column(tokens, attribute).map(lambda text: match[1] if (match := pattern.search(text)) else "")

    @classmethod
    def edited(cls, text: str, token: Token, field: str, new: str, repeats: Repeats | None) -> str:
        if field in cls._PARTS:
            field, pattern = cls._PARTS[field]
            old = token.values.get(field, "")
            match = pattern.search(old)
            new = old[: match.start(1)] + new + old[match.end(1) :] if match else f"{old}|XPOS={new}".lstrip("|")
        return with_attribute(text, field, new)


class Folia(Vocabulary):
    """Alternatives, originals, suggestions and morphemes have annotations that are not the word's own."""

    fields = Fields("folia", ("word", "lemma", "pos"), {"pos": 0}, lemma="lemma")
    _ASIDES = frozenset(["alt", "altlayers", "original", "suggestion", "morphology", "phonology", "foreign-data"])

    def __init__(self, parser: XMLParserType) -> None:
        super().__init__(parser)
        self.values: Attributes | None = None
        self.n_asides = 0
        self.in_pos = False
        parser.EndElementHandler = self.end

    def start(self, name: str, attributes: Attributes) -> None:
        values = self.values
        if name == "feat":
            if self.in_pos and values is not None:
                values["feat:" + attributes.get("subset", "").lower()] = attributes.get("class", "")
        elif self.n_asides or name in self._ASIDES:
            self.n_asides += name in self._ASIDES
        elif values is None:
            if name == "w":
                self.values = {}
                self.add(self.values)
            elif name in ("s", "utt"):
                self.sentence = [attributes.get("xml:id", "")]
        elif name == "t":
            if "word" not in values and attributes.get("class", "current") == "current":
                self.parser.CharacterDataHandler = self.text.append
        elif name in ("pos", "lemma") and name not in values:
            values[name] = attributes.get("class", "")
            if name == "pos":
                self.in_pos = True
                self.tokens[-1] = _new_token(Token, (values, self.parser.CurrentLineNumber, *self.tokens[-1][2:]))
                if "head" in attributes:
                    values["head"] = attributes["head"]

    def end(self, name: str) -> None:
        if name == "feat":
            return
        if self.n_asides:
            self.n_asides -= name in self._ASIDES
        elif name == "pos":
            self.in_pos = False
        elif name == "t" and self.text and self.values is not None:
            self.values["word"] = "".join(self.text).strip()
            self.text.clear()
            self.parser.CharacterDataHandler = None
        elif name == "w" and self.values is not None:
            self.values["@end"] = self.parser.CurrentByteIndex  # type: ignore[assignment]
            self.values = self.parser.CharacterDataHandler = None

    @classmethod
    def repeating(cls, keys: Sequence[str]) -> list[str]:
        return ["head", *(f"feat:{key}" for key in keys)]

    @classmethod
    def extent(cls, data: bytes, token: Token, base: int) -> tuple[int, int] | None:
        start, end = token.offset - base, int(token.values["@end"]) - base
        return (start, end) if data.startswith(b"</", end) else None

    @classmethod
    def edited(cls, text: str, token: Token, field: str, new: str, repeats: Repeats | None) -> str:
        # Blanking the asides keeps every position, and leaves only the word's own annotations to be found.
        own = _ASIDE.sub(lambda match: " " * len(match[0]), text)
        found = re.search(rf"<{field}[\s/>]", own)
        if not found:
            body = text.rstrip()
            indent = re.search(r">(\s*)", text)
            return f'{body}{indent[1] if indent else ""}<{field} class="{escaped(new)}"/>{text[len(body) :]}'
        at = found.start()
        if repeats and field == "pos":
            head, features = repeats.of(new)
            text = with_attribute(text, "head", head, at) if "head" in token.values else text
            text = text[:at] + _with_features(text[at:], repeats.keys, features)
        return with_attribute(text, "class", new, at)


_ASIDE = re.compile(rf"<!--.*?-->|<({'|'.join(sorted(Folia._ASIDES))})\b[^>]*(?<!/)>.*?</\1\s*>", re.DOTALL)
_FEATURE = re.compile(r"""(\s*)<feat\b[^>]*\bsubset=["']([^"']*)["'][^>]*/>""")


def _with_features(text: str, keys: Sequence[str], features: Mapping[str, str]) -> str:
    """`text` starts with a `pos` element. If that lists its features, it gets these instead."""
    tag = START_TAG.match(text)
    end = 0 if tag is None or text[tag.end() :].lstrip().startswith("/") else text.find("</pos")
    old = [match for match in _FEATURE.finditer(text, 0, end) if match[2].lower() in keys]
    if not old:
        return text
    kept = {match[2].lower(): match for match in old}
    new = "".join(
        with_attribute(kept[key][0], "class", value, len(kept[key][1]))
        if key in kept
        else f'{old[0][1]}<feat class="{escaped(value)}" subset="{escaped(key)}"/>'
        for key, value in features.items()
    )
    between = "".join(text[one.end() : other.start()] for one, other in pairwise(old))
    return text[: old[0].start()] + new + between + text[old[-1].end() :]
