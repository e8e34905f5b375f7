"""Gives a tag other features, and keeps the rest of it."""

from tagsetc.common.errors import InputError
from tagsetc.common.wording import listing
from tagsetc.model.diagnosis import diagnose
from tagsetc.model.diagram import step_budget
from tagsetc.model.nearest import nearest
from tagsetc.model.reading import Tag
from tagsetc.model.tagset import Tagset

# A text with only these faults says plainly which features it has.
_READABLE = ("broken-rule", "missing-attribute", "extra-attribute", "notation")


@step_budget()
def with_features(tagset: Tagset, text: str, features: str, earlier: Tagset | None = None) -> str:
    """An attribute that the declarations no longer give is dropped. Nothing else changes unasked.
    The `text` may be a tag of an `earlier` version."""
    space, condition, tag = tagset.space, tagset.read_condition(features), _features_of(text, tagset, earlier)
    if any(one.negated or len(one.values) + one.absent > 1 for one in condition):
        raise InputError("give each attribute one value, or a dash to take it away")
    named = {one.attribute for one in condition}
    kept = [feature for feature in tag if feature[0] not in named]
    if not tag or not all(feature in space.codes for feature in kept):
        raise InputError(f"the features of {text or 'a token without a tag'} are not known; give it a whole tag")
    wanted = [(one.attribute, value) for one in condition for value in one.values]
    meeting = space.meets(condition) & space.all_of(map(space.having, wanted))
    declared = tagset.declared & meeting
    for feature in kept:
        if declared & space.has(feature[0]) or feature[0] in tagset.head_attributes:
            declared &= space.having(feature)
            wanted.append(feature)
    if (changed := space.in_order(wanted)) in tagset.inventory:
        return tagset.spell(changed)
    near = [tagset.spell(one) for _, one in nearest(tagset.inventory & meeting, changed)]
    advice = f" The nearest with that: {listing(near, 'or')}. Name its other features too." if near else ""
    raise InputError(f"nothing was changed, since {text} with {features.strip()} is no legal tag.{advice}")


def _features_of(text: str, tagset: Tagset, earlier: Tagset | None) -> Tag:
    if annotation := tagset.judge(text) or (earlier and earlier.judge(text)):
        return annotation.simple
    diagnosis = diagnose(tagset, text)
    is_plain = all(one.code in _READABLE and (one.rules or one.code == "notation") for one in diagnosis.breaches)
    return diagnosis.features if is_plain else ()
