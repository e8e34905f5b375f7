"""The language server, through a real client."""

import json
import sys
import unicodedata
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
import pytest_lsp
from conftest import run
from lsprotocol import types

SPEC = """[P] POS = noun, verb.
[P] NUMBER 'number' =
    singular,  ## Just one.
    dual, plural.
[P] TENSE = past, present.
[D] <> ⇒ <NUMBER>
[D] <POS = verb> ⇒ <TENSE>
[P] <POS = verb> ⇒ NUMBER = singular, plural.
[T] "noun(singular)"  examples: "😀"
"""


@pytest_lsp.fixture(config=pytest_lsp.ClientServerConfig(server_command=[sys.executable, "-m", "tagsetc", "lsp"]))
async def client(lsp_client: pytest_lsp.LanguageClient):
    await lsp_client.initialize_session(
        types.InitializeParams(capabilities=pytest_lsp.client_capabilities("visual-studio-code"))
    )
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def document(tmp_path):
    return types.TextDocumentIdentifier((tmp_path / "a.tagset").as_uri())


async def opened(client, document, text):
    client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(document.uri, "tagset", 1, text))
    )
    await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    return list(client.diagnostics[document.uri])


async def test_diagnostics_follow_the_typing(client, document):
    assert await opened(client, document, SPEC) == []
    edit = types.TextDocumentContentChangePartial(types.Range(types.Position(8, 36), types.Position(8, 36)), " ids: x")
    client.text_document_did_change(
        types.DidChangeTextDocumentParams(types.VersionedTextDocumentIdentifier(2, document.uri), [edit])
    )
    await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    [found] = client.diagnostics[document.uri]
    assert (found.range.start, "did you mean 'id'" in found.message) == (types.Position(8, 37), True)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("[I] <POS = verb, NUMBER = ", ["singular", "plural"]),
        ("[I] <POS = noun, NUMBER = singular | ", ["singular", "dual", "plural"]),
        ("[I] <POS = noun> ⇒ <", ["POS", "NUMBER"]),
        ("[table] <POS = verb>\n  NUMBER TENSE\n  plural ", ["past", "present"]),
    ],
)
async def test_completion_offers_what_is_valid_there(client, document, typed, offered):
    await opened(client, document, SPEC + typed)
    *before, last = (SPEC + typed).split("\n")
    items = await client.text_document_completion_async(
        types.CompletionParams(document, types.Position(len(before), len(last)))
    )
    assert [item.label for item in items] == offered


async def test_hover_and_definition(client, document):
    await opened(client, document, SPEC)
    hover = await client.text_document_hover_async(types.HoverParams(document, at := types.Position(7, 30)))
    assert ("Just one." in hover.contents.value, "In 3 tags" in hover.contents.value) == (True, True)
    assert (
        await client.text_document_definition_async(types.DefinitionParams(document, at))
    ).range.start == types.Position(2, 4)


async def test_rename_reaches_partitions_rules_and_tags(client, document):
    await opened(client, document, SPEC)
    edit = await client.text_document_rename_async(types.RenameParams(document, types.Position(2, 6), "sg"))
    assert {(one.range.start.line, one.new_text) for one in edit.changes[document.uri]} == {
        (2, "sg"),
        (7, "sg"),
        (8, '"noun(sg)"'),
    }


async def test_formatting(client, document):
    await opened(client, document, "[P]POS=a,b")
    [edit] = await client.text_document_formatting_async(
        types.DocumentFormattingParams(document, types.FormattingOptions(4, True))
    )
    assert edit.new_text == "[P] POS = a, b\n"


async def test_rename_in_a_file_with_decomposed_accents(client, document):
    text = unicodedata.normalize("NFD", "[P] POS = été, 한글, réel, x.\n[I] <POS = été | 한글> ⇒ <POS = réel | x>")
    await opened(client, document, text)
    lines = text.split("\n")
    at = types.Position(1, lines[1].rindex("l"))
    edit = await client.text_document_rename_async(types.RenameParams(document, at, "vrai"))
    for one in edit.changes[document.uri]:
        start, end = one.range.start, one.range.end
        lines[start.line] = lines[start.line][: start.character] + one.new_text + lines[start.line][end.character :]
    assert "\n".join(lines) == text.replace(unicodedata.normalize("NFD", "réel"), "vrai")


def test_the_extension_has_the_files_that_its_manifests_name(write):
    assert run("vscode").returncode == 0
    with ZipFile("tagset.vsix") as archive:
        manifest = ElementTree.fromstring(archive.read("extension.vsixmanifest"))
        package = json.loads(archive.read(manifest.find(".//{*}Asset").get("Path")))
        (grammar,) = package["contributes"]["grammars"]
        colours = json.loads(archive.read("extension/" + grammar["path"].removeprefix("./")))
    assert (manifest.find(".//{*}Identity").get("Id"), colours["scopeName"]) == (package["name"], grammar["scopeName"])
