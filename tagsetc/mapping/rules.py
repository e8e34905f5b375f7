"""The rules of a mapping with their names resolved: those on the left in one spec, on the right in another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tagsetc.common.diagnostics import Diagnostic, Span
from tagsetc.compiler.names import Resolver
from tagsetc.model.attributes import Condition, Feature, feature_values
from tagsetc.model.composites import Parts
from tagsetc.model.diagnosis import diagnose
from tagsetc.model.reading import Tag
from tagsetc.model.rules import fold
from tagsetc.model.sets import Tags
from tagsetc.model.tagset import Tagset
from tagsetc.syntax import nodes
from tagsetc.syntax.mistakes import EXAMPLES

LEXICAL = ("word", "lemma")
WHOLE_TAG = "tag"
# Stands among the candidates of a drafted rule until the linguist has chosen.
UNDECIDED = "DECIDE"


@dataclass(frozen=True, eq=False)
class Correspondence:
    """One rule. `applies` is a set of source tags, and `lexical` tests the word or the lemma.

    `gives` has alternatives in order of preference. If the rule names whole target tags, `targets` has those, which
    may be sequences. `fused` has the sequences that it names as source tags.
    A rule that comes from `[keep]` gives exactly one value, and yields to every other rule. A `[guess]` is an
    `[M]` that nobody has checked.
    """

    name: str
    span: Span
    doc: str
    applies: Tags
    lexical: Condition
    fused: tuple[Parts, ...]
    gives: Condition
    targets: tuple[Parts, ...] = ()
    is_kept: bool = False
    is_guess: bool = False

    @cached_property
    def tags(self) -> tuple[Tag, ...]:
        """The `targets` for where a token can have only one tag: of a sequence, its first part."""
        return tuple(dict.fromkeys(parts[0] for parts in self.targets))

    def __str__(self) -> str:
        return " ".join(self.span.text.partition("]")[2].split())


@dataclass(frozen=True)
class PartChoice:
    """Which part of a sequence gives its tag to a target that has no sequences: the first or the last of those that
    meet the earliest of `conditions`, or of all if none does."""

    conditions: tuple[Tags, ...]
    takes_last: bool

    def index(self, parts: Parts) -> int:
        meeting = ([at for at, tag in enumerate(parts) if tag in tags] for tags in self.conditions)
        indices = next(filter(None, meeting), list(range(len(parts))))
        return indices[-1] if self.takes_last else indices[0]


@dataclass
class RuleReader:
    source: Tagset
    target: Tagset
    diagnostics: list[Diagnostic]

    def __post_init__(self) -> None:
        self.left = Resolver(self.source.space, diagnostics=self.diagnostics)
        self.right = Resolver(self.target.space, diagnostics=self.diagnostics)

    def read(self, statement: nodes.Statement, doc: str) -> Iterator[Correspondence]:
        label, body, span = statement
        n_failures = self.left.failures + self.right.failures
        if label.kind == "keep" and isinstance(body, nodes.Listing):
            yield from self._kept(body.names, span, doc)
        elif label.kind in ("M", "guess") and isinstance(body, nodes.Implication):
            rule = Correspondence(
                label.name or f"[{label.kind}] at line {span.line}",
                span,
                doc,
                *self._tests(body.condition),
                *self._gives(body.consequence),
                is_guess=label.kind == "guess",
            )
            is_read = self.left.failures + self.right.failures == n_failures
            if is_read and rule.fused and (len(body.condition) > 1 or not rule.targets):
                hint = 'write <tag = "…"> ⇒ <tag = "…">; other rules apply to each part by itself'
                self.left.report("misplaced", "a rule for a sequence has only whole tags", span, hint)
            elif is_read:
                yield rule

    def part_choice(self, statement: nodes.Statement) -> PartChoice:
        body = statement.body
        assert isinstance(body, nodes.PartChoice)
        if body.end.text not in ("first", "last"):
            self.left.report("unknown-value", "this ends in first or last", body.end.span, f"as in {EXAMPLES['part']}")
        conditions = (self.source.space.meets(self.left.condition(condition)) for condition in body.conditions)
        return PartChoice(tuple(conditions), body.end.text == "last")

    def _kept(self, names: Sequence[nodes.Name], span: Span, doc: str) -> Iterator[Correspondence]:
        for name in names:
            if (old := self.left.attribute(name)) and (new := self.right.attribute(name)):
                for value in (value for value in old.values if value in new.values):
                    applies = self.source.space.one_of(old.name, [value])
                    yield Correspondence(
                        "keep", span, doc, applies, (), (), (Feature(new.name, (value,)),), is_kept=True
                    )

    def _tests(self, condition: nodes.Condition) -> tuple[Tags, Condition, tuple[Parts, ...]]:
        space, applies, lexical = self.source.space, self.source.space.everything, []
        fused: list[Parts] = []
        for feature in condition:
            name = feature.attribute.text
            if name in space.attribute_names or name not in (*LEXICAL, WHOLE_TAG):
                applies &= space.meets(self.left.condition((feature,)))
            elif name == WHOLE_TAG:
                whole = _whole_tags(self.source, feature, self.left)
                fused += [parts for parts in whole if len(parts) > 1 and not feature.negated]
                named = space.exactly(parts[0] for parts in whole if len(parts) == 1)
                applies &= ~named if feature.negated else named
            else:
                lexical.append(Feature(name, tuple(fold(choice.text) for choice in feature.choices), feature.negated))
        return applies, tuple(lexical), tuple(fused)

    def _gives(self, consequence: nodes.Condition) -> tuple[Condition, tuple[Parts, ...]]:
        attributes, seen = self.target.space.attribute_names, set()
        for feature in consequence:
            attribute = attributes.get(feature.attribute.text)
            if feature.negated or (attribute and attribute in seen and not attribute.several):
                hint = "give each attribute once, with '='; list candidates with '|', the default first"
                self.right.report(
                    "misplaced",
                    "a mapping gives values, and cannot test them here",
                    feature.attribute.span,
                    hint,
                )
            seen.add(attribute)
            if attribute and UNDECIDED not in attribute.values and _is_undecided(feature, self.right):
                return (), ()
        whole = [
            feature for feature in consequence if feature.attribute.text == WHOLE_TAG and WHOLE_TAG not in attributes
        ]
        if not whole:
            return self.right.condition(consequence), ()
        if len(consequence) > 1:
            self.right.report("misplaced", "a whole tag leaves no room for other features", whole[0].attribute.span)
        targets = _whole_tags(self.target, whole[0], self.right)
        each = [feature_values(parts[0]) for parts in targets]
        gives = tuple(
            Feature(
                name,
                tuple(dict.fromkeys(v for one in each for v in one.get(name, ()))),
                absent=any(name not in one for one in each),
            )
            for name in self.target.attributes
        )
        return gives, targets


def _is_undecided(feature: nodes.Feature, resolver: Resolver) -> bool:
    spans = [choice.span for choice in feature.choices if choice.text == UNDECIDED]
    for span in spans:
        resolver.report(
            "undecided", "this rule is not decided yet", span, f"keep the right one, and remove {UNDECIDED}"
        )
    return bool(spans)


def _whole_tags(tagset: Tagset, feature: nodes.Feature, resolver: Resolver) -> tuple[Parts, ...]:
    if UNDECIDED not in tagset and _is_undecided(feature, resolver):
        return ()
    found: list[Parts] = []
    for text, span, *_ in feature.choices:
        if not (annotation := tagset.judge(text)):
            message = f"this is not a tag of {tagset.name}: {diagnose(tagset, text).message}"
            resolver.report("illegal-tag", message, span)
        elif annotation.ditto or len(annotation.alternatives) > 1:
            hint = "each alternative is converted by itself, and a ditto number stays as it is"
            resolver.report("misplaced", "a rule names a tag or a sequence", span, hint)
        found += annotation.alternatives
    return tuple(dict.fromkeys(found))
