"""The features that a treebank has and its spec lacks, and the `[feature]` statements that would add them."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from tagsetc.common.wording import counted, is_slip
from tagsetc.model.notation import Notation
from tagsetc.syntax.quoting import written

# As Universal Dependencies defines the names and the values of features.
_NAME = re.compile(r"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?")
_VALUE = re.compile(r"[A-Z0-9][A-Za-z0-9]*")


class Addition(NamedTuple):
    """`meant` is the known attribute that its name is one slip away from, if any."""

    attribute: str
    line: str
    n_tokens: int
    meant: str

    def __str__(self) -> str:
        remark = f"{self.line}  # {counted(self.n_tokens, 'token')}"
        return f"# {remark}, probably for {self.meant}" if self.meant else remark


def lacking_features(notation: Notation, text: str) -> tuple[str, ...]:
    """The attributes of one tag that need a `[feature]` statement."""
    return tuple(one.attribute for one in additions(notation, {text: 1}) if not one.meant)


def additions(notation: Notation, counts: Mapping[str, int]) -> list[Addition]:
    """Only a notation with sorted features is open to more. A known name in another letter case is a slip."""
    form = notation.form
    if not (form.is_sorted and form.equals):
        return []
    attributes = {name.lower(): attribute for name, attribute in notation.space.attributes.items()}
    features, n_tokens, unknown = Counter[str](), Counter[str](), dict[str, set[str]]()
    for text, count in counts.items():
        features.update(
            dict.fromkeys(text.removesuffix(form.closer).partition(form.opener)[2].split(form.separator), count)
        )
    for feature, count in features.items():
        name, _, values = feature.partition(form.equals)
        attribute = attributes.get(name.lower())
        known = {value.lower() for value in attribute.values} if attribute else set()
        new = [
            one
            for one in values.split(form.several or form.separator)
            if _VALUE.fullmatch(one) and one.lower() not in known
        ]
        if new and _NAME.fullmatch(name):
            unknown.setdefault(name := attribute.name if attribute else name, set()).update(new)
            n_tokens[name] += count
    return [
        Addition(
            name,
            f"[feature] {written(name)} = {', '.join(sorted(unknown[name]))}",
            n_tokens[name],
            next((other for other in notation.space.attributes if other != name and is_slip(name, other)), ""),
        )
        for name in sorted(unknown, key=str.lower)
    ]
