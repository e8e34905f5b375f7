"""What the rules of a mapping mean: one set of (source tag, word, lemma, target tag), never listed.

For each attribute of the target, the most specific rules that apply decide. One that no rule decides is
absent, unless the target's declarations require it: then each legal value is a candidate.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product

from tagsetc.mapping.rules import LEXICAL, Correspondence
from tagsetc.model.attributes import Attribute, Feature, Value
from tagsetc.model.diagram import Cube
from tagsetc.model.reading import Tag
from tagsetc.model.rules import Declaration
from tagsetc.model.sets import Tags
from tagsetc.model.space import Space
from tagsetc.model.tagset import Tagset

# In the joint space a name starts with its side. `OTHER` stands for every word that no rule names.
SOURCE, TARGET, WORDS = "<", ">", "@"
OTHER = "\n"


class Relation:
    def __init__(self, source: Tagset, target: Tagset, rules: Sequence[Correspondence]) -> None:
        self.source, self.target, self.rules = source, target, rules
        self.classes = {name: _word_classes(rules, name) for name in LEXICAL}
        self.setting = {
            name: [rule for rule in rules if any(f.attribute == name for f in rule.gives)] for name in target.attributes
        }
        attributes = list(self._attributes())
        self.space = Space(attributes, _twins(attributes))
        self._renamings = {
            side: {
                (name, value): (side + name, value)
                for name, value in tagset.space.codes
                if (side + name, value) in self.space.codes
            }
            for side, tagset in ((SOURCE, source), (TARGET, target))
        }
        self.tokens = self.space.all_of(
            [self.lift(SOURCE, source.inventory), *(self.space.has(WORDS + name) for name in LEXICAL)]
        )
        self.conditions = {rule: self._condition(rule) for rule in rules}
        self.single = self._single_valued()
        self._narrower: dict[tuple[Correspondence, Correspondence], bool] = {}
        self.deciding = {
            name: {rule: self._deciding(rule, rivals) for rule in rivals} for name, rivals in self.setting.items()
        }
        self.constraints = {name: self._constraint(name) for name in target.attributes}
        self.legal = self.lift(TARGET, target.inventory)
        self.pairs = self.space.all_of([self.legal, *self.constraints.values()])

    def _attributes(self) -> Iterator[Attribute]:
        """The target's part of speech comes early, since all else depends on it. Any other target attribute
        follows the last attribute that its rules test. That keeps the diagram small."""
        source, target = self.source, self.target
        used, wanted = source.inventory.used_values(), target.inventory.used_values()
        required = {name for rule in target.of_kind(Declaration) for name in set(rule.attributes) - rule.optional}
        self.required = required | {target.space.root.name}
        given = {
            (feature.attribute, value) for rule in self.rules for feature in rule.gives for value in feature.values
        }
        left = [_part(source.attributes[name], SOURCE, values) for name, values in used.items()]
        left += [word_attribute(WORDS + name, classes.values(), source) for name, classes in self.classes.items()]
        places = {attribute.name: index for index, attribute in enumerate(left)}
        leading = {target.space.root.name, *target.head_attributes}
        ranked = [(index, 0, attribute) for index, attribute in enumerate(left)]
        for name, asked in wanted.items():
            attribute = target.attributes[name]
            kept = [
                value for value in asked if name in self.required or not attribute.several or (name, value) in given
            ]
            tested = [
                places.get(other, 0) for rule in self.setting[name] if not rule.tags for other in self._tested(rule)
            ]
            tested = [0] if name in leading else tested
            ranked += [(max(tested, default=len(left)), 1, _part(attribute, TARGET, kept))] if kept else []
        return (attribute for _, _, attribute in sorted(ranked, key=lambda item: item[:2]))

    def _tested(self, rule: Correspondence) -> list[str]:
        space = self.source.space
        variables = [space.diagram.nodes[node][0] for node in space.diagram.reachable([rule.applies.node])]
        return [
            *(SOURCE + space.edges[at][1][0][0] for at in variables),
            *(WORDS + test.attribute for test in rule.lexical),
        ]

    def lift(self, side: str, tags: Tags) -> Tags:
        """A set of source tags, or of target tags, in the joint space."""
        return self.space.transfer(tags, self._renamings[side])

    def _condition(self, rule: Correspondence) -> Tags:
        tokens = self.lift(SOURCE, rule.applies)
        for name, words, negated, _ in rule.lexical:
            named = self.space.one_of(WORDS + name, {self.classes[name][word] for word in words})
            tokens &= ~named if negated else named
        return tokens

    def _single_valued(self) -> Tags:
        """The tokens whose tag has at most one value for each attribute."""
        cubes = [
            self.space.at_most_one(name)
            for name, attribute in self.space.attributes.items()
            if attribute.several and name.startswith(SOURCE)
        ]
        return self.space.all_of([*reversed(cubes), self.tokens])

    def _is_narrower(self, rule: Correspondence, other: Correspondence) -> bool:
        if rule.is_kept or other.is_kept:
            return other.is_kept > rule.is_kept
        if (rule, other) not in self._narrower:
            self._narrower[rule, other] = (
                self.overlap(rule, other) and not self._exceeds(rule, other) and self._exceeds(other, rule)
            )
        return self._narrower[rule, other]

    def overlap(self, rule: Correspondence, other: Correspondence) -> bool:
        """Whether some source tag meets both conditions, the words aside."""
        return self.source.inventory.intersects(rule.applies & other.applies)

    def _exceeds(self, rule: Correspondence, other: Correspondence) -> bool:
        return self.tokens.intersects(self.conditions[rule] - self.conditions[other])

    def _deciding(self, rule: Correspondence, rivals: Sequence[Correspondence]) -> Tags:
        """Where `rule` applies and no more specific one among `rivals` does."""
        narrower = self.space.any_of(self.conditions[rival] for rival in rivals if self._is_narrower(rival, rule))
        return self.conditions[rule] - narrower

    def values(self, rule: Correspondence, feature: Feature) -> list[str]:
        """The values that a feature of a rule admits: those that it names, and the finer ones."""
        attribute = self.target.attributes[feature.attribute]
        named = (
            feature.values if rule.is_kept or rule.tags or attribute.several else attribute.at_or_below(feature.values)
        )
        return [value for value in named if (TARGET + attribute.name, value) in self.space.codes]

    def _constraint(self, name: str) -> Tags:
        space, target = self.space, self.target.space
        deciding, joint = self.deciding[name], space.attributes.get(TARGET + name)
        giving = [rule for rule in self.target.of_kind(Declaration) if name in rule.attributes]
        is_root = name == target.root.name
        required = licensed = space.everything
        if not is_root:
            required = self.lift(TARGET, target.any_of(rule.applies for rule in giving if name not in rule.optional))
        # An attribute that is optional throughout is left out of the tags that cannot have it.
        if giving and name not in self.required:
            licensed = self.lift(TARGET, target.any_of(rule.applies for rule in giving))
        admitting = dict.fromkeys(joint.values if joint else (), required - space.any_of(deciding.values()))
        parts = []
        for rule, where in deciding.items():
            for feature in (feature for feature in rule.gives if feature.attribute == name):
                values = self.values(rule, feature)
                admitting |= {value: admitting[value] | where for value in values}
                if not feature.absent and (values or not rule.is_kept) and not rule.tags:
                    parts.append((where & licensed).implies(self._demand(joint, values)))
        if whole := {rule: where for rule, where in deciding.items() if rule.tags and is_root}:
            # Where a tag with several values meets several such rules, it may follow any of them.
            named = (where & self.lift(TARGET, target.exactly(rule.tags)) for rule, where in whole.items())
            parts.append(space.any_of(whole.values()).implies(space.any_of(named)))
        parts += [space.one_of(TARGET + name, [value]).implies(where) for value, where in admitting.items()]
        return self.tokens & space.all_of(parts)

    def _demand(self, attribute: Attribute | None, values: Sequence[str]) -> Tags:
        """Where several rules decide, a single-valued attribute may follow any of them."""
        if attribute is None or not values:
            return self.space.nothing
        if not attribute.several:
            return self.space.has(attribute.name)
        each = [self.space.one_of(attribute.name, [value]) for value in values]
        return self.space.any_of(each) - self.space.any_of(one & other for one, other in combinations(each, 2))

    def cube(self, side: str, tag: Tag, words: Iterable[str] = ()) -> Cube | None:
        """Fixes one side to `tag`, and the word and lemma if given. None if no pair can have the tag."""
        if any(feature not in self._renamings[side] for feature in tag):
            return None
        features = [*map(self._renamings[side].__getitem__, tag)]
        features += [
            (WORDS + name, self.classes[name].get(word, OTHER)) for name, word in zip(LEXICAL, words, strict=False)
        ]
        assignment = self.space.assignment(tuple(features))
        sides = side + WORDS * (len(features) > len(tag))
        return {
            at: (assignment[at],)
            for name, variables in self.space.variables.items()
            if name[0] in sides
            for at in variables
        }

    def side_of(self, side: str, joint: Tag) -> Tag:
        tagset = self.source if side == SOURCE else self.target
        return tagset.space.in_order((name[1:], value) for name, value in joint if name[0] == side)

    def variables(self, *sides: str) -> set[int]:
        return {at for name, variables in self.space.variables.items() if name[0] in sides for at in variables}

    def lexical_cases(self, rules: Iterable[Correspondence]) -> list[tuple[str, str]]:
        """A word and lemma for each way in which the tests of `rules` can turn out."""
        tests = [test for rule in rules for test in rule.lexical]
        words, lemmas = (
            dict.fromkeys(
                [
                    "",
                    *(self.classes[name][word] for test in tests if test.attribute == name for word in test.values),
                ]
            )
            for name in LEXICAL
        )
        return list(product(words, lemmas))


def word_attribute(name: str, words: Iterable[str], source: Tagset) -> Attribute:
    """A token's word or lemma, as if it were an attribute of its tag."""
    blank = Value(OTHER, "", "", "", source.space.root.span, "", (), ())
    values = {word: replace(blank, name=word) for word in [OTHER, *words]}
    return Attribute(name, "", "", "", blank.span, "", values, several=False)


def _twins(attributes: Sequence[Attribute]) -> dict[tuple[str, str], tuple[str, str]]:
    """Each value that both sides have among several at once. Far apart, copying those would take a node for every
    set of them."""
    features = {(one.name, value) for one in attributes if one.several for value in one.values}
    pairs = (((name, value), (SOURCE + name[1:], value)) for name, value in features if name[0] == TARGET)
    return {feature: twin for feature, twin in pairs if twin in features}


def _word_classes(rules: Sequence[Correspondence], name: str) -> dict[str, str]:
    """For each word that a rule names, the first word that every test treats alike."""
    tests: dict[str, list[int]] = {}
    for number, test in enumerate(test for rule in rules for test in rule.lexical if test.attribute == name):
        for word in test.values:
            tests.setdefault(word, []).append(number)
    first: dict[tuple[int, ...], str] = {}
    return {word: first.setdefault(tuple(numbers), word) for word, numbers in tests.items()}


def _part(attribute: Attribute, side: str, values: Sequence[str]) -> Attribute:
    flat = {name: replace(attribute.values[name], parents=(), children=()) for name in values}
    return replace(attribute, name=side + attribute.name, long_name="", values=flat)
