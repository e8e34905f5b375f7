"""FoLiA (folia.readthedocs.io). Each set of `pos` annotations is a field, and its `feat` elements are another."""

import html
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from xml.parsers.expat import XMLParserType

from tagsetc.corpus.batch import Repeated
from tagsetc.corpus.columns import Column, Flags, Indices, intern
from tagsetc.corpus.edits import Change
from tagsetc.corpus.fields import Fields, TagFields
from tagsetc.corpus.format import Head, Wish
from tagsetc.corpus.parsing.xml_edits import Edit, appended, element, start_tag_end, with_attribute
from tagsetc.corpus.parsing.xml_tokens import Attributes, Collector, Rewrite, Token, XmlBatch, XmlFormat, new_token

# What stands in these is not the word's own.
_ASIDES = frozenset(
    ["alt", "altlayers", "original", "suggestion", "morphology", "phonology", "foreign-data", "str", "part"]
)
_BLOCKS = frozenset(
    ["p", "utt", "head", "div", "item", "cell", "caption", "event", "term", "def", "ex", "note", "label"]
)
_FEATURES = " feat"
_NO_ANNOTATION: Attributes = {_FEATURES: {}}
_CONFIDENCE = " confidence"
_END = " end"
_PROCESSOR = "tagsetc"
_FEAT = re.compile(r"""(\s*)<feat\b[^>]*?\bsubset=(["'])(.*?)\2[^>]*?(?:/>|>\s*</feat>)""")


@dataclass
class _Declaration:
    """That of a set of `pos` or `lemma`. `end` is where its end tag starts."""

    kind: str
    set: str
    alias: str = ""
    start: int = -1
    end: int = -1
    annotator: str = ""
    processors: list[str] = field(default_factory=list)


@dataclass
class _Header:
    """`declarations` has each by the name of its field; one without a `start` is used, but not declared.
    `spans` has the start and the end tag of `annotations` and of `provenance`."""

    declarations: dict[str, _Declaration] = field(default_factory=dict)
    spans: dict[str, list[int]] = field(default_factory=dict)

    def of_kind(self, kind: str) -> dict[str, _Declaration]:
        return {name: one for name, one in self.declarations.items() if one.kind == kind}

    def field_for(self, kind: str, named: str) -> str:
        """The field of an element with that `set`. Without one, it is in the only set that is declared."""
        own = self.of_kind(kind)
        declared = [name for name, one in own.items() if one.start >= 0]
        if not named and len(declared) == 1:
            return declared[0]
        name = next((name for name, one in own.items() if named == one.set or named == one.alias != ""), None)
        return name or self.add(_Declaration(kind, named))

    def add(self, declaration: _Declaration) -> str:
        if declaration.kind == "pos":
            name = declaration.set or "pos"
        else:
            name = f"lemma {declaration.set}" if "lemma" in self.declarations else "lemma"
        self.declarations.setdefault(name, declaration)
        return name

    def fields(self) -> Fields:
        sets = self.of_kind("pos")
        aliases = {
            alias: name
            for name, one in sets.items()
            for alias in (one.alias, re.sub(r"\.(foliaset\.)?(ttl|xml)$", "", name.rpartition("/")[2]))
        }
        if len(sets) == 1:
            aliases["pos"] = next(iter(sets))
        return Fields(
            ("word", "lemma", *sets),
            "word",
            "lemma",
            tuple((name,) for name in sets),
            tuple((name, name + _FEATURES) for name in sets),
            aliases=aliases,
        )


def _feature_text(features: Mapping[str, str]) -> str:
    """As UD writes them, in alphabetical order, since that of the elements means nothing."""
    ordered = sorted(features.items(), key=lambda feature: feature[0].lower())
    return "|".join(f"{subset}={value}" for subset, value in ordered if subset != "head")


def _feat(subset: str, value: str) -> str:
    return element("feat", {"class": value, "subset": subset})


