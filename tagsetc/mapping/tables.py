"""A mapping spelt out: each tag with its targets, and what is lost on the way."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tagsetc.common import limits
from tagsetc.common.errors import LimitError
from tagsetc.common.spreadsheets import tsv
from tagsetc.common.wording import counted, listing, table_lines
from tagsetc.mapping.routes import Route
from tagsetc.model.composites import Annotation, Parts
from tagsetc.model.reading import Tag

_SHOWN = 25


@dataclass(frozen=True)
class Row:
    """`when` is empty for the general case, and otherwise names the words or lemmas that this row is for.
    `targets` are spelt out, since they may be sequences."""

    tag: Tag
    when: str
    targets: tuple[str, ...]
    rules: tuple[str, ...]


def _record(tag: str, when: str, targets: Sequence[str], rules: Sequence[str]) -> dict[str, Any]:
    return {"tag": tag, "when": when, "targets": list(targets), "rules": list(rules)}


@dataclass(frozen=True)
class MappingTable:
    """`counts` has how often each source tag occurs in a corpus, and weights the losses."""

    route: Route
    counts: Mapping[Tag, int] | None = None

    @cached_property
    def rows(self) -> list[Row]:
        if self.route.source.size > limits.BUILT_TAGS:
            raise LimitError(
                f"{self.route.source.name} has more than the {limits.BUILT_TAGS:,} tags that a table can list"
            )
        return [row for tag in self.route.source.tags() for row in self._rows_of(tag)]

    def _rows_of(self, tag: Tag) -> Iterator[Row]:
        general = self._targets((tag,), "", "")
        for case in self.route.cases(tag):
            targets = self._targets((tag,), *case)
            if not any(case) or targets != general:
                words = (self._words(name, key) for name, key in zip(("word", "lemma"), case, strict=True) if key)
                yield Row(tag, ", ".join(words), targets, self.route.fired(tag, *case))

    def _targets(self, parts: Parts, word: str, lemma: str) -> tuple[str, ...]:
        target = self.route.target.notation()
        found = self.route.converted(parts, word, (lemma,) * len(parts), bool(target.form.sequence))
        return tuple(target.spell(Annotation((one,))) for one in found)

    def _words(self, name: str, key: str) -> str:
        classes = [mapping.relation.classes[name] for mapping in self.route.forward]
        return (
            f"{name} = "
            f"{' | '.join(dict.fromkeys(word for one in classes for word in one if one[word] == one.get(key)))}"
        )

    def records(self) -> list[dict[str, Any]]:
        spell = self.route.source.spell
        return [
            *(_record(spell(row.tag), row.when, row.targets, row.rules) for row in self.rows),
            *self.fused_records(),
        ]

    def fused_records(self) -> list[dict[str, Any]]:
        """For the sequences that have a rule of their own. All others are converted by their parts."""
        notation = self.route.source.notation()
        rules = (
            pair
            for step in self.route.steps[:1]
            if step.mapping and not step.is_reversed
            for pair in step.mapping.fused.items()
        )
        return [
            _record(notation.spell(Annotation((parts,))), "", self._targets(parts, "", ""), [rule.name])
            for parts, rule in rules
        ]

    @cached_property
    def rules(self) -> dict[str, list[str]]:
        """The text of each rule on the route, by its name. Two mappings may use one name."""
        texts: dict[str, list[str]] = {}
        for rule in (
            rule for mapping in self.route.forward for rule in (*mapping.relation.rules, *mapping.fused.values())
        ):
            own = texts.setdefault(rule.name, [])
            own += [rule.span.text] * (rule.span.text not in own)
        return texts

    def as_json(self) -> str:
        table = {
            "from": self.route.source.name,
            "to": self.route.target.name,
            "route": str(self.route),
            "rows": self.records(),
        }
        return json.dumps(table, ensure_ascii=False, indent=1) + "\n"

    def as_tsv(self) -> str:
        lines = (
            [
                one["tag"],
                one["when"],
                "".join(one["targets"][:1]),
                " ; ".join(one["targets"][1:]),
                " ".join(one["rules"]),
            ]
            for one in self.records()
        )
        return tsv(["tag", "when", "default", "other candidates", "rules"], lines)

    @cached_property
    def defaults(self) -> dict[Tag, str]:
        return {row.tag: row.targets[0] for row in self.rows if row.targets and not row.when}

    @cached_property
    def mean_candidates(self) -> float:
        """Per source tag, over all the words that it can have."""
        candidates = {(row.tag, target) for row in self.rows for target in row.targets}
        return len(candidates) / self.route.source.size

    @cached_property
    def survivors(self) -> list[Tag]:
        """The tags that come back alone: no other tag has their default among its candidates."""
        owners = Counter(target for target, _ in {(target, row.tag) for row in self.rows for target in row.targets})
        return [tag for tag, default in self.defaults.items() if owners[default] == 1]

    @cached_property
    def merges(self) -> dict[str, list[Tag]]:
        """Each target that is the default of several tags, with those; the most frequent or largest group first."""
        groups: dict[str, list[Tag]] = {}
        for tag, default in self.defaults.items():
            groups.setdefault(default, []).append(tag)
        return dict(
            sorted(
                ((to, tags) for to, tags in groups.items() if tags[1:]),
                key=lambda item: -self._weight(item[1]),
            )
        )

    def _weight(self, tags: list[Tag]) -> int:
        return len(tags) if self.counts is None else sum(self.counts.get(tag, 0) for tag in tags)

    @cached_property
    def lost(self) -> dict[str, list[Tag]]:
        """For each attribute, the tags that merge with a tag that differs from them in nothing else."""
        lost: dict[str, list[Tag]] = {}
        for name in self.route.source.attributes:
            keys = {tag: (default, tuple(f for f in tag if f[0] != name)) for tag, default in self.defaults.items()}
            sizes = Counter(keys.values())
            lost[name] = [tag for tag, key in keys.items() if sizes[key] > 1]
        return dict(
            sorted(((name, tags) for name, tags in lost.items() if tags), key=lambda item: -self._weight(item[1]))
        )

    def share(self, tags: list[Tag]) -> str:
        total = sum(self.counts.values()) if self.counts else 0
        return counted(len(tags), "tag") + (f", {self._weight(tags) / total:.1%} of the tokens" if total else "")

    def loss_report(self, *, everything: bool = False) -> str:
        source, most = self.route.source, None if everything else _SHOWN
        lines = [
            f"{self.route}: {counted(source.size, 'tag')} become {len(set(self.defaults.values())):,}, with "
            f"{self.mean_candidates:.2f} candidates each on average.",
            f"Surviving the round trip alone: {self.share(self.survivors)}.",
            *(f"  {source.spell(tag)}" for tag in self.survivors[:most]),
            *[f"  and {len(self.survivors) - _SHOWN:,} more"] * (len(self.survivors[:most]) < len(self.survivors)),
        ]
        if uncovered := [row.tag for row in self.rows if not row.targets and not row.when]:
            lines += [
                "",
                f"Without a counterpart: {self.share(uncovered)}: {listing(map(source.spell, uncovered))}.",
            ]
        if self.merges:
            lines += [
                "",
                "Distinctions that are lost:",
                *table_lines((f"  {name}", self.share(tags)) for name, tags in self.lost.items()),
            ]
            lines += ["", "Tags that merge:"]
        for default, tags in list(self.merges.items())[:most]:
            lines += [
                f"  {default} ← {self.share(tags)}",
                f"    {listing(map(source.spell, tags), most=len(tags) if everything else 6)}",
            ]
        return "\n".join(lines) + "\n"
