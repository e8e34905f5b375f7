"""The rules of a mapping with their names resolved: those on the left in one spec, on the right in another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tagsetc.compiler.names import Resolver
from tagsetc.diagnostics import Diagnostic, Span
from tagsetc.model.attributes import Condition, Feature, feature_values
from tagsetc.model.diagnosis import diagnose
from tagsetc.model.reading import Tag
from tagsetc.model.rules import fold
from tagsetc.model.sets import Tags
from tagsetc.model.tagset import Tagset
from tagsetc.syntax import nodes

LEXICAL = ("word", "lemma")
WHOLE_TAG = "tag"
# Stands among the candidates of a drafted rule until the linguist has chosen.
UNDECIDED = "DECIDE"


@dataclass(frozen=True, eq=False)
class Correspondence:
    """One rule. `applies` is a set of source tags, and `lexical` tests the word or the lemma.

    `gives` has alternatives in order of preference. If the rule names whole target tags, `tags` has those.
    A rule that comes from `[keep]` gives exactly one value, and yields to every other rule.
    """

    name: str
    span: Span
    doc: str
    applies: Tags
    lexical: Condition
    gives: Condition
    tags: tuple[Tag, ...] = ()
    is_kept: bool = False

    def __str__(self) -> str:
        return " ".join(self.span.text.partition("]")[2].split())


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
        elif label.kind == "M" and isinstance(body, nodes.Implication):
            rule = Correspondence(
                label.name or f"[M] at line {span.line}",
                span,
                doc,
                *self._tests(body.condition),
                *self._gives(body.consequence),
            )
            if self.left.failures + self.right.failures == n_failures:
                yield rule

    def _kept(self, names: Sequence[nodes.Name], span: Span, doc: str) -> Iterator[Correspondence]:
        for name in names:
            if (old := self.left.attribute(name)) and (new := self.right.attribute(name)):
                for value in (value for value in old.values if value in new.values):
                    applies = self.source.space.one_of(old.name, [value])
                    yield Correspondence("keep", span, doc, applies, (), (Feature(new.name, (value,)),), is_kept=True)

    def _tests(self, condition: nodes.Condition) -> tuple[Tags, Condition]:
        space, applies, lexical = self.source.space, self.source.space.everything, []
        for feature in condition:
            name = feature.attribute.text
            if name in space.attribute_names or name not in (*LEXICAL, WHOLE_TAG):
                applies &= space.meets(self.left.condition((feature,)))
            elif name == WHOLE_TAG:
                named = space.exactly(_tags(self.source, feature, self.left))
                applies &= ~named if feature.negated else named
            else:
                lexical.append(Feature(name, tuple(fold(choice.text) for choice in feature.choices), feature.negated))
        return applies, tuple(lexical)

    def _gives(self, consequence: nodes.Condition) -> tuple[Condition, tuple[Tag, ...]]:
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
        whole = [
            feature for feature in consequence if feature.attribute.text == WHOLE_TAG and WHOLE_TAG not in attributes
        ]
        if not whole:
            return self.right.condition(consequence), ()
        if len(consequence) > 1:
            self.right.report("misplaced", "a whole tag leaves no room for other features", whole[0].attribute.span)
        tags = _tags(self.target, whole[0], self.right)
        each = [feature_values(tag) for tag in tags]
        gives = tuple(
            Feature(
                name,
                tuple(dict.fromkeys(v for one in each for v in one.get(name, ()))),
                absent=any(name not in one for one in each),
            )
            for name in self.target.attributes
        )
        return gives, tags


def _tags(tagset: Tagset, feature: nodes.Feature, resolver: Resolver) -> tuple[Tag, ...]:
    for text, span in feature.choices:
        if text == UNDECIDED and not tagset.find(text):
            resolver.report("undecided", "this rule is not decided yet", span, f"keep the right tag, and remove {text}")
        elif not tagset.find(text):
            resolver.report(
                "illegal-tag", f"this is not a tag of {tagset.name}: {diagnose(tagset, text).message}", span
            )
    return tuple(dict.fromkeys(tag for choice in feature.choices if (tag := tagset.find(choice.text))))