def _with_features(text: str, features: Mapping[str, str], keys: Sequence[str] | None, *, are_wanted: bool) -> str:
    """A `pos` element with these features, in the place of those that it had for `keys`, or for any."""

    def is_replaced(subset: str) -> bool:
        return subset != "head" and (keys is None or subset.lower() in keys)

    old = {html.unescape(match[3]).lower(): match for match in _FEAT.finditer(text) if is_replaced(match[3])}
    if not old:
        if not (features and are_wanted):
            return text
        data = text.encode()
        start_end = start_tag_end(data, 0) or 0
        start_tag = Edit(0, start_end, data[:start_end].decode())
        edit = appended(data, start_tag, data.rfind(b"</"), [_feat(*feature) for feature in features.items()])
        return (data[: edit.start] + edit.text.encode() + data[edit.end :]).decode()
    first = next(match for match in _FEAT.finditer(text) if is_replaced(match[3]))
    new = "".join(
        kept[1] + with_attribute(kept[0].lstrip(), "class", value)
        if (kept := old.get(subset.lower()))
        else first[1] + _feat(subset, value)
        for subset, value in features.items()
    )
    rest = _FEAT.sub(lambda match: "" if is_replaced(match[3]) else match[0], text[first.start() :])
    return text[: first.start()] + new + rest


def _with_head(text: str, head: str) -> str:
    def feat(match: re.Match[str]) -> str:
        return match[1] + with_attribute(match[0].lstrip(), "class", head) if match[3] == "head" else match[0]

    return _FEAT.sub(feat, text)


