"""What an editor can ask about a spec: what a name means, where it is defined, and what can be typed next."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from tagsetc.common.diagnostics import Source, Span
from tagsetc.common.errors import TagsetcError
from tagsetc.common.wording import counted
from tagsetc.compiler.driver import Compilation
from tagsetc.compiler.inventory import narrowed
from tagsetc.compiler.names import resolve_query
from tagsetc.compiler.partitions import walk
from tagsetc.inquiry.effects import removed_by
from tagsetc.inquiry.sentences import sentence
from tagsetc.model.attributes import Attribute, Named
from tagsetc.model.diagram import step_budget
from tagsetc.model.rules import Constraint, Restriction
from tagsetc.model.sets import Tags
from tagsetc.model.tagset import Tagset
from tagsetc.syntax.lines import split_lines
from tagsetc.syntax.mistakes import EXAMPLES, MAPPING_KINDS
from tagsetc.syntax.nodes import Partition, TagAssertion, Term
from tagsetc.syntax.parser import parse_file
from tagsetc.syntax.quoting import written

_NAME = r"""(?:"[^"\n]*"|[^\s"'<>⟨⟩=≠!⇒,|()\[\]:#]+(?:\[[a-z0-9]+\])?)"""
_VALUE_PLACE = re.compile(rf"({_NAME})\s*(?:=|≠|!=)\s*(?:{_NAME}\s*\|\s*)*{_NAME}?$")
_LISTED_PLACE = re.compile(rf"(?:⇒|=>)\s*({_NAME})\s*=[^<>]*$")
_FEATURE = re.compile(rf"{_NAME}\s*(?:=|≠|!=)\s*{_NAME}(?:\s*\|\s*{_NAME})*(?=\s*[,>⟩])")


