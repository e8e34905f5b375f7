"""Markdown from doc comments and a project's own pages. HTML in it stays text, and tags become links."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.footnote import footnote_plugin

from tagsetc.site.manual import Manual, explorer_url


@dataclass(frozen=True)
class Prose:
    manual: Manual

    @cached_property
    def parser(self) -> MarkdownIt:
        return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).use(footnote_plugin)

    @cached_property
    def urls(self) -> dict[str, str]:
        manual = self.manual
        urls = {name: manual.attribute_url(name) for name in manual.tagset.attributes}
        urls |= {part.spelling: f"pos-{part.slug}.html" for part in manual.parts.values()}
        return urls | {rule.label: manual.rule_url(rule) for rule in manual.tagset.rules if rule.label}

    def url(self, text: str) -> str | None:
        if not (annotation := self.manual.tagset.judge(text)):
            return self.urls.get(text)
        return self.manual.tag_url(annotation.simple) if annotation.simple else explorer_url(text)

    def rendered(self, tokens: Sequence[Token], shown: Sequence[str] = ()) -> Markup:
        for token in (child for block in tokens for child in block.children or ()):
            if token.type == "code_inline" and (url := self.url(token.content)):
                token.type, token.content = (
                    "html_inline",
                    f'<a href="{escape(url)}"><code>{escape(token.content)}</code></a>',
                )
            elif token.type == "image" and token.attrs["src"] not in shown:
                # Showing it would be a request to another host.
                token.type, token.content = "html_inline", escape(token.content)
        return Markup(self.parser.renderer.render(tokens, self.parser.options, {}))

    def block(self, text: str) -> Markup:
        return self.rendered(self.parser.parse(text)) if text else Markup()

    def inline(self, text: str) -> Markup:
        return self.rendered(self.parser.parseInline(text)) if text else Markup()
