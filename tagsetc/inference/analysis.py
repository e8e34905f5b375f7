"""The tags of a corpus as attributes and values, with names from what is known of them."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tagsetc.corpus.counting import TagCounts
from tagsetc.inference.description import part_counts, regular_tags
from tagsetc.inference.grouping import group_values
from tagsetc.inference.meanings import Features, usual_features
from tagsetc.inference.naming import attribute_meanings, attribute_names, head_glosses, name_variants
from tagsetc.inference.paradigms import RARE, Paradigm, Row, find_paradigms
from tagsetc.inference.precedence import Precedence
from tagsetc.inference.slots import group_positions
from tagsetc.inference.splitting import Split, parts_of
from tagsetc.model.attributes import Condition
from tagsetc.model.reading import Form

# More tags than this are no strays: their notation is another.
MOST_STRAYS = 1000


class Value(NamedTuple):
    gloss: str
    word: str


@dataclass(frozen=True)
class Analysis:
    """`attributes` starts with the root. The `strays` have only a head, which is their whole text."""

    form: Form
    attributes: dict[str, dict[str, Value]]
    paradigms: list[Paradigm]
    rows: list[Row]
    strays: list[Row]

    @property
    def root(self) -> str:
        return next(iter(self.attributes))

    @property
    def divided_heads(self) -> set[Condition]:
        """Those that have a paradigm for each group of second codes."""
        return {paradigm.condition[:1] for paradigm in self.paradigms if paradigm.condition[1:]}


def analyse(
    found: TagCounts, form: Form, root: str = "POS", misfits: Collection[str] = (), heads: Collection[str] = ()
) -> Analysis:
    """`misfits` are known to be strays, and `heads` to be parts of speech."""
    parts, words, universal = part_counts(found.counts, form), _example_words(found, form), found.universal
    splits = regular_tags({tag: count for tag, count in parts.items() if tag not in misfits}, form)
    # A table cannot hold a rare tag that is all of its part of speech, so that gets its own line as a stray.
    n_tags = Counter(split.head for split in splits.values())
    rare = {tag for tag in splits if tag in words and parts[tag] <= RARE and tag not in heads}
    lone = {tag for tag in rare if not splits[tag].values and n_tags[splits[tag].head] == 1}
    if len(lone) < min(len(splits), MOST_STRAYS // 2):
        splits = {tag: split for tag, split in splits.items() if tag not in lone}
    evidence = {split: usual_features(universal[tag]) for tag, split in splits.items() if tag in universal}
    keys = _keys(list(splits.values()), evidence, form)
    meanings = {} if form.equals else attribute_meanings(keys, evidence, form)
    root = next(name for name in name_variants(root) if all(name not in own for own in keys.values()))
    names = attribute_names(keys, meanings, form, root)
    rows = [
        Row(
            tag,
            split.head,
            dict(zip(map(names.__getitem__, keys[split]), split.values, strict=True)),
            parts[tag],
            words.get(tag, ""),
        )
        for tag, split in sorted(splits.items())
    ]
    glosses = {names[key]: own.glosses for key, own in meanings.items()} | {root: head_glosses(splits, universal)}
    strays = [Row(tag, tag, {}, parts[tag], words.get(tag, "")) for tag in sorted(parts) if tag not in splits]
    attributes = _attributes(rows, root, glosses)
    if form.width:
        by_position = [root, *(names[place] for place in sorted(names, key=lambda place: int(str(place))))]
        attributes = {name: attributes[name] for name in by_position}
    return Analysis(form, attributes, list(find_paradigms(rows, splits, root, form)), rows, strays)


def _example_words(found: TagCounts, form: Form) -> dict[str, str]:
    """A part that never stands alone is shown by a word that has it."""
    words = {tag: word for tag, word in found.examples.items() if word}
    for text in (
        sorted(words, key=lambda text: -found.counts[text]) if form.sequence or form.either or form.ditto else ()
    ):
        for part in (part for parts in parts_of(text, form) for part in parts):
            words.setdefault(part, words[text])
    return words


def _keys(splits: Sequence[Split], evidence: Mapping[Split, Features], form: Form) -> dict[Split, list[Hashable]]:
    is_in_columns = not form.filler and all(place.isdecimal() for split in splits for place in split.places)
    if form.equals or form.width or is_in_columns:
        return {split: list(split.places) for split in splits}
    return group_positions(splits, evidence) if form.filler else group_values(splits, evidence)


def _attributes(
    rows: Sequence[Row], root: str, glosses: Mapping[str, Mapping[str, str]]
) -> dict[str, dict[str, Value]]:
    """In the order in which tags mostly have them, each with its commonest value first."""
    sizes: dict[str, Counter[str]] = {}
    words: dict[tuple[str, str], str] = {}
    for row in sorted(rows, key=lambda row: -row.n_tokens):
        for name, value in {root: row.head, **row.values}.items():
            sizes.setdefault(name, Counter())[value] += row.n_tokens
            words.setdefault((name, value), row.word)
    order = Precedence()
    for names, _ in Counter((root, *row.values) for row in rows).most_common():
        order.add(names)
    return {
        name: {
            value: Value(glosses.get(name, {}).get(value, ""), words[name, value])
            for value, _ in sizes[name].most_common()
        }
        for name in dict.fromkeys([root, *order.in_order(), *sizes])
        if name in sizes
    } or {root: {}}
