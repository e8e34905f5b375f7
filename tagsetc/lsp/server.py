"""Speaks the Language Server Protocol, through pygls."""

import re
from bisect import bisect_right
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from tagsetc.common.diagnostics import Diagnostic, Source, Span
from tagsetc.common.errors import TagsetcError
from tagsetc.compiler.driver import Compilation, compile_source
from tagsetc.compiler.layers import MAPPING_SUFFIX, find_source, is_bundled
from tagsetc.compiler.lint import with_warnings
from tagsetc.lsp.document import Document
from tagsetc.model.tagset import Tagset
from tagsetc.syntax.formatter import format_source
from tagsetc.syntax.lines import make_source

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}

server = LanguageServer("tagsetc", version("tagsetc"))
_documents: dict[str, Document] = {}
_last_compiled: dict[str, Tagset] = {}


def _source(uri: str) -> Source:
    return make_source(to_fs_path(uri) or uri, server.workspace.get_text_document(uri).source)


def _uri(source: Source) -> str:
    return next((uri for uri, document in _documents.items() if document.source.path == source.path), None) or str(
        from_fs_path(source.path)
    )


def _find(name: str, beside: Source) -> Source:
    """A spec that is open counts as it is in the editor, saved or not."""
    saved = find_source(name, beside)
    return _source(uri) if (uri := _uri(saved)) in _documents else saved


def _typed_line(source: Source, number: int) -> str:
    """A line as the editor has it. In the source its accents are composed, which changes the columns."""
    if (uri := _uri(source)) in server.workspace.text_documents:
        text = server.workspace.get_text_document(uri).source
    else:
        text = Path(source.path).read_text(encoding="utf-8-sig")
    return _typed_lines(text)[number]


@lru_cache(maxsize=8)
def _typed_lines(text: str) -> list[str]:
    return re.split(r"\r\n|\r|\n", text)


def _source_column(typed: str, column: int) -> int:
    return len(make_source("", typed[:column]).text)


def _range(span: Span) -> types.Range:
    def position(offset: int) -> types.Position:
        line, column = span.source.position(min(offset, len(span.source.text)))
        typed = _typed_line(span.source, line - 1)
        end = bisect_right(range(len(typed) + 1), column - 1, key=partial(_source_column, typed)) - 1
        return types.Position(line - 1, server.workspace.position_codec.client_num_units(typed[:end]))

    return types.Range(position(span.start), position(span.end))


def _place(
    params: types.HoverParams | types.DefinitionParams | types.RenameParams | types.CompletionParams,
) -> tuple[Document, int]:
    document = _documents[params.text_document.uri]
    line = min(params.position.line, len(document.source.lines) - 1)
    typed = _typed_line(document.source, line)
    at = server.workspace.position_codec.position_from_client_units(
        [f"{typed}\n"], types.Position(0, params.position.character)
    )
    return document, document.source.line_starts[line] + _source_column(typed, at.character)


def _diagnostic(found: Diagnostic, source: Source) -> types.Diagnostic:
    """A mistake in an extended spec is shown on the first line."""
    is_own = found.span.source == source
    message = (
        f"{found.span.source.path}:{found.span.line}: " * (not is_own)
        + found.message
        + f"\n{found.hint}" * bool(found.hint)
    )
    return types.Diagnostic(
        _range(found.span if is_own else Span(source, 0, 0)),
        message,
        _SEVERITIES[found.severity],
        found.code,
        source="tagsetc",
    )


def _check(uri: str) -> None:
    source = _source(uri)
    if source.path.lower().endswith(MAPPING_SUFFIX):
        from tagsetc.mapping.declared import check_mapping

        compilation = Compilation(None, check_mapping(source).diagnostics)
    else:
        compilation = with_warnings(compile_source(source, _find))
    _documents[uri] = Document(source, compilation)
    if compilation.tagset:
        _last_compiled[uri] = compilation.tagset
    diagnostics = [_diagnostic(found, source) for found in compilation.diagnostics]
    server.text_document_publish_diagnostics(
        types.PublishDiagnosticsParams(uri, diagnostics, server.workspace.get_text_document(uri).version)
    )


def _dependants(uri: str) -> list[str]:
    path = _documents[uri].source.path
    return [
        other for other, tagset in _last_compiled.items() if any(source.path == path for source in tagset.sources[:-1])
    ]


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def opened(params: types.DidOpenTextDocumentParams) -> None:
    _check(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def changed(params: types.DidChangeTextDocumentParams) -> None:
    for uri in [params.text_document.uri, *_dependants(params.text_document.uri)]:
        _check(uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: types.DidCloseTextDocumentParams) -> None:
    _documents.pop(params.text_document.uri, None)
    _last_compiled.pop(params.text_document.uri, None)
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))


@server.feature(
    types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["<", "=", ",", "|", "[", " "])
)
def complete(params: types.CompletionParams) -> list[types.CompletionItem]:
    document, offset = _place(params)
    found = document.completions(offset, _last_compiled.get(params.text_document.uri))
    return [
        types.CompletionItem(text, detail=gloss, documentation=doc, sort_text=f"{rank:04}")
        for rank, (text, gloss, doc) in enumerate(found)
    ]


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(params: types.HoverParams) -> types.Hover | None:
    document, offset = _place(params)
    return (
        types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text)) if (text := document.hover(offset)) else None
    )


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(params: types.DefinitionParams) -> types.Location | None:
    document, offset = _place(params)
    return types.Location(_uri(use[1].span.source), _range(use[1].span)) if (use := document.named_at(offset)) else None


@server.feature(types.TEXT_DOCUMENT_RENAME)
def rename(params: types.RenameParams) -> types.WorkspaceEdit | None:
    """Also in the open specs that extend the one in which the name is defined."""
    document, offset = _place(params)
    if (use := document.named_at(offset)) is None:
        return None
    if use[1].span.source != document.source and is_bundled(use[1].span.source):
        raise JsonRpcInvalidParams(f"{use[1].name} is defined in a bundled spec, which cannot be changed")
    if any(found.code in ("syntax", "character") for found in document.compilation.diagnostics):
        raise JsonRpcInvalidParams(
            "correct the syntax errors first, or the name would stay as it is in those statements"
        )
    try:
        edits = dict(
            edit
            for other in _documents.values()
            for edit in other.renamed(use[1].span, use[0].text.strip('"'), make_source("", params.new_name).text)
        )
    except TagsetcError as error:
        raise JsonRpcInvalidParams(str(error)) from None
    changes: dict[str, list[types.TextEdit]] = {}
    for span, text in edits.items():
        changes.setdefault(_uri(span.source), []).append(types.TextEdit(_range(span), text))
    return types.WorkspaceEdit(changes)


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def tidy(params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
    source = _source(params.text_document.uri)
    try:
        text = format_source(source)
    except TagsetcError:
        return None
    return (
        []
        if text == source.text
        else [types.TextEdit(types.Range(types.Position(0, 0), types.Position(len(source.lines), 0)), text)]
    )
