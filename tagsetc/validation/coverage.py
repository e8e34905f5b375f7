"""How much of a tagset some tokens use: its tags, if those can be listed, and its values and rules."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tagsetc.common import limits
from tagsetc.common.wording import counted
from tagsetc.model.notation import Notation
from tagsetc.model.reading import Tag
from tagsetc.model.tagset import Tagset


@dataclass(frozen=True)
class Coverage:
    tagset: Tagset
    notation: Notation
    used: Collection[Tag]

    @property
    def is_listed(self) -> bool:
        return self.tagset.size <= limits.BUILT_TAGS

    def unused_tags(self) -> list[str] | None:
        """None if the tagset is too large to list."""
        return (
            [self.notation.write(tag) for tag in self.tagset.tags() if tag not in self.used] if self.is_listed else None
        )

    @cached_property
    def values(self) -> dict[str, bool]:
        """Each feature that a legal tag has, and whether a token has it."""
        used = {feature for tag in self.used for feature in tag}
        legal = self.tagset.inventory.used_values()
        return {f"{name}={value}": (name, value) in used for name, values in legal.items() for value in values}

    @cached_property
    def rules(self) -> dict[str, bool]:
        """Each rule that applies to a legal tag, and whether it applies to a token."""
        space = self.tagset.space
        assignments = list(map(space.assignment, self.used))
        return {
            rule.name: any(map(rule.applies.accepts, assignments))
            for rule in self.tagset.rules
            if rule.applies.intersects(self.tagset.inventory)
        }

    def sentence(self) -> str:
        if self.is_listed:
            return f"The tokens use {len(self.used):,} of the {counted(self.tagset.size, 'legal tag')}."
        return (
            f"The tokens use {counted(len(self.used), 'different tag')}, with {sum(self.values.values()):,} of the "
            f"{counted(len(self.values), 'value')}, and meet {sum(self.rules.values()):,} of the "
            f"{counted(len(self.rules), 'rule')}."
        )

    def lists(self) -> dict[str, list[str]]:
        """What no token has, under a heading for each kind."""
        values, rules = _unused(self.values), _unused(self.rules)
        lists = {
            f"{counted(len(values), 'value')} that no token has": values,
            f"{counted(len(rules), 'rule')} that no token meets": rules,
        }
        if (tags := self.unused_tags()) is not None:
            lists[f"{counted(len(tags), 'legal tag')} that no token has"] = tags
        return {heading: items for heading, items in lists.items() if items}

    def as_json(self) -> dict[str, Any]:
        def part(items: dict[str, bool]) -> dict[str, Any]:
            return {"legal": len(items), "used": sum(items.values()), "unused": _unused(items)}

        return {
            "legal": self.tagset.size if self.tagset.size <= _LARGEST_EXACT else None,
            "used": len(self.used),
            "unused": self.unused_tags(),
            "values": part(self.values),
            "rules": part(self.rules),
        }


# Most readers of JSON round a number above this.
_LARGEST_EXACT = 2**53


def _unused(items: dict[str, bool]) -> list[str]:
    return [name for name, is_used in items.items() if not is_used]
