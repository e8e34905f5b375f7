"""Finds the field with the tags.

Names decide, however wrong the tags are. Content decides only what names leave open, and only if it leaves no doubt.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NoReturn

from tagsetc.common.wording import listing
from tagsetc.corpus.fields import UNTAGGED, Fields, TagFields
from tagsetc.corpus.format import Wish, mostly
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.layers import Layer
from tagsetc.corpus.reading.roles import Roles, ask_for_column
from tagsetc.corpus.reading.samples import (
    Fit,
    Sample,
    features_after,
    first_tokens,
    is_ever_filled,
    repeats,
    samples,
)
from tagsetc.model.notation import Notation
from tagsetc.model.tagset import Tagset

# How many samples are searched for one with a legal tag.
_MOST_SAMPLES = 20


def possible_notations(tagset: Tagset | None, named: str, fields: Fields, column: str) -> list[Notation]:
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
class TagFieldFinder:
    """Unless the work `needs_tags`, it is no error that no field plainly has them."""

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
            at = next((at for at, place in enumerate(places) if is_ever_filled(self.file, place[0])), None)
            if at is None:
                return self.among_named([self._usual(self._fits(places, places)).layer.fields])
            return replace(self.among_named([places[at]]), empty=tuple(place[0] for place in places[:at]))
        fits = self._fits(places, places)
        # Features without any head are those of another place.
        filled = [fit for fit in fits if any(not text.startswith("_") for text in fit.counts)]
        filled = filled or [fit for fit in fits if fit.counts] or [self._usual(fits)]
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
            return self._with_features(holder, names)
        candidates = fits[first:]
        if self.tagset is None and not candidates and self.needs_tags:
            candidates = fits
        if not candidates or self.fields.named_by == "format":
            return Roles()
        if len(candidates) > 1:
            sample = first_tokens(self.file)
            words = sample.texts(word or names[0])
            candidates = [fit for fit in candidates if not repeats(sample.texts(str(fit.layer)), words)] or candidates
        if self.tagset is None:
            candidates = [fit for fit in candidates if fit.counts] or candidates
        if self.fields.named_by == "user" and len(candidates) > 1 and self.needs_tags:
            self._ask("no column has a usual name for the tags, or mostly tags of the spec", candidates)
        if self.needs_tags and (better := [fit for fit in candidates if fit.n_legal > candidates[0].n_legal]):
            columns = listing((str(fit.layer) for fit in (candidates[0], *better)), "or")
            self._ask(f"the tags could be in the column {columns}", better)
        return Roles(layer=candidates[0].layer, fit=candidates[0])

    def _with_features(self, roles: Roles, names: Sequence[str]) -> Roles:
        """UD's features may be in the column after the part of speech."""
        assert roles.layer is not None
        sample = first_tokens(self.file)
        if roles.layer.notation.spans_fields and (features := features_after(sample, roles.tag, names)):
            layer = Layer((roles.tag, features), self.tagset, roles.notation)
            return replace(roles, layer=layer, fit=sample.fit(layer))
        return roles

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
