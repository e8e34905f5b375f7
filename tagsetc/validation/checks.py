"""The checks on one batch. Each distinct tag, or pair of fields, is judged once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from tagsetc.corpus.batch import Batch, Repeated
from tagsetc.corpus.columns import Column, Indices, intern, overlaid, paired
from tagsetc.corpus.dittos import broken_units
from tagsetc.corpus.fields import UNTAGGED
from tagsetc.corpus.places import Place
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.layers import Layer
from tagsetc.corpus.reading.roles import Roles
from tagsetc.corpus.writing.repeats import repeat_keys
from tagsetc.model.attributes import feature_values
from tagsetc.model.composites import lemmas_of_parts
from tagsetc.model.notation import Notation
from tagsetc.model.rules import ClosedClass
from tagsetc.model.tagset import Tagset
from tagsetc.validation.findings import Finding, Tally
from tagsetc.validation.misfits import Misfit, better_column, misfit
from tagsetc.validation.repairs import is_known_to_hold_tags, repaired, sure_repairs

Found = Iterator[tuple[Indices, Column[Finding | None]]]
# Takes a batch, and its tags as they are after any repairs.
Check = Callable[[Batch, Column[str], "Plan"], Found]

_SHOWN_LENGTH = 200


@dataclass(frozen=True)
class Checks:
    """What is asked of every file. `further` gives one more check for a file."""

    tagset: Tagset
    most_places: int
    further: Callable[[CorpusFile, Roles], Check] | None = None
    fix: bool = False
    write: bool = False


@dataclass(frozen=True)
class Plan:
    """How one file is checked. With a `misfit`, its tags are so far off that they are only counted."""

    checks: Checks
    roles: Roles
    layer: Layer
    misfit: Misfit | None
    further: Check | None
    may_repair: bool
    untagged: Finding

    @property
    def notation(self) -> Notation:
        return self.layer.notation


def plan_checks(checks: Checks, file: CorpusFile, roles: Roles) -> Plan:
    assert roles.layer is not None and roles.fit is not None
    tagset, untagged = checks.tagset, f"the token has no tag in the column {roles.tag}"
    if not roles.fit.counts and (column := better_column(file, tagset, roles.fit)):
        untagged += f"; the column {column} has tags of {tagset.name}, so try --column {column}"
    return Plan(
        checks,
        roles,
        roles.layer,
        misfit(file, tagset, roles),
        checks.further and checks.further(file, roles),
        checks.fix and is_known_to_hold_tags(tagset, roles),
        Finding("untagged", message=untagged),
    )


def check_batch(batch: Batch, plan: Plan) -> Tally:
    checks, notation = plan.checks, plan.notation
    tally = Tally(checks.most_places, len(batch))
    for line, reason, text in batch.all_malformed(plan.roles.word):
        tally.note(Finding("malformed-line", message=reason), [Place(batch.file, line, text=text[:_SHOWN_LENGTH])])
    tags = plan.layer.read(batch)
    counts = tags.counts()
    is_misfit = plan.misfit and sum(n for text, n in counts.items() if notation.judge(text)) * 2 < len(batch)
    if checks.fix:
        rows, repairs = sure_repairs(checks.tagset, plan.layer, tags)
        if is_misfit or not plan.may_repair:
            tally.withholds_repairs = bool(len(rows)) and not is_misfit
            rows, repairs = rows[:0], repairs.take(slice(0))
        tally.repaired = repaired(batch, plan.layer, rows, repairs, keeps_content=checks.write)
        tags = overlaid(tags, rows, repairs)
        counts = tags.counts()
    legal = set(filter(notation.judge, counts))
    tally.tags = {notation.name: legal}
    if plan.misfit and is_misfit:
        finding = Finding("wrong-spec", message=plan.misfit.message(), suggestions=plan.misfit.better_specs)
        tally.note(finding, [Place(batch.file, int(batch.lines[0]))], len(batch) - sum(counts[text] for text in legal))
        return tally
    illegal = _illegal if len(legal) < len(counts) else None
    for check in filter(None, [illegal, _dittos, _closed_classes, _repeats, _twins, plan.further]):
        for rows, findings in check(batch, tags, plan):
            tally.note_rows(batch, plan.roles.word, rows, findings)
    return tally


def _rejected(text: str, plan: Plan) -> Finding:
    return plan.untagged if text in UNTAGGED else Finding("illegal-tag", text, notation=plan.layer.notation_name)


def _illegal(batch: Batch, tags: Column[str], plan: Plan) -> Found:
    notation = plan.notation
    findings = Column([None if notation.judge(text) else _rejected(text, plan) for text in tags.values], tags.codes)
    rows = findings.where(bool)
    if batch.is_virtual is not None:
        rows = rows[~(batch.is_virtual[rows] & tags.take(rows).array(UNTAGGED.__contains__, bool))]
    yield rows, findings.take(rows)


def _dittos(batch: Batch, tags: Column[str], plan: Plan) -> Found:
    if plan.notation.form.ditto:
        text = batch.text_rows()
        numbers = tags.take(text).array(lambda tag: int(plan.notation.judge(tag).ditto or 0))
        rows = text[broken_units(numbers, batch.text_bounds())]
        message = "is in a unit whose words are not all there, in order"
        yield rows, tags.take(rows).map(lambda tag: Finding("broken-ditto", tag, f"{tag} {message}"))


@lru_cache(maxsize=100_000)
def _is_closed(rule: ClosedClass, notation: Notation, text: str) -> bool:
    return any(tag in rule.applies for tag in notation.judge(text).tags)


def is_outside_class(rule: ClosedClass, notation: Notation, pair: tuple[str, str]) -> bool:
    """Whether a token, given as its tag and its word or lemma, breaks `rule` in any alternative. The parts of a
    word have no words of their own, but they may have lemmas."""
    tag, text = pair
    annotation = notation.judge(tag)
    if not _is_closed(rule, notation, tag) or (rule.field == "lemma" and text in UNTAGGED):
        return False
    texts = [[text if len(parts) == 1 else ""] * len(parts) for parts in annotation.alternatives]
    if rule.field == "lemma":
        texts = lemmas_of_parts(text, annotation, notation.form)
    return any(
        any(own and part in rule.applies and not rule.admits(own) for part, own in zip(*both, strict=True))
        for both in zip(annotation.alternatives, texts, strict=True)
    )


def _closed_classes(batch: Batch, tags: Column[str], plan: Plan) -> Found:
    for rule in plan.checks.tagset.closed_classes:
        if name := plan.roles.word if rule.field == "word" else plan.roles.lemma:
            rows = tags.where(partial(_is_closed, rule, plan.notation))
            pairs = paired(tags.take(rows), batch.column(name, rows))
            yield rows, pairs.map(partial(_outside_class, rule, plan.notation))


def _outside_class(rule: ClosedClass, notation: Notation, pair: tuple[str, str]) -> Finding | None:
    if not is_outside_class(rule, notation, pair):
        return None
    tag, text = pair
    message = f"the {rule.field} '{text}' cannot be {tag}: it breaks {rule.name}: {rule.glossed}"
    return Finding("closed-class", tag, message, rule=rule.name)


def _repeats(batch: Batch, tags: Column[str], plan: Plan) -> Found:
    """A tag that is repaired is not legal as it stands, and so is passed over: its repeats are written anew."""
    if len(plan.layer.fields) == 1 and (repeated := batch.repeated(plan.layer.fields[0], repeat_keys(plan.notation))):
        findings = list(map(partial(_disagreement, plan.notation), repeated))
        if any(findings):
            yield np.arange(len(batch)), intern(findings)


@lru_cache(maxsize=100_000)
def _disagreement(notation: Notation, repeated: Repeated) -> Finding | None:
    text, names, values = repeated
    if not (tag := notation.judge(text).simple):
        return None
    features, head = feature_values(tag), notation.head_spelling(tag)
    attributes = {name.lower(): attribute for name, attribute in notation.space.attributes.items()}
    wrong = []
    for name, value in zip(map(str.lower, names), values, strict=True):
        if name == "head":
            if value.lower() != head.lower():
                wrong.append(f"its head is given as '{value}'")
        elif attribute := attributes.get(name):
            own = ",".join(features.get(attribute.name, ()))
            # An attribute with a single value is a flag, which Alpino writes as `true`.
            if value != own and not (own and len(attribute.values) == 1):
                wrong.append(f"{name} is given as '{value}', but the tag has {own or f'no {attribute.name}'}")
    message = f"{text} disagrees with the fields that repeat it: {'; '.join(wrong)}"
    return Finding("disagreement", text, message) if wrong else None


def _twins(batch: Batch, tags: Column[str], plan: Plan) -> Found:
    for twin in plan.roles.twins:
        judge = partial(_unlike_twin, plan.notation, str(twin), twin.notation)
        yield np.arange(len(batch)), paired(tags, twin.read(batch)).map(judge)


def _unlike_twin(own: Notation, name: str, other: Notation, pair: tuple[str, str]) -> Finding | None:
    annotation = own.judge(pair[0])
    if not annotation or annotation == other.judge(pair[1]):
        return None
    message = f"{pair[0]} disagrees with the column {name}, which repeats it as '{pair[1]}'"
    return Finding("disagreement", pair[1], message, tuple(filter(None, [other.spell(annotation)])))
