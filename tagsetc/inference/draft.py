"""Writes a draft: first the rules, and then what narrows them to the tags that occur."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tagsetc.common.errors import LimitError
from tagsetc.common.wording import counted
from tagsetc.inference import narrowing
from tagsetc.inference.analysis import Analysis
from tagsetc.inference.paradigms import Row
from tagsetc.inference.rules import DraftRules
from tagsetc.model.attributes import Condition, Feature
from tagsetc.syntax.formatter import format_source
from tagsetc.syntax.lines import make_source

# With more lines of rules than this, values no longer get a line each.
_MOST_LINES = 185


@dataclass(frozen=True)
class Drafter:
    rules: DraftRules

    @property
    def analysis(self) -> Analysis:
        return self.rules.analysis

    def text(self, origin: str, *, is_general: bool) -> str:
        analysis = self.analysis
        n_tags = counted(len(analysis.rows) + len(analysis.strays), "tag")
        title = [f"## Drafted from the {n_tags} in {origin}. Check the names and the rules.", '[tagset] "Draft"']
        rules = self.rules.lines(is_compact=False)
        rules = rules if len(rules) <= _MOST_LINES else self.rules.lines(is_compact=True)
        lines = [*title, *rules, *self._tables(self._ambiguous_heads() if is_general else None)]
        if analysis.strays:
            lines += [
                "",
                "# ======== Stray tags ========",
                "# These do not follow the notation, or are rare and alone.",
            ]
            lines += ["# Delete a line to make its tag illegal.", "", *narrowing.stray_lines(analysis.strays)]
        return format_source(make_source("draft", "\n".join(lines)))

    @cached_property
    def _rows_by_head(self) -> dict[str, list[Row]]:
        rows: dict[str, list[Row]] = {}
        for row in self.analysis.rows:
            rows.setdefault(row.head, []).append(row)
        return {head: own for head, own in rows.items() if any(row.values for row in own)}

    def _ambiguous_heads(self) -> set[str]:
        """Where a value belongs to two attributes of a tag, the rules may allow two tags that look alike."""
        form = self.analysis.form
        heads = set()
        for paradigm, allowed in () if form.filler or form.equals else self.rules.allowed:
            values = [value for own in allowed.values() for value in own]
            if len(set(values)) < len(values) and not self._is_written_apart(paradigm.condition):
                heads.add(paradigm.rows[0].head)
        return heads

    def _is_written_apart(self, condition: Condition) -> bool:
        general = self.rules.tagset
        try:
            texts = list(map(general.spell, general.tags(general.space.meets(condition))))
        except LimitError:
            return False
        return len(set(texts)) == len(texts)

    def _tables(self, heads: set[str] | None) -> Iterator[str]:
        """For `heads`, or else for all whose rules allow more than occurs, or that have a rare tag."""
        lines: list[str] = []
        for head, rows in self._rows_by_head.items():
            condition = (Feature(self.analysis.root, (head,)),)
            if heads is None:
                n_allowed = (self.rules.tagset.inventory & self.rules.tagset.space.meets(condition)).size
                is_needed = n_allowed > len(rows) or any(row.is_rare for row in rows)
            else:
                is_needed = head in heads
            if is_needed:
                present = {name for row in rows for name in row.values}
                order = (
                    name for one in self.analysis.paradigms if one.condition[:1] == condition for name in one.order
                )
                attributes = [name for name in dict.fromkeys(order) if name is not None and name in present]
                lines += ["", *narrowing.table(condition, rows, attributes, self.rules.several)]
        if lines and heads is None:
            yield from ["", "# ======== Only the tags that occur ========"]
            yield "# Delete a table to allow all that the rules do, or the line of a rare tag to make that illegal."
        elif lines:
            yield from ["", "# Without these tables, some tags would be written alike."]
        yield from lines
