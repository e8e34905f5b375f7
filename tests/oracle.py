"""The core of the language read by brute force, sharing nothing with the compiler; and random specs to read."""

from dataclasses import dataclass
from itertools import pairwise, product

from hypothesis import strategies as st


@dataclass
class Spec:
    """`parents` has each attribute's values with their parents. A feature is (attribute, is negated, values), and a
    succession is ("after" or "before", a condition, the conditions of which the neighbour must meet one)."""

    parents: dict
    restrictions: list
    declarations: list
    implications: list
    successions: list

    def is_under(self, attribute, value, general):
        return value == general or any(self.is_under(attribute, up, general) for up in self.parents[attribute][value])

    def holds(self, feature, tag):
        attribute, negated, values = feature
        return attribute in tag and negated != any(self.is_under(attribute, tag[attribute], value) for value in values)

    def meets(self, condition, tag):
        return all(self.holds(feature, tag) for feature in condition)

    def is_legal(self, tag):
        given = {next(iter(self.parents))}
        for _ in self.parents:
            so_far = {name: value for name, value in tag.items() if name in given}
            given |= {name for condition, names in self.declarations if self.meets(condition, so_far) for name in names}
        return (
            given == set(tag)
            and all(
                tag.get(name, values[0]) in values for when, name, values in self.restrictions if self.meets(when, tag)
            )
            and all(
                self.holds(f, tag)
                for when, then in self.implications
                if self.meets(when, tag)
                for f in then
                if f[0] in tag
            )
        )

    def is_legal_composite(self, alternatives):
        def may_follow(first, second):
            return all(
                not self.meets(when, own) or any(self.meets(then, neighbour) for then in thens)
                for kind, when, thens in self.successions
                for own, neighbour in [(first, second) if kind == "after" else (second, first)]
            )

        return all(
            all(map(self.is_legal, parts)) and all(may_follow(*pair) for pair in pairwise(parts))
            for parts in alternatives
        )

    def all_feature_lists(self):
        choices = product(*([None, *values] for values in self.parents.values()))
        return [{name: value for name, value in zip(self.parents, row, strict=True) if value} for row in choices]

    def text(self, shuffle, sequence="", either=""):
        def nested(name, parent):
            below = [
                value for value, parents in self.parents[name].items() if (parent in parents if parent else not parents)
            ]
            return ", ".join(value + (f" ({inner})" if (inner := nested(name, value)) else "") for value in below)

        def features(condition):
            return (
                "<"
                + ", ".join(f"{name} {'!=' if no else '='} {' | '.join(values)}" for name, no, values in condition)
                + ">"
            )

        rules = [f"[P] {features(when)} => {name} = {', '.join(values)}." for when, name, values in self.restrictions]
        rules += [f"[D] {features(when)} ⇒ <{', '.join(names)}>" for when, names in self.declarations]
        rules += [f"[I] {features(when)}\n⇒ {features(then)}." for when, then in self.implications]
        if sequence:
            rules += [f'[notation] "head(value,value)" sequence: "{sequence}" either: "{either}"']
            rules += [
                f"[{kind}] {features(when)} => {' | '.join(map(features, thens)) or '-'}"
                for kind, when, thens in self.successions
            ]
        shuffle(rules)
        return "\n".join([*rules[:2], *(f"[P] {name} = {nested(name, None)}." for name in self.parents), *rules[2:]])


def spelling(tag):
    head, *rest = tag.values()
    return f"{head}({','.join(rest)})"


@st.composite
def specs(draw):
    def some(items, most, least=1):
        return draw(st.lists(st.sampled_from(items), min_size=least, max_size=most, unique=True))

    parents, shares_names = {}, draw(st.booleans())
    for name in "ABCDE"[: draw(st.integers(2, 5))]:
        values = [f"{'v' if shares_names else name.lower()}{number}" for number in range(draw(st.integers(1, 4)))]
        # A value with two parents is a leaf here, so that it is not written twice with its children.
        parents[name] = {v: some(values[:i], 1 + (v == values[-1]), 0) if i else [] for i, v in enumerate(values)}

    def condition(most):
        return [(name, draw(st.booleans()), some(list(parents[name]), 2)) for name in some(list(parents), most, 0)]

    def several(make, most):
        return [make() for _ in range(draw(st.integers(0, most)))]

    return Spec(
        parents,
        several(lambda: (condition(2), name := some(list(parents), 1)[0], some(list(parents[name]), 3)), 2),
        several(lambda: (condition(2), some(list(parents), 3)), 5),
        several(lambda: (condition(2), condition(2)), 3),
        several(
            lambda: (draw(st.sampled_from(["after", "before"])), condition(2), several(lambda: condition(1), 2)), 2
        ),
    )
