"""Markdown from doc comments and a project's own pages. HTML in it stays text, and tags become links."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from tagsetc.diagnostics import Diagnostic, Source, Span
from tagsetc.errors import SpecError, TagsetcError
from tagsetc.model.diagnosis import diagnose
from tagsetc.site.manual import Manual, explorer_url, slugs
from tagsetc.syntax.lines import read_source
from tagsetc.wording import did_you_mean, listing

_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]*:|[/\\]")


@dataclass(frozen=True)
class Guide:
    """A project's own page. `images` has the files that it shows, by their names in the site."""

    name: str
    title: str
    body: Markup
    images: dict[str, bytes]


@dataclass(frozen=True)
class Prose:
    manual: Manual

    @cached_property
    def _parser(self) -> MarkdownIt:
        return MarkdownIt("commonmark", {"html": False}).enable("table")

    @cached_property
    def _urls(self) -> dict[str, str]:
        manual = self.manual
        urls = {name: manual.attribute_url(name) for name in manual.tagset.attributes}
        urls |= {part.spelling: f"pos-{part.slug}.html" for part in manual.parts.values()}
        return urls | {rule.label: manual.rule_url(rule) for rule in manual.tagset.rules if rule.label}

    def _url(self, text: str) -> str | None:
        if not (annotation := self.manual.tagset.judge(text)):
            return self._urls.get(text)
        return self.manual.tag_url(annotation.simple) if annotation.simple else explorer_url(text)

    def _rendered(self, tokens: Sequence[Token], shown: Sequence[str] = ()) -> Markup:
        for token in (child for block in tokens for child in block.children or ()):
            if token.type == "code_inline" and (url := self._url(token.content)):
                token.type, token.content = (
                    "html_inline",
                    f'<a href="{escape(url)}"><code>{escape(token.content)}</code></a>',
                )
            elif token.type == "image" and token.attrs["src"] not in shown:
                # Showing it would be a request to another host.
                token.type, token.content = "html_inline", escape(token.content)
        return Markup(self._parser.renderer.render(tokens, self._parser.options, {}))

    def block(self, text: str) -> Markup:
        return self._rendered(self._parser.parse(text)) if text else Markup()

    def inline(self, text: str) -> Markup:
        return self._rendered(self._parser.parseInline(text)) if text else Markup()

    def guides(self, folder: Path) -> list[Guide]:
        """The Markdown files of a folder. Raises `SpecError` if they have tags that are not legal."""
        paths = sorted(folder.glob("*.md"))
        if not paths:
            raise TagsetcError(f"{folder} is not a folder with Markdown (.md) files")
        names = {
            path.name: f"guide-{slug}" for path, slug in zip(paths, slugs([path.stem for path in paths]), strict=True)
        }
        parsed = [(source := read_source(path), self._parser.parse(source.text)) for path in paths]
        if mistakes := [found for source, tokens in parsed for found in self._mistakes(source, tokens, names)]:
            raise SpecError(mistakes)
        return [self._guide(path, tokens, names) for path, (_, tokens) in zip(paths, parsed, strict=True)]

    def _mistakes(self, source: Source, tokens: Sequence[Token], pages: Collection[str]) -> Iterator[Diagnostic]:
        at = 0
        for token in tokens:
            at = max(at, source.line_starts[token.map[0]]) if token.map else at
            for file in (_target(child)[0] for child in token.children or () if child.type == "link_open"):
                if file.endswith(".md") and file not in pages and not _ELSEWHERE.match(file):
                    start = max(at, source.text.find(file, at))
                    span = Span(source, start, start + len(file))
                    yield Diagnostic("unknown-page", f"there is no page {file}", span, did_you_mean(file, pages))
            for text in (child.content for child in token.children or () if child.type == "code_inline"):
                start = found + 1 if (found := source.text.find(f"`{text}", at)) >= 0 else at
                at = start
                if not self._url(text) and self._looks_like_tag(text):
                    diagnosis = diagnose(self.manual.tagset, text)
                    hint = f"the nearest is {listing(diagnosis.suggestions, 'or')}; " * bool(diagnosis.suggestions)
                    hint += "to show a wrong tag on purpose, put * before it"
                    yield Diagnostic(
                        "illegal-tag",
                        f"this is not a tag: {diagnosis.message}",
                        Span(source, start, start + len(text)),
                        hint,
                    )

    def _looks_like_tag(self, text: str) -> bool:
        """Whether `text` starts as a tag does, and has more than its part of speech."""
        tagset = self.manual.tagset
        for notation in tagset.corpus_notations:
            if notation.ids is not None or not notation.form.opener:
                looks = text.isupper() and bool(diagnose(tagset, text, notation).suggestions)
            elif notation.form.filler:
                looks = (
                    " " not in text
                    and len(text) > max(2, notation.form.width - 3)
                    and len(diagnose(tagset, text, notation).features) * 2 > len(text.replace("-", ""))
                )
            else:
                looks = text.partition(notation.form.opener)[0] in self._urls and notation.form.opener in text
            if looks and not text.endswith(("...", "…", "...)", "…)")):
                return True
        return False

    def _guide(self, path: Path, tokens: list[Token], names: dict[str, str]) -> Guide:
        images: dict[str, bytes] = {}
        title = ""
        for number, (token, following) in enumerate(pairwise(tokens)):
            text = "".join(child.content for child in following.children or ())
            if token.type == "heading_open":
                token.attrs["id"] = re.sub(r"\W+", "-", text.lower()).strip("-") or f"section-{number}"
                title = title or text * (token.tag == "h1")
        for child in (child for token in tokens for child in token.children or ()):
            file, mark, rest = _target(child)
            if child.type == "link_open" and file in names:
                child.attrs["href"] = f"{names[file]}.html{mark}{rest}"
            elif child.type == "image" and not _ELSEWHERE.match(file) and file.lower().endswith(_IMAGES):
                child.attrs["src"] = name = f"assets/{names[path.name]}-{len(images)}{Path(file).suffix}"
                images[name] = (path.parent / file).read_bytes()
        body = self._rendered(tokens, list(images))
        return Guide(
            names[path.name],
            title or path.stem,
            body if title else Markup("<h1>{}</h1>").format(path.stem) + body,
            images,
        )


def _target(token: Token) -> tuple[str, str, str]:
    """Where a link or an image leads: the file, and perhaps `#` and an anchor."""
    return unquote(str(token.attrs.get("href") or token.attrs.get("src") or "")).removeprefix("./").partition("#")
