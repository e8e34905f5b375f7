"""Rules as plain sentences."""

from collections.abc import Callable, Iterable

from tagsetc.common.wording import counted, listing
from tagsetc.model import rules
from tagsetc.model.attributes import Attribute, Condition, Feature
from tagsetc.model.tagset import Tagset


def sentence(tagset: Tagset, rule: rules.Rule) -> str:
    """What `rule` says, in the glosses of its attributes and values."""
    if isinstance(rule, rules.Succession):
        return _succession(tagset, rule)
    then = _consequence(tagset, rule)
    if not rule.condition:
        return f"{then[0].upper()}{then[1:]}."
    return f"If {_features(tagset, rule.condition, 'is')}, then {then}."


def _succession(tagset: Tagset, rule: rules.Succession) -> str:
    def part(condition: Condition) -> str:
        return f"a part in which {_features(tagset, condition, 'is')}" if condition else "any part"

    neighbours = f"only {', or '.join(map(part, rule.neighbours))}" if rule.neighbours else "nothing"
    return f"Within a word, {rule.kind} {part(rule.condition)} comes {neighbours}."


def _values(attribute: Attribute, values: Iterable[str]) -> str:
    return listing((attribute.values[value].plain_name for value in values), "or", most=30)


def _feature(attribute: Attribute, feature: Feature, verb: str) -> str:
    name = attribute.plain_name
    if not feature.values:
        return f"the tag has {'a value for' if feature.negated else 'no'} {name}"
    negation = " not" * feature.negated
    verb = f"must{negation} be" if verb == "must" else f"is{negation}"
    return f"the {name} {verb} {_values(attribute, feature.values)}{', or absent' * feature.absent}"


def _features(tagset: Tagset, condition: Condition, verb: str) -> str:
    return listing((_feature(tagset.attributes[feature.attribute], feature, verb) for feature in condition), most=30)


def _consequence(tagset: Tagset, rule: rules.Rule) -> str:
    def names(keep: Callable[[str], bool], attributes: Iterable[str]) -> str:
        return listing((tagset.attributes[name].plain_name for name in attributes if keep(name)), most=30)

    match rule:
        case rules.Declaration(attributes=attributes, optional=optional):
            parts = {"has": names(lambda name: name not in optional, attributes)}
            parts["may have"] = names(optional.__contains__, attributes)
            return "the tag " + ", and ".join(f"{verb} {named}" for verb, named in parts.items() if named)
        case rules.Restriction():
            attribute = tagset.attributes[rule.about[0]]
            return f"the {attribute.plain_name} can only be {_values(attribute, rule.values)}"
        case rules.Implication():
            return _features(tagset, rule.consequence, "must") or "nothing follows"
        case rules.Table():
            return f"the tag must fit one of {counted(sum(len(family.rows) for family in rule.families), 'row')}"
        case rules.ClosedClass():
            return f"the {rule.field} must be {listing(rule.members, 'or', most=30)}"
        case rules.Exceptions():
            n_tags = rule.applies.size
            return f"the rules do not hold for {counted(n_tags, 'tag')}, because {rule.reason}"
    return "nothing follows"
