"""TEI, whose tokens are `w` and `pc` (TEI P5, chapter 18). A word is its reading text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any
from xml.parsers.expat import XMLParserType

import numpy as np

from tagsetc.common import progress
from tagsetc.common.errors import ReadError
from tagsetc.corpus.batch import Batch, Fused
from tagsetc.corpus.columns import Column, Flags, Indices
from tagsetc.corpus.fields import Fields, TagFields
from tagsetc.corpus.format import HEAD_BYTES, Head, Part, Wish
from tagsetc.corpus.formats.edition import read_edition
from tagsetc.corpus.formats.tei_elements import (
    ALTERNATIONS,
    BLOCKS,
    LAYERS,
    LINE_BREAKS,
    NOT_IN_WORD,
    NOT_TEXT,
    READINGS,
)
from tagsetc.corpus.parsing.xml_edits import Edit, with_attribute
from tagsetc.corpus.parsing.xml_tokens import (
    VIRTUAL,
    Attributes,
    Collector,
    Rewrite,
    Sentence,
    Token,
    XmlBatch,
    XmlFormat,
)

# These are fields of their own within `msd`, as ParlaMint and ELTeC write them. The field `msd` is the rest.
_IN_MSD = ("UPosTag", "MISC", "XPOS")
_MISC = re.compile(r"(?:Spaces?(?:After|Before)|(?:Modern|Correct|Orig|Norm)\w*|L?Translit|Gloss|Lang|NER)=")
_TAG_ATTRIBUTES = frozenset(["pos", "msd", "ana", "ctag", "type"])
_FIELDS = Fields(
    ("word", "lemma", "pos", "msd", *_IN_MSD, "ana", "ctag", "type"),
    "word",
    "lemma",
    tuple((name,) for name in ("XPOS", "pos", "ana", "msd", "ctag", "UPosTag", "type")),
    (("UPosTag", "msd"), ("pos", "msd")),
    pointers=("ana",),
)

_TOKENS = frozenset(["w", "pc", "c"])

# Within a word, these stand for the edge of an element and for a line break. Spaces beside them only lay out the XML.
_EDGE, _BREAK = "\x01", "\x02"
_LAYOUT = re.compile("[ \t\n\x01]*\x02[ \t\n\x01\x02]*|[ \t]*\n[ \t\n]*\x01[ \t\n\x01]*|\x01+[ \t]*\n[ \t\n\x01]*|\x01")
_SPACES = re.compile("[ \t\n]+")
_TAG = re.compile(rb"<[^>]*>")
_SPACING_TAG = re.compile(rb"<(?:S|space|[lpc]b)(?![^>]*break=.no)\b[^>]*>")
_INDENT = re.compile(rb">\s*\n\s*(?=<|$)")
_LINE_END_HYPHEN = re.compile("[-¬⸗]$")
_HYPHENATION = re.compile(r"(?<=\w)[-‐¬⸗\u00ad]\s*\x02[\s\x01\x02]*(?=(\w))")
_NOT_LOOSE = re.compile(
    rb"<((?:\w+:)?(?:w|pc|c|note|fw|speaker|desc))\b(?:[^>]*/>|.*?</\1>)|<!--.*?-->|<[^>]*>", re.DOTALL
)
_FEWEST_LOOSE = 10
_FUSED, _OUTER = " fused", " outer"


def _reading_text(content: Iterable[str | Token]) -> str:
    text = "".join(piece for piece in content if isinstance(piece, str))
    if _BREAK in text:
        text = _HYPHENATION.sub(lambda match: _BREAK if match[1].islower() else match[0], text)
    return _SPACES.sub(" ", _LAYOUT.sub("", text)).strip(" ")


def _field_of(part: str) -> str:
    if _MISC.match(part):
        return "MISC"
    return next((name for name in ("UPosTag", "XPOS") if part.startswith(f"{name}=")), "msd")


def _msd_part(name: str, msd: str) -> str:
    return "|".join(part.removeprefix(f"{name}=") for part in msd.split("|") if _field_of(part) == name)


def _with_msd_part(msd: str, name: str, text: str) -> str:
    """The other parts stay, in their order."""
    parts = list(filter(None, msd.split("|")))
    fields = list(map(_field_of, parts))
    usual = {"UPosTag": 0, "msd": fields.count("UPosTag")}.get(name, len(parts))
    kept = [part for part, own in zip(parts, fields, strict=True) if own != name]
    if text:
        kept.insert(
            fields.index(name) if name in fields else usual, f"{name}={text}" if name in ("UPosTag", "XPOS") else text
        )
    return "|".join(kept)


def _with_pointer(pointers: str, old: str, new: str) -> str:
    """The pointer that ends in `old` keeps its prefix, and the others stay."""
    match = re.search(rf"(?<![^\s#:]){re.escape(old)}(?!\S)", pointers) if old else None
    if match and new:
        return pointers[: match.start()] + new + pointers[match.end() :]
    kept = [pointer for pointer in pointers.split() if not (old and pointer.endswith(old))]
    return " ".join([f"#{new}", *kept] if new else kept)


@dataclass(kw_only=True)
class _TeiBatch(XmlBatch):
    """In a file that `marks_spaces` with `c` elements, its indentation is no space."""

    marks_spaces: bool

    def _column(self, name: str, rows: Indices | None) -> Column[str]:
        if name == "msd" or name in _IN_MSD:
            return super()._column("msd", rows).map(partial(_msd_part, name))
        return super()._column(name, rows)

    def filled_fields(self) -> list[str]:
        names = [name for name in super().filled_fields() if name != "join"]
        return [*names, *_IN_MSD] if "msd" in names else names

    def dependency(self, link: Attributes) -> tuple[str, str, str]:
        head, _, dependent = link.get("target", "").replace("#", "").partition(" ")
        return dependent, head, link.get("ana", "").rpartition(":")[2].replace("_", ":")

    def beyond_tokens(self) -> list[str]:
        return ["the header, and all markup, text and annotation outside the words"]

    def fused(self) -> list[Fused]:
        return [Fused(row, *token.values[_FUSED]) for row, token in enumerate(self.tokens) if _FUSED in token.values]

    def is_glued(self) -> Flags:
        is_glued = np.zeros(len(self), bool)
        for first, last in pairwise([*self.starts.tolist(), len(self)]):
            # Each written word, by its offset, with the row of its last token.
            words = {
                (word := token.values.get(_OUTER, token)).offset: (row, word)
                for row, token in enumerate(self.tokens[first:last], first)
                if VIRTUAL not in token.values
            }
            is_glued[[row for row, _ in words.values()]] = self._glue([word for _, word in words.values()])
        return is_glued

    def _glue(self, words: Sequence[Token]) -> list[bool]:
        """By `join`, and by the spaces between the elements in a sentence that has any."""
        are_spaced = [self._is_spaced(one, other) for one, other in pairwise(words)]
        are_glued = [word.values.get("join") in ("right", "both") for word in words]
        for at, (following, is_spaced) in enumerate(zip(words[1:], are_spaced, strict=True)):
            if following.values.get("join") in ("left", "both") or (not is_spaced and any(are_spaced)):
                are_glued[at] = True
        return are_glued

    def _is_spaced(self, one: Token, other: Token) -> bool:
        """The space may stand inside the first word's element too."""
        markup = self.data[max(0, one.offset - self.offset) : other.offset - self.offset]
        markup = _INDENT.sub(b">", markup) if self.marks_spaces else markup
        return _TAG.sub(b"", _SPACING_TAG.sub(b" ", markup))[-1:].isspace()

    def token_edits(self, token: Token, rewrites: Sequence[Rewrite]) -> Iterable[Edit]:
        start, end, text = self.start_tag(token.offset, token.line)
        values = dict(token.values)
        for name, new, old, *_ in rewrites:
            if (name in ("UPosTag", "XPOS") and "|" in new) or (name == "ana" and " " in new):
                reason = f"'{new}' cannot be written in {name}; choose another notation, or another attribute"
                raise ReadError(self.file, token.line, reason)
            if name == "ana":
                new = _with_pointer(values.get(name, ""), old, new)
            elif name == "msd" or name in _IN_MSD:
                name, new = "msd", _with_msd_part(values.get("msd", ""), name, new)
            values[name] = new
            text = with_attribute(text, name, new or None)
        return [Edit(start, end, text)]


