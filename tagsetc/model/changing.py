"""Gives a tag other features, and keeps as much of it as the rules allow."""

from itertools import islice

from tagsetc.common.errors import InputError
from tagsetc.common.wording import listing
from tagsetc.model.diagram import step_budget
from tagsetc.model.tagset import Tagset

_MOST_SHOWN = 3


@step_budget()
def with_features(tagset: Tagset, text: str, features: str) -> str:
    """A feature that cannot go with the new ones is dropped, or replaced by the only one that can."""
    space, condition, tag = tagset.space, tagset.read_condition(features), tagset.judge(text).simple
    if not tag:
        raise InputError(f"{text or 'a token without a tag'} has no features to change; give it a whole tag")
    if any(one.negated or len(one.values) + one.absent > 1 for one in condition):
        raise InputError("give each attribute one value, or a dash to take it away")
    named, head = {one.attribute for one in condition}, tagset.notation().head(tag)
    wanted = [(one.attribute, value) for one in condition for value in one.values]
    fitting = tagset.inventory & space.meets(condition) & space.all_of(map(space.having, wanted))
    if not set(tagset.head_attributes) & named:
        fitting &= space.having(head)
    if not fitting:
        raise InputError(f"no tag of {tagset.part_of_speech(tag)} has {features.strip()}, so {text} cannot get that")
    for feature in (feature for feature in tag if feature[0] not in named):
        if narrower := fitting & space.having(feature):
            fitting = narrower
            wanted.append(feature)
    if (changed := space.in_order(wanted)) in fitting:
        return tagset.spell(changed)
    if fitting.size > 1:
        choices = listing(map(tagset.spell, islice(fitting, _MOST_SHOWN)), "or")
        raise InputError(f"{text} could become {choices}; name the other features too")
    return tagset.spell(fitting.first())
