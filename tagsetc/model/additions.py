"""The features that a treebank has and its spec lacks, and the `[feature]` statements that would add them."""

import re
from collections.abc import Iterable, Mapping

from tagsetc.model.notation import Notation
from tagsetc.syntax.builder import written

# As Universal Dependencies defines the names and the values of features.
_NAME = re.compile(r"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?")
_VALUE = re.compile(r"[A-Z0-9][A-Za-z0-9]*")


def unknown_features(notation: Notation, texts: Iterable[str]) -> dict[str, set[str]]:
    """Only a notation with sorted features is open to more. A known name in another letter case is a slip."""
    form, found = notation.form, dict[str, set[str]]()
    if not (form.is_sorted and form.equals):
        return found
    attributes = {name.lower(): attribute for name, attribute in notation.space.attributes.items()}
    features = {
        feature
        for text in texts
        for feature in text.removesuffix(form.closer).partition(form.opener)[2].split(form.separator)
    }
    for feature in features:
        name, _, values = feature.partition(form.equals)
        attribute = attributes.get(name.lower())
        known = {value.lower() for value in attribute.values} if attribute else set()
        for value in values.split(form.several or form.separator):
            if _NAME.fullmatch(name) and _VALUE.fullmatch(value) and value.lower() not in known:
                found.setdefault(attribute.name if attribute else name, set()).add(value)
    return found


def addition_lines(features: Mapping[str, set[str]]) -> list[str]:
    return [
        f"[feature] {written(name)} = {', '.join(sorted(features[name]))}" for name in sorted(features, key=str.lower)
    ]
