"""Turns what Lark recognises into syntax nodes."""

import re
from contextvars import ContextVar
from functools import cache
from importlib.resources import files
from typing import Any

from lark import Lark, Token, Transformer

from tagsetc.common.diagnostics import Span
from tagsetc.syntax import nodes

# Lark gives its callbacks tokens only, so the piece of text that they come from is passed on the side.
current_piece: ContextVar[Span] = ContextVar("current_piece")

_ESCAPE = re.compile(r"\\(.)")


@cache
def grammar() -> Lark:
    return Lark(
        files("tagsetc.grammar").joinpath("tagset.lark").read_text(encoding="utf-8"),
        parser="lalr",
        start=["statement", "heading", "row", "query"],
        transformer=_Builder(),
    )


def _span(token: Any) -> Span:
    source, start, _ = current_piece.get()
    return Span(source, start + token.start_pos, start + token.end_pos)


def unquoted(token: str) -> str:
    return _ESCAPE.sub(r"\1", token[1:-1])


def _label(token: Token) -> nodes.Label:
    text = token[1:-1]
    if text[0].isupper():
        return nodes.Label(text[0], text if text[1:] else "", _span(token))
    kind, _, name = text.partition(" ")
    return nodes.Label(kind, name.strip(), _span(token))


_Labelled = tuple[nodes.Label, nodes.Body]


class _Builder(Transformer[Token, Any]):
    def statement(self, parts: list[_Labelled]) -> _Labelled:
        return parts[0]

    def partition(self, parts: list[Any]) -> _Labelled:
        label, condition, term, sign, values = parts
        return _label(label), nodes.Partition(condition, term, sign == "+=", values)

    def addition(self, parts: list[Any]) -> _Labelled:
        label, term, _, values = parts
        return _label(label), nodes.Partition(None, term, adds=True, values=values)

    def succession(self, parts: list[Any]) -> _Labelled:
        label, condition, *neighbours = parts
        return _label(label), nodes.Succession(condition, () if neighbours == ["-"] else tuple(neighbours))

    def part(self, parts: list[Any]) -> _Labelled:
        return _label(parts[0]), nodes.PartChoice(tuple(parts[1:-1]), parts[-1])

    def declaration(self, parts: list[Any]) -> _Labelled:
        return _label(parts[0]), nodes.Declaration(parts[1], tuple(parts[2:]))

    def implication(self, parts: list[Any]) -> _Labelled:
        return _label(parts[0]), nodes.Implication(*parts[1:])

    def tag(self, parts: list[Any]) -> _Labelled:
        label, tag, settings = parts
        if isinstance(tag, nodes.Name):
            return _label(label), nodes.TagAssertion((), tag, settings)
        return _label(label), nodes.TagAssertion(tag, None, settings)

    def title(self, parts: list[Any]) -> _Labelled:
        return _label(parts[0]), nodes.Listing((), tuple(parts[1:]))

    def remove(self, parts: list[Any]) -> _Labelled:
        return _label(parts[0]), nodes.Listing((), parts[1])

    def closed(self, parts: list[Any]) -> _Labelled:
        return _label(parts[0]), nodes.Listing(parts[1], parts[2])

    def table(self, parts: list[Any]) -> _Labelled:
        return _label(parts[0]), nodes.Table(parts[1], (), [])

    def exception(self, parts: list[Any]) -> _Labelled:
        return _label(parts[0]), nodes.Table((), parts[1], [])

    def notation(self, parts: list[Any]) -> _Labelled:
        return _label(parts[0]), nodes.Notation(parts[1], parts[2])

    def order(self, parts: list[Any]) -> _Labelled:
        return _label(parts[0]), nodes.Order(parts[1], tuple(parts[2:]))

    def spelling(self, parts: list[Any]) -> _Labelled:
        return _label(parts[0]), nodes.Spelling(parts[1] or (), parts[2], tuple(parts[4:]))

    def heading(self, parts: list[Any]) -> tuple[nodes.Name | None, nodes.Condition]:
        return parts[0], tuple(parts[1:])

    def value(self, parts: list[Any]) -> nodes.Value:
        return nodes.Value(parts[0], parts[1] or ())

    def term(self, parts: list[Any]) -> nodes.Term:
        return nodes.Term(parts[0], parts[1], unquoted(parts[2]) if parts[2] else "")

    def declared(self, parts: list[Any]) -> tuple[nodes.Name, bool]:
        return parts[0], parts[1] is not None

    def feature(self, parts: list[Any]) -> nodes.Feature:
        return nodes.Feature(parts[0], parts[1] != "=", parts[2])

    def setting(self, parts: list[Any]) -> nodes.Setting:
        return nodes.Setting(*parts)

    def name(self, parts: list[Token]) -> nodes.Name:
        token = parts[0]
        return nodes.Name(unquoted(token) if token.type == "STRING" else token.value, _span(token))

    def together(self, parts: list[nodes.Name]) -> nodes.Together:
        span = parts[0].span._replace(end=parts[-1].span.end)
        return nodes.Together(span.text, span, tuple(parts))

    def absent(self, parts: list[Token]) -> nodes.Mark:
        return nodes.Mark(parts[0].value, _span(parts[0]))

    def values(self, parts: list[Any]) -> tuple[Any, ...]:
        return tuple(parts)

    correspondence = implication
    extends = mapping = title
    several = keep = stray = remove
    anything = absent
    condition = query = choices = cell = row = names = settings = spelt = values
