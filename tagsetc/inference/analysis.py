"""The tags of a corpus as attributes and values, with names from what is known of them."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, product
from typing import NamedTuple

from tagsetc.corpus.counting import TagCounts
from tagsetc.inference.description import part_counts, regular_tags
from tagsetc.inference.grouping import group_values
from tagsetc.inference.meanings import UPOS, Features, Meaning, Observation, meaning, usual_features
from tagsetc.inference.precedence import Precedence
from tagsetc.inference.slots import group_positions, heads_without_subclasses, subclass
from tagsetc.inference.splitting import Split, is_dash, parts_of
from tagsetc.model.attributes import Condition, Feature
from tagsetc.model.reading import Form
from tagsetc.syntax.builder import written

# A tag that occurs no more often is as likely to be a slip as a real one.
RARE = 2
# More tags than this are no strays: their notation is another.
MOST_STRAYS = 1000
_LONGEST_NAME = 24


class Row(NamedTuple):
    """One simple tag. `word` is an example of it, or ''."""

    text: str
    head: str
    values: Mapping[str, str]
    n_tokens: int
    word: str

    @property
    def is_rare(self) -> bool:
        """In a list of tags, which has no words, counts mean nothing."""
        return bool(self.word) and self.n_tokens <= RARE


class Value(NamedTuple):
    gloss: str
    word: str


class Paradigm(NamedTuple):
    """The tags that meet `condition`, and have their attributes in one `order`; None is an empty position."""

    condition: Condition
    rows: list[Row]
    order: list[str | None]

    @property
    def attributes(self) -> list[str]:
        """Those that the condition does not name."""
        present = {name for row in self.rows for name in row.values} - {one.attribute for one in self.condition}
        return [name for name in self.order if name is not None and name in present]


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
    meanings = {} if form.equals else _meanings(keys, evidence, form)
    root = next(name for name in _variants(root) if all(name not in own for own in keys.values()))
    names = _names(keys, meanings, form, root)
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
    glosses = {names[key]: own.glosses for key, own in meanings.items()} | {root: _head_glosses(splits, universal)}
    strays = [Row(tag, tag, {}, parts[tag], words.get(tag, "")) for tag in sorted(parts) if tag not in splits]
    attributes = _attributes(rows, root, glosses)
    if form.width:
        by_position = [root, *(names[place] for place in sorted(names, key=lambda place: int(str(place))))]
        attributes = {name: attributes[name] for name in by_position}
    return Analysis(form, attributes, list(_paradigms(rows, splits, root, form)), rows, strays)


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


def _meanings(
    keys: Mapping[Split, list[Hashable]], evidence: Mapping[Split, Features], form: Form
) -> dict[Hashable, Meaning]:
    # Outside positions, a value such as `-` stands for none.
    has_dashes = not form.filler
    later = {key for split, own in keys.items() for key, place in zip(own, split.places, strict=True) if place != "1"}
    heads: dict[Hashable, set[str]] = {}
    for split, own in keys.items():
        for key in own:
            heads.setdefault(key, set()).add(split.head)
    values = {split: dict(zip(keys[split], split.values, strict=True)) for split in evidence}
    unclaimed = {split: dict(features) for split, features in evidence.items()}

    def meaning_of(key: Hashable) -> Meaning:
        codes = {one: values[one].get(key, "") for one in evidence if one.head in heads[key]}
        said = {one: "" if has_dashes and is_dash(code) else code for one, code in codes.items()}
        observations = [Observation(one.head, code, unclaimed[one]) for one, code in said.items()]
        return meaning(observations, is_subclass=key not in later)

    # A feature that one attribute of a tag accounts for is no evidence about its others.
    meanings = {}
    for key in sorted(heads, key=lambda key: -meaning_of(key).worth):
        meanings[key] = meaning_of(key)
        claimed = [name for name in meanings[key].names if name != UPOS]
        for one, name in product([one for one in evidence if key in values[one]], claimed):
            if not (has_dashes and is_dash(values[one][key])):
                unclaimed[one].pop(name, None)
    return meanings


def _head_glosses(splits: Mapping[str, Split], universal: Mapping[str, Mapping[str, int]]) -> dict[str, str]:
    """The UPOS that a tenth of a head's tokens have."""
    counts: dict[str, Counter[str]] = {}
    for tag in splits.keys() & universal.keys():
        for text, n_tokens in universal[tag].items():
            counts.setdefault(splits[tag].head, Counter())[text.partition(" ")[0]] += n_tokens
    return {
        head: " or ".join(
            upos
            for upos in sorted(own, key=lambda upos: (-own[upos], upos))[:3]
            if own[upos] * 10 >= own.total() and upos != head
        )
        for head, own in counts.items()
    }


