"""Warnings: what is allowed, but is probably not what the author meant."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from operator import and_

from tagsetc.common.diagnostics import Diagnostic, Span, errors_in, in_order
from tagsetc.common.errors import LimitError, SpecError
from tagsetc.common.wording import listing
from tagsetc.compiler import inventory
from tagsetc.compiler.driver import Compilation, compile_source, is_model_file, load
from tagsetc.compiler.idle_notation import idle_notation
from tagsetc.compiler.layers import find_source
from tagsetc.compiler.slips import slips
from tagsetc.model import rules
from tagsetc.model.attributes import Attribute
from tagsetc.model.diagram import step_budget
from tagsetc.model.sets import Tags
from tagsetc.model.tagset import Tagset


def check(spec: str | os.PathLike[str]) -> Compilation:
    """Every error and warning in a spec, and the tagset as far as it could be compiled."""
    try:
        return with_warnings(Compilation(load(spec), []) if is_model_file(spec) else compile_source(find_source(spec)))
    except SpecError as error:
        return Compilation(None, error.diagnostics)


def with_warnings(compilation: Compilation) -> Compilation:
    """Adds the warnings about the spec's own file. A spec with errors gets only those about slips, which may be their
    cause; the others would mislead."""
    tagset = compilation.tagset
    if tagset is None:
        return compilation
    found = [*compilation.diagnostics, *slips(tagset)]
    lints = {"rules that do nothing": _idle_rules, "unused values": _unused_values, "idle spellings": idle_notation}
    for subject, lint in () if errors_in(found) else lints.items():
        try:
            with step_budget():
                found += lint(tagset)
        except LimitError as error:
            span = Span(tagset.sources[-1], 0, 0)
            found.append(Diagnostic("lint-skipped", f"not checked for {subject}", span, str(error), "note"))
    return replace(compilation, diagnostics=in_order(found))


def _warning(code: str, message: str, span: Span, hint: str) -> Diagnostic:
    return Diagnostic(code, message, span, hint, "warning")


def _is_own(tagset: Tagset, span: Span) -> bool:
    return span.source == tagset.sources[-1]


def _never_applies(rule: rules.Rule) -> Diagnostic:
    hint = "no tag meets its condition; correct the condition, or remove the statement"
    return _warning("never-applies", f"{rule.name} can never apply", rule.span, hint)


def _changes_nothing(rule: rules.Rule, why: str) -> Diagnostic:
    return _warning("no-effect", f"{rule.name} changes nothing", rule.span, why)


def _idle_rules(tagset: Tagset) -> Iterator[Diagnostic]:
    constraints = tagset.of_kind(rules.Constraint)
    # Tables are checked against the rules, so a rule that a table obeys still has a use.
    general = [rule for rule in constraints if not isinstance(rule, rules.Table)]
    tables = [rule for rule in constraints if isinstance(rule, rules.Table)]
    yield from _idle_constraints(tagset, tagset.declared, general)
    yield from _idle_constraints(tagset, inventory.narrowed(tagset.declared, general), tables)
    regular = inventory.narrowed(tagset.declared, [*general, *tables])
    for rule in tagset.rules:
        if isinstance(rule, rules.Constraint) or not _is_own(tagset, rule.span):
            continue
        if not rule.applies & tagset.inventory:
            if not isinstance(rule, rules.Declaration) or _can_be_spared(tagset, rule, regular):
                yield _never_applies(rule)
        elif isinstance(rule, rules.Exceptions) and (needless := rule.applies & regular):
            message = f"{tagset.spell(needless.first())} obeys the rules, so it is no exception"
            yield _warning("no-effect", message, rule.span, "remove its row")
        elif isinstance(rule, rules.Succession) and not tagset.has_sequences:
            yield _changes_nothing(rule, 'no notation has sequences; give one the setting sequence: "+"')
        elif isinstance(rule, rules.Declaration) and rule.kind == "D" and _is_repetition(tagset, rule, regular):
            yield _changes_nothing(rule, "other declarations already give these tags these attributes")


def _idle_constraints(tagset: Tagset, start: Tags, constraints: Sequence[rules.Constraint]) -> Iterator[Diagnostic]:
    if not any(_is_own(tagset, rule.span) for rule in constraints):
        return
    space = tagset.space
    sets = [rule.allows for rule in constraints]
    before = list(accumulate(sets, and_, initial=start))
    after = space.everything
    for index, rule in reversed(list(enumerate(constraints))):
        if not _is_own(tagset, rule.span) or (before[index] - rule.allows) & after:
            after &= rule.allows
        elif not (met := before[index] & rule.applies & after):
            yield _never_applies(rule)
        elif isinstance(rule, rules.Table):
            # It still gives ids, examples, or a row to delete.
            continue
        elif not met & space.any_of(map(space.has, rule.about)):
            yield _changes_nothing(rule, f"no tag that meets its condition has {listing(rule.about, 'or')}")
        else:
            yield _changes_nothing(rule, "every tag that the other statements allow already obeys it")


def _can_be_spared(tagset: Tagset, rule: rules.Declaration, regular: Tags) -> bool:
    """A declaration also rules tags out, by giving them an attribute for which no value is allowed."""
    others = [other for other in tagset.of_kind(rules.Declaration) if other is not rule]
    return inventory.narrowed(inventory.declared_set(tagset.space, others), tagset.of_kind(rules.Constraint)) == regular


def _is_repetition(tagset: Tagset, rule: rules.Declaration, regular: Tags) -> bool:
    declarations = tagset.of_kind(rules.Declaration)
    if not set(rule.attributes).isdisjoint(inventory.circular(tagset.space, declarations)):
        return False
    others = [other for other in declarations if other is not rule]

    def given(name: str) -> Tags:
        giving = (other for other in others if name in other.attributes)
        return tagset.space.any_of(one.applies for one in giving if name in rule.optional or name not in one.optional)

    own = rule.applies & tagset.inventory
    is_given = all(own <= given(name) for name in rule.attributes if name != tagset.space.root.name)
    return is_given and _can_be_spared(tagset, rule, regular)


def _unused_values(tagset: Tagset) -> Iterator[Diagnostic]:
    space = tagset.space
    used, declared = tagset.inventory.used_values(), tagset.declared.used_values()
    for name, attribute in space.attributes.items():
        if name in used:
            yield from _unused_of(tagset, attribute, used[name])
        elif _is_own(tagset, attribute.span):
            why = _ruled_out(tagset, space.has(name)) if name in declared else "no declaration gives it to a tag"
            yield _warning("unused-attribute", f"no tag has the attribute {name}", attribute.span, why)


def _unused_of(tagset: Tagset, attribute: Attribute, used: Sequence[str]) -> Iterator[Diagnostic]:
    taken = set(used)
    for name, value in attribute.values.items():
        # A value that only groups others is there for the rules.
        if taken.isdisjoint(attribute.at_or_below([name])) and _is_own(tagset, value.span):
            why = _ruled_out(tagset, tagset.space.one_of(attribute.name, [name]))
            yield _warning("unused-value", f"no tag has {attribute.name} = {name}", value.span, why)


def _ruled_out(tagset: Tagset, tags: Tags) -> str:
    possible = tags & tagset.declared
    names = [rule.name for rule in inventory.minimal_conflict(possible, tagset.of_kind(rules.Constraint))]
    if not names:
        return "only an exception could have it"
    return f"{listing(names)} {'together rule' if names[1:] else 'rules'} it out"