@dataclass(kw_only=True)
class _FoliaBatch(XmlBatch):
    """A token has each annotation's attributes under its field's name after a space. `annotations` has the offset, the
    field and the attributes of every one, also of those that are no word's own."""

    header: _Header
    annotations: list[tuple[int, str, Attributes]]

    repeats_tags = True

    def _column(self, name: str, rows: Indices | None) -> Column[str]:
        if not name.endswith(_FEATURES):
            return super()._column(name, rows)
        key = " " + name.removesuffix(_FEATURES)
        return intern(_feature_text(token[0].get(key, _NO_ANNOTATION)[_FEATURES]) for token in self.tokens_at(rows))

    def filled_fields(self) -> list[str]:
        names = [name for name in super().filled_fields() if name != "space"]
        sets = [name for name in self.header.of_kind("pos") if name in names]
        # Only UD's features say more than the class does.
        return [*names, *(name + _FEATURES for name in sets if any(map(str.istitle, self._subsets(name))))]

    def _subsets(self, name: str) -> set[str]:
        return {subset[:1] for token in self.tokens for subset in token.values.get(f" {name}", {}).get(_FEATURES, ())}

    def beyond_tokens(self) -> list[str]:
        return ["the header, the structure, and the annotations other than tags, lemmas and dependencies"]

    def is_glued(self) -> Flags:
        return self.column("space").array("no".__eq__, bool)

    def repeated(self, name: str, keys: Sequence[str]) -> list[Repeated]:
        found, key = [], f" {name}"
        for token in self.tokens:
            annotation = token[0].get(key, _NO_ANNOTATION)
            names, values = tuple(annotation[_FEATURES]), tuple(annotation[_FEATURES].values())
            if "head" in annotation:
                names, values = ("head", *names), (annotation["head"], *values)
            found.append((annotation.get("class", ""), names, values))
        return found

    def _declaration(self, name: str) -> _Declaration:
        if name in self.header.declarations:
            return self.header.declarations[name]
        return _Declaration("lemma", "lemmas") if name == "lemma" else _Declaration("pos", name)

    def note_changes(self, rows: Indices, notes: Mapping[str, Column[str]]) -> list[Change]:
        if others := {name: texts for name, texts in notes.items() if name != "Confidence"}:
            return super().note_changes(rows, others)
        return [Change(_CONFIDENCE, rows, notes["Confidence"])]

    def token_edits(self, token: Token, rewrites: Sequence[Rewrite]) -> Iterator[Edit]:
        added = []
        confidence = next((rewrite.text for rewrite in rewrites if rewrite.field == _CONFIDENCE), "")
        for rewrite in (rewrite for rewrite in rewrites if _is_annotation(rewrite.field)):
            declaration = self._declaration(name := rewrite.field)
            features = next((other.text for other in rewrites if other.field == name + _FEATURES), None)
            if old := token.values.get(f" {name}"):
                start, end, text = self.start_tag(old[" start"], token.line)
                if not text.endswith("/>"):
                    end = self.data.index(b">", old[_END] - self.offset) + 1
                text = _credited(self.data[start:end].decode(), old, rewrite, declaration)
                text = _with_confidence(text, declaration, confidence)
                yield Edit(start, end, _rewritten(text, old, rewrite, features))
            elif rewrite.text:
                text = element(declaration.kind, {"set": declaration.alias or declaration.set})
                text = _with_confidence(_credited(text, {}, rewrite, declaration), declaration, confidence)
                added.append(_rewritten(text, {}, rewrite, features))
        if added:
            start_tag = self.start_tag(token.offset, token.line)
            yield appended(self.data, start_tag, token.values[_END] - self.offset, added)

    def other_edits(self, changes: Sequence[Change], made: Sequence[Edit]) -> Iterable[Edit]:
        """A set or an annotator that was the only one could be left unsaid. Beside a new one, it must be named."""
        if all(change.is_repair for change in changes):
            return ()
        changed = [self._declaration(change.field) for change in changes if _is_annotation(change.field)]
        new = [one for one in changed if one.start < 0]
        shared = [one for one in changed if one.processors and _PROCESSOR not in one.processors]
        edits, edited = list(self._header_edits(new, shared)), {edit.start for edit in made}
        kinds = {one.kind for one in new if one.set}
        for offset, name, attributes in self.annotations:
            own = self.header.declarations[name]
            unsaid = {"set": own.alias or own.set} if own.kind in kinds and own.set else {}
            unsaid |= {"processor": own.processors[0]} if own in shared else {}
            if unsaid.keys() - attributes.keys() and offset - self.offset not in edited:
                start, end, text = self.start_tag(offset, self.first_line)
                for key in sorted(unsaid.keys() - attributes.keys()):
                    text = with_attribute(text, key, unsaid[key])
                edits.append(Edit(start, end, text))
        return edits

    def _header_edits(self, new: list[_Declaration], shared: list[_Declaration]) -> Iterator[Edit]:
        if self.offset or "annotations" not in self.header.spans:
            return
        if any(one.kind == "pos" for one in new):
            new = new + [one for one in self.header.of_kind("pos").values() if one.start < 0 and one not in new]
        if new:
            declarations = [element(f"{one.kind}-annotation", {"set": one.set}) for one in new]
            yield self._appended(self.header.spans["annotations"], declarations)
        for one in shared:
            yield self._appended([one.start, one.end], [element("annotator", {"processor": _PROCESSOR})])
        if shared and "provenance" in self.header.spans and f'xml:id="{_PROCESSOR}"'.encode() not in self.data:
            processor = element("processor", {"xml:id": _PROCESSOR, "name": _PROCESSOR})
            yield self._appended(self.header.spans["provenance"], [processor])

    def _appended(self, span: Sequence[int], children: Sequence[str]) -> Edit:
        start, end = span
        return appended(self.data, self.start_tag(start, self.first_line), end, children)


def _is_annotation(name: str) -> bool:
    return name != _CONFIDENCE and not name.endswith(_FEATURES)


def _with_confidence(text: str, declaration: _Declaration, confidence: str) -> str:
    return with_attribute(text, "confidence", confidence) if confidence and declaration.kind == "pos" else text


