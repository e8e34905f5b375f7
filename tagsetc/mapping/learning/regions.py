"""The tokens that the nodes of learned trees stand for, as sets."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from tagsetc.mapping.exact import Test, as_features, passing
from tagsetc.mapping.learning.exceptions import LEMMA
from tagsetc.mapping.learning.trees import Node
from tagsetc.mapping.relation import OTHER, word_attribute
from tagsetc.model.attributes import Condition, Feature
from tagsetc.model.reading import Tag
from tagsetc.model.sets import Tags
from tagsetc.model.space import Space
from tagsetc.model.tagset import Tagset


class Regions:
    """A token is a source tag with a lemma. One with several values of an attribute counts as having the first.
    The `settled` tags have rules of their own."""

    def __init__(self, source: Tagset, trees: Iterable[Node], settled: Iterable[Tag] = ()) -> None:
        tests = (test for tree in trees for node, _ in tree.walk() for test in node.tests)
        has_own = LEMMA in source.attributes
        lemmas = sorted({word for name, words in tests if name == LEMMA and not has_own for word in words if word})
        attributes = [replace(attribute, several=False) for attribute in source.attributes.values()]
        self.lexical = LEMMA if lemmas else ""
        self.space = Space([*attributes, *([word_attribute(LEMMA, lemmas, source)] if lemmas else [])])
        single = [source.space.at_most_one(name) for name, one in source.attributes.items() if one.several]
        same = {feature: feature for feature in source.space.codes}
        self.tokens = self.space.transfer(source.space.all_of([*single, source.inventory]), same)
        self.tokens &= self.space.has(LEMMA) if lemmas else self.space.everything
        self.settled = self.space.transfer(source.space.all_of([*single, source.space.exactly(settled)]), same)
        self.heads = source.head_attributes

    def of(self, tests: Sequence[Test]) -> Tags:
        return self.tokens & passing(self.space, tests)

    def own(self, node: Node, path: Sequence[Test]) -> Tags:
        """The tokens that get the outcome of `node`."""
        below = (passing(self.space, child.tests) for child in node.children)
        return self.of(path) - self.space.any_of(below) - self.settled

    def condition(self, path: Sequence[Test]) -> Condition:
        """The shortest that holds of the same tokens."""
        tokens, merged = self.of(path), dict[str, tuple[str | None, ...]]()
        for name, values in path:
            merged[name] = tuple(value for value in merged.get(name, values) if value in values)
        features = list(
            as_features(self.space, [(name, merged[name]) for name in self.space.attributes if name in merged])
        )
        for feature in sorted(features, key=lambda one: (not (one.absent or one.negated), -len(one.values))):
            rest = [other for other in features if other is not feature]
            if self.tokens & self.space.meets(rest) <= tokens:
                features = rest
        for at, feature in enumerate(features):
            others = self.tokens & self.space.meets([*features[:at], *features[at + 1 :]])
            features[at] = self._shortest(feature, others, tokens)
        return tuple(features)

    def _shortest(self, feature: Feature, others: Tags, tokens: Tags) -> Feature:
        name = feature.attribute
        excluded = tuple((others - tokens).used_values().get(name, ()))
        negation = Feature(name, excluded, negated=True, absent=not excluded)
        is_shorter = OTHER in feature.values or (len(excluded) * 2 + 2 < len(feature.values) and name != self.lexical)
        return negation if is_shorter and others & self.space.holds(negation) == tokens else feature

    def cover(self, tokens: Tags, path: Sequence[Test]) -> Iterator[tuple[Test, ...]]:
        """Few tests that, after `path`, together pass exactly `tokens`."""
        rest, around = tokens, self.of(path)

        def is_within(tests: Iterable[Test]) -> bool:
            return around & passing(self.space, list(tests)) <= tokens

        while rest:
            token = dict(rest.first())
            tests: dict[str, tuple[str | None, ...]] = {name: (token.get(name),) for name in self.space.attributes}
            for name in sorted(tests, key=lambda name: (name not in token, name not in self.heads))[::-1]:
                if is_within(test for test in tests.items() if test[0] != name):
                    del tests[name]
            for name, (own,) in list(tests.items()):
                values = self.space.attributes[name].values
                for value in () if own and values[own].children else [*values, None]:
                    varied = list((tests | {name: (value,)}).items())
                    is_plain = value != own and not (value and values[value].children)
                    if is_plain and rest.intersects(passing(self.space, varied)) and is_within(varied):
                        tests[name] += (value,)
            yield tuple(tests.items())
            rest -= passing(self.space, list(tests.items()))
