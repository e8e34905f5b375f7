"""Where new tags go in a file that keeps its format. They never take the place of another tagset's, where the format
has room for both."""

from dataclasses import replace

from tagsetc.common import progress
from tagsetc.compiler.catalogue import fitting_specs
from tagsetc.corpus.errors import ColumnError
from tagsetc.corpus.fields import TagFields
from tagsetc.corpus.format import Wish
from tagsetc.corpus.reading.choosing import choose_roles
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.layers import Layer
from tagsetc.corpus.reading.roles import Roles, ask_for_column
from tagsetc.corpus.reading.samples import first_tokens, has_chunks_or_numbers, is_ever_filled
from tagsetc.model.tagset import Tagset


def without_other_tags(
    file: CorpusFile, roles: Roles, *, keeps_tags: bool, sources: TagFields, changes_format: bool
) -> Roles:
    """For tagging: `roles` without their layer, if that has something else than this tagset's tags, and the new ones
    can go beside it. `sources` are the fields that the tagger itself reads."""
    batch, fit = file.first_batch(), roles.fit
    if fit is None or file.options.column or fit.fills_its_fields:
        return roles
    has_own_places = file.format.has_place_for_each_tagset
    is_for_tags = roles.is_named and not has_own_places
    if not fit.counts:
        return roles if is_for_tags or batch.fields.named_by == "position" else _without_layer(file, roles)
    has_room = has_own_places or batch.takes_columns or changes_format
    is_other = roles.tag in sources or has_chunks_or_numbers(fit.counts) or fitting_specs(fit.counts)
    if has_room and is_other:
        return _without_layer(file, roles)
    if keeps_tags:
        return roles
    if (is_for_tags and not changes_format) or not has_room:
        advice = "--to-column puts them in another"
        progress.notify(
            f"The new tags replace what the field {roles.tag} has, which is mostly no tags of the spec; {advice}."
        )
        return roles
    if fit.n_legal and batch.takes_columns:
        doubt = f"only some tags in the column {roles.tag} are legal, so it may not be the one to fill"
        ask_for_column(file, doubt, roles.tag)
    return _without_layer(file, roles)


def _without_layer(file: CorpusFile, roles: Roles) -> Roles:
    """Without a header, the lemmas are found after their tags, so they get a new column too."""
    has_own_lemma = file.first_batch().fields.named_by != "position" or file.options.lemma_column
    return Roles(roles.word, roles.lemma if has_own_lemma else "")


def place_for(file: CorpusFile, old: Layer | None, tagset: Tagset, *, is_spanning: bool) -> tuple[TagFields, bool]:
    """The fields for the tags of `tagset` that follow from the `old` ones, and whether those fields must be free."""
    fields, format_ = file.first_batch().fields, file.format
    filled = []
    if format_.has_place_for_each_tagset:
        if old and (own := _own_place(file, old, tagset, is_spanning=is_spanning)):
            return own, False
        filled = [name for name in fields.names if is_ever_filled(file, name)]
    place = format_.place_for(fields, Wish(tagset.name, is_spanning, old.fields if old else (), filled))
    if not place:
        reason = f"this file has no free place for tags of {tagset.name}; name one with --to-column, or use --to"
        raise ColumnError(file.name, 0, reason)
    return place, place[0] != tagset.name and (format_.has_place_for_each_tagset or place[0] not in fields.names)


def _own_place(file: CorpusFile, old: Layer, tagset: Tagset, *, is_spanning: bool) -> TagFields:
    """Where the file has tags of the tagset already, or of a version of it."""
    assert old.tagset is not None
    if old.notation.spans_fields == is_spanning:
        sample = first_tokens(file)
        fits = (sample.fit(Layer(old.fields, tagset, notation.name)) for notation in tagset.corpus_notations)
        if old.tagset.name == tagset.name or any(fit.fills_its_fields for fit in fits):
            return old.fields
    options = replace(file.options, column="", notation="")
    roles = choose_roles(file, tagset, options, needs_tags=False, taken=old.fields)
    is_same_kind = roles.fit and roles.fit.fills_its_fields and roles.fit.layer.notation.spans_fields == is_spanning
    return roles.layer.fields if roles.layer and is_same_kind else ()
