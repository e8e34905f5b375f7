"""A mapping that someone wrote: how it is compiled, and what it gives for a tag."""

import copyreg
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import islice
from pathlib import Path

from tagsetc.common.diagnostics import Diagnostic, Source, Span, errors_in, in_order
from tagsetc.common.errors import LimitError, SpecError, TagsetcError
from tagsetc.common.paths import PathLike
from tagsetc.compiler import layers
from tagsetc.compiler.driver import load
from tagsetc.mapping.proofs import dead_rules, prove
from tagsetc.mapping.relation import SOURCE, TARGET, WORDS, Relation
from tagsetc.mapping.rules import Correspondence, PartChoice, RuleReader
from tagsetc.model.attributes import feature_values
from tagsetc.model.composites import Parts
from tagsetc.model.diagram import step_budget
from tagsetc.model.reading import Tag
from tagsetc.model.sets import Tags
from tagsetc.model.tagset import Tagset
from tagsetc.syntax import nodes
from tagsetc.syntax.mistakes import EXAMPLES

MOST_CANDIDATES = 1000

find_mapping = partial(layers.find_source, suffix=layers.MAPPING_SUFFIX)


@dataclass(frozen=True, eq=False)
class Mapping:
    """`files` has the mapping's text, after that of the mappings that it extends. `fused` has the rule for each
    sequence that is not converted part by part."""

    files: tuple[Source, ...]
    doc: str
    relation: Relation
    fused: dict[Parts, Correspondence]
    part_choice: PartChoice | None

    @property
    def name(self) -> str:
        return Path(self.files[-1].path).stem

    @property
    def source(self) -> Tagset:
        return self.relation.source

    @property
    def target(self) -> Tagset:
        return self.relation.target

    def lexical_rules(self, tag: Tag) -> list[Correspondence]:
        """The rules that look at the word or the lemma of a token with `tag`."""
        return [rule for rule in self.relation.rules if rule.lexical and tag in rule.applies]

    def fired(self, tag: Tag, word: str = "", lemma: str = "") -> dict[str, list[Correspondence]]:
        """For each attribute of the target, the rules that decide it. `word` and `lemma` are folded."""
        relation = self.relation
        cube = relation.cube(SOURCE, tag, (word, lemma)) or {}
        assignment = [next(iter(cube.get(at, (0,)))) for at in range(len(relation.space.edges))]
        return {
            name: [rule for rule, where in deciding.items() if where.accepts(assignment)]
            for name, deciding in relation.deciding.items()
        }

    def targets(self, tag: Tag, word: str = "", lemma: str = "") -> list[Tag]:
        """The candidates for a token, the default first. `word` and `lemma` are folded."""
        relation = self.relation
        cube = relation.cube(SOURCE, tag, (word, lemma))
        joint = islice(relation.pairs.fitting(cube), MOST_CANDIDATES) if cube else ()
        found = [relation.side_of(TARGET, pair) for pair in joint]
        return sorted(found, key=partial(self._preference, self.fired(tag, word, lemma))) if found[1:] else found

    @cached_property
    def guesses(self) -> list[Correspondence]:
        return [rule for rule in dict.fromkeys([*self.relation.rules, *self.fused.values()]) if rule.is_guess]

    def rests_on_guess(self, tag: Tag, word: str, lemma: str) -> bool:
        return any(tag in rule.applies for rule in self.guesses) and any(
            rule.is_guess for rules in self.fired(tag, word, lemma).values() for rule in rules
        )

    def sequences(self, tag: Tag, word: str, lemma: str) -> tuple[Parts, ...]:
        """The candidates for a token, if the rule that decides them has a sequence among them."""
        if not any(tag in rule.applies for rule in self._splitting):
            return ()
        deciding = self.fired(tag, word, lemma)[self.target.space.root.name]
        return next((rule.targets for rule in deciding if rule in self._splitting), ())

    @cached_property
    def _splitting(self) -> list[Correspondence]:
        return [rule for rule in self.relation.rules if any(len(parts) > 1 for parts in rule.targets)]

    def _preference(self, fired: dict[str, list[Correspondence]], tag: Tag) -> tuple[object, ...]:
        """By the order of the rules' alternatives, and then by how little a tag claims."""
        values, ranks = feature_values(tag), []
        for name, rules in fired.items():
            attribute, own = self.target.attributes[name], values.get(name, [])
            for rule in rules:
                if rule.tags:
                    ranks.append(rule.tags.index(tag) if tag in rule.tags else len(rule.tags))
                    continue
                for feature in (feature for feature in rule.gives if feature.attribute == name):
                    fits = [not set(own).isdisjoint(attribute.at_or_below([value])) for value in feature.values]
                    ranks.append([*fits, True].index(True) if own or feature.absent else 0)
        return ranks, *specificity(self.target, tag)

    @cached_property
    def _without_words(self) -> Tags:
        with step_budget():
            return self.relation.pairs.project(self.relation.variables(SOURCE, TARGET))

    def sources(self, tag: Tag) -> list[Tag]:
        """The reverse mapping: the source tags that have `tag` as a candidate, the least specific first."""
        relation = self.relation
        if (cube := relation.cube(TARGET, tag)) is None:
            return []
        cube = {**cube, **dict.fromkeys(relation.variables(WORDS), (0,))}
        joint = islice(self._without_words.fitting(cube), MOST_CANDIDATES)
        return sorted((relation.side_of(SOURCE, pair) for pair in joint), key=partial(specificity, self.source))


