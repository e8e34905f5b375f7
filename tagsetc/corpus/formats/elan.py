"""ELAN. The tokens are the annotations of each speaker's word tier, and the tiers below it are their fields.

A field is called as its tiers are, without what those share with their word tier: `pos@A` and `pos@B` are `pos`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tagsetc.common import progress
from tagsetc.common.errors import ReadError
from tagsetc.common.wording import did_you_mean, listing
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, Indices, intern
from tagsetc.corpus.edits import Change, Handle, Patch, Splicer
from tagsetc.corpus.errors import ColumnError
from tagsetc.corpus.fields import Fields, TagFields
from tagsetc.corpus.format import Head, Part, Wish
from tagsetc.corpus.parsing.elan_document import ASSOCIATION, SUBDIVISION, Annotation, Document, Tier
from tagsetc.corpus.parsing.headers import plain, titled
from tagsetc.corpus.parsing.listed import ListedBatch
from tagsetc.corpus.parsing.xml_edits import patch_of
from tagsetc.corpus.parsing.xml_tokens import XmlFormat
from tagsetc.corpus.parsing.xml_tree import whole_file
from tagsetc.corpus.passages import CutBatch

_WORD, _SPEAKER = "word", "speaker"
_WORD_NAMES = re.compile(r"(?:word|wort|wörter|woord|mot|palabra|token|tok|wd|wrd)s?t?")
_TEXT_NAMES = re.compile(
    r"(?:ortho?|orthography|text|tx|txt|trs|transcri\w+|utterance|utt|spch|speech|phrase|äußerung)s?t?"
)
_OTHER_NAMES = re.compile(r"gls|gloss\w*|transl\w*|ft|ipa|phonetic|notes?|comments?")
# On a tier without a parent, a pause of so many milliseconds ends a sentence.
_PAUSE = 500
_OWN_LEMMA = "word-lemma"


def _pieces(tier: Tier) -> list[str]:
    return re.findall(r"[^\W\d_]+", f"{tier.id.partition('@')[0]} {tier.type}".lower())


def _has_passages(tier: Tier) -> bool:
    values = [one.value for one in tier.annotations if one.value]
    n_phrases, is_for_words = sum(" " in value for value in values), any(map(_WORD_NAMES.fullmatch, _pieces(tier)))
    return n_phrases * (4 if is_for_words else 20) > len(values)


def _is_called(tier: Tier, name: str) -> bool:
    return plain(name) in (plain(tier.id), plain(tier.type), plain(tier.id.partition("@")[0]))


def _word_tiers(document: Document, named: str) -> list[Tier]:
    """Those of words, or else those of the transcription."""
    tiers = [tier for tier in document.tiers.values() if any(one.value for one in tier.annotations)]
    if named:
        found = [tier for tier in tiers if tier.id == named] or [tier for tier in tiers if _is_called(tier, named)]
        if not found:
            hint = did_you_mean(named, [tier.id for tier in tiers])
            raise ColumnError(document.file, 0, f"no tier or tier type '{named}' has annotations; {hint}")
        return _topmost(found)
    usual = [tier for tier in tiers if not any(map(_OTHER_NAMES.fullmatch, _pieces(tier)))]
    words = _topmost([one for one in usual if any(map(_WORD_NAMES.fullmatch, _pieces(one))) and not _has_passages(one)])
    texts = _topmost([one for one in usual if any(map(_TEXT_NAMES.fullmatch, _pieces(one)))])
    found = words or texts or [tier for tier in usual if tier.parent is None]
    are_of_speakers = words or len(found) < 2 or all(tier.speaker or "@" in tier.id for tier in found)
    if len({tier.type for tier in found}) > 1 or not are_of_speakers:
        names = listing((tier.id for tier in found), "or", most=6)
        raise ColumnError(
            document.file, 0, f"the words could be on the tier {names}; name a tier or a type with --word-column"
        )
    for tier in (tier for tier in texts if words and not any(one.path_from(tier) for one in words) and words[0].parent):
        progress.notify(
            f"The tier {tier.id} of {document.file} has no word tier, so it is not read; see --word-column."
        )
    return found


def _topmost(tiers: Sequence[Tier]) -> list[Tier]:
    return [tier for tier in tiers if not any(map(tier.path_from, tiers))]


def _field_name(tier: Tier, words: Tier) -> str:
    from rapidfuzz.distance import Postfix, Prefix

    name, other = tier.id.partition("@")[0], words.id.partition("@")[0]
    start = re.sub(r"[^\W_]+$", "", name[: Prefix.similarity(name, other)])
    end = re.sub(r"^[^\W_]+", "", name[len(name) - Postfix.similarity(name, other) :])
    name = name.removeprefix(start).removesuffix(end) or name
    return f"{name} tier" if name in (_WORD, _SPEAKER) else name


def _new_name(parent: Tier, field: str, *, is_alone: bool) -> str:
    speaker = parent.id.partition("@")[2] or ("" if is_alone else parent.speaker or parent.id)
    return f"{field}@{speaker}" if speaker else field


class TierTokens(NamedTuple):
    """`fields` has for each word tier the tiers below it."""

    document: Document
    rows: list[tuple[Tier, Annotation]]
    starts: list[int]
    fields: dict[Tier, dict[str, Tier]]

    def annotations(self, row: int, field: str) -> tuple[list[Annotation], list[Annotation]]:
        """Those that a word has in a field, and those that they hang from."""
        words, word = self.rows[row]
        hosts, found = [word], [word]
        for tier in self.fields[words][field].path_from(words):
            hosts, found = found, [one for host in found for one in tier.below.get(host, ())]
        return found, hosts

    def texts(self, field: str) -> Iterator[str]:
        """Several annotations, such as those of a word's morphemes, are joined."""
        for row, (words, _) in enumerate(self.rows):
            yield (
                "+".join(one.value for one in self.annotations(row, field)[0] if one.value)
                if field in self.fields[words]
                else ""
            )


