"""Builds the attributes and their hierarchies from the partitions that have no condition."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from tagsetc.common import limits
from tagsetc.common.diagnostics import Diagnostic, Span
from tagsetc.common.wording import did_you_mean
from tagsetc.compiler.layers import names_in, of_kind
from tagsetc.model.attributes import Attribute, Value
from tagsetc.syntax import nodes
from tagsetc.syntax.quoting import quoting_hint

DocFinder = Callable[[Span], str]


@dataclass
class _Draft:
    statement: nodes.Statement
    term: nodes.Term
    terms: dict[str, nodes.Term] = field(default_factory=dict)
    docs: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    # Each (parent, child) pair, with '' as the parent of a value at the top.
    links: dict[tuple[str, str], Span] = field(default_factory=dict)


def build_attributes(
    statements: Sequence[nodes.Statement], doc_at: DocFinder, report: Callable[[Diagnostic], None]
) -> list[Attribute]:
    partitions = [
        (statement, statement.body)
        for statement in statements
        if isinstance(statement.body, nodes.Partition) and statement.body.condition is None
    ]
    drafts: dict[str, _Draft] = {}
    for statement, partition in sorted(partitions, key=lambda pair: pair[1].adds):
        name = partition.attribute.name
        if statement.label.kind == "P" and (problem := _misplaced(partition, drafts)):
            report(problem)
        draft = drafts.setdefault(name.text, _Draft(statement, partition.attribute))
        for problem in _add_values(draft, statement, partition, doc_at):
            report(problem)
    for statement in of_kind(statements, "stray") if drafts else ():
        root, values = (
            next(iter(drafts.values())),
            (nodes.Value(nodes.Term(name, None, ""), ()) for name in names_in(statement)),
        )
        for problem in _add_values(root, statement, nodes.Partition(None, root.term, False, tuple(values)), doc_at):
            report(problem)
    for problem in [*_name_clashes([draft.term for draft in drafts.values()]), *_flaws(drafts)]:
        report(problem)
    several = {name.text for statement in of_kind(statements, "several") for name in names_in(statement)}
    return [_attribute(draft, several, doc_at) for draft in drafts.values()]


def _misplaced(partition: nodes.Partition, drafts: dict[str, _Draft]) -> Diagnostic | None:
    name = partition.attribute.name
    if partition.adds and name.text not in drafts:
        hint = did_you_mean(name.text, drafts)
        return Diagnostic("unknown-attribute", f"there is no {name.text} to add values to", name.span, hint)
    if name.text in drafts and not partition.adds:
        first = drafts[name.text].term.name.span.seen_from(name.span)
        hint = f"add values with '{name.text} += ...', or narrow them with a condition: '<...> ⇒ {name.text} = ...'"
        return Diagnostic("duplicate-partition", f"{name.text} already has a partition, at {first}", name.span, hint)
    return None


def walk(values: Sequence[nodes.Value]) -> Iterator[tuple[str, nodes.Term, int]]:
    """Each value in the order of writing, with its parent and its depth."""
    pending = [("", value, 1) for value in reversed(values)]
    while pending:
        parent, value, depth = pending.pop()
        yield parent, value.term, depth
        pending += [(value.term.name.text, child, depth + 1) for child in reversed(value.children)]


def _add_values(
    draft: _Draft, statement: nodes.Statement, partition: nodes.Partition, doc_at: DocFinder
) -> Iterator[Diagnostic]:
    documented = {statement.span.line}
    for parent, term, depth in walk(partition.values):
        name, span = term.name
        if depth > limits.NESTING:
            yield Diagnostic("limit", f"values are nested past the limit of {limits.NESTING} levels", span)
            return
        if not name:
            yield Diagnostic("empty-name", "a value needs a name", span, "to leave it out of tags, use [spelling]")
            continue
        known, first = name in draft.terms, draft.terms.get(name, term)
        draft.labels.setdefault(name, statement.label.name)
        if not known or (term.gloss and not draft.terms[name].gloss):
            draft.terms[name] = term
        if span.line not in documented:
            documented.add(span.line)
            draft.docs[name] = draft.docs.get(name) or doc_at(span)
        # A known value at the top of an addition only says where the new ones go.
        if not (known and partition.adds and not parent) and draft.links.setdefault((parent, name), span) != span:
            hint = _slash_hint(term, first) or "remove one of the two"
            yield Diagnostic("duplicate-value", f"'{name}' is listed twice", span, hint)


def _slash_hint(*terms: nodes.Term) -> str:
    return next((quoting_hint(f"{term.name.text}/{term.long_name.text}") for term in terms if term.long_name), "")


def _name_clashes(terms: Sequence[nodes.Term]) -> Iterator[Diagnostic]:
    owners = {term.name.text: term for term in terms}
    for term in terms:
        if term.long_name and (owner := owners.setdefault(term.long_name.text, term)) is not term:
            message = f"'{term.long_name.text}' is already a name of '{owner.name.text}'"
            yield Diagnostic(
                "duplicate-name", message, term.long_name.span, f"{_slash_hint(term)}; or else choose another long name"
            )


def _flaws(drafts: dict[str, _Draft]) -> Iterator[Diagnostic]:
    for draft in drafts.values():
        yield from _name_clashes(list(draft.terms.values()))
        sorter: TopologicalSorter[str] = TopologicalSorter()
        for parent, child in draft.links:
            sorter.add(child, parent)
        try:
            sorter.prepare()
        except CycleError as error:
            cycle = error.args[1]
            message = f"'{cycle[0]}' stands under itself: {' ('.join(cycle)}{')' * (len(cycle) - 1)}"
            span = draft.links[cycle[-2], cycle[-1]]
            yield Diagnostic("cycle", message, span, "brackets put finer values under a coarser one")


def _attribute(draft: _Draft, several: set[str], doc_at: DocFinder) -> Attribute:
    parents: dict[str, list[str]] = {name: [] for name in draft.terms}
    children: dict[str, list[str]] = {name: [] for name in draft.terms}
    for parent, child in draft.links:
        if parent:
            parents[child].append(parent)
            children[parent].append(child)
    values = {
        name: Value(
            *_names(term),
            draft.docs.get(name, ""),
            term.name.span,
            draft.labels[name],
            (*parents[name],),
            (*children[name],),
        )
        for name, term in draft.terms.items()
    }
    names, statement = _names(draft.term), draft.statement
    takes_several = not several.isdisjoint(names[:2]) or (statement.label.kind == "feature" and len(values) > 1)
    return Attribute(*names, doc_at(statement.span), draft.term.name.span, statement.label.name, values, takes_several)


def _names(term: nodes.Term) -> tuple[str, str, str]:
    return term.name.text, term.long_name.text if term.long_name else "", term.gloss
