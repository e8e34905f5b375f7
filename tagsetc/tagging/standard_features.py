"""The features of the default tagger: what words look like, and what the sources say about them and their
neighbours."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from tagsetc.corpus.columns import Column, Indices
from tagsetc.tagging.analyses import parts_of
from tagsetc.tagging.crf.features import Stream, columns_of, flag, token_stream
from tagsetc.tagging.crf.hashing import Keys, key_of, mixed
from tagsetc.tagging.evidence import MEMBER, Evidence
from tagsetc.tagging.text import Text

_MOST_KEYS = 20
_WHOLE, _HEADS, _FIRST = range(3)
_EDGE = np.uint64(1)
_CONFIDENCES = (0.6, 0.85, 0.97)


def streams_of(text: Text, evidence: Sequence[Evidence]) -> list[Stream]:
    """The first stream has what only a known word has."""
    own, combined = [_spelling(text)], list(_combinations(text))
    streams = list(_neighbours(text))
    decisions = []
    for one in evidence:
        codes, keys = _compact(one.column)
        streams.append(Stream(one.name, codes, keys))
        if one.role in ("tag", "class"):
            streams += [Stream(one.name, codes, keys[:, : 1 + (one.role == "tag")], offset) for offset in (-1, 1)]
        if one.role == "tag":
            decisions.append(keys[codes, _WHOLE])
            combined += _tag_combinations(text, one, decisions[-1], keys[codes, _HEADS])
        if one.detail is not None:
            of_type = np.zeros(len(text.types), np.int64)
            of_type[text.codes] = codes
            details = [one.detail, *(mixed(one.detail, keys[of_type, kind]) for kind in (_HEADS, _FIRST))]
            own.append(np.stack([mixed(f"{one.name} {number}", detail) for number, detail in enumerate(details)], 1))
            if one.role == "class":
                combined.append(mixed(f"{one.name} at the start", details[1][text.codes]) * text.is_first)
    if decisions[1:]:
        combined.append(mixed("all decisions", *decisions))
    identity = Stream("identity", text.codes, columns_of(word=text.types.keys, lower=text.types.lower.keys))
    return [identity, Stream("spelling", text.codes, np.hstack(own)), *streams, token_stream("combined", *combined)]


def brief_streams(text: Text, evidence: Sequence[Evidence]) -> list[Stream]:
    """For the tagger of a source corpus. That is large, and the model that asks it reads the lexicons' hints itself."""
    return streams_of(text, [one for one in evidence if one.role == "class"])


def _spelling(text: Text) -> Keys:
    types, lower, capitals = text.types, text.types.lower, text.types.is_capitalised
    suffixes = [lower.suffix(length) for length in range(1, 6)]
    prefixes = [lower.prefix(length) for length in range(1, 4)]
    keys = columns_of(
        bias=flag(0 * capitals),
        shape=types.shapes,
        category=flag(types.categories[types.starts]),
        length=mixed(types.shapes, np.minimum(types.lengths, 8)),
        **{f"suffix{index}": suffix for index, suffix in enumerate(suffixes)},
        **{f"prefix{index}": prefix for index, prefix in enumerate(prefixes)},
        **{f"cased{index}": mixed(suffix, capitals) for index, suffix in enumerate(suffixes[:3])},
        **{f"ends{index}": mixed(prefixes[1], suffix) for index, suffix in enumerate(suffixes[:2])},
    )
    return np.hstack([keys, np.stack([lower.inner(back, 2) for back in range(1, 9)], 1)])


def _neighbours(text: Text) -> Iterator[Stream]:
    types, lower = text.types, text.types.lower
    near = columns_of(word=lower.keys, suffix=lower.suffix(2), shape=types.shapes)
    far = columns_of(word=lower.keys, capital=flag(types.is_capitalised))
    yield from (Stream("near", text.codes, near, offset) for offset in (-1, 1))
    yield from (Stream("far", text.codes, far, offset) for offset in (-2, 2))


def _combinations(text: Text) -> Iterator[Keys]:
    types, codes = text.types, text.codes
    word, initial = types.lower.keys[codes], types.kinds[types.starts][codes]
    before, after = (text.shifted(word, offset, _EDGE) for offset in (-1, 1))
    yield mixed("shapes", types.shapes[codes], *(text.shifted(initial, offset, _EDGE) for offset in (-1, 1)))
    before = mixed("before", before)
    yield from (mixed(before, own) for own in (word, types.lower.suffix(2)[codes] + _EDGE, initial))
    yield mixed("after", after, word)


def _tag_combinations(text: Text, evidence: Evidence, whole: Keys, head: Keys) -> Iterator[Keys]:
    name, lower = evidence.name, text.types.lower
    yield mixed(f"{name} word", whole, lower.keys[text.codes])
    yield mixed(f"{name} suffix", head, lower.suffix(2)[text.codes])
    yield from (mixed(f"{name} {side}", whole, text.shifted(head, side, _EDGE)) for side in (-1, 1))
    if evidence.confidence is not None:
        yield mixed(f"{name} confidence", whole, np.digitize(evidence.confidence, _CONFIDENCES))


@lru_cache(maxsize=100_000)
def _value_keys(value: str) -> bytes:
    """Keys for a value: the whole, its members' heads, its first member, and then its members and their parts."""
    members = value.split(MEMBER)
    parts = list(map(parts_of, members))
    names = [
        f"whole {value}",
        f"heads {MEMBER.join(sorted({own[0] for own in parts}))}",
        f"first {members[0]}",
    ]
    if value:
        names += [f"member {member}" for member in members if members[1:]]
        names += dict.fromkeys(f"part {own[0]} {part}" for own in parts for part in own)
    return np.array([*map(key_of, names), *[0] * _MOST_KEYS][:_MOST_KEYS], np.uint64).tobytes()


def _compact(column: Column[str]) -> tuple[Indices, Keys]:
    """Codes for only the values that occur, and the keys of each."""
    is_used = np.bincount(column.codes, minlength=len(column.values)) > 0
    keys = b"".join([_value_keys(column.values[code]) for code in np.flatnonzero(is_used).tolist()])
    return (np.cumsum(is_used) - 1)[column.codes], np.frombuffer(keys, np.uint64).reshape(-1, _MOST_KEYS)
