"""What a token's tag field says: one tag, the parts of a fused word, or several alternatives.

Like `reading`, this file needs only Python, because `validator.py` is made from its text.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from tagsetc.model.reading import LARGEST_SET, LONGEST_TAG, Form, Layout, Nodes, Tag, accepts, members, read

# The tags of the parts of a word, in order. Most words have one.
Parts = tuple[Tag, ...]

MOST_PARTS = 64
_REMEMBERED = 100_000


class Annotation(NamedTuple):
    """The `alternatives` that an annotator left open, the preferred one first. Without any it is false, and stands
    for a text that is not legal.

    `ditto` places the token in a unit of several words with one tag: `32` is the second of three.
    """

    alternatives: tuple[Parts, ...] = ()
    ditto: str = ""

    def __bool__(self) -> bool:
        return bool(self.alternatives)

    @property
    def tags(self) -> tuple[Tag, ...]:
        """Each tag that occurs in it, once."""
        return tuple(dict.fromkeys(tag for parts in self.alternatives for tag in parts))

    @property
    def simple(self) -> Tag:
        """The tag that it is, or () if it is anything else than one plain tag."""
        is_simple = len(self.alternatives) == 1 and len(self.alternatives[0]) == 1 and not self.ditto
        return self.alternatives[0][0] if is_simple else ()

    @property
    def has_sequence(self) -> bool:
        return any(len(parts) > 1 for parts in self.alternatives)


def annotation_of(tag: Tag) -> Annotation:
    return Annotation(((tag,),))


def is_ditto(digits: str) -> bool:
    return len(digits) == 2 and "2" <= digits[0] <= "9" and "1" <= digits[1] <= digits[0]


def outside_brackets(text: str, mark: str, form: Form) -> list[str]:
    """The pieces of `text` between the marks that stand outside the notation's brackets."""
    masked = text
    if form.has_brackets:
        opener, closer = re.escape(form.opener), re.escape(form.closer)
        masked = re.sub(f"{opener}(?:(?!{opener}).)*?{closer}", lambda match: "\0" * len(match[0]), text)
    pieces, start = [], 0
    for piece in masked.split(mark):
        pieces.append(text[start : start + len(piece)])
        start += len(piece) + len(mark)
    return pieces


class Reader:
    """Judges texts in one notation. `ids` has the tags that are written as ids. Each of `bars` is two diagram nodes:
    no tag in the second may follow one in the first."""

    def __init__(
        self, form: Form, layouts: Sequence[Layout], nodes: Nodes, ids: Mapping[str, Tag],
        bars: Sequence[tuple[int, int]],
    ) -> None:  # fmt: skip
        self.form, self.layouts, self.nodes, self.ids, self.bars = form, layouts, nodes, ids, bars
        self._have_ids = frozenset(ids.values())
        self._spellings = "\0".join([*ids, *{text for layout in layouts for text in layout.spelt}])
        self.members = lru_cache(_REMEMBERED)(self._members)
        self.judge = lru_cache(_REMEMBERED)(self._judge)

    def tag(self, text: str) -> Tag:
        """The legal tag that is spelt exactly as `text` if there is just one, or else ()."""
        if text in self.ids:
            return self.ids[text]
        found = list(islice(read(text, self.form, self.layouts, self.nodes), 2))
        return found[0] if len(found) == 1 and found[0] not in self._have_ids else ()

    def _members(self, text: str) -> tuple[Tag, ...]:
        """The tags that one part stands for, if all are legal: several for `subst:sg:nom.acc`."""
        if tag := self.tag(text):
            return (tag,)
        texts = members(text, self.form)
        tags = tuple(map(self.tag, texts)) if len(texts) > 1 else ()
        return tags if all(tags) else ()

    def _judge(self, text: str) -> Annotation:
        annotation = Annotation(self._alternatives(text))
        if not annotation and self.form.ditto and is_ditto(text[-2:]) and (stem := self._alternatives(text[:-2])):
            return Annotation(stem, text[-2:])
        return annotation

    def _alternatives(self, text: str) -> tuple[Parts, ...]:
        found: list[Parts] = []
        for texts in self.cut(text):
            expanded = list(islice(product(*map(self.members, texts)), LARGEST_SET))
            if not 0 < len(expanded) < LARGEST_SET or not all(map(self.is_in_order, expanded)):
                return ()
            found += expanded
        return tuple(found)

    def is_in_order(self, parts: Parts) -> bool:
        if len(parts) < 2 or not self.bars:
            return True
        assignments = [self.layouts[0].assignment(tag) for tag in parts]
        return not any(
            accepts(self.nodes, first, assignments[at - 1]) and accepts(self.nodes, second, assignments[at])
            for at in range(1, len(parts))
            for first, second in self.bars
        )

    def cut(self, text: str) -> list[list[str]]:
        """The texts of the parts of each alternative, legal or not."""
        alternatives = self._cut(text, self.form.either, lambda one: all(map(self.members, self._parts(one))))
        return list(map(self._parts, alternatives))

    def _parts(self, text: str) -> list[str]:
        return self._cut(text, self.form.sequence, self.members)

    def _cut(self, text: str, mark: str, is_legal: Callable[[str], object]) -> list[str]:
        if not mark or mark not in text or len(text) > LONGEST_TAG or self.members(text):
            return [text]
        pieces = outside_brackets(text, mark, self.form)
        if len(pieces) > MOST_PARTS:
            return [text]
        return _regrouped(pieces, mark, is_legal) if mark in self._spellings else pieces


def _regrouped(pieces: Sequence[str], mark: str, is_legal: Callable[[str], object]) -> list[str]:
    """Joins the pieces of tags that have the mark in them, as `NOU-C` has, so that the fewest illegal pieces are left,
    and then the fewest in all."""
    best: list[tuple[int, int, list[str]]] = [(0, 0, [])]
    for end in range(1, len(pieces) + 1):
        options = []
        for start, (n_illegal, n_texts, texts) in enumerate(best):
            text = mark.join(pieces[start:end])
            if is_legal(text):
                options.append((n_illegal, n_texts + 1, [*texts, text]))
            elif start == end - 1:
                options.append((n_illegal + 1, n_texts + 1, [*texts, text]))
        best.append(min(options))
    return best[-1][2]


def lemma_marks(form: Form) -> list[str]:
    """What may stand between the lemmas of a word's parts. Many corpora have `+` there, whatever their tags have."""
    return [form.sequence, "+"] if form.sequence else []


def lemmas_of_parts(lemma: str, annotation: Annotation, form: Form) -> list[list[str]]:
    """The lemma of each part of each alternative: `te+het` is cut as its tag is. One that is not known is ''."""
    alternatives = annotation.alternatives
    lemmas = lemma.split(form.either) if form.either and len(alternatives) > 1 else []
    if len(lemmas) != len(alternatives):
        lemmas = [lemma] * len(alternatives)
    found = []
    for own, parts in zip(lemmas, alternatives):  # noqa: B905 (older Pythons run this too)
        cuts = map(own.split, lemma_marks(form)) if len(parts) > 1 else [[own]]
        found.append(next((pieces for pieces in cuts if len(pieces) == len(parts)), [""] * len(parts)))
    return found
