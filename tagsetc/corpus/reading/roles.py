"""Which field of a file has the word, the tag and the lemma.

Names decide, however wrong the tags are. Content decides only what names leave open, and only if it leaves no doubt.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NoReturn

from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column
from tagsetc.corpus.errors import ColumnError, NoCorpusError
from tagsetc.corpus.fields import UNTAGGED, Fields, TagFields
from tagsetc.corpus.format import Wish, mostly
from tagsetc.corpus.parsing.headers import is_index, plain
from tagsetc.corpus.parsing.xml_edits import NAME
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.layers import Layer
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.corpus.reading.samples import (
    Fit,
    Sample,
    first_tokens,
    has_labels,
    has_runs,
    has_utterances,
    is_ever_filled,
    repeats,
    samples,
    starts_like,
)
from tagsetc.model.notation import Notation
from tagsetc.model.tagset import Tagset
from tagsetc.wording import did_you_mean, listing, table_lines

# How many samples are searched for one with a legal tag.
_MOST_SAMPLES = 20
_SHOWN_ROWS = 4


@dataclass(frozen=True)
class Roles:
    """`word` and `lemma` are '' if the file has no such field, and `layer` is None if it has none for tags.

    `fit` is what the layer has for some tokens. It `is_named` if an option or a name chose it, and not its content.
    `twins` have the same tags in other notations, and `rivals` are fields with tags of the tagset that are not read.
    The `empty` fields would have been read if they had anything.
    """

    word: str = ""
    lemma: str = ""
    layer: Layer | None = None
    fit: Fit | None = None
    is_named: bool = False
    twins: tuple[Layer, ...] = ()
    rivals: tuple[str, ...] = ()
    empty: tuple[str, ...] = ()

    def tags(self, batch: Batch) -> Column[str]:
        for name in self.empty:
            for row in batch.column(name).where(lambda text: text not in UNTAGGED)[:1].tolist():
                reason = (
                    f"the column {name} has tags here, and none where the file starts; say which to read with --column"
                )
                raise ColumnError(batch.file, int(batch.lines[row]), reason)
        return self.layer.read(batch) if self.layer else batch.column("")

    @property
    def tag(self) -> str:
        return str(self.layer or "")

    @property
    def notation(self) -> str:
        return self.layer.notation_name if self.layer else ""

    @property
    def holds_tags(self) -> bool:
        return self.fit is not None and self.fit.holds_tags


def field_named(batch: Batch, wanted: str) -> str:
    """The field that a user means by a name in any letter case, or by a number."""
    fields = batch.fields
    if not wanted or wanted in fields.names:
        return wanted
    if wanted.isdecimal() and int(wanted) > 0 and batch.has_columns:
        if int(wanted) <= len(fields.names):
            return fields.names[int(wanted) - 1]
        if fields.named_by == "position" or wanted in batch.filled_fields():
            return wanted
    known = {plain(name): name for name in reversed(fields.names)}
    if found := fields.aliases.get(wanted) or (plain(wanted) and known.get(plain(wanted))):
        return found
    if batch.has_columns or not NAME.match(wanted.lstrip("@")):
        raise ColumnError(batch.file, 0, f"there is no column '{wanted}'; {did_you_mean(wanted, fields.names)}")
    return wanted.lstrip("@")


def fields_named(batch: Batch, wanted: str) -> TagFields:
    """`A+B` is two fields that are read as one."""
    return (wanted,) if wanted in batch.fields.names else tuple(field_named(batch, name) for name in wanted.split("+"))


def choose_roles(
    file: CorpusFile, tagset: Tagset | None, options: ReadOptions, *, needs_tags: bool = True, taken: TagFields = ()
) -> Roles:
    """Without a tagset, names and positions decide. Fields that are `taken` have other tags."""
    batch = file.first_batch()
    fields = batch.fields
    word = field_named(batch, options.word_column) or fields.word
    lemma = field_named(batch, options.lemma_column) or fields.lemma
    chooser = _Chooser(file, fields, tagset, _notations(tagset, options.notation, fields, options.column), needs_tags)
    unnamed = [name for name in fields.unnamed if name not in (word, lemma, *taken)]
    places = [fields_named(batch, options.column)] if options.column else chooser.named_places(taken)
    roles = chooser.among_named(places) if places else chooser.among_unnamed(unnamed, word)
    others = [name for name in unnamed if not roles.layer or name not in roles.layer.fields]
    if places and tagset and fields.named_by != "format":
        roles = chooser.with_neighbours(roles, others)
    if fields.named_by == "format":
        return replace(roles, word=word, lemma=lemma)
    sample = first_tokens(file)
    word = word or _word_field(sample, fields, roles, others)
    if not options.word_column:
        _refuse_transcript(file, sample, replace(roles, word=word), is_open=tagset is not None and not places)
    if not lemma and fields.named_by == "position":
        lemma = _lemma_field(sample, word, roles, [name for name in others if name != word], fields)
    return replace(roles, word=word, lemma=lemma)


def _notations(tagset: Tagset | None, named: str, fields: Fields, column: str) -> list[Notation]:
    """Where a format has a place for each kind of notation, the main notation says which is meant."""
    if tagset is None:
        return []
    if named:
        return [tagset.notation(named)]
    notations = tagset.corpus_notations
    if column or fields.spanning_tags in (None, fields.tags):
        return notations
    return [notation for notation in notations if notation.spans_fields == notations[0].spans_fields]


@dataclass(frozen=True)
class _Chooser:
    file: CorpusFile
    fields: Fields
    tagset: Tagset | None
    notations: Sequence[Notation]
    needs_tags: bool

    def named_places(self, taken: TagFields) -> list[TagFields]:
        fields = self.fields
        if self.tagset is None:
            places = [*fields.tags, *(place for place in fields.spanning_tags or () if not fields.features)]
        else:
            places = list(fields.places(is_spanning=self.notations[0].spans_fields))
            # A format that has a place for each tagset calls it by the tagset's name.
            places = [place for place in places if place[0] == self.tagset.name] or places
        return [place for place in dict.fromkeys(places) if place[0] not in taken]

    def _fit(self, sample: Sample, place: TagFields) -> Fit:
        """The place, read in the notation that fits it best."""
        if self.tagset is None:
            return sample.fit(Layer(place))
        fits = []
        for notation in self.notations:
            fields = (*place, self.fields.features) if self._goes_on(sample, place, notation) else place
            fits.append(sample.fit(Layer(fields, self.tagset, notation.name)))
            if len(fits[-1].legal) == len(fits[-1].counts):
                return fits[-1]
        return max(fits, key=lambda fit: (fit.n_legal, fit.n_alike))

    def _goes_on(self, sample: Sample, place: TagFields, notation: Notation) -> bool:
        """Whether the tag field has only heads, and the field of features the values that follow them."""
        form = notation.form
        if not self.fields.features or place not in self.fields.tags or notation.ids is not None or form.filler:
            return False
        if any(form.opener in text[1:] for text in sample.texts(place[0])):
            return False
        values = {value for text in sample.texts(self.fields.features) for value in text.split(form.separator)}
        spellings = {value.rpartition(form.equals)[2] for value in values} if form.equals else values
        known = {text for layout in notation.legal_layouts for text, own in layout.spelt.items() if own[-1].place[0]}
        return mostly(spelling in known for spelling in spellings if spelling not in UNTAGGED)

    def _fits(self, places: Sequence[TagFields], filled: Sequence[TagFields]) -> list[Fit]:
        """How the places fit the first sample in which any has a legal tag, or else the first sample."""
        first = None
        for sample in islice(samples(self.file, list(dict.fromkeys(chain(*filled)))), _MOST_SAMPLES):
            fits = [self._fit(sample, place) for place in places]
            if self.tagset is None or any(fit.n_legal for fit in fits):
                return fits
            first = first or fits
        assert first is not None
        return first

    def among_named(self, places: Sequence[TagFields]) -> Roles:
        if self.tagset is None and len(places) > 1:
            at = next((at for at, place in enumerate(places) if is_ever_filled(self.file, place[0])), 0)
            return replace(self.among_named([places[at]]), empty=tuple(place[0] for place in places[:at]))
        fits = self._fits(places, places)
        filled = [fit for fit in fits if fit.counts] or [self._usual(fits)]
        if len(filled) == 1:
            return Roles(layer=filled[0].layer, fit=filled[0], is_named=True)
        best = max(filled, key=lambda fit: fit.n_legal)
        return self._holder(filled) or Roles(layer=best.layer, fit=best)

    def _usual(self, fits: Sequence[Fit]) -> Fit:
        """Of places that are all empty, the one that new tags would get."""
        is_spanning = bool(self.notations) and self.notations[0].spans_fields
        place = self.file.format.place_for(self.fields, Wish("", is_spanning, (), ()))
        return next((fit for fit in fits if fit.layer.fields == place), fits[0])

    def among_unnamed(self, names: Sequence[str], word: str) -> Roles:
        """The first of `names` has the words, unless another field has."""
        places = [(name,) for name in names]
        if not places or (self.fields.named_by == "format" and self.tagset is None):
            return Roles()
        first = 0 if word else 1
        fits = self._fits(places, places[first:] or places)
        if holder := self._holder(fits[first:]) or self._holder(fits[:first]):
            return holder
        candidates = fits[first:]
        if self.tagset is None and not candidates and self.needs_tags:
            candidates = fits
        if not candidates or self.fields.named_by == "format":
            return Roles()
        if len(candidates) > 1:
            sample = first_tokens(self.file)
            words = sample.texts(word or names[0])
            candidates = [fit for fit in candidates if not repeats(sample.texts(str(fit.layer)), words)] or candidates
        if self.fields.named_by == "user" and len(candidates) > 1 and self.needs_tags:
            self._ask("no column has a usual name for the tags, or mostly tags of the spec", candidates)
        if self.needs_tags and (better := [fit for fit in candidates if fit.n_legal > candidates[0].n_legal]):
            columns = listing((str(fit.layer) for fit in (candidates[0], *better)), "or")
            self._ask(f"the tags could be in the column {columns}", better)
        return Roles(layer=candidates[0].layer, fit=candidates[0])

    def _holder(self, fits: Sequence[Fit]) -> Roles | None:
        """The one field that holds the tags, if the others plainly have something else."""
        holders = [fit for fit in fits if fit.holds_tags]
        best = next((fit for fit in holders if not any(fit.has_heads_of(other) for other in holders)), None)
        best = best or next(iter(holders), None)
        if best is None:
            return None
        others = [fit for fit in fits if not set(fit.layer.fields) & set(best.layer.fields)]
        twins = [fit for fit in others if fit.holds_tags and fit.respells(best)]
        rivals = [fit for fit in others if fit not in twins and not fit.has_heads_of(best) and fit.might_rival(best)]
        if rivals:
            sample = first_tokens(self.file)
            rivals = [
                fit for fit in rivals if not sample.has_tags_of_others(fit.layer, best.layer, self.fields.unnamed)
            ]
        if rivals and not self.needs_tags and self.file.format.has_place_for_each_tagset:
            # New tags can go beside them all.
            return Roles()
        if rivals:
            both = [fit for fit in fits if fit is best or fit in rivals]
            self._ask(f"the columns {listing(str(fit.layer) for fit in both)} might each hold the tags", both)
        return Roles(layer=best.layer, fit=best, twins=tuple(fit.layer for fit in twins))

    def with_neighbours(self, roles: Roles, names: Sequence[str]) -> Roles:
        """Finds the other columns with tags of the tagset, beside one that a name chose."""
        assert roles.layer is not None
        names = [*names, *(name for name in self.fields.other_tags if name not in roles.layer.fields)]
        if not names or roles.twins:
            return roles
        sample = first_tokens(self.file)
        own, fits = sample.fit(roles.layer), [self._fit(sample, (name,)) for name in dict.fromkeys(names)]
        holders = [fit for fit in fits if fit.holds_tags and not fit.has_heads_of(own)]
        twins = [fit for fit in holders if fit.respells(own)]
        rivals = tuple(str(fit.layer) for fit in holders if fit not in twins)
        return replace(roles, twins=tuple(fit.layer for fit in twins), rivals=rivals)

    def _ask(self, doubt: str, fits: Sequence[Fit]) -> NoReturn:
        ask_for_column(self.file, doubt, str(fits[0].layer))


def ask_for_column(file: CorpusFile, doubt: str, example: str, option: str = "--column") -> NoReturn:
    """Stops, with the first rows and the option that settles the doubt."""
    sample, batch = first_tokens(file), file.first_batch()
    names = [name for name in batch.fields.names if batch.has_columns or sample.is_filled(name)]
    columns = [[name, *(text[:40] for text in sample.texts(name)[:_SHOWN_ROWS])] for name in names]
    if batch.has_columns and batch.fields.named_by != "position":
        columns = [[str(number), *column] for number, column in enumerate(columns, 1)]
    rows = "".join(f"\n  {line}" for line in table_lines(zip(*columns, strict=True)))
    raise ColumnError(file.name, 0, f"{doubt}; say which, as in {option} {example}{rows}")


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
    if not roles.holds_tags and not roles.is_named and not fields.word:
        names += fields.unnamed if is_open else roles.layer.fields if roles.layer else ()
    for name in names:
        if has_utterances(sample.texts(name)):
            reason = (
                f"the column {name} has sentences, not words; save them alone, as plain text, or name the --word-column"
            )
            raise NoCorpusError(file.name, int(file.first_batch().lines[0]), reason)


def _lemma_field(sample: Sample, word: str, roles: Roles, others: Sequence[str], fields: Fields) -> str:
    """The column after word and tag, unless it plainly has something else; or any that looks like lemmas."""
    words = sample.texts(word)
    names = [name for name in others if name not in map(str, roles.twins)]
    if word and roles.tag == str(int(word) + 1) and (third := str(int(word) + 2)) in names:  # noqa: SIM102
        if not has_labels(sample.texts(third), words):
            return third
    return next((name for name in names if starts_like(sample.texts(name), words)), "")
