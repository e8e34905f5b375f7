"""The rules of a draft: its partitions, its notation, its declarations, and which values go together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tagsetc.common.errors import InputError, SpecError
from tagsetc.compiler.driver import compile_source
from tagsetc.compiler.lint import with_warnings
from tagsetc.inference import regularities
from tagsetc.inference.analysis import Analysis, Value
from tagsetc.inference.notations import notation_text
from tagsetc.inference.paradigms import Paradigm
from tagsetc.inference.statements import partition, shared, wrapped
from tagsetc.model.attributes import Condition
from tagsetc.model.diagram import step_budget
from tagsetc.model.tagset import Tagset
from tagsetc.syntax.lines import make_source
from tagsetc.syntax.quoting import written

_Rules = list[tuple[Condition, Sequence[str]]]


@dataclass(frozen=True)
class DraftRules:
    """With a `base`, the draft extends that spec, and has its notation and what it can of its attributes."""

    analysis: Analysis
    base: Tagset | None = None

    @cached_property
    def _is_complete(self) -> bool:
        return not any(row.word for row in self.analysis.rows)

    @property
    def several(self) -> str:
        return self.base.notation().form.several if self.base else ""

    def _members(self, values: Sequence[str]) -> list[str]:
        return list(
            dict.fromkeys(one for value in values for one in (value.split(self.several) if self.several else [value]))
        )

    @cached_property
    def _with_several(self) -> set[str]:
        """The attributes of which some tag has several values."""
        return {
            name for name, values in self.analysis.attributes.items() if self._members(list(values)) != list(values)
        }

    def lines(self, *, is_compact: bool) -> list[str]:
        sections = {
            "How tags are written": list(self._notation()),
            "Which attributes a tag has": self._declarations,
            "Which values go together": self._combinations,
        }
        lines = list(self._partitions(is_compact=is_compact))
        for heading, own in sections.items():
            lines += ["", f"# ======== {heading} ========", "", *own] if own else []
        return lines

    def _partitions(self, *, is_compact: bool) -> Iterator[str]:
        base, attributes = self.base, self.analysis.attributes
        if base is None:
            for name, values in attributes.items():
                yield from ["", *partition(f"[P] {written(name)} =", values, is_compact=is_compact)]
            return
        yield f"[extends] {base.name}"
        yield from wrapped("[remove] ", (rule.label for rule in base.rules))
        for name, values in attributes.items():
            known = base.attributes[name].values if name in base.attributes else {}
            words = {one: own.word for value, own in reversed(values.items()) for one in self._members([value])}
            new = {value: Value("", words[value]) for value in sorted(words) if value not in known}
            if new:
                yield from ["", *partition(f"[P] {written(name)} {'+=' if known else '='}", new, is_compact=is_compact)]
        if several := [
            name
            for name in attributes
            if name in self._with_several and not (name in base.attributes and base.attributes[name].several)
        ]:
            yield from ["", *wrapped("[several] ", map(written, several))]

    def _notation(self) -> Iterator[str]:
        analysis = self.analysis
        if self.base:
            return
        yield f"[notation] {notation_text(analysis.form)}"
        if analysis.form.width > 1:
            at = {place: name for one in analysis.paradigms for place, name in enumerate(one.order) if name}
            yield from wrapped(
                "[order] <> ⇒ <",
                (written(at[place]) if place in at else "-" for place in range(analysis.form.width - 1)),
                ">",
            )
            return
        parents = analysis.divided_heads
        orders = [
            (paradigm.condition, [written(name) if name else "-" for name in paradigm.order])
            for paradigm in analysis.paradigms
            if paradigm.order and paradigm.condition not in parents
            if analysis.form.filler
            or paradigm.order != [name for name in analysis.attributes if name in paradigm.order]
        ]
        yield from shared("order", orders, "<…>")

    @cached_property
    def allowed(self) -> list[tuple[Paradigm, dict[str, list[str]]]]:
        analysis = self.analysis
        counts = {name: Counter(dict.fromkeys(values, 0)) for name, values in analysis.attributes.items()}
        for row in analysis.rows:
            for name, value in row.values.items():
                counts[name][value] += 1
        # A second code that no order is for could not be written.
        parents, subclasses = analysis.divided_heads, regularities.subclass_attributes(analysis.paradigms)
        return [
            (
                one,
                regularities.allowed_values(
                    one, counts, subclasses, is_complete=self._is_complete or one.condition in parents
                ),
            )
            for one in analysis.paradigms
        ]

    @cached_property
    def _declarations(self) -> list[str]:
        rules: _Rules = []
        for paradigm, allowed in self.allowed:
            given: dict[Condition, dict[str, str]] = {}
            for condition, name, is_optional in regularities.declarations(
                paradigm, allowed, self._with_several, is_complete=self._is_complete
            ):
                given.setdefault(condition, {})[name] = written(name) + ("?" if is_optional else "")
            rules += [
                ((*paradigm.condition, *condition), [own[name] for name in paradigm.attributes if name in own])
                for condition, own in given.items()
            ]
        return list(shared("D", rules, "<…>"))

    @cached_property
    def _restrictions(self) -> list[str]:
        attributes, lines = self.analysis.attributes, list[str]()
        for name, values in attributes.items():
            members = self._members(list(values))
            if self.base and name in self.base.attributes and set(self.base.attributes[name].values) - set(members):
                lines += wrapped(f"[P] <> ⇒ {written(name)} = ", map(written, members), ".")
            own = (
                (paradigm.condition, self._members(allowed[name]))
                for paradigm, allowed in self.allowed
                if name in allowed
            )
            rules = [(condition, list(map(written, kept))) for condition, kept in own if len(kept) < len(members)]
            lines += shared("P", rules, f"{written(name).replace('…', '')} = ….")
        return lines

    @cached_property
    def _skeleton(self) -> list[str]:
        """The lines that come before the rules on which values go together."""
        return [*self._partitions(is_compact=True), *self._notation(), *self._declarations]

    @cached_property
    def _declared(self) -> Tagset:
        return _compiled([*self._skeleton, *self._restrictions])

    @cached_property
    def _implications(self) -> list[str]:
        rules: _Rules = []
        for paradigm in (paradigm for paradigm in self.analysis.paradigms if len(paradigm.attributes) > 1):
            with step_budget():
                declared = self._declared.inventory & self._declared.space.meets(paradigm.condition)
                found = regularities.implications(paradigm, declared, self._with_several, is_complete=self._is_complete)
                rules += [((*paradigm.condition, condition), [str(consequence)]) for condition, consequence in found]
        return list(shared("I", rules, "<…>"))

    @cached_property
    def _combinations(self) -> list[str]:
        """The restrictions and implications, without any that the others make needless."""
        lines = [*self._restrictions, *self._implications]
        start = self._skeleton
        while True:
            compilation = compile_source(make_source("draft", "\n".join([*start, *lines])), proves=False)
            idle = (one.span for one in with_warnings(compilation).diagnostics if one.code == "no-effect")
            spans = [span for span in idle if span.line > len(start)]
            if not spans:
                return lines
            first = spans[-1].line - len(start) - 1
            del lines[first : first + spans[-1].text.count("\n") + 1]

    @cached_property
    def tagset(self) -> Tagset:
        return _compiled(self.lines(is_compact=True))


def _compiled(lines: Sequence[str]) -> Tagset:
    """Two tags that are written alike are no obstacle yet, since a table may still narrow them."""
    compilation = compile_source(make_source("draft", "\n".join(lines)), proves=False)
    try:
        return compilation.checked()
    except SpecError as error:
        raise InputError(f"these tags give no valid spec: {error.diagnostics[0].message}") from None
