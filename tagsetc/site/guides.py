"""A project's own pages: their Markdown, the files that they link to, and their mistakes."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import unescape
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote, unquote

from markdown_it.token import Token
from markupsafe import Markup
from rapidfuzz.distance import OSA

from tagsetc.common.diagnostics import Diagnostic, Source, Span
from tagsetc.common.errors import TagsetcError
from tagsetc.common.wording import did_you_mean, listing
from tagsetc.model.diagnosis import diagnose
from tagsetc.site.manual import slugs
from tagsetc.site.prose import Prose
from tagsetc.syntax.lines import read_source

LINKED_FILES = "files/"
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]*:|[/\\]")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?=[\w-]+:).*?\n(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_COMMENT = re.compile(r"(```.*?```|`[^`\n]*`)|<!--.*?-->", re.DOTALL)
_EXAMPLE_NUMBER = re.compile(r"\(\d+[a-z]?\)|[a-z]\.\s")
_TITLE = re.compile(r"""^title:[ \t]*(["']?)(.+?)\1[ \t]*$""", re.MULTILINE)


@dataclass
class Guide:
    """`files` has what the page shows or links to, by their names in the site. `links` has where its links to other
    pages stand, with the page and the anchor that each leads to."""

    name: str
    section: str
    title: str = ""
    body: Markup = field(default_factory=Markup)
    files: dict[str, bytes] = field(default_factory=dict)
    links: list[tuple[Span, str, str]] = field(default_factory=list)
    mistakes: list[Diagnostic] = field(default_factory=list)


def read_guides(prose: Prose, folder: Path) -> list[Guide]:
    """The Markdown files of a folder, and then those of the folders in it."""
    found = (path.relative_to(folder) for path in folder.rglob("*.md"))
    pages = sorted((page for page in found if not _is_hidden(page)), key=_place)
    if not pages:
        raise TagsetcError(f"{folder} is not a folder with Markdown (.md) files")
    stems = ["-".join(page.with_suffix("").parts) for page in pages]
    stems = [
        stem if stems.count(stem) == 1 or not page.parent.name else page.as_posix()
        for page, stem in zip(pages, stems, strict=True)
    ]
    names = {page: f"guide-{slug}" for page, slug in zip(pages, slugs(stems), strict=True)}
    return [_Reader(prose, folder, names, page).read() for page in pages]


def mistakes_in(guides: Sequence[Guide], bodies: Mapping[str, str], files: Collection[str]) -> Iterator[Diagnostic]:
    """`bodies` has the HTML of every page of the site, and `files` the names of all else in it."""
    for guide in guides:
        yield from guide.mistakes
        for span, page, anchor in guide.links:
            if page not in bodies and page not in files:
                yield Diagnostic("unknown-page", f"there is no page or file {page}", span, did_you_mean(page, bodies))
            elif anchor and page in bodies and page != "explorer.html":
                anchors = [unescape(found) for found in re.findall(r' id="([^"]*)"', bodies[page])]
                if anchor not in anchors:
                    yield Diagnostic(
                        "unknown-page", f"that page has no heading #{anchor}", span, did_you_mean(anchor, anchors)
                    )


def _place(page: Path) -> tuple[object, ...]:
    """In each folder the index comes first, and chapter 2 before chapter 10."""
    folder, name = (
        re.sub(r"\d+", lambda number: number[0].zfill(9), text.lower()) for text in (str(page.parent), page.name)
    )
    return folder, page.stem.lower() not in ("index", "readme"), name


def _is_hidden(path: Path) -> bool:
    """Also true of a path that leaves its folder."""
    return any(part.startswith(".") for part in path.parts)


class _Reader:
    def __init__(self, prose: Prose, folder: Path, names: Mapping[Path, str], page: Path) -> None:
        self.prose, self.folder, self.names, self.page = prose, folder, names, page
        self.source: Source = read_source(folder / page)
        self.guide, self._at = Guide(names[page], " / ".join(["Guidelines", *page.parent.parts])), 0

    def read(self) -> Guide:
        guide, text = self.guide, self.source.text
        matter = found[0] if (found := _FRONT_MATTER.match(text)) else ""
        # The lines keep their numbers.
        text = "\n" * matter.count("\n") + _COMMENT.sub(
            lambda found: found[1] or "\n" * found[0].count("\n"), text[len(matter) :]
        )
        tokens = self.prose.parser.parse(text)
        for token in tokens:
            self._at = max(self._at, self.source.line_starts[token.map[0]]) if token.map else self._at
            for before, after in pairwise(token.children or ()):
                if before.type == "softbreak" and _EXAMPLE_NUMBER.match(after.content):
                    before.type = "hardbreak"
            for child in token.children or ():
                if child.type == "code_inline":
                    self._check_tag(child.content)
                elif child.type in ("link_open", "image"):
                    self._follow(child, "src" if child.type == "image" else "href")
        heading = _name_headings(tokens)
        guide.title = (title[2] if (title := _TITLE.search(matter)) else heading) or self.page.stem
        body = self.prose.rendered(tokens, [quote(name) for name in guide.files])
        guide.body = body if heading else Markup("<h1>{}</h1>").format(guide.title) + body
        return guide

    def _span(self, text: str, after: str = "") -> Span:
        """The next place of `text`."""
        found = self.source.text.find(after + text, self._at)
        start = found + len(after) if found >= 0 else self._at
        return Span(self.source, start, start + len(text))

    def _follow(self, token: Token, attribute: str) -> None:
        """Make a link or an image lead to its target's place in the site."""
        guide, written = self.guide, unquote(str(token.attrs[attribute]))
        if _ELSEWHERE.match(written):
            return
        file, mark, anchor = written.partition("#")
        span, path = self._span(written, "("), Path(os.path.normpath(self.page.parent / file)) if file else self.page
        if path in self.names:
            name = f"{self.names[path]}.html"
        elif (self.folder / path).is_file():
            if _is_hidden(path) and path.suffix.lower() not in _IMAGES:
                hint = f"only files in {self.folder} are published, so put it there"
                guide.mistakes.append(Diagnostic("unknown-page", f"{file} is not among the pages", span, hint))
                return
            name = f"{LINKED_FILES}{guide.name}/{len(guide.files)}/{path.name}"
            guide.files[name] = (self.folder / path).read_bytes()
        else:
            name = file.removeprefix("./")
        token.attrs[attribute] = quote(name) + mark + quote(anchor, safe="(),:=&%")
        guide.links.append((span, name, anchor))

    def _check_tag(self, text: str) -> None:
        span = self._span(text, "`")
        self._at = span.start
        if text.startswith("*") or self.prose.url(text) or not self._looks_like_tag(text):
            return
        diagnosis = diagnose(self.prose.manual.tagset, text)
        is_slip = len(text) > 3 and any(OSA.distance(text, tag) == 1 for tag in diagnosis.suggestions)
        if text.isalpha() and not is_slip:
            # Letters alone are more likely a word.
            return
        hint = f"the nearest is {listing(diagnosis.suggestions, 'or')}; " * bool(diagnosis.suggestions)
        hint += "to show a wrong tag on purpose, put * before it, inside the backticks"
        self.guide.mistakes.append(Diagnostic("illegal-tag", f"this is not a tag: {diagnosis.message}", span, hint))

    def _looks_like_tag(self, text: str) -> bool:
        """Whether `text` starts as a tag does, and has more than its part of speech."""
        tagset = self.prose.manual.tagset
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
                looks = text.partition(notation.form.opener)[0] in self.prose.urls and notation.form.opener in text
            if looks and not text.endswith(("...", "…", "...)", "…)")):
                return True
        return False


def _name_headings(tokens: Sequence[Token]) -> str:
    """Give each heading an anchor of its own, and return the first one of the top level."""
    title, n_seen = "", Counter[str]()
    for number, (token, following) in enumerate(pairwise(tokens)):
        if token.type == "heading_open":
            text = "".join(child.content for child in following.children or ())
            name = re.sub(r"\W+", "-", text.lower()).strip("-") or f"section-{number}"
            while n_seen[anchor := name + f"-{n_seen[name]}" * bool(n_seen[name])]:
                n_seen[name] += 1
            token.attrs["id"] = anchor
            n_seen.update({name, anchor})
            title = title or text * (token.tag == "h1")
    return title
