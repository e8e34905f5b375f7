"""Parses a file statement by statement, so that a run reports every syntax error."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from lark import UnexpectedInput, UnexpectedToken

from tagsetc.common.diagnostics import Diagnostic, Source, Span
from tagsetc.common.errors import SpecError
from tagsetc.syntax import builder, lines, nodes
from tagsetc.syntax.mistakes import syntax_error


@lru_cache(maxsize=32)
def parse_file(source: Source) -> nodes.File:
    all_lines = lines.split_lines(source)
    statements: list[nodes.Statement] = []
    broken: list[Span] = []
    diagnostics: list[Diagnostic] = []
    for group in lines.statement_lines(all_lines):
        span = _span(source, group)
        try:
            label, body = _table(source, group) if lines.is_table(group) else _parse(span, "statement")
            statements.append(nodes.Statement(label, body, span))
        except SpecError as error:
            broken.append(span)
            diagnostics += error.diagnostics
    docs = lines.doc_comments(all_lines)
    return nodes.File(source, tuple(statements), tuple(broken), docs, tuple(diagnostics))


def parse_condition(text: str, shown_as: str = "condition") -> nodes.Condition:
    source = lines.make_source(shown_as, text)
    condition: nodes.Condition = _parse(Span(source, 0, len(source.text)), "query")
    return condition


def _span(source: Source, group: Sequence[lines.Line]) -> Span:
    return Span(source, group[0].end - len(group[0].code.lstrip()), group[-1].end)


def _parse(span: Span, start: str) -> Any:
    builder.current_piece.set(span)
    try:
        return builder.grammar().parse(span.text, start)
    except UnexpectedInput as error:
        accepted = error.accepts if isinstance(error, UnexpectedToken) else set()
        raise SpecError([syntax_error(error, span, start, accepted)]) from None


def _table(source: Source, group: Sequence[lines.Line]) -> tuple[nodes.Label, nodes.Table]:
    head, *parts = lines.table_parts(group)
    diagnostics: list[Diagnostic] = []
    blocks: list[nodes.Block] = []
    for part in parts:
        try:
            _add_part(blocks, _span(source, part), lines.is_heading(part))
        except SpecError as error:
            diagnostics += error.diagnostics
    try:
        label, table = _parse(_span(source, head), "statement")
    except SpecError as error:
        diagnostics[:0] = error.diagnostics
    if diagnostics:
        raise SpecError(diagnostics)
    return label, table._replace(blocks=blocks)


def _add_part(blocks: list[nodes.Block], span: Span, is_heading: bool) -> None:
    if is_heading:
        blocks.append(nodes.Block(span, *_parse(span, "heading")))
        return
    row = nodes.Row(_parse(span, "row"), span)
    if not blocks:
        blocks.append(nodes.Block(span))
    if blocks[-1].header is None:
        blocks[-1].header = row
    else:
        blocks[-1].rows.append(row)
