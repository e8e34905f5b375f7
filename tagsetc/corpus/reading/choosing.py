"""Gives the fields of a file their roles."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from tagsetc.common.wording import listing
from tagsetc.corpus.errors import ColumnError, NoCorpusError
from tagsetc.corpus.fields import Fields, TagFields
from tagsetc.corpus.format import mostly
from tagsetc.corpus.parsing.headers import is_index, plain, titled
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.roles import Roles, ask_for_column, field_named, fields_named
from tagsetc.corpus.reading.samples import (
    Sample,
    first_tokens,
    has_labels,
    has_runs,
    has_utterances,
    starts_like,
)
from tagsetc.corpus.reading.tag_field import TagFieldFinder, possible_notations
from tagsetc.model.tagset import Tagset

# In a table of tokens these name something else, so only a column of utterances is known by them.
_UTTERANCE_TITLES = ("sentence", "speech", "turn", "content", "line")


def choose_roles(
    file: CorpusFile, tagset: Tagset | None, options: ReadOptions, *, needs_tags: bool = True, taken: TagFields = ()
) -> Roles:
    """Without a tagset, names and positions decide. Fields that are `taken` have other tags."""
    batch = file.first_batch()
    fields = batch.fields
    word = field_named(batch, options.word_column) or fields.word
    lemma = field_named(batch, options.lemma_column) or fields.lemma
    if batch.holds_passages:
        if needs_tags:
            raise NoCorpusError(file.name, 0, file.format.without_tokens)
        return Roles(word, lemma, has_passages=True)
    if not needs_tags and (passages := _passage_field(file, word if options.word_column else "")):
        return Roles(passages, has_passages=True)
    notations = possible_notations(tagset, options.notation, fields, options.column)
    finder = TagFieldFinder(file, fields, tagset, notations, needs_tags)
    unnamed = [name for name in fields.unnamed if name not in (word, lemma, *taken)]
    places = [fields_named(batch, options.column)] if options.column else finder.named_places(taken)
    if options.column and word in places[0] and not needs_tags:
        raise ColumnError(file.name, 0, f"the column {word} has the words; --column is for the tags")
    roles = finder.among_named(places) if places else finder.among_unnamed(unnamed, word)
    others = [name for name in unnamed if not roles.layer or name not in roles.layer.fields]
    if places and tagset and fields.named_by != "format":
        roles = finder.with_neighbours(roles, others)
    if fields.named_by == "format":
        return replace(roles, word=word, lemma=lemma)
    sample = first_tokens(file)
    word = word or _word_field(sample, fields, roles, others)
    if not options.word_column:
        _refuse_transcript(file, sample, replace(roles, word=word), is_open=tagset is not None and not places)
        if not needs_tags and not fields.word:
            _refuse_speakers(file, sample, word, roles)
    if not lemma and fields.named_by == "position":
        lemma = _lemma_field(sample, word, roles, [name for name in others if name != word])
    return replace(roles, word=word, lemma=lemma)


def _passage_field(file: CorpusFile, named: str) -> str:
    """The column of a table that has utterances, if it has none of words."""
    fields = file.first_batch().fields
    if fields.named_by == "format" or file.options.column:
        return ""
    sample = first_tokens(file)
    if word := named or fields.word:
        return word if has_utterances(sample.texts(word)) else ""
    names = [name for name in fields.names if has_utterances(sample.texts(name))]
    usual = [name for name in names if titled([name], "passage") or plain(name) in _UTTERANCE_TITLES]
    others = (sample.texts(name) for name in fields.names if name not in names)
    if not usual and any(_has_words(texts) for texts in others):
        return ""
    if names and not usual:
        names = [name for name in fields.names if name in names or _has_phrases(sample.texts(name))]
    if len(usual or names) > 1:
        # A title or a topic comes again in row after row.
        likeliest = max(usual or names, key=lambda name: len(set(sample.texts(name))))
        ask_for_column(
            file, f"the text could be in the column {listing(usual or names, 'or')}", likeliest, "--word-column"
        )
    return next(iter(usual or names), "")


def _has_phrases(texts: Sequence[str]) -> bool:
    """Short sentences may stand beside longer translations."""
    has_some = any(" " in text and not any(map(str.isdigit, text)) for text in texts)
    return len(set(texts)) * 2 > len(texts) and has_some


def _has_words(texts: Sequence[str]) -> bool:
    """Speakers are few, and times and ids have digits."""
    return mostly(text.isalpha() for text in texts) and len(set(texts)) > max(4, len(texts) ** 0.5)


def _word_field(sample: Sample, fields: Fields, roles: Roles, others: Sequence[str]) -> str:
    """The first column without another role, unless that has a speaker or a document for many rows on end."""
    at = fields.names.index(roles.tag) if roles.tag in fields.names else 0
    # Words that are all numbers look like an index before their tags.
    if fields.named_by == "position" and at and roles.tag == fields.unnamed[0]:
        return fields.names[at - 1]
    before = [name for name in others if fields.names.index(name) < at]
    varied = (name for name in before if not has_runs(sample.texts(name)) and not is_index(sample.texts(name)))
    return next(chain(varied, others), "")


def _refuse_transcript(file: CorpusFile, sample: Sample, roles: Roles, *, is_open: bool) -> None:
    """A table of utterances has no word in any column. Where a file `is_open`, nothing has named a column of tags."""
    fields = file.first_batch().fields
    names = [roles.word]
    if roles.fit and not roles.fit.n_legal and not roles.is_named and not fields.word:
        names += fields.unnamed if is_open else roles.fit.layer.fields
    for name in names:
        if has_utterances(sample.texts(name)):
            reason = f"the column {name} has sentences, not words; name the --word-column"
            raise NoCorpusError(file.name, int(file.first_batch().lines[0]), reason)


def _refuse_speakers(file: CorpusFile, sample: Sample, word: str, roles: Roles) -> None:
    """Words do not stay the same for rows on end while their tags change."""
    if roles.fit and not roles.fit.n_legal and not roles.is_named and word:
        texts = sample.texts(word)
        is_speaker = has_runs(texts) or all(len(text) > 1 and text.endswith(":") for text in texts)
        if is_speaker and len(roles.fit.counts) > len(set(texts)):
            ask_for_column(file, f"the column {word} looks like speakers, not words", roles.tag, "--word-column")


def _lemma_field(sample: Sample, word: str, roles: Roles, others: Sequence[str]) -> str:
    """The column after word and tag, unless it plainly has something else; or any that looks like lemmas."""
    words = sample.texts(word)
    names = [name for name in others if name not in map(str, roles.twins)]
    third = str(int(word) + 2) if word and roles.tag == str(int(word) + 1) else ""
    if third in names and not has_labels(sample.texts(third), words):
        return third
    return next((name for name in names if starts_like(sample.texts(name), words)), "")