@dataclass
class _Element:
    """An open element, whose content is from `start` on. `branches` are its children, if it is an alternation."""

    name: str
    start: int
    token: Token | None = None
    is_text: bool = True
    branches: list[tuple[str, int, int]] = field(default_factory=list)

    def reading(self) -> range:
        """Where the branch is that belongs to the text."""
        ranks = {name: rank for rank, name in enumerate(READINGS)}
        _, start, end = min(self.branches, key=lambda branch: ranks.get(branch[0], len(ranks)), default=("", 0, 0))
        return range(start, end)


class _Words(Collector):
    """`content` has the text and the inner words of the open token, whose open elements are `inside`, and `layers`
    its versions, if it has several. `around` has the open elements since one that may take tokens out of the text.

    A note's tokens wait in `notes` until the sentence has ended that it interrupts, and `hosts` has what to go on
    with after each open note. `first_part` is a word that a later element goes on with.
    """

    batch = _TeiBatch
    fields = _FIELDS

    def __init__(self, parser: XMLParserType) -> None:
        super().__init__(parser)
        self.open_token = ""
        self.content: list[str | Token] = []
        self.inside: list[_Element] = []
        self.layers: list[tuple[str, int, int]] = []
        self.around: list[_Element] = []
        self.notes: list[Token] = []
        self.hosts: list[tuple[list[Token], Sentence, int]] = []
        self.last_note: Token | None = None
        self.first_part: Token | None = None
        self.has_syntax = self.marks_spaces = False
        parser.EndElementHandler = self.end

    def start(self, name: str, attributes: Attributes) -> None:
        name = name.rpartition(":")[2] if ":" in name else name
        if self.open_token:
            self._start_inside(name, attributes)
            return
        if self.around or name in ALTERNATIONS or name in NOT_TEXT:
            self.around.append(_Element(name, len(self.tokens)))
        if name in _TOKENS:
            self.open_token = name
            self.tokens.append(self.token(attributes))
            self.parser.CharacterDataHandler = self.content.append
        elif name == "link" and self.has_syntax:
            self.sentence.links.append(attributes)
        elif name == "s" or name in BLOCKS:
            self.start_unit(attributes.get("xml:id") or attributes.get("id", ""), is_sentence=name == "s")
            self._add_notes()
        elif name == "linkGrp":
            self.has_syntax = attributes.get("type") == "UD-SYN"
        elif name == "note" and not self.around:
            self.hosts.append((self.tokens, self.sentence, self.n_sentences))
            self.tokens, self.sentence, self.n_sentences = [], Sentence("", []), 0

    def end(self, name: str) -> None:
        if self.inside:
            self._end_inside()
            return
        if self.open_token:
            self._end_token()
        elif (name := name.rpartition(":")[2]) == "s" or name in BLOCKS:
            self.end_unit(is_sentence=name == "s")
            self._add_notes()
        elif name == "note" and not self.around:
            self.notes += self.tokens
            self.tokens, self.sentence, self.n_sentences = self.hosts.pop()
        if self.around:
            self._end_around()

    def _add_notes(self) -> None:
        if self.notes and not (self.n_sentences or self.hosts or self.around):
            self.tokens += self.notes
            self.last_note, self.notes = self.notes[-1], []

    def _start_inside(self, name: str, attributes: Attributes) -> None:
        is_break = name in LINE_BREAKS and attributes.get("break") != "yes"
        is_hyphenation = name == "pc" and attributes.get("force") == "weak"
        self.content.append(_BREAK if is_break else _EDGE)
        token = self.token(attributes) if name in ("w", "pc") else None
        self.inside.append(_Element(name, len(self.content), token, name not in NOT_IN_WORD and not is_hyphenation))

    def _end_inside(self) -> None:
        element, content = self.inside.pop(), self.content
        if element.name in ALTERNATIONS:
            content[element.start :] = [content[at] for at in element.reading()]
        elif not element.is_text:
            del content[element.start :]
        elif element.token and all(isinstance(piece, str) for piece in content[element.start :]):
            element.token.values["word"] = _reading_text(content[element.start :])
            content.append(element.token)
        if self.inside and len(content) > element.start:
            self.inside[-1].branches.append((element.name, element.start, len(content)))
        if not self.inside and element.name in LAYERS:
            self.layers.append((element.name, element.start, len(content)))
        content.append(_EDGE)

    def _end_token(self) -> None:
        token, content = self.tokens[-1], self.content
        values = token.values
        if len(content) == 1 and isinstance(content[0], str) and "\n" not in content[0]:
            values["word"] = content[0].strip(" \t")
        else:
            if self.layers:
                content[:] = [content[at] for at in _Element("choice", 0, branches=self.layers).reading()]
                self.layers = []
            values["word"] = _reading_text(content)
            self._take_parts(token, [piece for piece in content if not isinstance(piece, str)])
        if not values["word"] and self.tokens[-1] is token:
            self._end_empty(token)
        if self.first_part or "part" in values or "next" in values:
            self._join_parts(token)
        if values.get("unit") == "sentence":
            self.end_unit(is_sentence=False)
            self._add_notes()
        content.clear()
        self.open_token, self.parser.CharacterDataHandler = "", None

    def _end_empty(self, token: Token) -> None:
        """It may be a space, the end of a sentence, a word that was deleted, or one that is only in an attribute."""
        if self.open_token == "c" or (self.open_token == "pc" and not _TAG_ATTRIBUTES & token.values.keys()):
            self.marks_spaces |= self.open_token == "c" and bool(self.content)
            self.tokens.pop()
        elif _EDGE in self.content:
            self.make_virtual([token])
        else:
            token.values["word"] = token.values.get("norm", "")

    def _join_parts(self, token: Token) -> None:
        """A word that a line or a page cuts in two is its first part, with the text of both."""
        values, first = token.values, self.first_part
        if first and (values.get("part") in ("M", "F") or "prev" in values):
            start = first.values["word"]
            first.values["word"] = (_LINE_END_HYPHEN.sub("", start) if values["word"].islower() else start) + values[
                "word"
            ]
            self.make_virtual([token])
        elif self.around or self.hosts or self.open_token != "w":
            return
        else:
            first = token
        self.first_part = first if values.get("part") in ("I", "M") or "next" in values else None

    def _take_parts(self, word: Token, parts: list[Token]) -> None:
        """The inner words are the tokens if they have what the word lacks, as those of a contraction do.
        Otherwise they are the parts of a compound, whose tags are checked too."""
        own = _TAG_ATTRIBUTES & word.values.keys()
        has_more_tags = any(_TAG_ATTRIBUTES & part.values.keys() - own - {"type"} for part in parts)
        if has_more_tags or (parts and not own and any(part.values.keys() & {"norm", "type"} for part in parts)):
            for part in parts:
                part.values["word"] = part.values.get("norm") or part.values["word"]
                part.values[_OUTER] = word
            if len(parts) > 1 and word.values["word"]:
                parts[0].values[_FUSED] = len(parts), word.values["word"]
            self.tokens[-1:] = parts
        elif tagged := [part for part in parts if own & part.values.keys()]:
            self.make_virtual(tagged)
            self.tokens += tagged

    def _end_around(self) -> None:
        element, size = self.around.pop(), len(self.tokens)
        if element.name in ALTERNATIONS or element.name in NOT_TEXT:
            reading = element.reading() if element.name in ALTERNATIONS else ()
            self.make_virtual(self.tokens[at] for at in range(element.start, size) if at not in reading)
        if self.around and size > element.start:
            self.around[-1].branches.append((element.name, element.start, size))

    def finished(self, *, is_last: bool) -> tuple[list[Token], list[int], int]:
        if is_last:
            self._add_notes()
        elif self.around or self.hosts or self.notes or self.first_part or self.last_note in self.tokens[-1:]:
            return [], [], 0
        return super().finished(is_last=is_last)

    def details(self, end: int) -> dict[str, Any]:
        return {"marks_spaces": self.marks_spaces}


