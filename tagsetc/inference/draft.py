"""Writes the draft: partitions, rules where the tags are regular, and tables for the rest."""

import textwrap
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from tagsetc import limits
from tagsetc.compiler.driver import compile_source
from tagsetc.errors import InputError, LimitError, SpecError
from tagsetc.inference import regularities
from tagsetc.inference.grouping import group_values
from tagsetc.inference.regularities import Features
from tagsetc.inference.splitting import Split, notation_statement, recognise, split
from tagsetc.model.attributes import Feature, formal
from tagsetc.model.diagram import step_budget
from tagsetc.model.reading import Form
from tagsetc.model.tagset import Tagset
from tagsetc.syntax.builder import quote, written
from tagsetc.syntax.formatter import format_source
from tagsetc.syntax.lines import make_source
from tagsetc.wording import counted

RARE = 2
MOST_TAGS = 20_000
_MOST_SURPLUS = 3000


@dataclass(frozen=True)
class _Analysis:
    form: Form
    root: str
    values: dict[str, list[str]]
    tags: dict[str, list[Features]]
    # By head: its attributes in order, with None for a position that it leaves empty.
    orders: dict[str, list[str | None]]

    def attributes(self, head: str) -> list[str]:
        return [name for name in self.orders[head] if name and any(name in tag for tag in self.tags[head])]


def draft_spec(counts: Mapping[str, int], examples: Mapping[str, str] | None = None, origin: str = "") -> str:
    """The text of a spec whose inventory is exactly the tags in `counts`.

    `examples` has a word for each tag; without it the counts mean nothing, and no tag is marked as rare.
    """
    tags = sorted({unicodedata.normalize("NFC", tag) for tag in counts})
    if not tags:
        raise InputError("there are no tags to draft a spec from")
    if len(tags) > MOST_TAGS:
        raise LimitError(f"{len(tags):,} different tags are past the limit of {MOST_TAGS:,}; is this the tag column?")
    analysis = _analyse(tags, recognise(tags), counts)
    head = [
        f"## Drafted from the {counted(len(tags), 'tag')} attested in {origin or 'a list'}. It allows exactly those.",
        "## Name the attributes, add the tags that are possible but did not occur, and remove mistakes.",
        '[tagset] "Draft"\n',
        *_partitions(analysis),
        "",
        notation_statement(analysis.form),
        *_orders(analysis),
    ]
    loose = _compiled([*head, *(line for name in analysis.tags for line in _declarations(analysis, name))])
    body = [
        line
        for name in analysis.tags
        if analysis.attributes(name)
        for line in ["", *_declarations(analysis, name), *_narrowing(analysis, name, loose)]
    ]
    text = format_source(make_source("draft", "\n".join([*head, *body, *_rare(counts, examples)])))
    drafted = _compiled([text], is_final=True)
    assert sorted(map(drafted.spell, drafted.tags())) == tags
    return text


def _compiled(lines: Sequence[str], *, is_final: bool = False) -> Tagset:
    compilation = compile_source(make_source("draft", "\n".join(lines)))
    if is_final or compilation.tagset is None:
        try:
            return compilation.checked()
        except SpecError as error:
            raise InputError(f"these tags give no valid spec: {error.diagnostics[0].message}") from None
    return compilation.tagset


def _analyse(tags: Sequence[str], form: Form, counts: Mapping[str, int]) -> _Analysis:
    splits = {tag: split(tag, form) for tag in tags}
    keys = group_values(list(splits.values()), form)
    if form.equals:
        for tag in _out_of_order(splits):
            splits[tag], form = Split(tag), form._replace(bare=True)
            keys[splits[tag]] = []
    frequencies: dict[Hashable, Counter[str]] = {}
    for tag, parts in splits.items():
        for key, value in zip(keys[parts], parts.values, strict=True):
            frequencies.setdefault(key, Counter())[value] += counts.get(tag, 1)
    if len(frequencies) >= limits.VARIABLES:
        raise LimitError(
            f"these tags need more than the limit of {limits.VARIABLES} attributes; is this the tag column?"
        )
    names = _names(frequencies, form)
    root = next(name for name in ("POS", "HEAD", "POS-1") if name not in names.values())
    values = {root: list(dict.fromkeys(parts.head for parts in splits.values()))}
    by_head = {head: [parts for parts in splits.values() if parts.head == head] for head in values[root]}
    orders = {
        head: _order([(parts, [names[key] for key in keys[parts]]) for parts in group], form)
        for head, group in by_head.items()
    }
    by_name = {names[key]: seen for key, seen in frequencies.items()}
    for name in (name for order in orders.values() for name in order if name):
        values.setdefault(name, sorted(by_name[name]))
    features: dict[str, list[Features]] = {
        head: [{names[key]: value for key, value in zip(keys[parts], parts.values, strict=True)} for parts in group]
        for head, group in by_head.items()
    }
    return _Analysis(form, root, values, features, orders)


def _sorted(rows: Sequence[Sequence[str]]) -> list[str]:
    sorter = TopologicalSorter({name: [] for row in rows for name in row})
    for first, second in (pair for row in rows for pair in pairwise(row)):
        sorter.add(second, first)
    return list(sorter.static_order())