def _tokens(document: Document, named: str) -> TierTokens:
    tiers, sentences = _word_tiers(document, named), []
    for tier in tiers:
        words = [one for one in tier.annotations if one.value]
        pauses = np.cumsum(
            [one.time - before.end_time >= _PAUSE for before, one in zip([*words[:1], *words], words, strict=False)]
        )
        keys = (
            words
            if _has_passages(tier)
            else [one.parent or pause for one, pause in zip(words, pauses.tolist(), strict=True)]
        )
        sentences += [
            [(tier, word) for _, word in own] for _, own in groupby(zip(keys, words, strict=True), lambda pair: pair[0])
        ]
    sentences.sort(key=lambda sentence: sentence[0][1].time)
    fields = {
        words: {_field_name(tier, words): tier for tier in document.tiers.values() if tier.path_from(words)}
        for words in tiers
    }
    starts = np.cumsum([0, *map(len, sentences)])[:-1].tolist()
    return TierTokens(document, [row for sentence in sentences for row in sentence], starts, fields)


def _fields(tokens: TierTokens) -> Fields:
    tiers = {name: tier for own in tokens.fields.values() for name, tier in own.items()}
    aliases = {
        alias: name for own in tokens.fields.values() for name, tier in own.items() for alias in (tier.type, tier.id)
    }
    aliases |= {alias: _WORD for words in tokens.fields for alias in (words.type, words.id, words.id.partition("@")[0])}

    def of_kind(kind: str) -> list[str]:
        names = (name for name, tier in tiers.items() if titled([name, tier.type, *re.split(r"[-_]", name)[:1]], kind))
        return [name for name in names if kind == "tag" or all(len(own) < 2 for own in tiers[name].below.values())]

    tags, lemma = [(name,) for name in of_kind("tag")] or [("pos",)], next(iter(of_kind("lemma")), "lemma")
    lemma = _OWN_LEMMA if lemma in tiers and lemma not in of_kind("lemma") else lemma
    names = dict.fromkeys([_WORD, *tiers, tags[0][0], lemma, _SPEAKER])
    return Fields(tuple(names), _WORD, lemma, tuple(tags), aliases=aliases)


@dataclass(kw_only=True)
class ElanBatch(ListedBatch):
    named: str
    ids: Sequence[str]

    def token_ids(self, rows: Indices) -> list[str]:
        return [self.ids[row] for row in rows.tolist()]

    def beyond_tokens(self) -> list[str]:
        return ["the times, and the tiers that are not below the words"]

    def note_changes(self, rows: Indices, notes: Mapping[str, Column[str]]) -> list[Change]:
        return [Change(name, rows, texts, was_free=True) for name, texts in notes.items()]

    @property
    def handle(self) -> Handle:
        return Splicer(self.data, len(self.data), lambda changes: self._patches(changes, None))

    def own_tokens(self) -> TierTokens:
        """Edits change the document, so each gets one of its own."""
        with progress.listening(lambda _: None):
            return _tokens(Document(self.file, self.data), self.named)

    def _patches(self, changes: Sequence[Change], cut: CutBatch | None) -> list[Patch]:
        tokens = _with_words(self.own_tokens(), cut) if cut else self.own_tokens()
        for change in changes:
            # A tier that is called after a tagset shows by its type that it has tags.
            kind = change.field if change.was_free or change.field == self.fields.lemma else "pos"
            for row, text in zip(change.rows.tolist(), change.texts.tolist(), strict=True):
                _write(tokens, row, change.field, kind, text)
        return [patch_of(list(tokens.document.edits()))]


