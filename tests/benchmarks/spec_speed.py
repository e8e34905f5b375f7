"""The speed of the compiler, the editor's server and the site."""

import asyncio
import shutil
import sys
import time
from pathlib import Path

from inputs import EINDHOVEN
from lsprotocol import types
from measuring import cli, row, speed, speed_header
from playwright.sync_api import sync_playwright
from pygls.lsp.client import LanguageClient

import tagsetc
from tagsetc.compiler.driver import compile_stored


def _anew(function, *arguments, **options):
    return lambda: (compile_stored.cache_clear(), function(*arguments, **options))


def _ten_valued(name, n_attributes, *, with_rules):
    names = [f"A{number}" for number in range(n_attributes)]
    lines = [f"[P] {one} = {', '.join(f'v{value}' for value in range(10))}" for one in names]
    lines.append(f"[D] <> ⇒ <{', '.join(names[1:])}>")
    lines += [
        f"[I] <A{at} = v{value}> ⇒ <A{at + 1} ≠ v{(value + at) % 10}>"
        for at in range((n_attributes - 1) * with_rules)
        for value in range(10)
    ]
    Path(name).write_text("\n".join(lines), encoding="utf-8")
    return name


async def _edit_seconds(name):
    """The median time from a keystroke to its diagnostics, through a real client."""
    client, arrivals, times = LanguageClient("benchmark", "1"), asyncio.Queue(), []
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda found: arrivals.put_nowait(found))
    await client.start_io(sys.executable, "-m", "tagsetc", "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    uri, text = Path("edited.tagset").absolute().as_uri(), tagsetc.load(name).sources[-1].text
    client.text_document_did_open(types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "tagset", 0, text)))
    await arrivals.get()
    for version in range(1, 10):
        start, edit = time.perf_counter(), f"{text}\n[I9{version}] <POS = VZ> ⇒ <VZTYPE = init | fin | versm>\n"
        document = types.VersionedTextDocumentIdentifier(version, uri)
        changes = [types.TextDocumentContentChangeWholeDocument(edit)]
        client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))
        await arrivals.get()
        times.append(time.perf_counter() - start)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return sorted(times)[len(times) // 2]


def specs():
    speed_header()
    checks = {name: cli("check", name) for name in tagsetc.bundled_specs()}
    for name in dict.fromkeys(["nouns", "cgn", max(checks, key=checks.get)]):
        speed(
            f"`check {name}`" + ", the slowest" * (checks[name] == max(checks.values())),
            checks[name],
            _anew(tagsetc.check, name),
        )
    flat, chained = _ten_valued("flat.tagset", 5, with_rules=False), _ten_valued("chained.tagset", 12, with_rules=True)
    speed("`tags`, 100,000 tags", cli("tags", flat), _anew(lambda: list(tagsetc.list_tags(flat))))
    speed("`tags --count`, 12 chained attributes", cli("tags", chained, "--count"), _anew(tagsetc.count_tags, chained))
    wrong = "VNW(pers,pron,nomin,vol,1,getal)"
    speed("`explain cgn`, an illegal tag", cli("explain", "cgn", wrong, status=1), _anew(tagsetc.explain, "cgn", wrong))
    speed("`diff cgn-313 lassy`", cli("diff", "cgn-313", "lassy"), _anew(tagsetc.compare, "cgn-313", "lassy"))
    text = tagsetc.load("pdt").sources[-1].text
    Path("pdt.tagset").write_text(text, encoding="utf-8")
    speed("`fmt pdt`", cli("fmt", "pdt.tagset"), lambda: tagsetc.format_text(text))
    speed(
        "`mapping check lassy--ud-nl`",
        cli("mapping", "check", "lassy--ud-nl"),
        _anew(tagsetc.check_mapping, "lassy--ud-nl"),
    )
    for name in ("cgn", "cgn-313"):
        row(f"`lsp`, an edit to `{name}`", "", "", f"{asyncio.run(_edit_seconds(name)):.3f}", "", "", "")


_TYPING = """texts => Math.max(...texts.map(text => {
    const box = document.querySelector("#query"), start = performance.now();
    box.value = text;
    box.dispatchEvent(new Event("input", {bubbles: true}));
    document.body.offsetHeight;
    return performance.now() - start;
}))"""


def sites():
    speed_header()
    run, inputs = cli("build", "cgn-313", "-o", "cgn", runs=2), tagsetc.Inputs([EINDHOVEN])
    speed("`build cgn-313`", run, _anew(tagsetc.build, "cgn-313", "cgn"), runs=1)
    run = cli("site", "lassy", "--corpus", EINDHOVEN, "-o", "lassy", runs=2)
    speed("`site lassy`, with a corpus", run, _anew(tagsetc.build_site, "lassy", "lassy", inputs), runs=1)
    speed("`site pdt`", cli("site", "pdt", "-o", "pdt", runs=1), _anew(tagsetc.build_site, "pdt", "pdt"), runs=1)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(Path("pdt/explorer.html").absolute().as_uri())
        slowest = page.evaluate(_TYPING, ["N", "NNFS", "NNFS1-----A----", "NNFS9-----A----", "qqqq", "", "VB-S---3P"])
    row("the explorer of `pdt`, its slowest answer", "", "", f"{slowest / 1000:.3f}", "", "", "")