@dataclass(frozen=True)
class Document:
    source: Source
    compilation: Compilation

    @cached_property
    def _uses(self) -> list[tuple[Span, Named]]:
        """Where each name is used, and where a partition lists it."""
        uses, tagset = list(self.compilation.references), self.compilation.tagset
        statements = (
            [statement for source in tagset.sources for statement in parse_file(source).statements] if tagset else []
        )
        for _, body, _ in statements:
            if (
                tagset
                and isinstance(body, Partition)
                and body.condition is None
                and (attribute := tagset.attributes.get(body.attribute.name.text))
            ):
                terms: list[tuple[Term, Named | None]] = [(body.attribute, attribute)]
                terms += [(term, attribute.values.get(term.name.text)) for _, term, _ in walk(body.values)]
                uses += [
                    (name.span, item) for term, item in terms for name in (term.name, term.long_name) if name and item
                ]
        return uses

    def named_at(self, offset: int) -> tuple[Span, Named] | None:
        return next(
            (use for use in self._uses if use[0].start <= offset <= use[0].end and use[0].source == self.source),
            None,
        )

    def hover(self, offset: int) -> str:
        """Markdown about the name or the statement at `offset`."""
        if (tagset := self.compilation.tagset) is None:
            return ""
        if use := self.named_at(offset):
            return _about(tagset, use[1])
        rule = next(
            (
                rule
                for rule in tagset.rules
                if rule.span.source == self.source and rule.span.start <= offset <= rule.span.end
            ),
            None,
        )
        if rule is None:
            return ""
        counts = f"It applies to {counted((rule.applies & tagset.inventory).size, 'tag')}"
        counts += f", and removes {removed_by(tagset, rule).size:,}." if isinstance(rule, Constraint) else "."
        return "\n\n".join(filter(None, [sentence(tagset, rule), rule.doc, counts]))

    def renamed(self, defined_at: Span, old: str, new: str) -> Iterator[tuple[Span, str]]:
        """The edits that change one name of an attribute or value, also in the tags that `[T]` statements spell out."""
        tagset, item = self.compilation.tagset, dict(self._uses).get(defined_at)
        if tagset is None or item is None:
            return
        owner = _owner(tagset, item)
        if new in (tagset.space.attribute_names if owner is item else owner.value_names):
            raise TagsetcError(f"'{new}' is already a name there")
        yield from ((span, written(new)) for span, other in self._uses if other is item and span.text.strip('"') == old)
        bodies = (statement.body for source in tagset.sources for statement in parse_file(source).statements)
        for text, span in (body.spelling for body in bodies if isinstance(body, TagAssertion) and body.spelling):
            if not (tag := tagset.find(text)):
                continue
            notation = next(one for one in tagset.notations.values() if one.reader.tag(text))
            entries = notation.layout(tag).entries
            shown = [feature for feature in notation.ordered(tag) if entries[feature].spelling]
            if notation.ids is None and (owner.name, old) in shown and entries[owner.name, old].spelling == old:
                at = 0
                for feature in shown[: shown.index((owner.name, old))]:
                    at = text.index(entries[feature].spelling, at) + len(entries[feature].spelling)
                yield span, written(text[:at] + text[at:].replace(old, new, 1))

    def completions(self, offset: int, tagset: Tagset | None) -> list[tuple[str, str, str]]:
        """What can stand at `offset`: the text, a gloss and a description. `tagset` is the last that compiled."""
        before = "\n".join(line.code for line in split_lines(Source("", self.source.text[:offset])))
        before += " " * self.source.text[:offset].endswith((" ", "\t"))
        if re.search(r"(?:^|\n) *\[\w*$", before):
            return [(kind, example, "") for kind, example in EXAMPLES.items() if kind not in MAPPING_KINDS]
        statement = re.split(r"(?m)^\s*(?=\[)", before)[-1]
        if tagset is None or not statement.startswith("["):
            return []
        place = _VALUE_PLACE.search(statement) or _LISTED_PLACE.search(statement)
        name = place[1].strip('"') if place else self._column(statement)
        used = _context(tagset, statement).used_values()
        if attribute := tagset.space.attribute_names.get(name):
            possible = used.get(attribute.name, attribute.values)
            items: list[Named] = [
                value
                for value in attribute.values.values()
                if not set(possible).isdisjoint(attribute.at_or_below([value.name]))
            ]
        else:
            is_declaring = statement.startswith("[D") and re.search("⇒|=>", statement)
            items = [] if place else [one for one in tagset.attributes.values() if is_declaring or one.name in used]
        return [(written(item.name), item.gloss or item.long_name, item.doc) for item in items]

    def _column(self, statement: str) -> str:
        """The attribute whose column a table's row has reached."""
        head, *lines = statement.split("\n")
        block = list(takewhile(lambda line: "=" not in line, filter(str.strip, lines[-2::-1])))
        if not head.startswith(("[table", "[exception")) or not block:
            return ""
        index = len(re.findall(rf"(?:{_NAME})(?:\s*[|,]\s*{_NAME})*\s+(?![|,])", lines[-1]))
        return "".join(re.findall(_NAME, block[-1])[index : index + 1]).strip('"')


@step_budget()
def _context(tagset: Tagset, statement: str) -> Tags:
    """The tags that meet the features typed so far. A rule is about what it removes too, so only partitions narrow
    them."""
    space, tags = tagset.space, tagset.declared
    for feature in _FEATURE.findall(statement.split("\n")[0] if statement.startswith("[table") else statement):
        with suppress(TagsetcError):
            tags &= resolve_query(space, feature)
    restrictions = [] if statement.startswith("[P") else tagset.of_kind(Restriction)
    return narrowed(tags, restrictions) or space.everything


def _owner(tagset: Tagset, item: Named) -> Attribute:
    return next(
        attribute
        for attribute in tagset.attributes.values()
        if item is attribute or attribute.values.get(item.name) is item
    )


def _about(tagset: Tagset, item: Named) -> str:
    owner = _owner(tagset, item)
    title = f"**{owner.name}**" if owner is item else f"**{owner.name} = {item.name}**"
    count = counted(tagset.count_with(owner.name, *([] if owner is item else [item.name])), "tag")
    finer = owner.at_or_below([item.name]) if owner is not item else []
    count += f"; with its finer values, {tagset.count_with(owner.name, *finer):,}" if finer[1:] else ""
    return "\n\n".join(
        filter(
            None,
            [
                " ".join(filter(None, [title, item.long_name, item.gloss and f"'{item.gloss}'"])),
                item.doc,
                f"In {count}.",
            ],
        )
    )