def _out_of_order(splits: Mapping[str, Split]) -> Iterator[str]:
    accepted: dict[str, dict[tuple[str, ...], None]] = {}
    for tag, parts in list(splits.items()):
        rows = accepted.setdefault(parts.head, {})
        try:
            if parts.names not in rows:
                _sorted([*rows, parts.names])
            rows[parts.names] = None
        except CycleError:
            yield tag


def _order(group: Sequence[tuple[Split, list[str]]], form: Form) -> list[str | None]:
    if not form.filler:
        return list(_sorted([names for _, names in group]))
    at = {int(position): name for parts, names in group for position, name in zip(parts.names, names, strict=True)}
    return [at.get(position) for position in range(1, max(form.width, max(at, default=0) + 1))]


def _names(frequencies: Mapping[Hashable, Counter[str]], form: Form) -> dict[Hashable, str]:
    """An attribute without a written name is called after its commonest values."""
    names: dict[Hashable, str] = {}
    for key, seen in frequencies.items():
        stem = "_".join(value for value, _ in seen.most_common(3 if form.filler else 2)).upper()
        if form.equals or form.width:
            stem = str(key) if form.equals else f"POSITION-{int(str(key)) + 1}"
        elif written(stem) != stem or len(stem) > 24:
            stem = "FEATURE"
        options = (stem, *(f"{stem}-{number}" for number in range(2, len(frequencies) + 2)))
        names[key] = next(name for name in options if name not in names.values())
    return names


def _wrapped(statement: str) -> str:
    # A line may break after a comma, but not inside quotes, so the breaks are marked first.
    lines = textwrap.wrap(
        statement.replace(" ", "\x00").replace("\x01", " "),
        100,
        break_long_words=False,
        break_on_hyphens=False,
        expand_tabs=False,
        replace_whitespace=False,
    )
    return "\n".join(lines).replace("\x00", " ")


def _commas(names: Sequence[str]) -> str:
    return ",\x01".join(names)


def _partitions(analysis: _Analysis) -> Iterator[str]:
    for name, values in analysis.values.items():
        yield _wrapped(f"[P] {written(name)} = {_commas([written(value) for value in values])}.")


def _orders(analysis: _Analysis) -> Iterator[str]:
    orders: dict[tuple[str, ...], list[str | None]] = {
        (head,): order for head, order in analysis.orders.items() if order
    }
    if analysis.form.width:
        orders = {(): [next(filter(None, column), None) for column in zip(*orders.values(), strict=True)]}
    for head, order in orders.items():
        if analysis.form.filler or order != [name for name in analysis.values if name in order]:
            condition = formal([Feature(analysis.root, head)] if head else [])
            yield _wrapped(f"[order] {condition} ⇒ <{_commas([written(name) if name else '-' for name in order])}>")


def _declarations(analysis: _Analysis, head: str) -> Iterator[str]:
    own, tags = Feature(analysis.root, (head,)), analysis.tags[head]
    for condition, given in regularities.declarations(tags, analysis.attributes(head)).items():
        yield _wrapped(
            f"[D] {formal([own, *condition])} ⇒ <{_commas([written(name) + '?' * free for name, free in given])}>"
        )


@step_budget()
def _narrowing(analysis: _Analysis, head: str, loose: Tagset) -> list[str]:
    """The rules that take the declared tags of `head` down to the attested ones, or else a table."""
    own, tags, attributes = Feature(analysis.root, (head,)), analysis.tags[head], analysis.attributes(head)
    space = loose.space
    used = {
        name: [value for value in analysis.values[name] if any(tag.get(name) == value for tag in tags)]
        for name in attributes
    }
    declared = space.all_of([loose.declared, space.holds(own), *map(space.only, used, used.values())])
    rows = regularities.merged_rows(tags, attributes)
    if declared.size <= len(tags) + _MOST_SURPLUS:
        attested = {frozenset(tag.items()) for tag in tags}
        surplus = [dict(tag[1:]) for tag in declared if frozenset(tag[1:]) not in attested]
        found = regularities.implications(tags, surplus, attributes, most=max(2, len(rows) * 2 // 3))
        if found is not None:
            return [
                *(
                    _wrapped(
                        f"[P] {formal([own])} ⇒ {written(name)} = {_commas([written(value) for value in values])}."
                    )
                    for name, values in used.items()
                    if values != analysis.values[name]
                ),
                *(f"[I] {formal([own, *condition])} ⇒ {formal([consequence])}" for condition, consequence in found),
            ]
    cells = sorted([sorted(cell) for cell in row] for row in rows)
    lines = [" ".join("|".join(written(value) if value else "-" for value in cell) for cell in row) for row in cells]
    return [f"[table] {formal([own])}", " ".join(map(written, attributes)), *lines]


def _rare(counts: Mapping[str, int], examples: Mapping[str, str] | None) -> Iterator[str]:
    rare = sorted((count, tag) for tag, count in counts.items() if count <= RARE) if examples else []
    if rare:
        yield "\n# Review these rare tags: each is as likely to be a slip as a real tag.\n"
    for count, tag in rare:
        example = f" examples: {quote(examples[tag])}" if examples and examples.get(tag) else ""
        yield f"[T] {quote(tag)}{example}  # rare: {counted(count, 'token')}"
