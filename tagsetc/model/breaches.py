"""Says which statements a feature list breaks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tagsetc.common.wording import listing
from tagsetc.model.attributes import formal
from tagsetc.model.reading import Tag
from tagsetc.model.rules import Constraint, Declaration, Rule, Table
from tagsetc.model.space import Space

# Of the declarations that give an attribute, all are named, and so many have their condition shown.
_MOST_SHOWN = 3


class Breach(NamedTuple):
    """One thing that is wrong with a tag. `about` has the attributes that would have to change."""

    code: str
    message: str
    rules: tuple[Rule, ...] = ()
    about: tuple[str, ...] = ()


@dataclass(frozen=True)
class Diagnosis:
    """`repair` is set only where one legal tag is surely meant: the text differs from it in nothing but
    order, spacing, letter case or notation. `features` is what the text was understood to say."""

    breaches: tuple[Breach, ...]
    suggestions: tuple[str, ...] = ()
    repair: str | None = None
    features: Tag = ()

    @property
    def message(self) -> str:
        return "; ".join(breach.message for breach in self.breaches)

    @property
    def rules(self) -> list[Rule]:
        """The statements that the message names."""
        return list(dict.fromkeys(rule for breach in self.breaches for rule in breach.rules))


def breaches(space: Space, rules: Sequence[Rule], tag: Tag) -> list[Breach]:
    assignment = space.assignment(tag)
    applying = [rule for rule in rules if rule.applies.accepts(assignment)]
    found = list(_attribute_breaches(space, rules, applying, dict(tag)))
    broken = [r for r in applying if isinstance(r, Constraint) and not r.allows.accepts(assignment)]
    # A tag that breaks a rule is in no table either, and saying so adds nothing.
    general = [rule for rule in broken if not isinstance(rule, Table)]
    return found + [broken_rule(rule) for rule in (general if found or general else broken)]


def broken_rule(rule: Constraint) -> Breach:
    if isinstance(rule, Table):
        message = f"it is not listed in {rule.name}, which has all the tags with {rule.glossed}"
        return Breach("broken-rule", message, (rule,))
    return Breach("broken-rule", f"it breaks {rule.name}: {rule.glossed}", (rule,), rule.about)


def _attribute_breaches(
    space: Space, rules: Sequence[Rule], applying: Sequence[Rule], tag: dict[str, str]
) -> Iterator[Breach]:
    given, required = {space.root.name}, dict[str, tuple[Rule, ...]]()
    pending = [rule for rule in applying if isinstance(rule, Declaration)]
    while ready := [rule for rule in pending if all(feature.attribute in given for feature in rule.condition)]:
        for rule in ready:
            pending.remove(rule)
            given.update(rule.attributes)
            required |= {name: (*required.get(name, ()), rule) for name in rule.attributes if name not in rule.optional}
    missing: dict[tuple[Rule, ...], list[str]] = {}
    for name, givers in {space.root.name: (), **required}.items():
        if name not in tag:
            missing.setdefault(givers, []).append(name)
    for givers, names in missing.items():
        why = "every tag has"
        if givers:
            why = (
                f"{_names(givers)} {'ask' if givers[1:] else 'asks'} for: {' and '.join(one.glossed for one in givers)}"
            )
        lacked = listing(space.attributes[name].glossed(name) for name in names)
        yield Breach("missing-attribute", f"it lacks {lacked}, which {why}", givers, tuple(names))
    yield from (_extra(space, rules, tag, name) for name in tag if name not in given)


def _extra(space: Space, rules: Sequence[Rule], tag: dict[str, str], name: str) -> Breach:
    """The declarations that the tag comes nearest to are named first."""
    givers = [rule for rule in rules if isinstance(rule, Declaration) and name in rule.attributes]
    givers.sort(key=lambda rule: -sum(tag.get(feature.attribute) in feature.values for feature in rule.condition))
    why = "no declaration gives it"
    if givers:
        conditions = listing((formal(rule.condition, space.attributes) for rule in givers), "or", most=_MOST_SHOWN)
        why = f"{_names(givers)} {'give' if givers[1:] else 'gives'} it only to {conditions}"
    attribute = space.attributes[name]
    value = attribute.values[tag[name]].glossed(f"'{tag[name]}'")
    message = f"{value} is extra: this tag has no {attribute.glossed(name)} ({why})"
    return Breach("extra-attribute", message, tuple(givers), (name,))


def _names(rules: Sequence[Rule]) -> str:
    return listing((rule.name for rule in rules), most=len(rules))
