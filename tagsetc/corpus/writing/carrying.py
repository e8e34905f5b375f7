"""What a change of format keeps of a file, and what it drops."""

from collections.abc import Mapping
from dataclasses import dataclass

from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, Indices, constant, overlaid, paired
from tagsetc.corpus.fields import UNTAGGED
from tagsetc.corpus.format import WritableFormat
from tagsetc.corpus.formats.registry import WRITABLE
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.layers import Layer
from tagsetc.corpus.reading.roles import Roles
from tagsetc.corpus.reading.samples import is_ever_filled, samples
from tagsetc.corpus.tokens import COMMENTS, FUSED, SENTENCE_ID, SPACE_AFTER, SURFACE, Tokens, surface_of

_SURFACE_IN_WORDS = {
    SENTENCE_ID: "the sentence ids",
    SPACE_AFTER: "the spacing",
    FUSED: "the fused words",
    COMMENTS: "the comments",
}
# What CoNLL-U calls the fields of a tag, by whether its notation spans two.
_SLOTS = {False: ("XPOS",), True: ("UPOS", "FEATS")}


@dataclass(frozen=True)
class Carrying:
    """`names` has the new name of each field that goes along, and `surface` the columns of `SURFACE` that do.
    A table's header is written once, so both are settled where the file starts."""

    format_name: str
    roles: Roles
    names: Mapping[str, str]
    surface: tuple[str, ...]

    @property
    def format(self) -> WritableFormat:
        return WRITABLE[self.format_name]

    def tokens(
        self, batch: Batch, layer: Layer, rows: Indices, tags: Column[str], lemmas: Column[str] | None,
        notes: Mapping[str, Column[str]],
    ) -> tuple[Tokens, list[str]]:  # fmt: skip
        """The text of a batch with new tags, lemmas and notes at `rows`, and what is dropped."""
        surface, is_spanning = surface_of(batch), layer.notation.spans_fields
        dropped = self._dropped(batch, surface)
        others = {name: _spread(column, rows, len(batch)) for name, column in notes.items()}
        others |= {new: _blanked(batch.column(name)) for name, new in self.names.items() if new not in others}
        others |= {name: surface.get(name) or others.get(name) or constant("", len(batch)) for name in self.surface}
        earlier = self._earlier_tags(batch, others, is_spanning=is_spanning)
        own_lemmas = _blanked(batch.column(self.roles.lemma)) if self.roles.lemma else None
        if lemmas is not None:
            own_lemmas = overlaid(own_lemmas or constant("", len(batch)), rows, lemmas)
        text = batch.text_rows()
        tokens = Tokens(
            batch.text_bounds(),
            batch.column(self.roles.word).take(text),
            overlaid(earlier, rows, tags).take(text),
            is_spanning,
            own_lemmas and own_lemmas.take(text),
            {name: column.take(text) for name, column in others.items()},
        )
        if replaced := [name for name in _SLOTS[is_spanning] if name in self.names.values()]:
            dropped.append(f"the old {' and '.join(replaced)}, which the new tags replace")
        return tokens, dropped

    def _earlier_tags(self, batch: Batch, others: dict[str, Column[str]], *, is_spanning: bool) -> Column[str]:
        """What a token keeps if it gets no new tag. Old tags of the other kind get their own place in `others`."""
        head, *features = (others.pop(name, constant("", len(batch))) for name in _SLOTS[is_spanning])
        earlier = paired(head, features[0]).map(lambda pair: " ".join(filter(None, pair))) if features else head
        if (old := self.roles.layer) is None:
            return earlier
        tags = _blanked(old.read(batch))
        if old.notation.spans_fields == is_spanning:
            return tags
        if is_spanning:
            others["XPOS"] = tags
        else:
            others["UPOS"] = tags.map(lambda tag: tag.partition(" ")[0])
            others["FEATS"] = tags.map(lambda tag: tag.partition(" ")[2])
        return earlier

    def _dropped(self, batch: Batch, surface: Mapping[str, Column[str]]) -> list[str]:
        dropped = [*batch.beyond_tokens(), *(_SURFACE_IN_WORDS[name] for name in surface if name not in self.surface)]
        if batch.is_virtual is not None and batch.is_virtual.any():
            dropped.append("the tokens that are no part of the text, such as empty nodes and deleted words")
        for name in _further_fields(batch, self.roles):
            if name not in self.names and any(text not in UNTAGGED for text in batch.column(name).values):
                dropped.append(f"the field {name}, which is empty where the file starts")
        return dropped


def _blanked(column: Column[str]) -> Column[str]:
    return column.map(lambda text: "" if text == "_" else text) if "_" in column.values else column


def _spread(column: Column[str], rows: Indices, size: int) -> Column[str]:
    return column if len(rows) == size else overlaid(constant("", size), rows, column)


def _further_fields(batch: Batch, roles: Roles) -> list[str]:
    known = (roles.word, roles.lemma, batch.fields.sentence, *(roles.layer.fields if roles.layer else ()))
    return [name for name in dict.fromkeys(batch.filled_fields()) if name not in known]


def plan_carrying(
    file: CorpusFile, roles: Roles, format_: WritableFormat, *, is_spanning: bool, is_tokenised: bool
) -> Carrying:
    """Text that `is_tokenised` on its way will have spacing, which the file does not show yet."""
    batches = list(file.preview())
    names = list(dict.fromkeys(name for batch in batches for name in _further_fields(batch, roles)))
    if file.is_previewed_whole or not batches[0].has_columns:
        names = [name for name in names if is_ever_filled(file, name)]
    renamed = format_.renamed({name: next(samples(file, [name])).texts(name) for name in names})
    taken = {"word", "tag", "lemma"}
    if roles.layer:
        taken.update(name.lower() for name in _SLOTS[roles.layer.notation.spans_fields])
    # Converted tags replace those of their own kind, as they would in place. All else in their way is renamed.
    if not roles.layer or _SLOTS[is_spanning][0] not in (renamed.get(name, name).upper() for name in names):
        taken.update(name.lower() for name in _SLOTS[is_spanning])
    carried = {}
    for name in names:
        new = renamed.get(name, name)
        new = new.upper() if new.upper() in _SLOTS[is_spanning] else new
        while new.lower() in taken:
            new += "_2"
        carried[name] = new
        taken.add(new.lower())
    surface = [name for name in SURFACE if name not in format_.lacks]
    if format_.is_sheet:
        seen = {name for batch in batches for name in surface_of(batch)}
        surface = [name for name in surface if name in seen or (is_tokenised and name == SPACE_AFTER)]
    return Carrying(format_.name, roles, carried, tuple(surface))
