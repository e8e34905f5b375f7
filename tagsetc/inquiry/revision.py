"""What a revision of a spec changes, and which statements are responsible."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from tagsetc.common import limits
from tagsetc.common.wording import amount, counted, listing, table_lines
from tagsetc.compiler.driver import load
from tagsetc.inquiry.comparison import Comparison, Renaming
from tagsetc.model import rules
from tagsetc.model.breaches import breaches
from tagsetc.model.diagnosis import diagnose
from tagsetc.model.diagram import step_budget
from tagsetc.model.reading import Tag
from tagsetc.model.sets import Tags
from tagsetc.model.tagset import Tagset

_SHOWN = 200


@dataclass(frozen=True)
class Change:
    """One tag that changed: its spelling before and after (empty where it is not legal), and the cause."""

    old: str
    new: str
    cause: str
    n_tokens: int = 0


@dataclass(frozen=True)
class Revision:
    """The counts are exact. Past `limits.COMPARED_TAGS`, the lists hold the first changes and those in the corpus.

    `reanalysed` has the tags that are written as before, with other features. `composites` has the corpus's
    composite tags that are no longer legal although all their parts are, and `remarks` what has changed for such tags.
    `counts` has how often the corpus uses each old tag, also as a part.
    """

    comparison: Comparison = field(repr=False)
    n_added: int
    n_removed: int
    n_respelt: int
    added: list[Change]
    removed: list[Change]
    respelt: list[Change]
    reanalysed: list[Change]
    composites: list[Change]
    remarks: list[str]
    counts: Mapping[Tag, int] = field(repr=False)
    n_tokens: int | None
    n_illegal: int

    @property
    def old(self) -> Tagset:
        return self.comparison.old

    @property
    def new(self) -> Tagset:
        return self.comparison.new

    @property
    def renamed(self) -> Renaming:
        """Each old feature with its new name, which is mostly the same."""
        return self.comparison.renamed

    def text(self) -> str:
        lines = [
            f"{self.old.name} has {counted(self.old.size, 'tag')}, and {self.new.name} has {amount(self.new.size)}."
        ]
        if not (self.n_added or self.n_removed or self.respelt):
            lines.append("No tag is added, removed or respelt.")
        sections = (
            ("added", "+", self.n_added, self.added),
            ("removed", "-", self.n_removed, self.removed),
            ("respelt", "~", self.n_respelt, self.respelt),
            ("written as before, with other features", "=", len(self.reanalysed), self.reanalysed),
            ("that can no longer be put together", "-", len(self.composites), self.composites),
        )
        for verb, sign, size, changes in sections:
            lines += self._section(verb, sign, size, changes) if size else []
        return "\n".join([*lines, "", *self.remarks] if self.remarks else lines)

    def _section(self, verb: str, sign: str, size: int, changes: list[Change]) -> Iterator[str]:
        hits = f", in {counted(sum(change.n_tokens for change in changes), 'token')} of {self.n_tokens or 0:,}"
        yield f"\n{counted(size, 'tag')} {verb}{hits * (self.n_tokens is not None)}:"
        by_cause: dict[str, list[Change]] = {}
        for change in sorted(changes, key=lambda change: -change.n_tokens)[:_SHOWN]:
            by_cause.setdefault(change.cause, []).append(change)
        for cause, group in by_cause.items():
            yield f"  {cause}"
            yield from table_lines(
                (f"    {sign} {' → '.join(filter(None, [change.old, change.new]))}", self._hits(change))
                for change in group
            )
        if size > _SHOWN:
            yield f"  and {amount(size - _SHOWN)} more"

    def _hits(self, change: Change) -> str:
        return "" if self.n_tokens is None else counted(change.n_tokens, "token")


@step_budget()
def compare(
    old: str | os.PathLike[str] | Tagset,
    new: str | os.PathLike[str] | Tagset,
    counts: Mapping[str, int] | None = None,
) -> Revision:
    """The tags added, removed and respelt. `counts` has how often a corpus uses each spelling."""
    before, after, counts_given = load(old), load(new), counts or {}
    comparison = Comparison(before, after)
    old_counts, hits = Counter[Tag](), Counter[Tag]()
    for text, count in counts_given.items():
        tags = before.judge(text).tags
        old_counts.update(dict.fromkeys(tags, count))
        added = (tag for tag in after.judge(text).tags if tag in comparison.gained)
        hits.update(dict.fromkeys([*map(comparison.from_old, tags)] or added, count))

    def members(tags: Tags) -> Iterator[tuple[Tag, Tag, int]]:
        found = [*(tag for tag in hits if tag in tags), *islice(tags, limits.COMPARED_TAGS)]
        return ((comparison.as_old(tag), tag, hits[tag]) for tag in dict.fromkeys(found))

    gained, lost, kept = comparison.gained, comparison.lost, comparison.was & comparison.now
    remarks, rewritten = list(_remarks(before, after)), kept.space.nothing
    if kept.size > limits.COMPARED_TAGS:
        rewritten = comparison.rewritten()
        remarks.append(f"Past {limits.COMPARED_TAGS:,} tags, a change in the order of values may go unnoticed.")
    respelt = [change for tag, to, n in members(rewritten or kept) for change in _respelt(comparison, tag, to, n)]
    composites = list(_composites(comparison, counts_given))
    respelt += [change for change in composites if change.new]
    return Revision(
        comparison,
        gained.size,
        lost.size,
        rewritten.size or len(respelt),
        [Change("", after.spell(to), _cause(after, to, before, tag, "had"), n) for tag, to, n in members(gained)],
        [Change(before.spell(tag), "", _cause(before, tag, after, to, "has"), n) for tag, to, n in members(lost)],
        respelt,
        [
            Change(before.spell(tag), "", _reanalysis(tag, to), old_counts[tag])
            for tag, to in comparison.reanalysed.items()
        ],
        [change for change in composites if not change.new],
        remarks,
        old_counts,
        None if counts is None else sum(counts.values()),
        sum(count for text, count in counts_given.items() if text not in before and text not in after),
    )


def _reanalysis(tag: Tag, successor: Tag) -> str:
    gone, come = (dict(sorted(set(one) - set(other))) for one, other in ((tag, successor), (successor, tag)))
    return f"what was {listing(gone) or 'not said'} is now {listing(come) or 'not said'}"


def _composites(comparison: Comparison, counts: Mapping[str, int]) -> Iterator[Change]:
    old, new = comparison.old, comparison.new
    for text, count in counts.items():
        annotation = old.judge(text)
        if not annotation or annotation.simple or text in new:
            continue
        successors = {tag: comparison.from_old(tag) for tag in annotation.tags}
        if all(tag in comparison.now and new.spell(tag) == old.spell(own) for own, tag in successors.items()):
            moved = tuple(tuple(map(successors.__getitem__, parts)) for parts in annotation.alternatives)
            if (spelt := new.notation().spell(annotation._replace(alternatives=moved))) in new:
                yield Change(text, spelt, "the mark between tags has changed", count)
            else:
                yield Change(text, "", f"in the new spec {diagnose(new, text).message}", count)


def _remarks(old: Tagset, new: Tagset) -> Iterator[str]:
    for setting, what in {"sequence": "sequences", "either": "alternatives", "alternatives": "sets of values"}.items():
        before, after = (getattr(tagset.notation().form, setting) for tagset in (old, new))
        if before != after:
            yield f"The new spec joins {what} with '{after}'." if after else f"The new spec has no {what}."
    if old.notation().form.ditto != new.notation().form.ditto:
        yield f"The new spec has {'ditto tags' if new.notation().form.ditto else 'no ditto tags'}."
    before, after = ([f"[{rule.kind}] {rule}" for rule in tagset.of_kind(rules.Succession)] for tagset in (old, new))
    yield from (f"The order of parts has a new rule: {rule}" for rule in after if rule not in before)
    yield from (f"The order of parts has lost a rule: {rule}" for rule in before if rule not in after)


def _cause(legal_in: Tagset, tag: Tag, illegal_in: Tagset, counterpart: Tag, verb: str) -> str:
    age = "old" if verb == "had" else "new"
    unknown = [
        f"{name} = {value}" if name in illegal_in.attributes else name
        for name, value in counterpart
        if (name, value) not in illegal_in.space.codes
    ]
    if unknown:
        labels = dict.fromkeys(
            legal_in.statement_of(feature)
            for feature, to in zip(tag, counterpart, strict=True)
            if to not in illegal_in.space.codes
        )
        return f"the {age} spec {verb} no {listing(dict.fromkeys(unknown), 'or')} (see {listing(labels)})"
    for rule in legal_in.of_kind(rules.Exceptions):
        if tag in rule.applies:
            return f"the {age} spec does not list it under {rule.name}"
    found = breaches(illegal_in.space, illegal_in.rules, illegal_in.space.in_order(counterpart))
    return f"in the {age} spec " + ("; ".join(breach.message for breach in found) or "an attribute has only one value")


def _respelt(comparison: Comparison, tag: Tag, counterpart: Tag, n_tokens: int) -> Iterator[Change]:
    old, new = comparison.old, comparison.new
    shared = [name for name, notation in old.notations.items() if notation.stated and name in new.notations]
    for name in [None, *shared]:
        if (before := old.spell(tag, name)) != (after := new.spell(counterpart, name)):
            renames = [
                _renaming(comparison, *pair) for pair in zip(tag, counterpart, strict=True) if pair[0] != pair[1]
            ]
            reordered = [dict(zip(tag, counterpart, strict=True))[f] for f in old.notation(name).ordered(tag)]
            is_reordered = tuple(reordered) != new.notation(name).ordered(counterpart)
            statement = "the order of the attributes" if is_reordered else "a [notation], a [spelling] or an id"
            yield Change(before, after, listing(renames) or f"{statement} has changed", n_tokens)
            return


def _renaming(comparison: Comparison, feature: tuple[str, str], successor: tuple[str, str]) -> str:
    at = int(feature[0] == successor[0])
    if feature in comparison.guessed:
        return f"{successor[at]} has taken the place of {feature[at]}, perhaps as its new name"
    return f"{feature[at]} is now {successor[at]}"
