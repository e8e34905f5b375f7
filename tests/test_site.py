"""The manual, in a real browser."""

import http.client
import re
import threading
import time
from html.parser import HTMLParser
from itertools import islice
from pathlib import Path
from random import Random
from urllib.parse import unquote, urlsplit

import pytest
from conftest import EXAMPLE, conllu

import tagsetc

HOSTILE = "<img src=x onerror=alert(1)>{{7*7}}"


class Links(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.ids, self.links, self.loads = set(), set(), set()
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        own = dict(attributes)
        self.ids.add(own.get("id"))
        (self.links if tag == "a" else self.loads).update(filter(None, (own.get("href"), own.get("src"))))


def broken_links(folder):
    pages = {path.name: Links(path.read_text(encoding="utf-8")) for path in folder.glob("*.html")}
    for name, page in pages.items():
        for link in (*page.links, *page.loads):
            url = urlsplit(link)
            target = unquote(url.path).removeprefix("./") or name
            is_anchored = (
                not url.fragment
                or target == "explorer.html"
                or (target in pages and unquote(url.fragment) in pages[target].ids)
            )
            if link in page.loads if url.scheme or url.netloc else not ((folder / target).is_file() and is_anchored):
                yield name, link


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sites")

    def site(name):
        if not (folder / name).exists():
            tagsetc.build_site(name, folder / name, tagsetc.Inputs([EXAMPLE / "sample.conllu"] * (name == "lassy")))
        return folder / name

    return site


def results(page):
    return page.locator("#results code").all_inner_texts()


@pytest.mark.parametrize("name", tagsetc.bundled_specs())
def test_no_link_is_broken(sites, name):
    assert list(broken_links(sites(name))) == []
    assert max(path.stat().st_size for path in sites(name).glob("*.html")) < 1_000_000


def test_each_kind_of_page_opens_from_disk_and_fits_a_phone(sites, page):
    page.set_viewport_size({"width": 375, "height": 700})
    for name in [
        "index",
        "explorer",
        "pos-VNW",
        "tags-N",
        "attribute-NPAGR",
        "rules",
        "words",
        "mapping-ud-nl",
        "source",
        "downloads",
    ]:
        page.goto((sites("lassy") / f"{name}.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, name


def test_a_tag_has_a_stable_link_with_all_about_it(sites, page):
    page.goto((sites("lassy") / "tags-N.html").as_uri() + "#N(soort,mv,basis)")
    text = page.locator(":target").inner_text()
    assert all(
        part in text for part in ("T107", "N|soort|mv|basis", "D01", "N(soort,mv,dim)", "N(eigen,mv,basis)", "appels")
    )


@pytest.mark.parametrize(
    ("name", "typed", "verdict", "first"),
    [
        ("lassy", "N|soort|mv|basis", "is a legal tag", "N(soort,mv,basis)"),
        ("lassy", "U117", "is a legal tag", "N(soort,ev,basis,genus,stan)"),
        ("lassy", "Het", "of the word", "LID(bep,stan,evon)"),
        ("lassy", "N(soort,mv,bassis)", "not a legal tag", "N(soort,mv,basis)"),
        ("lassy", "WW(tgw,pv,mv)", "not a legal tag", "WW(pv,tgw,mv)"),
        ("tdn", "ADP(type=pre)+NOU-P|INT", "2 alternatives", "ADP(type=pre)"),
        ("tdn", "ADP(type=pre)+NOU-C(number=sgg)", "in part 2, NOU-C(number=sgg)", "ADP(type=pre)+NOU-C(number=sg)"),
        ("lassy", "WW(pv, tgw, met-t)", "spaces that do not belong", "WW(pv,tgw,met-t)"),
        ("lassy", "N(soort,ev,dim,zijd,stan)", "it breaks I02", "N(soort,ev,dim,onz,stan)"),
        ("nkjp-morfeusz", "subst:sg:nom.acc:m3", "is legal", "subst:sg:nom:m3"),
        ("pdt", "Vc-------------", "it lacks", "Vc-X---3-------"),
        ("mte-sl", "ncmsn", "another letter case", "Ncmsn"),
        ("claws5", "PRP21", "word 1 of 2", "PRP"),
        ("ud-nl", "NOUN Gender=Com,Neut|Number=Sing", "is a legal tag", "NOUN Gender=Com,Neut|Number=Sing"),
        ("ud-nl", "NOUN Number=Plur|Tense=Past", "not a legal tag", "NOUN Number=Plur"),
    ],
)
def test_typing_in_the_explorer(sites, page, name, typed, verdict, first):
    page.goto((sites(name) / "explorer.html").as_uri())
    page.fill("#query", typed)
    page.reload()
    assert (verdict in page.inner_text("[role=status]"), results(page)[0]) == (True, first)


def slips(tagset, random):
    """Legal tags, and the ways in which people get them wrong."""
    tags = random.sample(list(islice(tagset.inventory, 3000)), min(40, tagset.size))
    tags += [members.first() for _, members in tagset.parts_of_speech]
    for tag in tags:
        notation = random.choice(tagset.corpus_notations)
        text, other = notation.write(tag), notation.write(random.choice(tags))
        pieces, others = (re.findall(r"." if notation.form.filler else r"\w+|\W", one) for one in (text, other))
        at, piece, second = random.randrange(len(text)), *random.choices(range(len(pieces)), k=2)
        yield from (text, text.lower(), text + "21", text[:at] + text[at + 1 :], text[:at] + " " + text[at:])
        yield from (text[:at] + random.choice("aens1.") + text[at:], text + random.choice("+|-") + other)
        yield "".join([*pieces[:piece], random.choice(others), *pieces[piece + 1 :]])
        yield "".join([*pieces[:piece], *others[piece:]])
        yield "".join([*pieces[:piece], *pieces[piece + 2 :]])
        yield "".join([*pieces[: piece + 1], ".", *others[piece : piece + 1], *pieces[piece + 1 :]])
        pieces[piece], pieces[second] = pieces[second], pieces[piece]
        yield from ("".join(pieces), other + "+" + "".join(pieces))


@pytest.mark.parametrize("name", tagsetc.bundled_specs())
def test_the_explorer_answers_as_validate_does(sites, page, name):
    def answer(text):
        if tagset.judge(text):
            return None
        found = tagsetc.diagnose(tagset, text)
        # How to extend the spec is no advice for an annotator.
        return [[one.message for one in found.breaches if one.code != "own-feature"], list(found.suggestions)]

    tagset = tagsetc.load(name)
    texts = sorted(set(slips(tagset, Random(1))))
    page.goto((sites(name) / "explorer.html").as_uri())
    script = """texts => {
      const tagset = new Tagset(TAGSET.tagset);
      return texts.map(text => tagset.judge(text) ? null : tagset.diagnose(text))
        .map(found => found && [found.breaches.map(one => one.message), found.suggestions]);
    }"""
    for text, given in zip(texts, page.evaluate(script, texts), strict=True):
        assert given == answer(text), text


def test_searching_from_any_page(sites, page):
    def search(text):
        page.goto((sites("lassy") / "pos-N.html").as_uri())
        page.keyboard.type(f"/{text}\n")
        page.wait_for_selector("#verdict:not(:empty)")

    search("relative pronoun")
    assert set(tagsetc.list_tags("lassy", "POS = VNW, VWTYPE = betr")) <= set(results(page))
    assert all(tag.startswith("VNW") for tag in results(page))
    search("appels")
    assert page.locator("#results q mark").all_inner_texts() == ["appels"]
    search("I02")
    page.click("#reasons a")
    assert page.locator(":target").get_attribute("id") == "I02"


def test_a_word_is_found_whatever_values_are_chosen(sites, page):
    page.goto((sites("lassy") / "pos-N.html").as_uri())
    page.click("text=Open in the explorer")
    page.fill("#query", "het")
    assert "LID(bep,stan,evon)" in results(page)


def test_a_positional_tag_is_explained_letter_by_letter(sites, page):
    page.goto((sites("mte-sl") / "tags-N.html").as_uri() + "#Ncmsn")
    text = page.inner_text(":target").replace("\xa0", " ")
    assert "1 N noun, 2 c common, 3 m masculine, 4 s singular, 5 n nominative" in text
    page.goto((sites("mte-sl") / "attribute-Gender.html").as_uri())
    assert "m at position 3 in N" in page.inner_text("#value-masculine")


def test_the_address_of_a_tag_on_a_later_page_leads_to_it(sites, page):
    tag = list(tagsetc.list_tags("pdt", "POS = N"))[-1]
    page.goto((sites("pdt") / "tags-N.html").as_uri() + f"#{tag}")
    page.click("#results a")
    assert page.locator(":target").get_attribute("id") == tag


def test_a_mapping_has_its_rules_and_its_losses_by_tokens(sites, page):
    page.goto((sites("lassy") / "mapping-ud-nl.html").as_uri())
    assert "% of the tokens" in page.inner_text("#losses + table")
    page.locator("td.quiet a").first.click()
    assert page.inner_text(":target code").startswith("[")


def test_a_tag_is_copied_by_its_button(sites, page):
    page.goto((sites("lassy") / "tags-N.html").as_uri())
    page.click('[id="N(soort,mv,basis)"] .copy')
    page.wait_for_selector(".copy.done")
    page.keyboard.press("/")
    page.keyboard.press("ControlOrMeta+v")
    assert page.input_value("#search input") == "N(soort,mv,basis)"


@pytest.mark.parametrize("name", tagsetc.bundled_specs())
def test_no_paradigm_overflows(sites, page, name):
    for path in sites(name).glob("pos-*.html"):
        if "paradigm" in path.read_text(encoding="utf-8"):
            page.goto(path.as_uri())
            for width in (1280, 390):
                page.set_viewport_size({"width": width, "height": 800})
                assert page.evaluate("document.documentElement.scrollWidth") <= width, path.name


def test_building_a_tag_by_keyboard_offers_only_what_stays_legal(sites, page):
    page.goto((sites("lassy") / "explorer.html").as_uri())
    for choice in ["POS=N", "GETAL=ev", "GRAAD=dim", "NAAMVAL=stan"]:
        page.focus(f'button[name="{choice}"]')
        page.keyboard.press("Enter")
    assert [button.get_attribute("name") for button in page.locator('button[name^="GENUS="]').all()] == ["GENUS=onz"]
    assert set(results(page)) == set(tagsetc.list_tags("lassy", "POS = N, GETAL = ev, GRAAD = dim, NAAMVAL = stan"))
    page.go_back()
    page.wait_for_selector('button[name="NAAMVAL=gen"]')


def test_text_from_specs_corpora_and_pages_stays_text(write, page):
    spec = f"## {HOSTILE} ![x](http://example.org/x.png) [x](javascript:alert(1))\n"
    spec += f'[tagset] "{HOSTILE}"\n[P] "{HOSTILE}" \'{HOSTILE}\' = "{HOSTILE}", "../b"\n[I<b>] <> ⇒ <>'
    corpus = write("a.conllu", conllu([(HOSTILE, HOSTILE + "()"), (HOSTILE, "../b()"), ("</script>", "../b()")]))
    write("pages/a.md", f"# {HOSTILE}\n\n## {HOSTILE}\n\n## Two\n\n{HOSTILE}")
    folder = tagsetc.build_site(
        write("a.tagset", spec), "out", tagsetc.Inputs([corpus], pages="pages")
    ).parent.resolve()
    assert list(broken_links(folder)) == []
    for path in folder.glob("*.html"):
        page.goto(path.as_uri())
        assert (
            page.locator("img, a[href^=javascript]").count(),
            HOSTILE in page.content().replace("&lt;", "<").replace("&gt;", ">"),
        ) == (0, True), path


def test_tags_in_a_projects_pages_are_checked_and_linked(write):
    write(
        "pages/nouns.md",
        "# Nouns\n\nUse `noun(common,plural,base)`, never `*noun(plural)`, by `I01`. See [more](more.md).\n",
    )
    write("pages/more.md", "Text.\n\nThen `some code` and `noun(common,plural)`.\n")
    with pytest.raises(tagsetc.SpecError, match=r"more\.md:3:23: .* lacks DEGREE"):
        tagsetc.build_site("nouns", "out", tagsetc.Inputs(pages="pages"))
    write("pages/more.md", "Text.")
    tagsetc.build_site("nouns", "out", tagsetc.Inputs(pages="pages"))
    links = Links(Path("out/guide-nouns.html").read_text(encoding="utf-8")).links
    assert {"tags-noun.html#noun(common,plural,base)", "rules.html#I01", "guide-more.html"} <= links


def test_a_projects_pages_arrive_with_their_files_and_folders(write):
    write("pages/a.md", "---\ntitle: 'Verbs: rules'\n---\n## Use\n\n## Use\n\n[b](more/b.md#b) [again](#use-1)")
    write("pages/more/b.md", "# B\n\n`Slovenija` [a](../a.md#use) [pdf](<my protocol.pdf>) ![tree](../tree.svg)")
    write("pages/more/my protocol.pdf", "%PDF")
    write("pages/tree.svg", "<svg/>")
    folder = tagsetc.build_site("mte-sl", "out", tagsetc.Inputs(pages="pages")).parent
    assert list(broken_links(folder)) == []
    first = (folder / "guide-a.html").read_text(encoding="utf-8")
    assert "<h1>Verbs: rules</h1>" in first and "title:" not in first
    assert sorted(path.read_text() for path in folder.glob("files/*/*/*")) == ["%PDF", "<svg/>"]


def test_guidelines_keep_their_order_and_their_markdown_and_are_searched(write, page):
    write("pages/10-last.md", "Not `*VVFN`. <!-- private --> A zebra.[^1]\n(1) one\n(2) two\n\n[^1]: A note.")
    write("pages/2-first.md", "Text.")
    folder = tagsetc.build_site("stts", "out", tagsetc.Inputs(pages="pages")).parent.resolve()
    page.goto((folder / "explorer.html").as_uri() + "#q=zebra")
    assert page.locator("nav a[href^=guide]").all_inner_texts() == ["2-first", "10-last"]
    page.click("#reasons a")
    assert "Not *VVFN. A zebra.[1]\n(1) one\n(2) two" in page.inner_text("main")
    assert list(broken_links(folder)) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[x](pos-XX.html)", "3:5: .*no page or file pos-XX.html"),
        ("![x](tree.png)", "no page or file tree.png"),
        ("[x](rules.html#I99)", "no heading #I99"),
        ("[x](#nowhere)", "no heading #nowhere"),
        ("[x](../private.txt)", "is not among the pages"),
        ("`Ncmsx`", "this is not a tag"),
    ],
)
def test_a_mistake_in_a_projects_page_gets_its_place(write, text, message):
    write("private.txt", "")
    write("pages/a.md", f"# A\n\n{text}")
    with pytest.raises(tagsetc.SpecError, match=message):
        tagsetc.build_site("mte-sl", "out", tagsetc.Inputs(pages="pages"))


def test_the_preview_follows_each_save_and_answers_only_to_this_machine(write, page):
    preview = tagsetc.Preview(write("a.tagset", "[P] POS = first"), port=0)
    (thread := threading.Thread(target=preview.run)).start()
    try:
        page.goto(preview.url)
        for text, shown in [
            ("[P] POS = first", "1 tag"),
            ("[P] POS = first second", "a.tagset:1:17"),
            ("[P] POS = first, second", "2 tags"),
        ]:
            time.sleep(0.01)
            write("a.tagset", text)
            page.wait_for_selector(f"text={shown}")
        page.goto(f"{preview.url}attribute-POS.html")
        page.wait_for_selector("h1 >> text=POS")
        write("a.tagset", "[P] CLASS = first, second")
        page.wait_for_url(preview.url)
        page.wait_for_selector("text=CLASS", state="attached")
        connection = http.client.HTTPConnection(urlsplit(preview.url).netloc)
        connection.request("GET", "/", headers={"Host": "elsewhere.invalid"})
        assert (preview.url.startswith("http://127.0.0.1:"), connection.getresponse().status) == (True, 403)
    finally:
        page.goto("about:blank")
        preview.stop()
        thread.join()