def _notify_of_loose_text(batch: Batch) -> None:
    """An edition may have `w` around a few words only, such as those that a line cuts in two."""
    start = batch.handle.content[:HEAD_BYTES].rpartition(b"</")[0]
    body = start.partition(b"<body")[2].partition(b">")[2].partition(b"</body")[0]
    if len(_NOT_LOOSE.sub(b" ", body).split()) > max(_FEWEST_LOOSE, 2 * (body.count(b"w>") + body.count(b"pc>"))):
        progress.notify(
            f"Most words at the start of {batch.file} are outside <w> elements, and only those inside are read. "
            "Without any <w> and <pc>, 'tagsetc tag' wraps them all."
        )


class Tei(XmlFormat):
    name = "tei"
    usual_suffixes = (".xml", ".tei")
    collector = _Words
    has_place_for_each_tagset = True
    without_tokens = (
        "this TEI file has no words in <w> elements; if it includes other files, name their folder, "
        "and if it is not tokenised, 'tagsetc tag' adds them"
    )

    def recognises(self, head: Head) -> bool:
        if head.root in ("TEI", "TEI.2", "teiCorpus", "teiCorpus.2"):
            return True
        return b"www.tei-c.org/ns/" in head.markup[:2000] or bool(re.search(rb"<(?:\w+:)?(?:w|pc)[\s>]", head.markup))

    def read(self, head: Head, blocks: Iterable[bytes]) -> Iterator[Part]:
        """A file without any token comes as one part."""
        for number, part in enumerate(super().read(head, blocks)):
            batch = part.parsed()
            if not number and len(batch):
                _notify_of_loose_text(batch)
            yield part if number or len(batch) else part._replace(batch=read_edition(head.file, batch.handle.content))

    def place_for(self, fields: Fields, wish: Wish) -> TagFields:
        """The first attribute that no other tagset has."""
        places: list[TagFields]
        if wish.is_spanning:
            places = [("pos", "msd"), ("UPosTag", "msd")]
        elif {"msd", *_IN_MSD} & set(wish.filled):
            places = [("pos",), ("XPOS",), ("ana",)]
        else:
            places = [("pos",), ("msd",)]
        return next((place for place in places if not set(place) & set(wish.filled)), ())
