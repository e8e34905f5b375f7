"""The editor of the spec, and what an edit would do to the tags and to the corpus."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from pygments.token import Token as Kind
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from tagsetc.common.diagnostics import Source, errors_in
from tagsetc.common.errors import InputError
from tagsetc.common.output import Output
from tagsetc.common.paths import relative
from tagsetc.compiler.driver import Compilation, compile_source
from tagsetc.compiler.layers import SUFFIX, find_source, is_bundled
from tagsetc.compiler.lint import with_warnings
from tagsetc.corpus.places import Place
from tagsetc.inquiry.revision import compare
from tagsetc.lsp.document import Document
from tagsetc.model.tagset import Tagset
from tagsetc.project.amending import name_spec
from tagsetc.project.project import Project
from tagsetc.syntax.highlighting import TagsetLexer
from tagsetc.syntax.lines import make_source
from tagsetc.tagging.sources.cache import fingerprint
from tagsetc.workbench.bench import Bench
from tagsetc.workbench.describing import meaning_of
from tagsetc.workbench.views.common import Form, NoProjectError, form_of, fragment, number_in, page, route

_COLOURS = {
    Kind.Keyword: "keyword",
    Kind.Comment.Single: "comment",
    Kind.String.Doc: "doc",
    Kind.String.Single: "gloss",
    Kind.String.Double: "gloss",
    Kind.Name.Function: "attribute",
    Kind.Name.Constant: "attribute",
}
_MOST_TAGS, _MOST_CHANGES, _N_EXAMPLES = 400, 30, 3
_HIGH = re.compile("[\U00010000-\U0010ffff]")


@dataclass
class Casualty:
    """A tag of the corpus that the edit makes illegal."""

    tag: str
    n_tokens: int
    reason: str
    examples: list[Place] = field(default_factory=list)


def _saved(bench: Bench) -> Source:
    if bench.settings is None:
        raise NoProjectError
    return find_source(bench.settings.spec)


def _typed(bench: Bench, form: Form) -> Document:
    """The last one is kept, since completion and hover ask about the text that was just checked."""
    source = make_source(_saved(bench).path, form.get("text", ""))
    if bench.document is None or bench.document.source != source:
        bench.document = Document(source, compile_source(source))
    return bench.document


async def editor(bench: Bench, _: Request) -> Response:
    source = _saved(bench)
    name = Path(source.path).name
    return page(
        bench, "spec", name=name, text=source.text, base=fingerprint([source.text]), is_bundled=is_bundled(source)
    )


def _in_editor(text: str) -> "np.ndarray[Any, Any]":
    """Each offset as the editor counts it, for which a character past U+FFFF is two."""
    offsets = np.arange(len(text) + 2)
    return offsets + np.searchsorted([match.start() for match in _HIGH.finditer(text)], offsets)


def _casualties(project: Project, new: Tagset) -> Iterator[Casualty]:
    text, old = project.corpora.text, project.tagset
    counts = text.tags.counts()
    lost = sorted((tag for tag in counts if old.judge(tag) and not new.judge(tag)), key=lambda tag: -counts[tag])
    for number, tag in enumerate(lost):
        if number >= _MOST_CHANGES:
            yield Casualty(tag, counts[tag], "")
            continue
        rows = np.flatnonzero(text.tags.codes == text.tags.values.index(tag))[:_N_EXAMPLES]
        yield Casualty(tag, counts[tag], meaning_of(new, tag).fault, list(map(text.place, rows.tolist())))


async def check(bench: Bench, request: Request) -> Response:
    form = await form_of(request)
    document, project = _typed(bench, form), bench.project
    compilation = with_warnings(document.compilation) if form.get("warnings") else document.compilation
    source, tagset, diagnostics = document.source, compilation.tagset, compilation.diagnostics
    effect: dict[str, Any] = {"tagset": None, "revision": None, "casualties": [], "tags": []}
    if tagset and not errors_in(diagnostics):
        bench.last_compiled = tagset
        tags = tagset.tags() if tagset.size <= _MOST_TAGS else iter(tagset.inventory)
        effect |= {
            "tagset": tagset,
            "tags": [tagset.spell(tag) for tag, _ in zip(tags, range(_MOST_TAGS), strict=False)],
        }
        if project and source.text != project.tagset.sources[-1].text:
            effect |= {"revision": compare(project.tagset, tagset), "casualties": list(_casualties(project, tagset))}
    offsets = _in_editor(source.text).tolist()
    tokens = TagsetLexer().get_tokens_unprocessed(source.text)
    colours = [[offsets[at], offsets[at + len(text)], _COLOURS[kind]] for at, kind, text in tokens if kind in _COLOURS]
    marks = []
    for one in diagnostics:
        span = [offsets[min(at, len(source.text))] for at in one.span[1:]] if one.span.source == source else [0, 1]
        marks.append([*span, one.severity, f"{one.message}\n{one.hint}".strip()])
    html = fragment(bench, "effect", diagnostics=diagnostics, most=_MOST_CHANGES, **effect)
    return JSONResponse({"html": html, "colours": colours, "marks": marks})


def _offset(document: Document, form: Form) -> int:
    return int(_in_editor(document.source.text).searchsorted(number_in(form, "offset")))


async def complete(bench: Bench, request: Request) -> Response:
    """It needs only the text, which seldom compiles while someone types."""
    form = await form_of(request)
    document = Document(make_source("", form.get("text", "")), Compilation(None, ()))
    return JSONResponse(document.completions(_offset(document, form), bench.last_compiled))


async def hover(bench: Bench, request: Request) -> Response:
    document = _typed(bench, form := await form_of(request))
    return JSONResponse(document.hover(_offset(document, form)))


async def version(bench: Bench, _: Request) -> Response:
    return JSONResponse(fingerprint([_saved(bench).text]))


async def save(bench: Bench, request: Request) -> Response:
    """A bundled spec is never changed: the project gets its own."""
    form, saved = await form_of(request), _saved(bench)
    text, path = make_source("", form.get("text", "")).text, Path(saved.path)
    if form.get("base") != fingerprint([saved.text]):
        raise InputError(
            f"the file {path.name} has changed on the disk, and is left as it is; copy your edit, and then discard it"
        )
    if is_bundled(saved):
        Output(path := bench.root / f"project{SUFFIX}").write_text(text)
        name_spec(bench.root, relative(path))
    else:
        Output(path, force=True).write_text(text.replace("\n", "\r\n") if b"\r\n" in path.read_bytes() else text)
    bench.follow_settings()
    needs_migration = bench.project is not None and bench.project.needs_migration
    return JSONResponse({"base": fingerprint([_saved(bench).text]), "next": "/migrate" if needs_migration else ""})


ROUTES = [
    route("/spec", editor),
    route("/spec/version", version, is_work=False),
    *(route(f"/spec/{view.__name__}", view, "POST") for view in (check, complete, hover, save)),
]
