"""The Pygments lexer for specs and mappings."""

from typing import ClassVar

from pygments.lexer import RegexLexer, bygroups
from pygments.token import Comment, Keyword, Name, Operator, Punctuation, String, Text, Whitespace

_NAME = r"""[^\s#"'<>⟨⟩=≠!⇒,|()\[\].:/?*+]+(?:\[[a-z0-9]+\])?"""


class TagsetLexer(RegexLexer):
    name = "Tagset"
    aliases = ["tagset"]  # noqa: RUF012 (as Pygments declares it)
    filenames = ["*.tagset", "*.mapping"]  # noqa: RUF012
    tokens: ClassVar = {
        "root": [
            (r"\s+", Whitespace),
            (r"##(?!#).*", String.Doc),
            (r"#.*", Comment.Single),
            (r"\[[^\]\n]*\]", Keyword),
            (r'"(?:[^"\\\n]|\\.)*"', String.Double),
            (r"'(?:[^'\\\n]|\\.)*'", String.Single),
            (rf"({_NAME})( *)(=(?!>)|≠|!=|\+=)", bygroups(Name.Function, Whitespace, Operator)),
            (rf"({_NAME})(:)", bygroups(Name.Constant, Punctuation)),
            (r"⇒|=>|\+=|!=|[=≠|?*]", Operator),
            (r"[<>⟨⟩,().:/]", Punctuation),
            (_NAME, Name),
            (r".", Text),
        ]
    }
