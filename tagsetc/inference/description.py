"""How many bits a list of tags takes in a notation. The notation that fits gives the shortest description.

The tags are sent as a tree, so what two tags start with is paid once. Each further symbol costs what the symbols
before it in the same context make likely (Witten and Bell 1991), and a symbol that is new is spelt out.
"""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from math import log2
from unicodedata import category

from tagsetc.inference.splitting import Split, parts_of, split_all
from tagsetc.model.reading import Form

_CHARACTER_BITS = 7
_END = ""
# What it takes to set a tag aside, beyond spelling it.
_STRAY_BITS = 8
# A mark within a name or a code is a surprise however often it comes.
_MARK_BITS = 4
# Capitals mostly spell a name, as in NNS. As codes they are a surprise, until there have been so many.
_CAPITAL_BITS, _N_SURPRISING_CAPITALS = 1.5, 64


class _Code:
    """Contexts are given from the most general to the most particular."""

    def __init__(self) -> None:
        self.counts: dict[Hashable, dict[str, int]] = {}
        self.totals = Counter[Hashable]()

    def bits(self, symbol: str, contexts: Sequence[Hashable], new_bits: float) -> float:
        chance = 2 ** -min(new_bits, 500)
        for context in contexts:
            if seen := self.counts.get(context):
                chance = (seen.get(symbol, 0) + len(seen) * chance) / (self.totals[context] + len(seen))
        return -log2(chance)

    def count(self, symbol: str, contexts: Sequence[Hashable], times: int = 1) -> None:
        for context in contexts:
            seen = self.counts.setdefault(context, {})
            seen[symbol] = seen.get(symbol, 0) + times
            self.totals[context] += times
            if not seen[symbol]:
                del seen[symbol]

    def send(self, symbol: str, contexts: Sequence[Hashable], new_bits: float) -> float:
        bits = self.bits(symbol, contexts, new_bits)
        self.count(symbol, contexts)
        return bits


class _Description:
    def __init__(self) -> None:
        self.code, self.sent = _Code(), set[Hashable]()
        self.n_capitals = 0

    def _is_new(self, *path: Hashable) -> bool:
        is_new = path not in self.sent
        self.sent.add(path)
        return is_new

    def spelling(self, kind: str, text: str) -> float:
        return sum(
            self.code.send(text[at : at + 1], ["character", ("after", text[at - 1 : at])], _CHARACTER_BITS)
            + _mark_bits(text[at : at + 1])
            for at in range(len(text) + 1)
            if self._is_new(kind, text[:at], text[at : at + 1])
        )

    def positions(self, tag: str, filler: str) -> float:
        return sum(
            self.code.send(tag[at : at + 1], _slot(tag, at), _CHARACTER_BITS) + self._code_bits(tag, at, filler)
            for at in range(len(tag) + 1)
            if self._is_new("position", tag[:at], tag[at : at + 1])
        )

    def _code_bits(self, tag: str, at: int, filler: str) -> float:
        code = tag[at : at + 1]
        if at and code.isupper():
            self.n_capitals += 1
            return _CAPITAL_BITS if self.n_capitals <= _N_SURPRISING_CAPITALS else 0
        return 0 if code == filler else _mark_bits(code)

    def values(self, split: Split) -> float:
        bits = self.spelling("tag", split.head)
        symbols = [_END, *map("\n".join, zip(split.places, split.values, strict=True)), _END]
        for at in range(1, len(symbols)):
            if self._is_new(split.head, *symbols[: at + 1]):
                texts = dict.fromkeys(filter(None, symbols[at].split("\n")))
                new_bits = sum(
                    self.spelling("value", text) for text in texts if not text.isdecimal() or text in split.values
                )
                contexts = ["value", ("value", symbols[at - 1]), (split.head, symbols[at - 1])]
                bits += self.code.send(symbols[at], contexts, new_bits + 1)
        return bits

    def composite(self, alternatives: Sequence[Sequence[str]], part_bits: float) -> float:
        bits = 0.0
        for parts in alternatives:
            symbols = [_END, *parts, _END]
            for at in range(1, len(symbols)):
                if len(alternatives) > 1 or self._is_new("parts", *symbols[: at + 1]):
                    contexts = ["part", ("part", symbols[at - 1] if len(parts) > 1 else at)]
                    bits += self.code.send(symbols[at], contexts, part_bits)
        return bits


def _mark_bits(character: str) -> float:
    return _MARK_BITS if character and not character.isalnum() else 0


def _slot(tag: str, at: int) -> list[Hashable]:
    return ["character", ("position", at), (tag[0], at)] if at else ["character", ("position", at)]


def regular_tags(counts: Mapping[str, int], form: Form) -> dict[str, Split]:
    """The tags that follow a notation. Among positions, one that is shorter spelt out than told from the others
    is a word such as `PERIOD`, which only happens to start like a tag."""
    splits = split_all(counts, form)
    if not form.filler:
        return splits
    code, slots = _Code(), {tag: [(tag[at], _slot(tag, at)) for at in range(1, len(tag))] for tag in splits}
    for symbol, contexts in (slot for own in slots.values() for slot in own):
        code.count(symbol, contexts)
    # A position mostly has one kind of character, such as small letters.
    kinds = Counter((at, kind) for tag in splits for at in range(1, len(tag)) for kind in (None, category(tag[at])))
    heads = Counter(tag[0] for tag in splits)
    # Only a tag with a rare code can be that dear.
    for tag in [tag for tag, own in slots.items() if any(code.counts[where[-1]][symbol] < 4 for symbol, where in own)]:
        for symbol, contexts in slots[tag]:
            code.count(symbol, contexts, -1)
        bits = [
            code.bits(*slot, _CHARACTER_BITS) + log2(kinds[at, None] / kinds[at, category(tag[at])])
            for at, slot in enumerate(slots[tag], 1)
        ]
        # Beside other tags of its part of speech, one new code is only a rare value.
        most = _STRAY_BITS if heads[tag[0]] > 1 else _STRAY_BITS + 1
        if sum(min(one - _CHARACTER_BITS, most) for one in bits) > _STRAY_BITS:
            del splits[tag]
            continue
        for symbol, contexts in slots[tag]:
            code.count(symbol, contexts)
    return splits


def part_counts(counts: Mapping[str, int], form: Form) -> Counter[str]:
    if not (form.sequence or form.either or form.ditto):
        return Counter(counts)
    found = Counter[str]()
    for text, count in counts.items():
        for part in (part for parts in parts_of(text, form) for part in parts):
            found[part] += count
    return found


def description_bits(counts: Mapping[str, int], form: Form) -> float:
    parts, description = part_counts(counts, form), _Description()
    splits, bits = regular_tags(parts, form), 0.0
    for tag in parts:
        bits += description.code.send(str(tag in splits), ["is regular"], 1) if form.opener else 0
        if tag not in splits or not form.opener:
            bits += description.spelling("tag", tag)
        else:
            bits += description.positions(tag, form.filler) if form.filler else description.values(splits[tag])
    for text in (text for text in counts if text not in parts):
        bits += description.composite(parts_of(text, form), log2(len(parts) + 1))
    # A part is a tag, so it is a surprise if it never stands alone.
    return bits + sum(part not in counts for part in parts)
