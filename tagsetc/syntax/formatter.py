"""The standard layout of a spec or mapping. Line breaks, comments and order stay as the author has them."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

from lark import Lark, Token

from tagsetc.common.diagnostics import Source
from tagsetc.common.errors import SpecError
from tagsetc.common.wording import display_width, padded, table_lines
from tagsetc.syntax import lines
from tagsetc.syntax.builder import grammar
from tagsetc.syntax.parser import parse_file

_INDENT = "    "
_SYMBOLS = {"_ARROW": "⇒", "DIFFERS": "≠", "_OPEN": "<", "_CLOSE": ">"}
_NO_SPACE_BEFORE = {"COMMA", "DOT", "RPAR", "_CLOSE", "OPTIONAL", "SLASH", "COLON", "PLUS"}
_NO_SPACE_AFTER = {"LPAR", "_OPEN", "SLASH", "PLUS"}


class _Laid(NamedTuple):
    """A line as cells. Neighbouring lines with the same `group` have their cells aligned."""

    group: object
    indent: int
    cells: list[str]
    comment: str = ""


def format_text(text: str) -> str:
    """A spec or mapping in the standard layout."""
    return format_source(lines.make_source("text", text))


def format_source(source: Source) -> str:
    """The text in the standard layout. A file with syntax errors is refused with `SpecError`."""
    if errors := parse_file(source).diagnostics:
        raise SpecError(errors)
    all_lines = lines.split_lines(source)
    laid: dict[int, _Laid] = {}
    for group in lines.statement_lines(all_lines):
        layout = _table(group) if lines.is_table(group) else _statement(group)
        laid |= {line.start: one._replace(comment=line.comment) for line, one in zip(group, layout, strict=True)}
    # A comment on its own line is indented, and aligned across, like the code that follows it.
    ordered, following = [], _Laid(None, 0, [])
    for line in reversed(all_lines):
        following = laid.get(line.start, following)
        group_of = following.group if following.indent else None
        ordered.append(laid.get(line.start) or _Laid(group_of, following.indent, [], line.comment))
    texts = [text for _, run in groupby(ordered[::-1], key=lambda one: one.group) for text in _aligned(list(run))]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(texts)).strip("\n") + "\n"


@cache
def _lexer() -> Lark:
    """A Lark that has a parser would build its lexer anew for each line."""
    return Lark(grammar().source_grammar, start=grammar().options.start, parser=None, lexer="basic")


def _tokens(line: lines.Line) -> list[Token]:
    return list(_lexer().lex(line.code))


def _joined(tokens: Sequence[Token], bar: str = " | ") -> str:
    text = ""
    for previous, token in zip([None, *tokens], tokens, strict=False):
        tight = previous is None or previous.type in _NO_SPACE_AFTER or token.type in _NO_SPACE_BEFORE
        symbol = " ".join(token.split()) if token.type.endswith("_LABEL") else _SYMBOLS.get(token.type, token)
        if token.type == "VBAR":
            text += bar if previous else bar.lstrip()
        else:
            text += symbol if tight or (previous and previous.type == "VBAR") else f" {symbol}"
    return text.rstrip()


def _cut(tokens: Sequence[Token], cuts: Sequence[int], bar: str = " | ") -> list[str]:
    edges = [0, *(cut for cut in cuts if cut), len(tokens)]
    return [_joined(tokens[start:end], bar) for start, end in pairwise(edges)]


def _statement(group: Sequence[lines.Line]) -> Iterator[_Laid]:
    depth = 0
    for number, line in enumerate(group):
        tokens = _tokens(line)
        kinds = [token.type for token in tokens]
        if number:
            cuts = [kinds.index("GLOSS")] if kinds.count("GLOSS") == 1 else []
            yield _Laid(group[0].start, 1 + depth - (kinds[0] == "RPAR"), _cut(tokens, cuts))
        elif kinds[0] == "T_LABEL" and len(group) == 1:
            yield _Laid("T", 0, _cut(tokens, [index - 1 for index, kind in enumerate(kinds) if kind == "COLON"]))
        else:
            yield _Laid(None, 0, [_joined(tokens)])
        depth += kinds.count("LPAR") - kinds.count("RPAR")


def _table(group: Sequence[lines.Line]) -> Iterator[_Laid]:
    head, *parts = lines.table_parts(group)
    yield from _statement(head)
    block, indent = group[0].start, 1
    for part in parts:
        if lines.is_heading(part):
            block, indent = part[0].start, 2
        for number, line in enumerate(part):
            tokens = _tokens(line)
            if number or lines.is_heading(part):
                yield _Laid(None, 3 if number else 1, [_joined(tokens)])
                continue
            joints = [token.type in ("VBAR", "COMMA", "DOT", "PLUS") for token in tokens]
            cuts = [index for index in range(1, len(tokens)) if not (joints[index] or joints[index - 1])]
            yield _Laid(block, indent, _cut(tokens, cuts, "|"))


def _aligned(run: Sequence[_Laid]) -> Iterator[str]:
    rows = [[_INDENT * one.indent + one.cells[0], *one.cells[1:]] if one.cells else [] for one in run]
    codes = table_lines(rows)
    width = max((display_width(code) for code, one in zip(codes, run, strict=True) if one.comment), default=0)
    for code, one in zip(codes, run, strict=True):
        if not code:
            yield _INDENT * one.indent + one.comment if one.comment else ""
        else:
            yield padded(code, 0 if one.group is None else width) + one.comment if one.comment else code