def _credited(text: str, old: Attributes, rewrite: Rewrite, declaration: _Declaration) -> str:
    """An annotation's element that says whose it is, where the file tells that. A new class is tagsetc's."""
    if rewrite.is_repair:
        return text
    if rewrite.text == old.get("class"):
        processor = old.get("processor") or next(iter(declaration.processors), None)
        return with_attribute(text, "processor", processor)
    for name in ("confidence", "datetime", "annotator", "annotatortype", "processor"):
        text = with_attribute(text, name, None)
    if declaration.processors:
        return with_attribute(text, "processor", _PROCESSOR)
    if declaration.annotator or "annotator" in old:
        return with_attribute(with_attribute(text, "annotator", _PROCESSOR), "annotatortype", "auto")
    return text


def _rewritten(text: str, old: Attributes, rewrite: Rewrite, features: str | None) -> str:
    """An annotation's element with a new class. `features` are UD's, if the tag has its head alone in the class."""
    if not rewrite.text:
        return ""
    text = with_attribute(text, "class", rewrite.text)
    if features is not None:
        head, values = rewrite.text, dict(feature.partition("=")[::2] for feature in features.split("|") if feature)
        text = _with_features(text, values, None, are_wanted=True)
    elif repeats := rewrite.repeats:
        head, found = repeats.of(rewrite.text)
        text = _with_features(text, found, repeats.keys, are_wanted=repeats.are_wanted or "head" in old)
    else:
        return text
    wants_head = features is None and rewrite.repeats and rewrite.repeats.are_wanted
    if "head" in old or (wants_head and "head" not in old.get(_FEATURES, ())):
        text = with_attribute(text, "head", head)
    return _with_head(text, head)


