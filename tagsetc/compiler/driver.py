"""Runs the phases of the compiler."""

import copyreg
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Protocol

from tagsetc.common import limits
from tagsetc.common.diagnostics import Diagnostic, Source, Span, errors_in, in_order
from tagsetc.common.errors import LimitError, SpecError
from tagsetc.common.wording import listing
from tagsetc.compiler import inventory, layers
from tagsetc.compiler.assertions import Assertions
from tagsetc.compiler.names import Resolver, read_condition
from tagsetc.compiler.notations import compile_notations
from tagsetc.compiler.partitions import DocFinder, build_attributes
from tagsetc.compiler.readability import notation_problems
from tagsetc.compiler.statements import compile_rule, stray_tags
from tagsetc.model import rules
from tagsetc.model.attributes import Attribute, Named
from tagsetc.model.diagram import step_budget
from tagsetc.model.space import Space
from tagsetc.model.tagset import Tagset
from tagsetc.syntax import nodes
from tagsetc.syntax.mistakes import EXAMPLES

_LIMIT_HINT = "rules tie together attributes whose partitions are far apart; put those partitions next to each other"


@dataclass(frozen=True)
class Compilation:
    """`tagset` is what could be compiled, even of a spec with errors. `references` has every use of a name."""

    tagset: Tagset | None
    diagnostics: Sequence[Diagnostic]
    references: Sequence[tuple[Span, Named]] = ()

    def checked(self) -> Tagset:
        if self.tagset is None or errors_in(self.diagnostics):
            raise SpecError(errors_in(self.diagnostics))
        return self.tagset


class _Model(Protocol):
    @property
    def tagset(self) -> Tagset: ...


Spec = str | os.PathLike[str] | Tagset | _Model


def load(spec: Spec) -> Tagset:
    """Compile a spec, given a path that ends in `.tagset`, the name of a bundled one, or a model.

    Raises `SpecError`, with every mistake, if it has any.
    """
    if isinstance(spec, Tagset):
        return spec
    if not isinstance(spec, str | os.PathLike):
        return spec.tagset
    if is_model_file(spec):
        return compile_stored(_sources_in_model(spec))
    return compile_stored(
        tuple(file.source for file in layers.load_layers(layers.find_source(spec), layers.find_source))
    )


def is_model_file(spec: str | os.PathLike[str]) -> bool:
    name = os.fspath(spec)
    if name.lower().endswith(layers.SUFFIX) or name in layers.bundled_specs() or not Path(name).is_file():
        return False
    from zipfile import is_zipfile

    return name.endswith(".model") or is_zipfile(name)


def _sources_in_model(path: str | os.PathLike[str]) -> tuple[Source, ...]:
    from tagsetc.common.storage import damaged, restore

    pairs = restore(path, list, "spec")
    if not pairs or not all(isinstance(pair, list) and list(map(type, pair)) == [str, str] for pair in pairs):
        raise damaged(path)
    return tuple(Source(*pair) for pair in pairs)


@lru_cache(maxsize=32)
def compile_stored(sources: tuple[Source, ...]) -> Tagset:
    """Compile `Tagset.sources` again, without reading any file."""
    # The tests prove the bundled specs, so that no command has to.
    proves = not all(map(layers.is_bundled, sources))
    return compile_source(sources[-1], lambda _, child: sources[sources.index(child) - 1], proves=proves).checked()


# A worker process is sent a tagset as its text, and compiles that once.
copyreg.pickle(Tagset, lambda tagset: (compile_stored, (tagset.sources,)))


def compile_source(source: Source, find: layers.Finder = layers.find_source, *, proves: bool = True) -> Compilation:
    """Unless it `proves` so, it assumes that each row of a table is possible, and each notation readable."""
    try:
        files = layers.load_layers(source, find)
    except SpecError as error:
        return Compilation(None, in_order(error.diagnostics))
    statements, diagnostics = layers.in_force(files)
    docs = {file.source: file.docs for file in files}

    def doc_at(span: Span) -> str:
        return docs[span.source].get(span.line, "")

    attributes = build_attributes(statements, doc_at, diagnostics.append)
    if problem := _unusable(attributes, source):
        return Compilation(None, in_order([*diagnostics, problem] if attributes or not diagnostics else diagnostics))
    broken = [span for file in files for span in file.broken]
    excused = {
        name for span in broken if not re.match(r"\[[DIT]", span.text) for name in re.findall(r"[\w-]+", span.text)
    }
    resolver = Resolver(Space(attributes), excused, diagnostics)
    try:
        tagset = _compile(files, statements, resolver, doc_at, find, proves=proves)
    except LimitError as error:
        diagnostics.append(Diagnostic("limit", str(error), attributes[0].span, _LIMIT_HINT))
        tagset = None
    return Compilation(tagset, in_order(diagnostics), resolver.references)


