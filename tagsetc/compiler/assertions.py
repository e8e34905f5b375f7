"""Checks `[T]` statements and table rows against the rules, and collects what they say about tags."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from tagsetc.common.diagnostics import Diagnostic, Span
from tagsetc.common.wording import listing
from tagsetc.compiler.inventory import minimal_conflict, narrowed
from tagsetc.compiler.names import Resolver
from tagsetc.model import rules
from tagsetc.model.attributes import as_condition, formal
from tagsetc.model.breaches import breaches, broken_rule
from tagsetc.model.diagnosis import diagnose
from tagsetc.model.diagram import Cube
from tagsetc.model.reading import Tag
from tagsetc.model.sets import Tags
from tagsetc.model.tagset import Tagset
from tagsetc.syntax import nodes

# A row may stand for countless tags.
_MOST_DESCRIBED = 1000


@dataclass
class Assertions:
    """Unless `complete`, some statement could not be read, and only a broken rule is surely a mistake.
    Unless it `has_notations`, one of those could not, and a tag that cannot be read may still be right."""

    tagset: Tagset
    complete: bool
    has_notations: bool
    entries: list[tuple[Tag, rules.Entry, Span]] = field(default_factory=list)
    failures: list[Diagnostic] = field(default_factory=list)

    def add_tag(self, statement: nodes.Statement, resolver: Resolver, doc: str) -> None:
        label, body, span = statement
        assert isinstance(body, nodes.TagAssertion)
        before = resolver.failures
        settings = resolver.settings(body.settings, ["id"], ["examples"])
        tag = self._spelt(body.spelling) if body.spelling else _listed_features(body.features, resolver)
        if tag is None or resolver.failures > before:
            return
        if tag in self.tagset.inventory:
            # The label serves as the id of a tag that gets no other.
            name = settings.get("id", ("",))[0] or label.name * all(known != tag for known, _, _ in self.entries)
            self.entries.append((tag, rules.Entry(name, settings.get("examples", ()), doc), span))
            return
        found = breaches(self.tagset.space, self.tagset.rules, tag)
        if reasons := [breach.message for breach in found if self.complete or breach.code == "broken-rule"]:
            self._fail(f"this is not a tag: {'; '.join(reasons)}", span, "correct the tag, or the rule")

    def _spelt(self, spelling: nodes.Name) -> Tag | None:
        if (tag := self.tagset.find(spelling.text)) or not (self.complete and self.has_notations):
            return tag
        diagnosis = diagnose(self.tagset, spelling.text)
        hint = f"the nearest is {listing(diagnosis.suggestions, 'or')}" if diagnosis.suggestions else ""
        self._fail(f"this is not a tag: {diagnosis.message}", spelling.span, hint)
        return None

    def _fail(self, message: str, span: Span, hint: str) -> None:
        self.failures.append(Diagnostic("illegal-tag", message, span, hint))

    def impossible_rows(self) -> list[rules.Row]:
        """Reports, and gives, the rows of tables that list a combination which the other statements rule out."""
        space, found = self.tagset.space, []
        general = [rule for rule in self.tagset.of_kind(rules.Constraint) if not isinstance(rule, rules.Table)]
        declared = self.tagset.declared if self.complete else space.everything
        ruled = narrowed(declared, general) if self.tagset.of_kind(rules.Table) else declared
        for table in self.tagset.of_kind(rules.Table):
            possible, projections = ruled & table.applies, dict[frozenset[int], Tags]()
            for row in (row for family in table.families for row in family.rows):
                for cube in space.cubes(row.cells):
                    if (columns := frozenset(cube)) not in projections:
                        projections[columns] = possible.project(columns)
                    if (values := space.diagram.outsider(projections[columns].node, cube)) is not None:
                        combination = {at: (values.get(at, next(iter(codes))),) for at, codes in cube.items()}
                        self._fail_row(table, row, combination, general, declared)
                        found.append(row)
                        break
        return found

    def add_tables(self, impossible: Sequence[rules.Row]) -> None:
        """Gives the tags of each row its id, examples and description."""
        for table in self.tagset.rules:
            if not isinstance(table, rules.Table | rules.Exceptions) or not self.complete:
                continue
            legal = self.tagset.inventory & table.applies
            for row in (row for family in table.families for row in family.rows):
                if (row.entry.id or row.entry.examples or row.entry.doc) and row not in impossible:
                    cubes = self.tagset.space.cubes(row.cells)
                    self._add_row(row, [tag for cube in cubes for tag in islice(legal.fitting(cube), _MOST_DESCRIBED)])

    def _add_row(self, row: rules.Row, tags: Sequence[Tag]) -> None:
        if row.entry.id and len(tags) > 1:
            some = listing((self.tagset.spell(tag) for tag in tags[:2]), "and")
            hint = "a row with an id needs one value for each attribute that its tag has"
            self._fail(f"the id {row.entry.id} stands for more than one tag, such as {some}", row.span, hint)
        else:
            self.entries += [(tag, row.entry, row.span) for tag in tags]

    def _fail_row(
        self,
        table: rules.Rule,
        row: rules.Row,
        cube: Cube,
        general: Sequence[rules.Constraint],
        declared: Tags,
    ) -> None:
        space = self.tagset.space
        features = space.in_order(edge for at, (code,) in cube.items() for edge in space.edges[at][code])
        region = space.union([cube]) & table.applies
        if not region:
            reasons = [f"it does not meet the table's condition, {table}"]
        elif possible := region & declared:
            reasons = [broken_rule(rule).message for rule in minimal_conflict(possible, general)]
        else:
            stated = {(feature.attribute, feature.values[0]) for feature in table.condition if feature.values}
            tag = space.in_order({**dict(stated), **dict(features)}.items())
            filled = next(iter((declared & table.applies).project([0])), ())
            found = breaches(space, self.tagset.rules, space.in_order({**dict(filled[:1]), **dict(tag)}.items()))
            reasons = [breach.message for breach in found if set(breach.about) & set(row.cells)]
        why = "; ".join(reasons) or "the declarations do not give a tag these attributes"
        hint = "correct the row or the rule, or list the tag under an [exception]"
        self._fail(f"no tag has {formal(as_condition(features))}: {why}", row.span, hint)

    def merged(self) -> tuple[dict[Tag, rules.Entry], list[Diagnostic]]:
        """What is said about each tag, in the order of the spec, and the ids that clash."""
        layers = {source: depth for depth, source in enumerate(self.tagset.sources)}
        entries: dict[Tag, rules.Entry] = {}
        owners: dict[str, tuple[Tag, Span]] = {}
        clashes = []
        for tag, entry, span in sorted(self.entries, key=lambda item: (layers[item[2].source], item[2].start)):
            known = entries.get(tag, rules.Entry())
            owner, place = owners.setdefault(entry.id, (tag, span))
            if entry.id and owner != tag:
                message = f"the id {entry.id} is already used at {place.seen_from(span)}"
                clashes.append(Diagnostic("duplicate-id", message, span, "give one of the two tags another id"))
            elif entry.id and known.id not in ("", entry.id):
                clashes.append(Diagnostic("duplicate-id", f"this tag already has the id {known.id}", span, "keep one"))
            examples = tuple(dict.fromkeys(known.examples + entry.examples))
            doc = "\n\n".join(filter(None, [known.doc, entry.doc]))
            entries[tag] = rules.Entry(known.id or entry.id, examples, doc, known.family or entry.family)
        return entries, clashes


def _listed_features(written: nodes.Condition, resolver: Resolver) -> Tag:
    seen = set()
    for feature in written:
        attribute = resolver.space.attribute_names.get(feature.attribute.text)
        repeated = attribute is not None and attribute in seen and not attribute.several
        seen.add(attribute)
        if repeated or feature.negated or len(feature.choices) > 1 or isinstance(feature.choices[0], nodes.Mark):
            hint = "a [T] statement is one whole tag, so each attribute has '=' and one value"
            resolver.report("misplaced", f"{feature.attribute.text} has no single value", feature.attribute.span, hint)
    features = resolver.condition(written)
    return resolver.space.in_order((feature.attribute, value) for feature in features for value in feature.values)
