"""The checks on one batch. Each distinct tag, or pair of fields, is judged once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from tagsetc.corpus.batch import UNTAGGED, Batch
from tagsetc.corpus.columns import Column, Indices, paired
from tagsetc.corpus.places import Place
from tagsetc.corpus.reader import ReadOptions
from tagsetc.corpus.rewriting import repeat_keys
from tagsetc.corpus.roles import NO_TAGS, Roles, choose_roles
from tagsetc.model.attributes import feature_values
from tagsetc.model.notation import Notation
from tagsetc.model.rules import ClosedClass
from tagsetc.model.tagset import Tagset
from tagsetc.validation.findings import Choice, Finding, Tally
from tagsetc.validation.misfits import Misfit, misfit

Found = Iterator[tuple[Indices, Column[Finding | None]]]
Check = Callable[[Batch, "Plan"], Found]


@dataclass(frozen=True)
class Plan:
    """How one file is checked. With a `misfit`, its tags are so far off that they are only counted."""

    tagset: Tagset
    roles: Roles
    most_places: int
    misfit: Misfit | None = None
    further: Check | None = None

    @property
    def notation(self) -> Notation:
        return self.tagset.notation(self.roles.notation or None)


def plan_checks(
    tagset: Tagset,
    options: ReadOptions,
    most_places: int,
    plan_further: Callable[[Batch, str], Check] | None,
    batch: Batch,
) -> Plan:
    roles = choose_roles(batch, tagset, options)
    return Plan(
        tagset,
        roles,
        most_places,
        misfit(batch, tagset, roles),
        plan_further and plan_further(batch, roles.tag),
    )


def check_batch(batch: Batch, plan: Plan) -> Tally:
    roles, notation = plan.roles, plan.notation
    tally = Tally(plan.most_places, len(batch))
    for line, reason in batch.malformed:
        tally.note(Finding("malformed-line", message=reason), [Place(batch.file, line)])
    if not len(batch):
        return tally
    tally.choice = Choice(
        batch.fields.format, roles.tag, roles.notation, roles.word * batch.fields.is_table, roles.rivals
    )
    if not roles.tag:
        tally.note(Finding("untagged", message=NO_TAGS), [Place(batch.file, int(batch.lines[0]))], len(batch))
        return tally
    tags = batch.column(roles.tag)
    counts = tags.counts()
    tally.tags.update({(notation.name, text): count for text, count in counts.items() if notation.read_set(text)})
    if plan.misfit:
        finding = Finding("wrong-spec", message=plan.misfit.message(), suggestions=plan.misfit.suggestions())
        tally.note(finding, [Place(batch.file, int(batch.lines[0]))], len(batch) - tally.tags.total())
        return tally
    checks = [_illegal] * (len(tally.tags) < len(counts)) + [_odd_words, _closed_classes, _repeats, _twins]
    for check in filter(None, [*checks, plan.further]):
        for rows, findings in check(batch, plan):
            tally.note_rows(batch, roles.word, rows, findings)
    return tally


def _illegal(batch: Batch, plan: Plan) -> Found:
    tags, notation = batch.column(plan.roles.tag), plan.notation
    untagged = Finding("untagged", message=f"the token has no tag in the column {plan.roles.tag}")
    rows = tags.where(lambda text: not notation.read_set(text))
    if batch.is_virtual is not None:
        rows = rows[~(batch.is_virtual[rows] & tags.take(rows).array(UNTAGGED.__contains__, bool))]
    wrong = [
        None
        if notation.read_set(text)
        else untagged
        if text in UNTAGGED
        else Finding("illegal-tag", text, notation=notation.name)
        for text in tags.values
    ]
    yield rows, Column(wrong, tags.codes[rows])


def _odd_words(batch: Batch, plan: Plan) -> Found:
    if batch.fields.is_spreadsheet:
        yield np.arange(len(batch)), batch.column(plan.roles.word).map(_odd_word)


def _odd_word(word: str) -> Finding | None:
    if "\n" in word:
        return Finding("malformed-line", message="the word runs over several lines; is a quote not doubled?")
    return None if word else Finding("malformed-line", message="the row has no word")


@lru_cache(maxsize=100_000)
def is_closed(rule: ClosedClass, notation: Notation, text: str) -> bool:
    """Whether `rule` limits the words of the tag `text`."""
    tags = notation.read_set(text)
    return bool(tags) and all(notation.space.contains(rule.applies, tag) for tag in tags)


def _closed_classes(batch: Batch, plan: Plan) -> Found:
    tags = batch.column(plan.roles.tag)
    for rule in plan.tagset.of_kind(ClosedClass):
        if name := plan.roles.word if rule.field == "word" else plan.roles.lemma:
            rows = tags.where(partial(is_closed, rule, plan.notation))
            yield rows, paired(tags.take(rows), batch.column(name, rows)).map(partial(_outside_class, rule))


def _outside_class(rule: ClosedClass, pair: tuple[str, str]) -> Finding | None:
    tag, text = pair
    if rule.admits(text) or (rule.field == "lemma" and text in UNTAGGED):
        return None
    message = f"the {rule.field} '{text}' cannot be {tag}: it breaks {rule.name}: {rule}"
    return Finding("closed-class", tag, message, rule=rule.name)


def _repeats(batch: Batch, plan: Plan) -> Found:
    if batch.has_numbered_fields or batch.fields.tags.get(plan.roles.tag) != 0:
        return
    if (repeated := batch.repeated(plan.roles.tag, _keys(plan.notation))) is not None:
        findings = [_disagreement(plan.notation, stated) for stated in repeated.values]
        if any(findings):
            yield np.arange(len(batch)), Column(findings, repeated.codes)


_keys = lru_cache(repeat_keys)


@lru_cache(maxsize=100_000)
def _disagreement(notation: Notation, stated: tuple[str | None, ...]) -> Finding | None:
    text, head, *values = stated
    tags = notation.read_set(text or "")
    if len(tags) != 1:
        return None
    features, spelling = (
        feature_values(tags[0]),
        notation.layout(tags[0]).entries[notation.head(tags[0])].spelling,
    )
    wrong = [f"its head is given as '{head}'"] if head is not None and head.lower() != spelling.lower() else []
    for (name, attribute), value in zip(notation.space.attributes.items(), values, strict=True):
        # An attribute with a single value is a flag, which Alpino writes as `true`.
        is_flag = len(attribute.values) == 1 and name in features
        if value is not None and not is_flag and value != ",".join(features.get(name, ())):
            actual = f"has {','.join(features[name])}" if name in features else f"has no {name}"
            wrong.append(f"{name.lower()} is given as '{value}', but the tag {actual}")
    return (
        Finding("disagreement", text or "", f"{text} disagrees with the fields that repeat it: {'; '.join(wrong)}")
        if wrong
        else None
    )


def _twins(batch: Batch, plan: Plan) -> Found:
    for name, notation in plan.roles.twins:
        pairs = paired(batch.column(plan.roles.tag), batch.column(name))
        yield (
            np.arange(len(batch)),
            pairs.map(partial(_unlike_twin, plan.notation, name, plan.tagset.notation(notation))),
        )


def _unlike_twin(own: Notation, name: str, other: Notation, pair: tuple[str, str]) -> Finding | None:
    tags = own.read_set(pair[0])
    if not tags or tags == other.read_set(pair[1]):
        return None
    message = f"{pair[0]} disagrees with the column {name}, which repeats it as '{pair[1]}'"
    return Finding("disagreement", pair[1], message, (other.write(tags[0]),))
