"""Chooses which field of a file has the tag, and in which notation, by what fits the tagset."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np

from tagsetc.corpus.batch import UNTAGGED, Batch
from tagsetc.corpus.reader import ReadOptions
from tagsetc.errors import ReadError
from tagsetc.model.notation import Notation
from tagsetc.model.tagset import Tagset
from tagsetc.wording import did_you_mean, listing

NO_TAGS = "this is text without tags; if it has tags, name its format with --format"
_SAMPLE = 400


class ColumnError(ReadError):
    """Only the user can say which field is meant."""


@dataclass(frozen=True)
class Roles:
    """Which field has what; one that the file lacks is ''. `twins` has each other field with the same tags,
    with its notation. `fit` is the share of the first tags that are legal, or 1 if there are none.
    `rivals` are the other fields of a table that have many tags of the tagset, and are not read."""

    word: str
    tag: str
    lemma: str = ""
    notation: str = ""
    twins: tuple[tuple[str, str], ...] = ()
    fit: float = 1.0
    rivals: tuple[str, ...] = ()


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


class _Fit(NamedTuple):
    name: str
    notation: Notation
    n_legal: int
    n_filled: int


def _fits(batch: Batch, candidates: list[tuple[str, Notation]], ranks: Mapping[str, int]) -> list[_Fit]:
    """Each field with the notation that fits it best."""
    fits: list[_Fit] = []
    for name, own in groupby(candidates, itemgetter(0)):
        # A field that the format prefers, and that mostly fits, has no rival.
        is_settled = fits and ranks[name] > ranks[fits[0].name] and not batch.fields.is_table
        if is_settled and fits[0].n_legal * 4 > 3 * min(len(batch), 2 * _SAMPLE):
            break
        sample, options = sample_of(batch, name), []
        for _, notation in own:
            options.append(_Fit(name, notation, n_legal(sample, notation), sum(sample.values())))
            if options[-1].n_legal == options[-1].n_filled:
                break
        fits.append(max(options, key=attrgetter("n_legal")))
    return fits


def _best_fit(batch: Batch, candidates: list[tuple[str, Notation]], ranks: Mapping[str, int]) -> Roles:
    if not (fits := _fits(batch, candidates, ranks)):
        return Roles("", "")
    best = max(fits, key=attrgetter("n_legal"))
    # A few words that happen to be tags, as punctuation marks can be, do not make a field the tag field.
    if best.n_legal * 3 <= min(len(batch), _SAMPLE):
        usual = [fit for fit in fits if ranks[fit.name] == ranks[fits[0].name]]
        chosen, twins = max(usual, key=lambda fit: (fit.n_legal, fit.n_filled > 0)), []
    else:
        near = [fit for fit in fits if fit.n_legal * 4 >= best.n_legal * 3 or _is_as_good(fit, best)]
        chosen, *twins = _alike(batch, [fit for fit in near if ranks[fit.name] == ranks[near[0].name]])
    share = chosen.n_legal / chosen.n_filled if chosen.n_filled else 1.0
    rivals = [fit for fit in fits if fit not in (chosen, *twins) and fit.n_legal * 2 > fit.n_filled]
    return Roles(
        "",
        chosen.name,
        notation=chosen.notation.name,
        twins=tuple((fit.name, fit.notation.name) for fit in twins),
        fit=share,
        rivals=tuple(fit.name for fit in rivals if batch.fields.is_table and fit.name != batch.fields.word),
    )


def _is_as_good(fit: _Fit, best: _Fit) -> bool:
    """A few mistakes must not make a field lose, or they would never be seen."""
    return fit.n_legal >= 0.97 * best.n_legal - 2 and fit.n_legal * 2 > best.n_legal


def _alike(batch: Batch, fits: list[_Fit]) -> list[_Fit]:
    """The fields that have the same tags as the one that fits best. Other tags that fit as well are a tie."""
    if len(fits) == 1:
        return fits
    rows, best, alike = np.arange(min(len(batch), _SAMPLE)), max(fits, key=attrgetter("n_legal")), []
    tags = {fit: batch.column(fit.name, rows).map(fit.notation.read_set).tolist() for fit in fits}
    for fit in fits:
        n_different = sum(
            bool(one and other and one != other) for one, other in zip(tags[fit], tags[best], strict=True)
        )
        if n_different * 10 <= len(rows) * (fit.notation is not best.notation):
            alike.append(fit)
        elif _is_as_good(fit, best):
            both = listing(other.name for other in fits if other in (fit, best))
            raise ColumnError(
                batch.file, 0, f"the columns {both} both have tags of this tagset; choose one with --column"
            )
    return alike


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
    if fields.is_table and not options.word_column:
        _require_words(batch, fields.word)
    return replace(roles, word=word, lemma=lemma)


def _require_words(batch: Batch, name: str) -> None:
    texts = batch.column(name, np.arange(min(len(batch), 100))).tolist()
    if sum(text.count(" ") > 1 for text in texts) * 2 > len(texts):
        reason = (
            f"the column {name} has sentences, not words; save them alone, as plain text, or name the --word-column"
        )
        raise ColumnError(batch.file, int(batch.lines[0]), reason)


def _lemma_field(batch: Batch, word: str, names: list[str]) -> str:
    """A column without a name holds lemmas if a good part of it is the words themselves."""
    rows = np.arange(min(len(batch), 100))
    for name in names:
        words, texts = (batch.column(field, rows).map(str.lower).tolist() for field in (word, name))
        if sum(map(str.__eq__, words, texts)) * 10 > len(rows) * 3:
            return name
    return ""
