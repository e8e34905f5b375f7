"""One tagset's tags in a file: the fields that have them, and their notation."""

from dataclasses import dataclass
from functools import lru_cache, partial
from operator import itemgetter

from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, Indices, paired
from tagsetc.corpus.edits import Change, Repeats
from tagsetc.corpus.fields import UNTAGGED, TagFields
from tagsetc.model.notation import Notation
from tagsetc.model.reading import Form
from tagsetc.model.tagset import Tagset

_SPACED = Form(" ", "|", "", bare=True)


@dataclass(frozen=True)
class Layer:
    """Two `fields` have the head of a tag and its features, which are joined as the notation does that."""

    fields: TagFields
    tagset: Tagset | None = None
    notation_name: str = ""

    def __str__(self) -> str:
        return "+".join(self.fields)

    @property
    def notation(self) -> Notation:
        assert self.tagset is not None
        return self.tagset.notation(self.notation_name)

    @property
    def _form(self) -> Form:
        if self.tagset is None or self.notation.ids is not None:
            return _SPACED
        return Form("", "", "", bare=True) if self.notation.form.filler else self.notation.form

    def read(self, batch: Batch, rows: Indices | None = None) -> Column[str]:
        first, *others = self.fields
        tags = batch.column(first, rows)
        if first in batch.fields.pointers:
            tags = tags.map(partial(_pointed_at, self.tagset and self.notation))
        if not others:
            return tags
        features = batch.column(others[0], rows)
        for name in others[1:]:
            features = paired(features, batch.column(name, rows)).map(partial(_listed, self._form.separator))
        return paired(tags, features).map(partial(_joined, self._form))

    def changes(
        self, batch: Batch, rows: Indices, tags: Column[str], repeats: Repeats | None = None, *,
        old: "Layer | None" = None, was_free: bool = False, is_repair: bool = False,
    ) -> list[Change]:  # fmt: skip
        """`old` is the layer that the same fields have now, if that is not this one."""
        first, *others = self.fields
        if not others:
            replaced = (old or self).read(batch, rows) if first in batch.fields.pointers else None
            return [Change(first, rows, tags, repeats, replaced, was_free, is_repair)]
        parts = tags.map(partial(_split, self._form, len(others)))
        return [
            Change(name, rows, parts.map(itemgetter(at)), None, None, was_free, is_repair)
            for at, name in enumerate(self.fields)
        ]


def _listed(separator: str, pair: tuple[str, str]) -> str:
    return separator.join(text for text in pair if text not in UNTAGGED)


def _joined(form: Form, pair: tuple[str, str]) -> str:
    head, features = pair
    # R writes NA where it has nothing.
    if features not in UNTAGGED and not (features == "NA" and form.equals):
        return f"{head or '_'}{form.opener}{features}{form.closer}"
    is_whole = form.bare or head in UNTAGGED or form.opener in head[1:]
    return head if is_whole else head + form.opener + form.closer


def _split(form: Form, n_others: int, tag: str) -> tuple[str, ...]:
    cut = tag.find(form.opener, 1) if form.opener else -1
    is_composite = bool(form.closer) and form.closer in tag[cut:-1]
    if cut < 0 or is_composite:
        return (tag, *[""] * n_others)
    features = tag[cut + len(form.opener) :].removesuffix(form.closer).split(form.separator, n_others - 1)
    return (tag[:cut], *features, *[""] * n_others)


@lru_cache(maxsize=100_000)
def _pointed_at(notation: Notation | None, pointers: str) -> str:
    """The tag among pointers such as `#Ncmsn #animal` or `mte:Ncmsn`. If none is legal, it is the most like a tag."""
    targets = []
    for pointer in pointers.split():
        whole = pointer.partition("#")[2] or pointer
        is_bare = "#" in pointer or (notation is not None and notation.judge(whole))
        targets.append(whole if is_bare else whole.partition(":")[2] or whole)
    if notation is None or len(targets) < 2:
        return " ".join(targets[:1])
    legal = list(filter(notation.judge, targets))
    return " ".join(legal) or max(targets, key=partial(_shared_start, notation))


def _shared_start(notation: Notation, text: str) -> int:
    """The length of the longest part of speech or id of the notation that `text` starts with."""
    heads = (one for layout in notation.legal_layouts for one, own in layout.spelt.items() if not own[0].place[0])
    return max((len(head) for head in notation.by_id or heads if text.startswith(head)), default=0)
