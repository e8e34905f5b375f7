"""Resolves the names that statements use, and remembers where each was used."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from tagsetc.common.diagnostics import Diagnostic, Span, errors_in
from tagsetc.common.errors import SpecError
from tagsetc.common.wording import did_you_mean, listing, similar
from tagsetc.model.attributes import Attribute, Condition, Feature, Named, slash_hint
from tagsetc.model.diagram import step_budget
from tagsetc.model.sets import Tags
from tagsetc.model.space import Space
from tagsetc.syntax import nodes
from tagsetc.syntax.parser import parse_condition


@dataclass
class Resolver:
    """Resolves what it can and reports the rest; `failures` counts what it could not.

    `excused` has the names in partitions that could not be parsed: using one is no second mistake.
    """

    space: Space
    excused: Collection[str] = ()
    diagnostics: list[Diagnostic] = field(default_factory=list)
    references: list[tuple[Span, Named]] = field(default_factory=list)
    failures: int = 0

    def report(self, code: str, message: str, span: Span, hint: str = "") -> None:
        self.failures += 1
        self.diagnostics.append(Diagnostic(code, message, span, hint))

    def attribute(self, name: nodes.Choice) -> Attribute | None:
        if attribute := self.space.attribute_names.get(name.text):
            self.references.append((name.span, attribute))
        elif name.text in self.excused:
            self.failures += 1
        else:
            hint = did_you_mean(name.text, self.space.attributes)
            if not similar(name.text, self.space.attributes):
                hint = f"{self._owners(name.text) or 'give it a partition'}, or {hint}"
            self.report("unknown-attribute", f"there is no attribute '{name.text}'", name.span, hint)
        return attribute

    def value(self, attribute: Attribute, name: nodes.Choice) -> str | None:
        if value := attribute.value_names.get(name.text):
            self.references.append((name.span, value))
            return value.name
        if name.text in self.excused:
            self.failures += 1
            return None
        hint = "; ".join(filter(None, [self._owners(name.text), did_you_mean(name.text, attribute.values)]))
        hint = slash_hint([attribute], name.text) or hint
        self.report("unknown-value", f"{attribute.name} has no value '{name.text}'", name.span, hint)
        return None

    def _owners(self, value: str) -> str:
        owners = [name for name, attribute in self.space.attributes.items() if value in attribute.value_names]
        return f"'{value}' is a value of {listing(owners)}" if owners else ""

    def choices(self, attribute: Attribute, choices: Iterable[nodes.Choice]) -> tuple[str | None, ...]:
        """The values among `choices`, with None for a `-`."""
        found: list[str | None] = []
        for choice in choices:
            if isinstance(choice, nodes.Mark):
                found.append(None)
            elif value := self.value(attribute, choice):
                found.append(value)
        return tuple(dict.fromkeys(found))

    def condition(self, condition: nodes.Condition) -> Condition:
        features = []
        for feature in condition:
            if attribute := self.attribute(feature.attribute):
                choices = self.choices(attribute, feature.choices)
                features.append(Feature(attribute.name, tuple(filter(None, choices)), feature.negated, None in choices))
        return tuple(features)

    def settings(
        self, settings: Iterable[nodes.Setting], single: Collection[str], several: Collection[str] = ()
    ) -> Mapping[str, tuple[str, ...]]:
        found: dict[str, tuple[str, ...]] = {}
        for (key, span), values in settings:
            if key not in single and key not in several:
                hint = did_you_mean(key, [*single, *several])
                self.report("unknown-setting", f"'{key}' is no setting of this statement", span, hint)
            elif key in found or (key in single and len(values) > 1):
                self.report("duplicate-setting", f"'{key}' is given more than once", span, "keep one")
            else:
                found[key] = tuple(value.text for value in values)
        return found


def read_condition(space: Space, text: str) -> Condition:
    """One that a user has typed."""
    resolver = Resolver(space)
    condition = resolver.condition(parse_condition(text))
    if errors_in(resolver.diagnostics):
        raise SpecError(resolver.diagnostics)
    return condition


@step_budget()
def resolve_query(space: Space, text: str) -> Tags:
    return space.meets(read_condition(space, text))