class _Words(Collector):
    """`values` are those of the open word, `annotation` those of its open `pos` or `lemma`, and `text_field` is the
    field that its open `t` fills."""

    batch = _FoliaBatch

    def __init__(self, parser: XMLParserType) -> None:
        super().__init__(parser)
        self.header = _Header()
        self.declaration: _Declaration | None = None
        self.known_fields: dict[tuple[str, str], str] = {}
        self.annotations: list[tuple[int, str, Attributes]] = []
        self.dependency: dict[str, str] = {}
        self.values: Attributes | None = None
        self.annotation: Attributes | None = None
        self.text: list[str] = []
        self.text_field = ""
        self.n_asides = 0
        parser.EndElementHandler = self.end

    @property
    def fields(self) -> Fields:  # type: ignore[override]
        return self.header.fields()

    def details(self, end: int) -> dict[str, Any]:
        n_done = bisect_left(self.annotations, (end,))
        annotations, self.annotations = self.annotations[:n_done], self.annotations[n_done:]
        return {"header": self.header, "annotations": annotations}

    def start(self, name: str, attributes: Attributes) -> None:
        if name == "feat":
            if self.annotation is not None:
                features, subset = self.annotation[_FEATURES], attributes.get("subset", "")
                value = attributes.get("class", "")
                features[subset] = f"{features[subset]},{value}" if subset in features else value
        elif name in ("pos", "lemma"):
            self._start_annotation(name, attributes)
        elif self.n_asides or (name in _ASIDES and (name != "part" or self.values is not None)):
            self.n_asides += 1
        elif self.values is None:
            self._start_outside(name, attributes)
        elif name in ("t", "ph"):
            kind = attributes.get("class", "current")
            self.text_field = "word" if (name, kind) == ("t", "current") else f"{name}:{kind}"
            self.parser.CharacterDataHandler = self.text.append
        elif self.text_field and name in ("desc", "comment", "t-hbr"):
            self.n_asides, self.parser.CharacterDataHandler = 1, None
        elif self.text_field and name == "t-hspace":
            self.text.append(" ")

    def _start_annotation(self, kind: str, attributes: Attributes) -> None:
        key, values, offset = (kind, attributes.get("set", "")), self.values, self.parser.CurrentByteIndex
        name = self.known_fields.get(key) or self.known_fields.setdefault(key, self.header.field_for(*key))
        self.annotations.append((offset, name, attributes))
        if values is None or self.n_asides or name in values:
            return
        self.annotation = values[f" {name}"] = attributes
        values[name], attributes[" start"], attributes[_FEATURES] = attributes.get("class", ""), offset, {}
        if kind == "pos" and " line" not in values:
            # A problem is shown at the line of the first tag.
            values[" line"] = line = self.parser.CurrentLineNumber
            self.tokens[-1] = new_token(Token, (values, line, *self.tokens[-1][2:]))

    def _start_outside(self, name: str, attributes: Attributes) -> None:
        if name in ("w", "hiddenw"):
            self.values = attributes
            self.tokens.append(self.token(attributes))
            if name == "hiddenw":
                self.make_virtual(self.tokens[-1:])
        elif name == "s" or name in _BLOCKS:
            self.start_unit(attributes.get("xml:id", ""), is_sentence=name == "s")
        elif name == "dependency":
            self.dependency = {"class": attributes.get("class", "")}
        elif self.dependency and name in ("hd", "dep"):
            self.dependency["part"] = name
        elif self.dependency and name == "wref":
            self.dependency.setdefault(self.dependency.get("part", ""), attributes.get("id", ""))
        elif name in ("annotations", "provenance"):
            self.header.spans[name] = [self.parser.CurrentByteIndex]
        elif name in ("pos-annotation", "lemma-annotation"):
            named, alias = attributes.get("set", ""), attributes.get("alias", "")
            declaration = _Declaration(name.partition("-")[0], named, alias, self.parser.CurrentByteIndex)
            declaration.annotator = attributes.get("annotator", "")
            self.declaration = declaration
            self.header.add(declaration)
        elif name == "annotator" and self.declaration:
            self.declaration.processors.append(attributes.get("processor", ""))

    def end(self, name: str) -> None:
        if name == "feat":
            return
        if name in ("pos", "lemma"):
            if self.annotation is not None:
                self.annotation[_END], self.annotation = self.parser.CurrentByteIndex, None
        elif self.n_asides:
            self.n_asides -= 1
            if self.text_field and not self.n_asides:
                self.parser.CharacterDataHandler = self.text.append
        elif self.values is None:
            self._end_outside(name)
        elif name in ("t", "ph") and self.text_field:
            text = "".join(self.text).strip(" \t\n")
            self.values.setdefault(self.text_field, re.sub(r"[ \t]*\n[ \t\n]*", " ", text) if "\n" in text else text)
            self.text.clear()
            self.text_field, self.parser.CharacterDataHandler = "", None
        elif name in ("w", "hiddenw"):
            values, self.values = self.values, None
            values[_END] = self.parser.CurrentByteIndex
            if "word" not in values:
                # A word may have only the text that OCR gave, or only its sounds.
                values["word"] = next(
                    (values[key] for kind in ("t:", "ph:") for key in values if key.startswith(kind)), ""
                )

    def _end_outside(self, name: str) -> None:
        if name == "s" or name in _BLOCKS:
            self.end_unit(is_sentence=name == "s")
        elif name == "dependency":
            self.sentence.links.append(self.dependency)
            self.dependency = {}
        elif name in self.header.spans:
            self.header.spans[name][1:] = [self.parser.CurrentByteIndex]
        elif name.endswith("-annotation") and self.declaration:
            self.declaration.end, self.declaration = self.parser.CurrentByteIndex, None


class Folia(XmlFormat):
    name = "folia"
    usual_suffixes = (".xml", ".folia")
    collector = _Words
    has_place_for_each_tagset = True
    without_tokens = "this FoLiA file has no words in <w> elements; tokenise it first, as ucto does"

    def recognises(self, head: Head) -> bool:
        return head.root == "FoLiA"

    def place_for(self, fields: Fields, wish: Wish) -> TagFields:
        """A set that has the name of the tagset."""
        name = fields.aliases.get(wish.tagset, wish.tagset)
        return (name, name + _FEATURES) if wish.is_spanning else (name,)