def specificity(tagset: Tagset, tag: Tag) -> tuple[object, ...]:
    """Sorts an underspecified value before a guess, and otherwise follows the order of the partitions."""
    return (
        [
            (tagset.attributes[name].depths[value], tagset.space.codes[name, value])
            for name, value in tagset.notation().ordered(tag)
        ],
    )


@dataclass(frozen=True)
class MappingCheck:
    mapping: Mapping | None
    diagnostics: Sequence[Diagnostic]

    def checked(self) -> Mapping:
        if self.mapping is None or errors_in(self.diagnostics):
            raise SpecError(errors_in(self.diagnostics))
        return self.mapping


def check_mapping(mapping: PathLike | Source) -> MappingCheck:
    """Every error and warning in a mapping, given a path that ends in `.mapping` or a bundled name."""
    try:
        source = mapping if isinstance(mapping, Source) else find_mapping(mapping)
        return _compile(layers.load_layers(source, find_mapping), None)
    except SpecError as error:
        return MappingCheck(None, in_order(error.diagnostics))


def load_mapping(mapping: PathLike) -> Mapping:
    """Compile a mapping. Raises `SpecError`, with every mistake, if it has any."""
    files = layers.load_layers(find_mapping(mapping), find_mapping)
    return compile_stored_mapping(tuple(file.source for file in files), *_ends(files[-1], _load_beside))


@lru_cache(maxsize=32)
def compile_stored_mapping(files: tuple[Source, ...], source: Tagset, target: Tagset) -> Mapping:
    parsed = layers.load_layers(files[-1], lambda _, child: files[files.index(child) - 1])
    # The tests prove the bundled mappings between the bundled specs.
    proves = not all(map(layers.is_bundled, (*files, *source.sources, *target.sources)))
    return _compile(parsed, (source, target), proves=proves).checked()


copyreg.pickle(Mapping, lambda mapping: (compile_stored_mapping, (mapping.files, mapping.source, mapping.target)))


def end_names(file: nodes.File) -> tuple[nodes.Name, ...]:
    headers = layers.of_kind(file.statements, "mapping")
    if not headers:
        hint = f"name them first, as in {EXAMPLES['mapping']}"
        missing = Diagnostic(
            "syntax", "the mapping does not say which specs it is between", Span(file.source, 0, 0), hint
        )
        raise SpecError(file.diagnostics or [missing])
    return layers.names_in(headers[0])


def _load_beside(name: str, beside: Source) -> Tagset:
    return load(Path(beside.path).parent / name if name.endswith(layers.SUFFIX) else name)


def _ends(file: nodes.File, find: Callable[[str, Source], Tagset]) -> tuple[Tagset, Tagset]:
    found = []
    for name in end_names(file):
        try:
            found.append(find(name.text, file.source))
        except SpecError:
            raise
        except TagsetcError as error:
            raise SpecError([Diagnostic("unknown-spec", str(error), name.span)]) from None
    return found[0], found[1]


def _compile(files: Sequence[nodes.File], ends: tuple[Tagset, Tagset] | None, *, proves: bool = True) -> MappingCheck:
    source, target = ends or _ends(files[-1], _load_beside)
    statements, diagnostics = layers.in_force(files)
    docs = {file.source: file.docs for file in files}
    header = layers.of_kind(files[-1].statements, "mapping")[0].span
    reader = RuleReader(source, target, diagnostics)
    try:
        with step_budget():
            rules = [
                rule for one in statements for rule in reader.read(one, docs[one.span.source].get(one.span.line, ""))
            ]
            choices = [None, *map(reader.part_choice, layers.of_kind(statements, "part"))]
            fused = _fused(rules, diagnostics)
            relation = Relation(source, target, [rule for rule in rules if rule.applies or not rule.fused])
        # With a rule missing, what the proofs would find is no mistake of its own.
        is_whole = not diagnostics
        if proves:
            with step_budget():
                diagnostics += [one for one in prove(relation, header) if is_whole or one.code == "conflict"]
                diagnostics += dead_rules(relation, header) if not errors_in(diagnostics) else ()
    except LimitError as error:
        return MappingCheck(None, [*diagnostics, Diagnostic("limit", str(error), header)])
    if source.has_sequences and not target.has_sequences and choices[-1] is None:
        message = f"a tag of {source.name} may have several parts, and one of {target.name} may not"
        diagnostics.append(Diagnostic("no-part", message, header, "say which counts: [part] first, or last", "warning"))
    doc = docs[header.source].get(header.line, "")
    mapping = Mapping(tuple(file.source for file in files), doc, relation, fused, choices[-1])
    return MappingCheck(mapping, in_order(diagnostics))


def _fused(rules: Sequence[Correspondence], diagnostics: list[Diagnostic]) -> dict[Parts, Correspondence]:
    fused: dict[Parts, Correspondence] = {}
    for rule in rules:
        for parts in rule.fused:
            if (first := fused.setdefault(parts, rule)).targets != rule.targets:
                message = f"{first.name} and {rule.name} disagree on a sequence"
                diagnostics.append(Diagnostic("conflict", message, rule.span, "name it in only one of them"))
    return fused