def _variants(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def _names(
    keys: Mapping[Split, list[Hashable]], meanings: Mapping[Hashable, Meaning], form: Form, root: str
) -> dict[Hashable, str]:
    """The attribute that most tags have gets a name first, and a namesake is told from it by its part of speech."""
    uses: dict[Hashable, list[tuple[str, str, str]]] = {}
    for split, own in keys.items():
        for key, place, value in zip(own, split.places, split.values, strict=True):
            uses.setdefault(key, []).append((split.head, place, value))
    names: dict[Hashable, str] = {}
    taken = {root}
    for key in sorted(uses, key=lambda key: -len(uses[key])):
        heads, places, values = (list(dict(Counter(column).most_common())) for column in zip(*uses[key], strict=True))
        known = list(meanings[key].names) if key in meanings else []
        if known == [UPOS]:
            known = [] if form.filler else ["Type"]
        stem = (
            str(key)
            if form.equals
            else ("-".join(known) if "[" not in "".join(known) else known[0]) or _plain_name(places, values)
        )
        is_own = stem.startswith(("Type", "Position")) and bool(form.filler) and not form.width
        qualified = f"{stem.replace('[', '-').replace(']', '')}-{heads[0]}" if heads[0].isalnum() else stem
        names[key] = (
            stem if stem not in taken and not is_own else next(one for one in _variants(qualified) if one not in taken)
        )
        taken.add(names[key])
    return names


def _plain_name(places: Sequence[str], values: Sequence[str]) -> str:
    """For an attribute of which nothing is known: its position, or else its commonest values."""
    if places[0].isdecimal():
        return "Type" if places == ["1"] else f"Position{int(places[0]) + 1}"
    name = "_".join([value for value in values if written(value) == value][:2]).upper()
    return name if 0 < len(name) <= _LONGEST_NAME else "Feature"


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


def _paradigms(rows: Sequence[Row], splits: Mapping[str, Split], root: str, form: Form) -> Iterator[Paradigm]:
    by_head: dict[str, list[Row]] = {}
    for row in rows:
        by_head.setdefault(row.head, []).append(row)
    whole = heads_without_subclasses(list(splits.values()))
    for head, own in by_head.items():
        condition = (Feature(root, (head,)),)
        if form.filler:
            yield from _positional_paradigms(condition, own, splits, whole)
            continue
        order = Precedence()
        for names in dict.fromkeys(tuple(row.values) for row in own):
            order.add(names)
        yield Paradigm(condition, own, list(order.in_order()))


def _positional_paradigms(
    condition: Condition, rows: list[Row], splits: Mapping[str, Split], whole: frozenset[str]
) -> Iterator[Paradigm]:
    """One for a head, unless its second code changes what a later position means. Then the head's own has only that
    code, and each group of codes that agree has one more."""
    layouts: dict[str, dict[int, str]] = {}
    for row in rows:
        split = splits[row.text]
        layouts.setdefault(subclass(split, whole), {}).update(zip(map(int, split.places), row.values, strict=True))
    groups: list[tuple[list[str], dict[int, str]]] = []
    for code, layout in sorted(layouts.items(), key=lambda item: -len(item[1])):
        if not (group := next((group for group in groups if _agree(group[1], layout)), None)):
            groups.append(group := ([], {}))
        group[0].append(code)
        group[1].update(layout)
    orders = [[layout.get(at) for at in range(1, max(layout, default=0) + 1)] for _, layout in groups]
    if len(groups) == 1:
        yield Paradigm(condition, rows, orders[0])
        return
    second = groups[0][1][1]
    yield Paradigm(condition, [row._replace(values=dict(list(row.values.items())[:1])) for row in rows], [second])
    for (codes, _), order in zip(groups, orders, strict=True):
        members = [row for row in rows if row.values.get(second) in codes]
        yield Paradigm((*condition, Feature(second, tuple(filter(None, codes)))), members, order)


def _agree(one: Mapping[int, str], other: Mapping[int, str]) -> bool:
    pairs = {*one.items(), *other.items()}
    return len(pairs) == len({position for position, _ in pairs}) == len({name for _, name in pairs})
