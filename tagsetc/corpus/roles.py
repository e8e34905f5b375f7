"""Chooses which field of a file has the tag, and in which notation, by what fits the tagset."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tagsetc.corpus.batch import UNTAGGED, Batch
from tagsetc.corpus.reader import ReadOptions
from tagsetc.errors import ReadError
from tagsetc.model.notation import Notation
from tagsetc.model.tagset import Tagset
from tagsetc.wording import did_you_mean, listing

_SAMPLE = 400


class ColumnError(ReadError):
    """Only the user can say which field is meant."""


@dataclass(frozen=True)
class Roles:
    """Which field has what; one that the file lacks is ''. `twins` has each other field with the same tags,
    with its notation. `fit` is the share of the first tags that are legal, or 1 if there are none."""

    word: str
    tag: str
    lemma: str = ""
    notation: str = ""
    twins: tuple[tuple[str, str], ...] = ()
    fit: float = 1.0


def field_named(batch: Batch, wanted: str) -> str:
    """The field that a user means by a name in any letter case, by a number, or by several joined with `+`."""
    names = batch.fields.names
    if wanted in names:
        return wanted
    if "+" in wanted:
        return "+".join(field_named(batch, part) for part in wanted.split("+"))
    if wanted.isdecimal() and int(wanted) > 0 and batch.has_numbered_fields:
        if int(wanted) <= len(names):
            return names[int(wanted) - 1]
        if not batch.fields.is_named or batch.fields.format in ("frog", "plk"):
            return wanted
    found = next((name for name in names if name.lower() == wanted.lower().lstrip("@")), None)
    if found is None and batch.has_numbered_fields:
        raise ColumnError(batch.file, 0, f"there is no column '{wanted}'; {did_you_mean(wanted, names)}")
    return found or wanted.lstrip("@")


def field_for(batch: Batch, notation: Notation, usual: str) -> str:
    """Where tags in `notation` belong, in a file that has some other tagset's in the field `usual`."""
    if "UPOS+FEATS" in batch.fields.tags and notation.spans_fields:
        return "UPOS+FEATS"
    return "XPOS" if usual == "UPOS+FEATS" and "XPOS" in batch.fields.names else usual


def sample_of(batch: Batch, name: str) -> dict[str, int]:
    """How often each tag occurs in a field, among tokens spread over the batch."""
    rows = np.arange(0, len(batch), len(batch) // _SAMPLE) if len(batch) > 2 * _SAMPLE else None
    return {text: count for text, count in batch.column(name, rows).counts().items() if text not in UNTAGGED}


def n_legal(sample: Mapping[str, int], notation: Notation) -> int:
    return sum(count for text, count in sample.items() if notation.read_set(text))


def choose_roles(batch: Batch, tagset: Tagset | None, options: ReadOptions) -> Roles:
    """Without a tagset, the tag is in the first of the format's usual fields that is filled."""
    ranks = {field_named(batch, options.column): 0} if options.column else dict(batch.fields.tags)
    if tagset is None:
        single = [name for name in ranks if "+" not in name or options.column or name == "UPOS+FEATS"]
        return _completed(
            batch,
            Roles("", next((name for name in single if sample_of(batch, name)), "".join(single[:1]))),
            options,
        )
    notations = [tagset.notation(options.notation)] if options.notation else tagset.corpus_notations
    has_pairs = any("+" in name for name in ranks)
    candidates = [
        (name, notation)
        for name in ranks
        for notation in notations
        if options.column or notation.spans_fields == ("+" in name) or (not has_pairs and "+" not in name)
    ]
    return _completed(batch, _best_fit(batch, candidates, ranks), options)


def _best_fit(batch: Batch, candidates: list[tuple[str, Notation]], ranks: Mapping[str, int]) -> Roles:
    if not candidates:
        return Roles("", "")
    samples: dict[str, dict[str, int]] = {}
    fits: dict[str, tuple[int, Notation]] = {}
    for name, notation in candidates:
        leader = next(iter(fits), name)
        if name not in samples:
            # A field that the format prefers, and that mostly fits, has no rival.
            if ranks[name] > ranks[leader] and fits[leader][0] * 4 > 3 * min(len(batch), 2 * _SAMPLE):
                break
            samples[name] = sample_of(batch, name)
        if name in fits and fits[name][0] == sum(samples[name].values()):
            continue
        if (fit := n_legal(samples[name], notation)) > fits.get(name, (-1,))[0]:
            fits[name] = fit, notation
    best = max(fit for fit, _ in fits.values())
    # A few words that happen to be tags, as punctuation marks can be, do not make a field the tag field.
    is_clear = best * 3 > min(len(batch), _SAMPLE)
    contenders = [
        name
        for name, (fit, _) in fits.items()
        if fit * 4 >= best * 3 * is_clear
        and (samples[name] or not any(samples.values()) or ranks[name] == min(ranks.values()))
    ]
    name, *rivals = [name for name in contenders if ranks[name] == min(map(ranks.__getitem__, contenders))]
    twins = tuple((rival, fits[rival][1].name) for rival in rivals if is_clear)
    for rival, _ in twins:
        _require_agreement(batch, (name, fits[name][1]), (rival, fits[rival][1]))
    total = sum(samples[name].values())
    return Roles("", name, "", fits[name][1].name, twins, fits[name][0] / total if total else 1.0)


def _require_agreement(batch: Batch, *fields: tuple[str, Notation]) -> None:
    rows = np.arange(min(len(batch), _SAMPLE))
    first, second = (batch.column(name, rows).map(notation.read_set).tolist() for name, notation in fields)
    n_different = sum(bool(one and other and one != other) for one, other in zip(first, second, strict=True))
    if n_different * 10 > len(rows) or (n_different and fields[0][1] is fields[1][1]):
        both = listing(name for name, _ in fields)
        raise ColumnError(
            batch.file, 0, f"the columns {both} both have tags of this tagset; choose one with --column"
        )


def _completed(batch: Batch, roles: Roles, options: ReadOptions) -> Roles:
    fields = batch.fields
    word, lemma = (
        field_named(batch, options.word_column) if options.word_column else fields.word,
        fields.lemma,
    )
    if not fields.is_named:
        others = [name for name in fields.names if name != roles.tag]
        word = others[0] if word == roles.tag and others else word
        lemma = _lemma_field(batch, word, [name for name in others if name != word][:4])
    return Roles(word, roles.tag, lemma, roles.notation, roles.twins, roles.fit)


def _lemma_field(batch: Batch, word: str, names: list[str]) -> str:
    """A column without a name holds lemmas if a good part of it is the words themselves."""
    rows = np.arange(min(len(batch), 100))
    for name in names:
        words, texts = (batch.column(field, rows).map(str.lower).tolist() for field in (word, name))
        if sum(map(str.__eq__, words, texts)) * 10 > len(rows) * 3:
            return name
    return ""
