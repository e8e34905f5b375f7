"""A batch with new tags, as the bytes to write: in its own format, or in another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, Indices, paired
from tagsetc.corpus.edits import Change
from tagsetc.corpus.errors import ColumnError
from tagsetc.corpus.fields import UNTAGGED
from tagsetc.corpus.format import WritableFormat
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.layers import Layer
from tagsetc.corpus.reading.roles import Roles, fields_named
from tagsetc.corpus.sentences import respelt
from tagsetc.corpus.tokens import Tokens
from tagsetc.corpus.writing.carrying import Carrying, plan_carrying
from tagsetc.corpus.writing.placing import place_for
from tagsetc.corpus.writing.repeats import feature_columns, repeats_in
from tagsetc.model.tagset import Tagset


class Written(NamedTuple):
    """`format` is '' if that is the input's own. Otherwise `header` goes before the first batch, and `dropped` says
    what that format has no place for."""

    data: bytes
    format: str = ""
    header: bytes = b""
    dropped: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()

    @staticmethod
    def of(tokens: Tokens, format_: WritableFormat, dropped: Sequence[str] = ()) -> "Written":
        return Written(
            format_.write(tokens) if len(tokens) else b"", format_.name, format_.header(tokens), tuple(dropped)
        )


@dataclass(frozen=True)
class Retagging:
    """`layer` gets the new tags, unless the tokens are `carried` to another format. With `features`, each tag's
    features are written beside it."""

    roles: Roles
    layer: Layer
    carried: Carrying | None = None
    was_free: bool = False
    features: bool = False

    def written(
        self, batch: Batch, rows: Indices, tags: Column[str], lemmas: Column[str] | None = None,
        notes: Mapping[str, Column[str]] | None = None,
    ) -> Written:  # fmt: skip
        """`tags`, `lemmas` and `notes` have a value for each of `rows`. Other tokens stay as they are."""
        notes = dict(notes or {})
        if self.features and (self.carried or not batch.repeats_tags):
            notes |= feature_columns(self.layer.notation, tags)
        notices = self._lemma_notices(batch, rows, lemmas)
        if self.carried:
            tokens, dropped = self.carried.tokens(batch, self.layer, rows, tags, lemmas, notes)
            return Written.of(tokens, self.carried.format, dropped)._replace(notices=notices)
        changes = self.tag_changes(batch, rows, tags)
        if lemmas is not None and self.roles.lemma:
            changes.append(Change(self.roles.lemma, rows, lemmas))
        elif lemmas is not None and batch.takes_columns:
            notes = {"lemma": lemmas, **notes}
        if notes:
            changes += batch.note_changes(rows, notes)
        if place := self._new_place(batch):
            notices += (f"The new tags are in the field {place}.",)
        elif self._replaces_other_tagset:
            notices += (f"The new tags replace those in the field {self.layer}; --to-column puts them in another.",)
        return Written(batch.handle.edited(changes), notices=notices)

    def n_replaced(self, batch: Batch, rows: Indices, tags: Column[str]) -> int:
        """How many tokens have another tag in the field that is to get `tags`, unless those follow from it."""
        is_own = self.roles.layer and self.roles.layer.fields == self.layer.fields
        if self.carried or self.was_free or is_own or not set(self.layer.fields) <= set(batch.fields.names):
            return 0
        pairs = paired(self.layer.read(batch, rows), tags).counts()
        return sum(count for (old, new), count in pairs.items() if old not in UNTAGGED and old != new)

    @property
    def _replaces_other_tagset(self) -> bool:
        old = self.roles.layer
        return bool(old and old.tagset and self.layer.tagset and old.tagset.name != self.layer.tagset.name)

    def _lemma_notices(self, batch: Batch, rows: Indices, lemmas: Column[str] | None) -> tuple[str, ...]:
        if lemmas is None or not self.roles.lemma:
            return ()
        pairs = paired(batch.column(self.roles.lemma, rows), lemmas).values
        if all(old in UNTAGGED or old == new for old, new in pairs):
            return ()
        return (f"The new lemmas replace those in the field {self.roles.lemma}; --keep keeps old tags and lemmas.",)

    def tag_changes(self, batch: Batch, rows: Indices, tags: Column[str]) -> list[Change]:
        layer, old = self.layer, self.roles.layer
        replaced = old if old and old.fields == layer.fields else None
        repeats = repeats_in(layer.notation, *([replaced.notation] if replaced else []), are_wanted=self.features)
        changes = layer.changes(batch, rows, tags, repeats, old=replaced, was_free=self.was_free)
        if layer == old:
            assert layer.tagset is not None
            for twin in self.roles.twins:
                respell = partial(respelt, layer.tagset, layer.notation_name, twin.notation_name)
                changes += twin.changes(batch, rows, tags.map(respell))
        return changes

    def _new_place(self, batch: Batch) -> str:
        if self.roles.layer and self.roles.layer.fields == self.layer.fields:
            return ""
        if batch.fields.named_by == "position" and self.was_free:
            return str(len(batch.fields.names) + 1)
        return str(self.layer)


def plan_retagging(
    file: CorpusFile, roles: Roles, tagset: Tagset, notation: str, format_: WritableFormat | None, *,
    column: str = "", features: bool = False, is_tokenised: bool = False,
) -> Retagging:  # fmt: skip
    """`roles.layer` has the tags that the new ones follow from or replace, if any. `column` overrides their place."""
    old = roles.layer
    if format_:
        if not roles.word:
            raise ColumnError(file.name, 0, "this file has tags and no words; if it has words, name the --word-column")
        carried = plan_carrying(
            file, roles, format_, is_spanning=tagset.notation(notation).spans_fields, is_tokenised=is_tokenised
        )
        return Retagging(roles, Layer((), tagset, notation), carried, features=features)
    batch, was_free = file.first_batch(), False
    if column and column == roles.word:
        raise ColumnError(file.name, 0, f"the column {column} has the words, so it cannot take the tags")
    if column:
        is_new = (
            batch.takes_columns and column not in batch.fields.names and not column.isdecimal() and "+" not in column
        )
        place, was_free = ((column,), True) if is_new else (fields_named(batch, column), False)
    elif old and old.tagset is tagset and old.notation_name == notation:
        place = old.fields
    else:
        place, was_free = place_for(file, old, tagset, is_spanning=tagset.notation(notation).spans_fields)
    return Retagging(roles, Layer(place, tagset, notation), None, was_free, features)