@dataclass(kw_only=True)
class _UtteranceBatch(ElanBatch):
    holds_passages = takes_tokens = True

    def handle_for(self, tokens: Batch) -> Handle:
        assert isinstance(tokens, CutBatch)
        return Splicer(self.data, len(self.data), lambda changes: self._patches(changes, tokens))


def _with_words(utterances: TierTokens, cut: CutBatch) -> TierTokens:
    document, is_alone = utterances.document, len(utterances.fields) == 1
    tiers = {
        tier: document.dependent(tier, _new_name(tier, _WORD, is_alone=is_alone), _WORD, SUBDIVISION)
        for tier in utterances.fields
    }
    hosts = (utterances.rows[row] for row in cut.rows.tolist())
    rows = [
        (tiers[tier], document.add(tiers[tier], host, word))
        for (tier, host), word in zip(hosts, cut.words.tolist(), strict=True)
    ]
    return TierTokens(document, rows, [], {tier: {} for tier in tiers.values()})


def _write(tokens: TierTokens, row: int, field: str, kind: str, text: str) -> None:
    document, (words, word) = tokens.document, tokens.rows[row]
    if field not in tokens.fields[words]:
        if field == _OWN_LEMMA:
            progress.notify(
                f"The tier lemma of {document.file} has several annotations for some words, so lemmas go to a new"
                f" tier, {_OWN_LEMMA}. To use the old one, name it as the lemma column."
            )
        name = _new_name(words, field, is_alone=len(tokens.fields) == 1)
        tokens.fields[words][field] = document.dependent(words, name, kind, ASSOCIATION)
    tier, (found, hosts) = tokens.fields[words][field], tokens.annotations(row, field)
    if len(found) == 1:
        document.set(found[0], text)
    elif not found and len(hosts) == 1 and document.types.get(tier.type) in (ASSOCIATION, SUBDIVISION):
        if text:
            document.add(tier, hosts[0], text)
    elif found or text:
        reason = f"the tier {tier.id} has no single place for '{word.value}'; name a new tier with --to-column"
        raise ReadError(document.file, word.node.line if word.node else 0, reason)


class Elan(XmlFormat):
    name = "elan"
    suffixes = (".eaf",)
    usual_suffixes = ()
    has_place_for_each_tagset = True
    without_tokens = "this ELAN file has no tier of words; name one with --word-column, or have 'tagsetc tag' add one"

    def recognises(self, head: Head) -> bool:
        return head.root == "ANNOTATION_DOCUMENT"

    def read(self, head: Head, blocks: Iterable[bytes]) -> Iterator[Part]:
        document = Document(head.file, data := whole_file(head.file, blocks))
        tokens = _tokens(document, named := head.word_column)
        # One speaker's tier stands for that speaker alone.
        if words := next(
            (
                one
                for one, own in tokens.fields.items()
                for name, tier in own.items()
                if name != tier.id and tier.id in head.titles
            ),
            None,
        ):
            tokens = _tokens(document, named := words.id)
        if tokens.fields:
            progress.notify(
                f"The text of {head.file} is on the tier {listing((one.id for one in tokens.fields), 'and', most=6)}."
            )
        is_text = any(map(_has_passages, tokens.fields))
        fields = _fields(tokens._replace(fields={tier: {} for tier in tokens.fields}) if is_text else tokens)
        columns = {name: intern(tokens.texts(name)) for name in fields.names}
        columns[_WORD] = intern(word.value for _, word in tokens.rows)
        columns[_SPEAKER] = intern(tier.speaker or tier.id.partition("@")[2] for tier, _ in tokens.rows)
        lines = np.array([word.node.line if word.node else 0 for _, word in tokens.rows], np.int64)
        batch = (_UtteranceBatch if is_text else ElanBatch)(
            head.file, fields, 1, lines, np.array(tokens.starts, np.int64),
            data=data, columns=columns, named=named, ids=[word.id for _, word in tokens.rows],
        )  # fmt: skip
        yield Part(batch, len(data))

    def place_for(self, fields: Fields, wish: Wish) -> TagFields:
        """A tier for tags that is empty, or else one that is called after the tagset."""
        return next((place for place in fields.tags if place[0] not in wish.filled), (wish.tagset,))