def _unusable(attributes: Sequence[Attribute], source: Source) -> Diagnostic | None:
    if not attributes:
        hint = f"start with one, such as {EXAMPLES['P']}"
        return Diagnostic("empty-inventory", "the spec has no partition, so no tags", Span(source, 0, 0), hint)
    n_variables = 0
    for attribute in attributes:
        n_variables += len(attribute.values) if attribute.several else 1
        if n_variables > limits.VARIABLES:
            hint = "an attribute that takes several values counts once for each value"
            return Diagnostic("limit", f"past the limit of {limits.VARIABLES} attributes", attribute.span, hint)
    if attributes[0].several or not all(attribute.values for attribute in attributes):
        return Diagnostic("misplaced", "the first attribute has one value in each tag", attributes[0].span)
    return None


@step_budget()
def _compile(
    files: Sequence[nodes.File],
    statements: Sequence[nodes.Statement],
    resolver: Resolver,
    doc_at: DocFinder,
    find: layers.Finder,
    *,
    proves: bool,
) -> Tagset:
    space, source = resolver.space, files[-1].source
    for name in (name for several in layers.of_kind(statements, "several") for name in layers.names_in(several)):
        resolver.attribute(name)
    compiled, complete = [], not any(file.broken for file in files)
    for statement in statements:
        before = resolver.failures
        rule = compile_rule(statement, resolver, doc_at)
        if resolver.failures > before:
            complete = complete and statement.label.kind not in ("D", "exception")
        elif rule:
            compiled.append(rule)
    declared = inventory.declared_set(space, [rule for rule in compiled if isinstance(rule, rules.Declaration)])
    declared -= space.one_of(space.root.name, (value for ((_, value),) in stray_tags(statements, space)))
    regular = inventory.narrowed(declared, [rule for rule in compiled if isinstance(rule, rules.Constraint)])
    legal = space.any_of([regular, *(rule.applies for rule in compiled if isinstance(rule, rules.Exceptions))])
    before = resolver.failures
    successions = [rule for rule in compiled if isinstance(rule, rules.Succession)]
    placed = compile_notations(statements, resolver, legal, successions, doc_at)
    titles = layers.of_kind(files[-1].statements, "tagset")
    tagset = Tagset(
        name=Path(source.path).stem,
        title=layers.names_in(titles[0])[0].text if titles else Path(source.path).stem,
        doc=doc_at(titles[0].span) if titles else "",
        sources=tuple(file.source for file in files),
        space=space,
        rules=tuple(compiled),
        declared=declared,
        inventory=legal,
        notations={name: notation for name, (notation, _) in placed.items()},
        entries={},
        read_condition=partial(read_condition, space),
    )
    assertions = Assertions(tagset, complete, resolver.failures == before)
    for statement in layers.of_kind(statements, "T"):
        assertions.add_tag(statement, resolver, doc_at(statement.span))
    assertions.add_tables(assertions.impossible_rows() if proves else ())
    tagset = _with_entries(assertions, resolver.diagnostics, find)
    if not legal and complete:
        resolver.diagnostics.append(_emptiness(tagset))
    if proves and not errors_in(resolver.diagnostics) and not resolver.failures:
        for key, (_, span) in placed.items():
            resolver.diagnostics += notation_problems(tagset.notations[key], span, legal)
    return tagset


def _with_entries(assertions: Assertions, diagnostics: list[Diagnostic], find: layers.Finder) -> Tagset:
    tagset = assertions.tagset
    own = [failure for failure in assertions.failures if failure.span.source == tagset.sources[-1]]
    if len(own) < len(assertions.failures):
        # A spec may narrow away tags that it inherits, so those are mistakes only if they were before.
        own += errors_in(compile_source(tagset.sources[-2], find).diagnostics)
    entries, clashes = assertions.merged()
    diagnostics += [*own, *clashes]
    ids = {tag: entry.id for tag, entry in entries.items() if entry.id}
    notations = {
        name: notation if notation.ids is None else replace(notation, ids=ids)
        for name, notation in tagset.notations.items()
    }
    if ids and all(notation.ids is None for notation in notations.values()):
        notations.setdefault("id", replace(tagset.notation(), name="id", doc="", ids=ids, stated=False))
    return replace(tagset, entries=entries, notations=notations)


def _emptiness(tagset: Tagset) -> Diagnostic:
    guilty = inventory.minimal_conflict(tagset.declared, tagset.of_kind(rules.Constraint))
    message = f"the spec has no tags: every one is ruled out by {listing(rule.name for rule in guilty)}"
    return Diagnostic("empty-inventory", message, guilty[-1].span, "loosen or remove one of these statements")
