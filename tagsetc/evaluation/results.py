"""The outcome of an experiment, as tables in text, JSON and HTML."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tagsetc.common.wording import table_lines
from tagsetc.corpus.columns import Flags, Indices
from tagsetc.tagging.methods import SINGLE

NATIVE, ALL, ALL_SOURCES, DEFAULT = (
    "native",
    "all together",
    "all but the native taggers",
    "crf (the default)",
)
NO_SOURCE, ALL_LEMMAS = "no source", "all sources"

_CURVES = {"tnt": "#888", ALL: "#e07b00", DEFAULT: "#3f7fd9"}


class Cell(NamedTuple):
    """A percentage, and how far its 95% confidence interval reaches to each side."""

    value: float | None
    margin: float | None = None

    def __str__(self) -> str:
        return (
            "-" if self.value is None else f"{self.value:.2f}" + ("" if self.margin is None else f" ±{self.margin:.2f}")
        )


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: dict[str, list[Cell]]


@dataclass(frozen=True)
class Size:
    """For one sample size: the sentence of each test token, whether it was unknown, and which each system got right.
    Likewise for lemmas, with each source."""

    n_tokens: int
    sentences: Indices
    is_unknown: Flags
    is_right: dict[str, Flags]
    has_lemma: Flags
    is_lemma_right: dict[str, Flags]

    def _ratio(self, top: Flags, bottom: Flags) -> Cell:
        """Mistakes come in runs, so the interval takes sentences as its units, and not tokens."""
        tops, bottoms = np.bincount(self.sentences, top), np.bincount(self.sentences, bottom)
        if not bottoms.sum():
            return Cell(None)
        ratio = tops.sum() / bottoms.sum()
        return Cell(float(100 * ratio), float(196 * np.sqrt(((tops - ratio * bottoms) ** 2).sum()) / bottoms.sum()))

    def accuracy(self, system: str, among: Flags | None = None) -> Cell:
        among = np.ones(len(self.sentences), bool) if among is None else among
        return self._ratio(self.is_right[system] & among, among)

    def lemma_accuracy(self, source: str) -> Cell:
        return self._ratio(self.is_lemma_right[source] & self.has_lemma, self.has_lemma)

    def by_kind(self, system: str) -> list[Cell]:
        return [
            Cell(self.accuracy(system, self.is_unknown).value),
            Cell(self.accuracy(system, ~self.is_unknown).value),
            self.accuracy(system),
        ]

    @property
    def best_single(self) -> str:
        return max(SINGLE, key=lambda name: self.is_right[name].sum())

    def error_reduction(self, system: str, baseline: str) -> Cell:
        value, margin = self._ratio(~self.is_right[system], ~self.is_right[baseline])
        return Cell(None if value is None else 100 - value, margin)


@dataclass(frozen=True)
class Results:
    spec: str
    how: str
    sources: Sequence[str]
    sizes: Sequence[Size]

    def _accuracies(self, title: str, systems: dict[str, str]) -> Table:
        return Table(
            title,
            [f"{size.n_tokens:,}" for size in self.sizes],
            {name: [size.accuracy(system) for size in self.sizes] for name, system in systems.items()},
        )

    def _by_kind(self, title: str, systems: Sequence[str]) -> Table:
        header = [f"{size.n_tokens:,} {kind}" for size in self.sizes for kind in ("unknown", "known", "all")]
        return Table(
            title,
            header,
            {system: [cell for size in self.sizes for cell in size.by_kind(system)] for system in systems},
        )

    def tables(self) -> Iterator[Table]:
        others, single = (
            ["word", *self.sources],
            self._by_kind("Single taggers, and the four combined", [*SINGLE, "vote", "weighted-vote", NATIVE]),
        )
        single.rows["% unknown"] = [
            cell for size in self.sizes for cell in (Cell(None), Cell(None), Cell(float(100 * size.is_unknown.mean())))
        ]
        yield single
        yield self._accuracies(
            "Each source added alone",
            {NATIVE: NATIVE, **{f"+ {name}": f"{NATIVE} + {name}" for name in others}},
        )
        yield self._accuracies(
            "Sources without the native taggers",
            {**{name: name for name in others}, ALL_SOURCES: ALL_SOURCES},
        )
        left_out = {
            f"- {name}": " + ".join(one for one in (NATIVE, *others) if one != name) for name in (NATIVE, *others)
        }
        yield self._accuracies("All together, and each left out", {ALL: ALL, **left_out})
        defaults = [system for system in self.sizes[0].is_right if system.startswith(DEFAULT)]
        yield self._by_kind("The combined systems", [ALL, *defaults])
        rows = {
            system: [size.error_reduction(system, size.best_single) for size in self.sizes] for system in (ALL, DEFAULT)
        }
        rows |= {
            f"{system}, against tnt": [size.error_reduction(system, "tnt") for size in self.sizes]
            for system in (ALL, DEFAULT)
        }
        yield Table(
            "Error reduction against the best single tagger",
            [f"{size.n_tokens:,} ({size.best_single})" for size in self.sizes],
            rows,
        )
        if self.sizes[0].is_lemma_right:
            yield self._lemmas()

    def _lemmas(self) -> Table:
        rows = {
            name if name in (NO_SOURCE, ALL_LEMMAS) else f"+ {name}": [size.lemma_accuracy(name) for size in self.sizes]
            for name in self.sizes[0].is_lemma_right
        }
        header = [f"{size.n_tokens:,}" for size in self.sizes]
        return Table("Lemmas, with each source added alone", header, rows)

    @property
    def introduction(self) -> str:
        return (
            f"Accuracy in % on {self.spec}, by {self.how}, with 95% confidence intervals. "
            "Columns are sample sizes in tokens. "
            f"'{NATIVE}' is IB1 over the four taggers, and '{ALL}' is --method paper."
        )

    def text(self) -> str:
        blocks = [
            "\n".join(
                [
                    table.title,
                    *table_lines(
                        [
                            ("", *table.header),
                            *((f"  {name}", *map(str, cells)) for name, cells in table.rows.items()),
                        ]
                    ),
                ]
            )
            for table in self.tables()
        ]
        return "\n\n".join([self.introduction, *blocks, "\n".join(self._text_curve())]) + "\n"

    def _range(self) -> tuple[float, float]:
        values = [size.accuracy(system).value or 0 for size in self.sizes for system in _CURVES]
        return 5 * (min(values) // 5), 5 * (max(values) // 5) + 5

    def _text_curve(self) -> Iterator[str]:
        low, high = self._range()
        yield f"Learning curve, from {low:.0f}% to {high:.0f}%"
        values = ((system, size, size.accuracy(system).value or 0) for system in _CURVES for size in self.sizes)
        yield from table_lines(
            (
                f"  {system}",
                f"{size.n_tokens:>7,}",
                f"{'█' * round(40 * (value - low) / (high - low))} {value:.1f}",
            )
            for system, size, value in values
        )

    def as_json(self) -> str:
        tables = [
            {
                "title": table.title,
                "columns": table.header,
                "rows": {name: [cell._asdict() for cell in cells] for name, cells in table.rows.items()},
            }
            for table in self.tables()
        ]
        return (
            json.dumps(
                {
                    "spec": self.spec,
                    "method": self.how,
                    "sizes": [size.n_tokens for size in self.sizes],
                    "tables": tables,
                },
                ensure_ascii=False,
                indent=1,
            )
            + "\n"
        )

    def as_html(self) -> str:
        from tagsetc.common.pages import render

        (low, high), ordered = self._range(), sorted(self.sizes, key=lambda size: size.n_tokens)
        logs = np.log([size.n_tokens for size in ordered])
        xs = (70 + 380 * (logs - logs[0]) / (np.ptp(logs) or 1)).round().tolist()

        def y(value: float) -> float:
            return round(270 - 250 * (value - low) / (high - low), 1)

        curves: list[dict[str, Any]] = [
            {
                "name": system,
                "colour": colour,
                "points": [
                    (x, y(cell.value or 0), y(0) - y(cell.margin or 0))
                    for x, size in zip(xs, ordered, strict=True)
                    for cell in [size.accuracy(system)]
                ],
            }
            for system, colour in _CURVES.items()
        ]
        ticks = [(y(value), value) for value in range(int(low), int(high) + 1, 5)]
        return render(
            "experiment.html",
            results=self,
            curves=curves,
            ticks=ticks,
            columns=list(zip(xs, ordered, strict=True)),
        )
