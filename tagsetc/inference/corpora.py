"""Drafts a spec from files."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from tagsetc.common import limits, progress
from tagsetc.common.errors import InputError, LimitError
from tagsetc.common.paths import Paths, several
from tagsetc.common.wording import counted, listing, printable
from tagsetc.compiler.driver import load
from tagsetc.compiler.notations import PLAIN
from tagsetc.corpus.counting import TagCounts, count_corpus
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.inference.analysis import MOST_STRAYS, Analysis, analyse
from tagsetc.inference.draft import Drafter
from tagsetc.inference.notations import find_notation, notation_text
from tagsetc.inference.rules import DraftRules
from tagsetc.model.reading import Form
from tagsetc.model.tagset import Tagset

MOST_TAGS = 20_000


@dataclass(frozen=True)
class Draft:
    """The text of a spec, how many tags it was drafted from, and which columns those were taken from.
    `findings` says in words what notation and attributes were found."""

    text: str
    n_tags: int
    columns: tuple[str, ...]
    findings: tuple[str, ...] = ()


def infer(paths: Paths, options: ReadOptions | None = None, *, general: bool = False) -> Draft:
    """Draft a spec from some corpora, or from some lists with a tag on each line.

    It has exactly their simple tags, unless `general` leaves out what narrows its rules to those. `options.notation`
    overrides the notation that is found; it is written as in a spec, such as `positions` or `head:value:value`.
    """
    paths, options = several(paths), options or ReadOptions()
    found = count_corpus(paths, None, replace(options, notation=""))
    origin = printable(listing((Path(path).name for path in paths), most=3))
    return draft_spec(found, origin, options.notation, general=general)


def draft_spec(found: TagCounts, origin: str = "a list", notation: str = "", *, general: bool = False) -> Draft:
    found = _composed(found)
    if not found.counts:
        raise InputError("there are no tags to draft a spec from")
    if len(found.counts) > MOST_TAGS:
        raise LimitError(
            f"{len(found.counts):,} different tags are past the limit of {MOST_TAGS:,}; is this the tag column?"
        )
    progress.report("Drafting")
    form = find_notation(found.counts, notation)
    base = None if notation else _universal_base(found.counts, form)
    if base:
        misfits = [tag for tag in found.counts if not _is_as_ud_writes(tag, base)]
        analysis = analyse(found, form, base.space.root.name, misfits, base.space.root.values)
    else:
        analysis = analyse(found, form)
    if not analysis.rows or len(analysis.attributes) > limits.VARIABLES // 2 or len(analysis.strays) > MOST_STRAYS:
        if notation:
            raise InputError(f"these tags do not follow the notation {notation_text(form)}")
        analysis, base = analyse(found, PLAIN), None
    text = Drafter(DraftRules(analysis, base)).text(origin, is_general=general)
    findings = list(_findings(analysis, base))
    if found.n_untagged:
        findings.append(f"Passed over {counted(found.n_untagged, 'token')} without a tag.")
    return Draft(text, len(analysis.rows) + len(analysis.strays), tuple(found.columns), tuple(findings))


def _composed(found: TagCounts) -> TagCounts:
    """A spec has its accents composed."""
    composed = TagCounts(columns=found.columns, n_untagged=found.n_untagged)
    for text, count in sorted(found.counts.items()):
        tag = unicodedata.normalize("NFC", text)
        composed.counts[tag] += count
        composed.examples |= {tag: found.examples[text]} if text in found.examples else {}
        if text in found.universal:
            composed.universal.setdefault(tag, Counter()).update(found.universal[text])
    return composed


def _universal_base(counts: Mapping[str, int], form: Form) -> Tagset | None:
    """`ud`, if the tags are in its notation, and mostly as it has them."""
    if (form.opener, form.equals) != (" ", "=") or form.sequence or form.either:
        return None
    base = load("ud")
    n_fitting = sum(count for tag, count in counts.items() if _is_as_ud_writes(tag, base))
    return base if form.separator == "|" and n_fitting * 2 > sum(counts.values()) else None


def _is_as_ud_writes(tag: str, base: Tagset) -> bool:
    head, _, body = tag.partition(" ")
    features = body.lower().split("|")
    values = [feature.partition("=")[2].split(",") for feature in features] if body else []
    is_sorted = features == sorted(features) and all(own == sorted(set(own)) and all(own) for own in values)
    return head in base.space.root.values and is_sorted and f"|{base.space.root.name}=" not in f"|{body}"


def _findings(analysis: Analysis, base: Tagset | None) -> Iterable[str]:
    root, *others = analysis.attributes
    example = max(analysis.rows, key=lambda row: (min(len(row.values), 3), row.n_tokens)).text
    yield (
        f"The tags are UD's, so the draft extends {base.name}."
        if base
        else f"The notation is {notation_text(analysis.form)}, as in {example}."
    )
    heads = counted(len(analysis.attributes[root]), "part of speech", "parts of speech")
    yield (
        f"The tags have {heads}, and {counted(len(others), 'attribute')}: {listing(others)}."
        if others
        else f"The tags have {heads}, without attributes."
    )
    if analysis.strays:
        strays = sorted(analysis.strays, key=lambda row: -row.n_tokens)
        n_tokens = counted(sum(row.n_tokens for row in strays), "token")
        yield f"Set aside as stray: {listing((row.text for row in strays), most=5)} ({n_tokens})."
