"""Places in a spec, and the mistakes found there."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

from tagsetc.common.wording import display_width, printable

Severity = Literal["error", "warning", "note"]

_SHOWN_WIDTH = 160


@dataclass(frozen=True)
class Source:
    """The text of one file. `path` is what messages call it."""

    path: str
    text: str = field(repr=False)

    def __reduce__(self) -> tuple[type["Source"], tuple[str, str]]:
        return Source, (self.path, self.text)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both counted from 1."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.start)[1]

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def seen_from(self, other: "Span") -> str:
        """This place, as a message about `other` refers to it."""
        return f"line {self.line}" + ("" if self.source == other.source else f" of {self.source.path}")


@dataclass(frozen=True)
class Diagnostic:
    """One mistake in a spec or mapping, or one thing that looks like a mistake."""

    code: str
    message: str
    span: Span
    hint: str = ""
    severity: Severity = "error"

    def render(self) -> str:
        """`file:line:column: message`, then the source line with the place marked, then the hint."""
        source, line, column = self.span.source, self.span.line, self.span.column
        first = max(0, column - _SHOWN_WIDTH)
        text = source.lines[line - 1].replace("\t", " ")[first : column + _SHOWN_WIDTH]
        before, rest = text[: column - 1 - first], text[column - 1 - first :]
        marks = "^" * max(1, display_width(rest[: self.span.end - self.span.start].rstrip()))
        lines = [
            f"{source.path}:{line}:{column}: {self.severity}: {self.message}",
            f"{line:>5} | {text}",
            f"{'':>5} | {' ' * display_width(before)}{marks}",
        ]
        return "\n".join(map(printable, [*lines, f"{'':>5} = hint: {self.hint}"] if self.hint else lines))


def in_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return sorted(dict.fromkeys(diagnostics), key=lambda found: (found.span.source.path, found.span.start))


def errors_in(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]
