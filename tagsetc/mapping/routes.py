"""Finds a way from one tagset to another, and composes the mappings along it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import islice, pairwise, product, repeat
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tagsetc.common.diagnostics import Source
from tagsetc.common.errors import TagsetcError
from tagsetc.common.paths import PathLike
from tagsetc.compiler import layers
from tagsetc.compiler.catalogue import bundled_parent
from tagsetc.compiler.driver import compile_stored, load
from tagsetc.mapping.declared import MOST_CANDIDATES, Mapping, end_names, find_mapping, load_mapping
from tagsetc.mapping.relation import TARGET
from tagsetc.model.composites import Parts
from tagsetc.model.reading import Tag
from tagsetc.model.rules import fold
from tagsetc.model.tagset import Tagset
from tagsetc.syntax.parser import parse_file

if TYPE_CHECKING:
    import networkx

# A declared mapping is preferred to a derived reverse, which covers only the tags that it produces.
_SAME, _DECLARED, _REVERSED = 1, 4, 20


class _Token(NamedTuple):
    """A token on its way, with the keys of its word and of the lemma of each part."""

    parts: Parts
    word: str
    lemmas: tuple[str, ...]
    is_guessed: bool = False


@dataclass(frozen=True)
class Step:
    """Without a `mapping`, the two specs extend one another, and a tag stays what it is if the target has it."""

    source: Tagset
    target: Tagset
    mapping: Mapping | None = None
    is_reversed: bool = False

    def candidates(self, tag: Tag, word: str, lemma: str) -> list[Tag]:
        if self.mapping:
            return self.mapping.sources(tag) if self.is_reversed else self.mapping.targets(tag, word, lemma)
        space = self.target.space
        is_known = all(feature in space.codes for feature in tag)
        return [space.in_order(tag)] if is_known and tag in self.target.inventory else []

    def converted(self, token: _Token, *, keeps_parts: bool) -> list[_Token]:
        """Part by part, unless a rule is for the whole sequence, or one part must stand for it."""
        parts, word, lemmas, is_guessed = token
        if (mapping := self.mapping) and not self.is_reversed:
            rule = mapping.fused.get(parts)
            whole = rule.targets if rule else ()
            if len(parts) == 1 and keeps_parts:
                whole = mapping.sequences(parts[0], word, lemmas[0])
            if len(parts) > 1 and not (whole or keeps_parts) and mapping.part_choice:
                at = mapping.part_choice.index(parts)
                parts, word, lemmas = (parts[at],), "", (lemmas[at],)
            guessed = map(mapping.rests_on_guess, parts, repeat(word if len(parts) == 1 else ""), lemmas)
            is_guessed |= rule.is_guess if rule else any(guessed)
            if whole:
                kept = (new if keeps_parts else new[:1] for new in whole)
                return [_Token(new, word, ("",) * len(new), is_guessed) for new in kept]
        each = map(self.candidates, parts, repeat(word if len(parts) == 1 else ""), lemmas)
        return [_Token(new, word, lemmas, is_guessed) for new in islice(product(*each), MOST_CANDIDATES)]


@dataclass(frozen=True, eq=False)
class Route:
    """Mappings applied one after the other."""

    source: Tagset
    target: Tagset
    steps: tuple[Step, ...]

    def __str__(self) -> str:
        return " → ".join([self.source.name, *(step.target.name for step in self.steps[:-1]), self.target.name])

    def __reduce__(self) -> tuple[Callable[..., "Route"], tuple[object, ...]]:
        return _shared_route, (self.source, self.target, self.steps)

    @property
    def paths(self) -> list[str]:
        """The files of its specs and mappings."""
        tagsets = [self.source, self.target, *(step.target for step in self.steps)]
        mappings = (source.path for step in self.steps if step.mapping for source in step.mapping.files)
        return [*(path for tagset in tagsets for path in tagset.paths), *mappings]

    @property
    def forward(self) -> list[Mapping]:
        return [step.mapping for step in self.steps if step.mapping and not step.is_reversed]

    @cached_property
    def _named(self) -> tuple[set[str], set[str]]:
        words, lemmas = (
            {word for mapping in self.forward for word in mapping.relation.classes[name]} for name in ("word", "lemma")
        )
        return words | self.target.example_tags.keys(), lemmas

    def word_key(self, word: str) -> str:
        """`word` as `candidates` sees it, which is '' for all words that make no difference."""
        return folded if (folded := fold(word)) in self._named[0] else ""

    def lemma_key(self, lemma: str) -> str:
        return folded if (folded := fold(lemma)) in self._named[1] else ""

    def candidates(self, tag: Tag, word: str = "", lemma: str = "") -> tuple[Tag, ...]:
        """The target tags for a token, the default first. Where there is no lemma, the word stands for it."""
        return self.keyed_candidates(tag, self.word_key(word), self.lemma_key(lemma or word))

    def keyed_candidates(self, tag: Tag, word: str, lemma: str) -> tuple[Tag, ...]:
        return tuple(parts[0] for parts in self.converted((tag,), word, (lemma,), False))

    @cached_property
    def converted(self) -> Callable[[Parts, str, tuple[str, ...], bool], tuple[Parts, ...]]:
        """The candidates for a token's parts, given the keys of its word and lemmas, and whether the result may be a
        sequence."""
        return lru_cache(maxsize=200_000)(self._converted)

    def rests_on_guess(self, parts: Parts, word: str, lemmas: tuple[str, ...], keeps_parts: bool) -> bool:
        """Whether a `[guess]` has a say in what `converted` gives."""
        return any(token.is_guessed for token in self._arriving(_Token(parts, word, lemmas), keeps_parts)[:1])

    def _arriving(self, token: _Token, keeps_parts: bool) -> list[_Token]:
        tokens = [token]
        for step in self.steps:
            tokens = list(dict.fromkeys(new for one in tokens for new in step.converted(one, keeps_parts=keeps_parts)))
        return tokens

    def _converted(self, parts: Parts, word: str, lemmas: tuple[str, ...], keeps_parts: bool) -> tuple[Parts, ...]:
        tokens = self._arriving(_Token(parts, word, lemmas), keeps_parts)
        found = dict.fromkeys(token.parts for token in tokens if keeps_parts or len(token.parts) == 1)
        # A candidate that the target spec gives this very word as an example of is the best guess.
        shown = [(tag,) for tag in self.target.example_tags.get(word, ())]
        return tuple(sorted(found, key=lambda candidate: candidate not in shown))

    @cached_property
    def cases(self) -> Callable[[Tag], list[tuple[str, str]]]:
        """A word and a lemma for each way in which the rules can treat a token with some tag."""
        return cache(self._cases)

    def _cases(self, tag: Tag) -> list[tuple[str, str]]:
        tags, found = [tag], {("", ""): None}
        for step in self.steps:
            cases = [("", "")]
            if step.mapping and not step.is_reversed:
                cases = step.mapping.relation.lexical_cases(
                    rule for one in tags for rule in step.mapping.lexical_rules(one)
                )
            found |= dict.fromkeys(cases)
            if step is not self.steps[-1]:
                tags = list(dict.fromkeys(new for one in tags for case in cases for new in step.candidates(one, *case)))
        return list(found)

    def fired(self, tag: Tag, word: str, lemma: str) -> tuple[str, ...]:
        """The names of the rules that lead to the default candidate."""
        names: list[str] = []
        for step in self.steps:
            if step.mapping and not step.is_reversed:
                names += [rule.name for rules in step.mapping.fired(tag, word, lemma).values() for rule in rules]
            if step is self.steps[-1] or not (found := step.candidates(tag, word, lemma)):
                break
            tag = found[0]
        return tuple(dict.fromkeys(names))

    def all_candidates(self, tag: Tag) -> list[Tag]:
        """The candidates for `tag`, whatever the word."""
        return list(dict.fromkeys(found for case in self.cases(tag) for found in self.keyed_candidates(tag, *case)))

    def looks_at_word(self, tag: Tag) -> bool:
        if any(word for word, _ in self.cases(tag)):
            return True
        return bool(self.target.example_tags) and len(self.all_candidates(tag)) > 1

    def looks_at_lemma(self, tag: Tag) -> bool:
        return any(lemma for _, lemma in self.cases(tag))

    @cached_property
    def given(self) -> frozenset[str]:
        """The attributes of the target that the mappings ever decide."""
        last = next((step for step in reversed(self.steps) if step.mapping), None)
        if last is None or last.mapping is None or last.is_reversed:
            return frozenset(self.target.attributes)
        relation = last.mapping.relation
        return frozenset(name[1:] for name in relation.pairs.used_values() if name[0] == TARGET)


@lru_cache(maxsize=32)
def _shared_route(source: Tagset, target: Tagset, steps: tuple[Step, ...]) -> Route:
    return Route(source, target, steps)


def spec_key(tagset: Tagset) -> str:
    """A bundled spec goes by its name, and any other by its path."""
    source = tagset.sources[-1]
    return tagset.name if layers.is_bundled(source) else str(Path(source.path).resolve())


@cache
def bundled_mappings() -> dict[tuple[str, str], str]:
    """The name of the bundled mapping between each two specs that have one."""
    names = layers.bundled_specs(layers.MAPPING_SUFFIX)
    ends = (end_names(parse_file(_header(name))) for name in names)
    return {(source.text, target.text): name for name, (source, target) in zip(names, ends, strict=True)}


def _header(name: str) -> Source:
    source = find_mapping(name)
    return Source(source.path, next(line for line in source.lines if line.startswith("[mapping]")))


def _graph(own: Sequence[Tagset], mappings: Sequence[Mapping]) -> tuple["networkx.DiGraph[str]", dict[str, Tagset]]:
    import networkx

    graph: networkx.DiGraph[str] = networkx.DiGraph()
    ends = [*own, *(end for mapping in mappings for end in (mapping.source, mapping.target))]
    known = {spec_key(tagset): tagset for tagset in ends}
    graph.add_nodes_from(known)
    for tagset in ends:
        chain = [
            compile_stored(tagset.sources[:depth])
            for depth in range(1, len(tagset.sources))
            if spec_key(tagset) != tagset.name
        ]
        known = {spec_key(ancestor): ancestor for ancestor in chain} | known
        for parent, child in pairwise(map(spec_key, [*chain, tagset])):
            graph.add_edges_from([(parent, child), (child, parent)], weight=_SAME)
    for child in layers.bundled_specs():
        if parent := bundled_parent(child):
            graph.add_edges_from([(parent, child), (child, parent)], weight=_SAME)
    declared: dict[tuple[str, str], str | Mapping] = {**bundled_mappings()}
    declared |= {(spec_key(mapping.source), spec_key(mapping.target)): mapping for mapping in mappings}
    for (source, target), mapping in declared.items():
        if not graph.has_edge(target, source):
            graph.add_edge(target, source, weight=_REVERSED, mapping=mapping, is_reversed=True)
    for (source, target), mapping in declared.items():
        graph.add_edge(
            source,
            target,
            weight=_DECLARED if isinstance(mapping, str) else 0,
            mapping=mapping,
            is_reversed=False,
        )
    return graph, known


def find_route(
    source: PathLike | Tagset, target: PathLike | Tagset, mappings: Sequence[PathLike | Mapping] = ()
) -> Route:
    """The shortest way between two specs, through the bundled mappings and `mappings`, which come first."""
    start, end = load(source), load(target)
    own = [mapping if isinstance(mapping, Mapping) else load_mapping(mapping) for mapping in mappings]
    if not own and start.sources == end.sources:
        return _shared_route(start, end, ())
    if not own and (name := bundled_mappings().get((spec_key(start), spec_key(end)))):
        return _shared_route(start, end, (Step(start, end, load_mapping(name)),))
    import networkx

    graph, known = _graph([start, end], own)
    if not networkx.has_path(graph, spec_key(start), spec_key(end)):
        raise TagsetcError(f"no mapping leads from {start.name} to {end.name}; write one, and name it with --mapping")
    steps = []
    for here, there in pairwise(networkx.shortest_path(graph, spec_key(start), spec_key(end), "weight")):
        edge = graph.edges[here, there]
        mapping = load_mapping(edge["mapping"]) if isinstance(edge.get("mapping"), str) else edge.get("mapping")
        steps.append(
            Step(
                known.get(here) or load(here),
                known.get(there) or load(there),
                mapping,
                edge.get("is_reversed", False),
            )
        )
    for mapping in own:
        if all(step.mapping is not mapping for step in steps):
            between = f"{mapping.source.name} to {mapping.target.name}"
            raise TagsetcError(
                f"{mapping.files[-1].path} maps {between}, which is not on the way from {start.name} to {end.name}"
            )
    return _shared_route(start, end, tuple(steps))


def near_routes(tagset: Tagset, mappings: Sequence[PathLike | Mapping] = ()) -> list[Route]:
    """A route to each tagset that one declared mapping leads to, from `tagset` or from a spec related by
    `[extends]`."""
    import networkx

    own = [mapping if isinstance(mapping, Mapping) else load_mapping(mapping) for mapping in mappings]
    graph, _ = _graph([tagset], own)
    related = graph.edge_subgraph((a, b) for a, b, edge in graph.edges(data=True) if edge["weight"] == _SAME)
    family = {
        spec_key(tagset),
        *(networkx.descendants(related, spec_key(tagset)) if spec_key(tagset) in related else ()),
    }
    targets = {target for source, target in bundled_mappings() if source in family and target not in family}
    routes = [find_route(tagset, target) for target in sorted(targets)]
    return [*routes, *(find_route(tagset, mapping.target, [mapping]) for mapping in own)]
