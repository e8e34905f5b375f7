"""Each page of the workbench in a browser, and its guards."""

import http.client
import re
from pathlib import Path
from urllib.parse import urlsplit

import openpyxl
import pytest
from benches import press, served, shown
from conftest import EXAMPLE, conllu, rows_of
from projects import ADVERB, ARTICLE, NOUN, STOP, make_project, sentences_in, untagged
from test_projects import SPEC, TEXT
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import tagsetc
from tagsetc.workbench.correcting.choices import Chooser
from tagsetc.workbench.correcting.desk import Desk
from tagsetc.workbench.correcting.keys import Keyboard
from tagsetc.workbench.correcting.learner import Learner

pytestmark = pytest.mark.usefixtures("write")
# The first training of all also compiles the kernels.
TRAINING = 240_000


@pytest.fixture
def visit(page, request):
    def visit(path=""):
        manager = served()
        server = manager.__enter__()
        request.addfinalizer(lambda: (page.goto("about:blank"), manager.__exit__(None, None, None)))
        page.goto(server.url)
        if path:
            page.goto(server.root + path)
        return server

    return visit


def test_from_an_empty_folder_and_no_tag_to_a_corrected_file(page, visit):
    visit()
    page.set_input_files(
        "[type=file]", {"name": "a.txt", "mimeType": "text/plain", "buffer": b"Bla blo. Bla hup. Blo bla."}
    )
    page.wait_for_selector("text=running text")
    page.check("[name=spec][value=lassy]")
    page.click("text=Make the project")
    page.click("text=Go on correcting")
    press(page, "Enter")
    assert "needs a legal tag" in page.inner_text(".message")
    press(page, "b", "w", "Enter", "b", "w", "1", *"let", "Enter", "Enter")
    assert (shown(page, "word"), shown(page, "tag")) == (["Bla", "hup", "."], [ADVERB, "?", STOP])
    page.wait_for_selector("text=has learned from 3 tokens", timeout=TRAINING)
    # The sentence in hand stays as it is, and the next has the tagger's tags.
    assert shown(page, "tag")[1] == "?"
    press(page, "?")
    assert "?" not in shown(page, "tag")
    press(page, "Home", "ArrowRight", "/", *"TSW()", "Enter", "Enter")
    assert "?" not in shown(page, "tag")
    page.click("text=Overview")
    page.wait_for_selector("text=Every tag is legal")
    assert [row[4] for row in rows_of("a.conllu")[:6]] == [ADVERB, ADVERB, STOP, ADVERB, "TSW()", STOP]


def test_files_are_added_to_a_project(write, page, visit):
    make_project("a.conllu", TEXT)
    write("b.txt", "De kat slaapt.")
    visit()
    page.click("text=Add files")
    page.click("text=Add to the project")
    page.wait_for_selector("td >> text=b.conllu")
    page.click("text=Add files")
    page.wait_for_selector("text=no other files")


def test_columns_are_pointed_at_and_the_spec_is_drafted(write, page, visit):
    write("a.tsv", "x\tkat\tN-sg\ny\tkatten\tN-pl\nz\tloopt\tV-sg\nw\tlopen\tV-pl\n")
    visit()
    for label in ("3 has the tag", "2 has the word", "1 has the lemma"):
        if not page.get_by_label(label).is_checked():
            with page.expect_navigation():
                page.get_by_label(label).click()
    page.click("text=Make the project")
    page.wait_for_selector("#effect >> text=N-pl")
    with tagsetc.open_project() as project:
        assert [(one.word, one.tag) for one in project.search(tagsetc.Query("kat"))] == [("kat", "N-sg")]


def test_an_edit_to_the_spec_shows_its_effect_and_saving_offers_the_migration(write, page, visit):
    write("our.tagset", SPEC)
    make_project("a.conllu", conllu([("cat", "N(sg)"), ("eyes", "N(du)")]), spec="our.tagset")
    visit("/spec")
    page.wait_for_selector(".code-keyword")
    page.locator(".view-line >> text=NUMBER").first.hover()
    page.wait_for_selector(".monaco-hover >> text=In 3 tags")
    page.keyboard.press("Control+End")
    page.keyboard.type("[I] <POS = N> => <NUMBER != d")
    page.wait_for_selector(".squiggly-error")
    page.wait_for_selector(".suggest-widget >> text=du")
    page.keyboard.press("Tab")
    page.keyboard.type(">")
    page.wait_for_selector("#effect >> text=would become illegal")
    assert re.search(r"3 tags −1.*1 token would.*N\(du\).*cat eyes", page.inner_text("#effect"), re.DOTALL)
    page.click("#save")
    page.check("[type=radio][value*=pl]")
    page.click("text=Show what that changes")
    page.click("text=Retag 1 token")
    page.wait_for_selector("text=Retagged 1 token")
    assert [row[4] for row in rows_of("a.conllu")] == ["N(sg)", "N(pl)"]


def test_a_spec_that_has_changed_on_the_disk_is_not_overwritten(write, page, visit):
    write("our.tagset", SPEC)
    make_project("a.conllu", conllu([("cat", "N(sg)")]), spec="our.tagset")
    visit("/spec")
    page.wait_for_selector(".code-keyword")
    page.keyboard.type("# mine\n")
    write("our.tagset", SPEC + "# theirs\n")
    page.click("#save")
    page.wait_for_selector("#banner >> text=changed on the disk")
    assert Path("our.tagset").read_text(encoding="utf-8").endswith("# theirs\n")
    page.reload()
    page.wait_for_selector(".view-line >> text=mine")
    page.click("#discard")
    page.wait_for_selector(".view-line >> text=theirs")
    page.faults.clear()


def test_a_problem_is_mended_in_all_its_places_and_a_suspect_is_marked_as_right(page, visit):
    text = [*sentences_in(EXAMPLE / "sample.conllu"), *[[("de", "LID(bep,stan)", "de"), ("de", ADVERB, "de")]] * 2]
    make_project("a.conllu", text)
    visit("/problems")
    page.click("a.button >> text=Mend")
    page.fill("[name=new-tag]", ARTICLE)
    page.click("text=Change all 2")
    page.click("text=Back to the problems")
    page.wait_for_selector("text=Every tag is legal")
    assert [own[0][1] for own in sentences_in("a.conllu")[-2:]] == [ARTICLE] * 2
    page.wait_for_selector(".suspects", timeout=TRAINING)
    n_suspects = page.locator(".suspects tbody tr").count()
    page.click("text=It is right")
    page.wait_for_selector("text=Marked as right")
    assert page.locator(".suspects tbody tr").count() == n_suspects - 1


def test_the_chosen_lines_of_a_search_are_retagged_and_undone(page, visit):
    make_project("a.conllu", TEXT)
    visit("/search")
    page.fill("[name=where]", "POS = Q")
    page.keyboard.press("Enter")
    page.wait_for_selector("text=has no value")
    page.fill("[name=where]", "POS = BW")
    page.keyboard.press("Enter")
    page.locator("[name=token]").nth(1).check()
    page.fill("[name=new-tag]", "TSW(x)")
    page.click("text=Change the chosen lines")
    page.wait_for_selector("#banner >> text=TSW(x)")
    page.faults.clear()
    page.fill("[name=new-tag]", "TSW")
    page.click("text=Change the chosen lines")
    page.wait_for_selector("aside >> text=3 tokens")
    with tagsetc.open_project() as project:
        assert [one.tag for one in project.search(tagsetc.Query("ja"))] == ["TSW()", ADVERB]
    page.click("text=Undo")
    page.wait_for_selector("aside >> text=4 tokens")
    assert page.inner_text(".notice") == "Took back the tag of “Ja” in a.conllu."


def test_a_tag_leads_to_the_live_manual_which_a_button_writes(page, visit):
    make_project("a.conllu", TEXT)
    visit("/search?word=katten")
    page.goto(page.locator(".concordance a.tag").evaluate("link => link.href"), timeout=TRAINING)
    page.wait_for_selector(f"text={NOUN} is a legal tag")
    page.goto(page.url.partition("/manual")[0] + "/publish")
    page.click("text=Write the manual and the files")
    page.wait_for_selector("text=Wrote")
    assert Path("generated/site/index.html").exists()


def test_corpus_text_stays_text_and_arrows_follow_the_script(page, visit):
    word = "<img/src=x/onerror=alert(1)>"
    make_project("a.conllu", [[("שָׁלוֹם", ADVERB, word), ("עולם", ADVERB, word), (word, word, word)]])
    server = visit("/correct")
    press(page, "Home", "ArrowLeft")
    assert (page.inner_text(".current .word"), shown(page, "word")[2]) == ("עולם", word)
    for path in ("/search?where=POS%3DBW", "/problems"):
        page.goto(server.root + path)
        page.wait_for_selector(f"text={word}")
        assert page.locator("img").count() == 0


def test_a_file_that_changes_is_shown_anew_and_a_second_tab_takes_over(page, visit):
    make_project("a.conllu", TEXT)
    server = visit("/correct")
    press(page, "Home", "=", *"die", "Enter")
    other = page.context.browser.new_page()
    other.goto(server.url)
    other.goto(server.root + "/correct")
    page.wait_for_selector("#banner >> text=another tab")
    assert shown(other, "lemma")[0] == "die"
    make_project("a.conllu", [[("Geen", ADVERB, "geen"), *TEXT[0][1:]], *TEXT[1:]])
    other.wait_for_selector(".token >> text=Geen")
    other.close()


def test_a_file_or_a_spec_that_breaks_while_correcting_is_said(write, page, visit):
    write("our.tagset", SPEC)
    make_project("a.conllu", text := conllu([("cat", "N(sg)"), ("eyes", "N(du)")]), spec="our.tagset")
    visit("/correct")
    press(page, "Home")
    write("a.conllu", text + "1\tshort\n")
    page.wait_for_selector("text=left out until it can be read")
    assert "Every sentence" not in page.inner_text("#desk")
    write("a.conllu", text)
    page.wait_for_selector(".token >> text=eyes")
    write("our.tagset", SPEC + "[D] <POS = Q =>")
    page.wait_for_selector("text=our.tagset:")


def test_a_sentence_that_does_not_fit_says_so(page, visit):
    make_project("a.conllu", [[("katten", NOUN, "kat")] * 80])
    visit("/correct")
    press(page, "Home")
    assert "goes on below" in page.inner_text("#unseen")
    press(page, "End")
    assert page.is_hidden("#unseen")


def test_a_server_that_is_killed_is_said_and_loses_no_confirmed_sentence(page, visit):
    make_project("a.conllu", TEXT)
    server = visit("/correct")
    press(page, "Home", *"tsw", "Enter", "Enter")
    server.kill()
    page.wait_for_selector("#banner >> text=safe")
    with tagsetc.open_project() as project:
        assert len(project.search(tagsetc.Query(checked=True))) == 4
    assert sentences_in("a.conllu")[0][0][1] == "TSW()"
    page.goto("about:blank")
    page.faults.clear()


def reply(server, path, method="GET", body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc)
    connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
    return connection.getresponse()


def test_only_its_own_pages_with_the_secret_are_answered():
    make_project("a.conllu", TEXT)
    with served() as server:
        own = server.url.removeprefix(server.root)
        first = reply(server, own)
        cookie = first.headers["Set-Cookie"].partition(";")[0]
        assert (server.url.startswith("http://127.0.0.1:"), first.status, first.headers["X-Frame-Options"]) == (
            True,
            200,
            "DENY",
        )
        assert "frame-ancestors 'none'" in first.headers["Content-Security-Policy"]
        assert reply(server, "/search", Cookie=cookie).status == 200
        refused = [
            *(reply(server, path) for path in ("/", "/?secret=%C3%A9", "/static/style.css", "/manual/")),
            reply(server, own, Host="elsewhere.invalid"),
            reply(server, "/undo", "POST", Cookie=cookie, Origin="http://127.0.0.1:1"),
            reply(server, "/correct", Cookie=cookie, Sec_Fetch_Site="same-site"),
        ]
        assert {one.status for one in refused} == {403}
        address = server.url.replace("http", "ws").replace("/?", "/keys?")
        for wrong, origin in ((address, "http://elsewhere.invalid"), (address.partition("?")[0], server.root)):
            with pytest.raises(InvalidStatus):
                connect(wrong, origin=origin, proxy=None)


def test_no_file_outside_the_folder_is_offered_or_written_and_none_is_replaced(write):
    write("secret.tsv", "hidden\tBW()\n")
    write("work/a.tsv", "nu\tBW()\n")
    Path("work/link.tsv").symlink_to("../secret.tsv")
    with served("work") as server:
        query = urlsplit(server.url).query
        assert b"hidden\n" not in (start := reply(server, f"/?{query}").read()) and b"link.tsv" not in start
        for name in ("../b.tsv", "link.tsv", "a.tsv", "tagsetc.toml"):
            assert reply(server, f"/upload?{query}&name={name}", "PUT", b"x", X_Requested_With="fetch").status == 400
        reply(server, f"/start?{query}", "POST", "spec=../our.tagset")
        assert reply(server, f"/static/../../../secret.tsv?{query}").status == 404
    assert sorted(path.as_posix() for path in Path().rglob("*.*")) == ["secret.tsv", "work/a.tsv", "work/link.tsv"]


@pytest.fixture
def typed():
    """The keys alone, without a server or a tagger."""

    def typed(text, *keys):
        make_project("a.conllu", text)
        project = tagsetc.open_project()
        keyboard = Keyboard(Desk(project, Learner(project)))
        for key in keys:
            keyboard.press(key)
        return keyboard.desk

    return typed


@pytest.mark.parametrize(
    ("keys", "tag"),
    [
        (["ArrowRight", ".", *"dim", "Enter"], "N(soort,mv,dim)"),
        (["ArrowRight", *"proper plur dim", "1"], "N(eigen,mv,dim)"),
        (["ArrowRight", "/", *"VNW|pers|pron|nomin|vol|1|ev", "Enter"], "VNW(pers,pron,nomin,vol,1,ev)"),
        (["ArrowRight", *"bw", "Escape", *"zzz", "Enter"], NOUN),
        (["ArrowRight", *"bw", "Enter", "Undo"], NOUN),
    ],
)
def test_a_tag_is_chosen_by_one_feature_by_glosses_or_whole(typed, keys, tag):
    assert typed(TEXT, *keys).tag(1) == tag


def test_a_correction_is_offered_for_the_same_word_elsewhere(typed):
    desk = typed(untagged(TEXT), "ArrowDown", "Home", *"bw", "Enter", "+")
    assert [one.tag for one in desk.project.search(tagsetc.Query("ja"))] == [ADVERB] * 2


def test_tokens_are_split_and_merged_and_undo_goes_back_to_the_sentence(typed):
    desk = typed(TEXT, "End", "ArrowLeft", "|", *"zo veel", "Enter", "Home", "&")
    assert [token.word for token in desk.tokens] == ["Dekatten", "zo", "veel", "."]
    keyboard = Keyboard(desk)
    for key in ("End", "ArrowLeft", *"bw", "Enter", "Enter", "Undo"):
        keyboard.press(key)
    assert (desk.tokens[0].word, desk.is_checked) == ("Dekatten", False)


def test_features_are_changed_in_all_lines_and_that_is_undone_and_redone(page, visit):
    make_project("a.conllu", [[("loopt", "WW(pv,tgw,ev)", "lopen"), ("lopen", "WW(pv,tgw,mv)", "lopen")]])
    visit("/search?lemma=lopen")
    page.fill("[name=new-tag]", "PVTIJD = verl")
    for button, tense in [("Change all 2", "verl"), ("Undo", "tgw"), ("Redo", "verl")]:
        page.click(f"button >> text={button}")
        page.wait_for_selector(f".concordance >> text=WW(pv,{tense},mv)")
        assert f"WW(pv,{tense},ev)" in page.inner_text(".concordance")
    page.wait_for_load_state()
    page.keyboard.press("Control+z")
    page.wait_for_selector(".concordance >> text=WW(pv,tgw,mv)")


def test_a_migration_asks_with_examples_and_again_if_the_answers_are_outdated(write, page, visit):
    write("our.tagset", SPEC)
    make_project("a.conllu", conllu([("cat", "N(sg)"), ("eyes", "N(du)")]), spec="our.tagset")
    tagsetc.open_project().close()
    write("our.tagset", SPEC + "\n[I] <POS = N> => <NUMBER != du>")
    server = visit("/migrate")
    assert re.search(r"N\(du\)\s+cat eyes", page.inner_text("section"))
    page.check("[type=radio][value=pl]")
    page.click("text=Show what that changes")
    page.wait_for_selector("text=Retag 1 token")
    write("our.tagset", SPEC + "\n[I] <POS = N> => <NUMBER = sg>")
    page.goto(server.root + "/migrate")
    assert "do not fit" in page.inner_text("main")
    page.click("text=Decide again")
    page.wait_for_selector("text=Show what that changes")


def test_glosses_find_a_tag_of_a_tagset_that_is_too_large_to_list():
    choices = Chooser(tagsetc.load("ud")).by_letters("verb third plur", {}, {}, "")
    assert "VERB Number=Plur|Person=3" in [one.tag for one in choices]


@pytest.mark.parametrize("is_added_later", [False, True])
def test_running_text_is_cut_as_the_corpus_is(write, page, visit, is_added_later):
    lines = [
        f"{n}\t{word}\t_\t_\tBW()\t_\t_\t_\t_\t{misc}\n"
        for n, word, misc in [(1, "te-", "SpaceAfter=No"), (2, "am", "_")]
    ]
    write("a.conllu", ("".join(lines) + "\n") * 30)
    if is_added_later:
        write("tagsetc.toml", 'spec = "lassy"\n[[corpus]]\npath = "a.conllu"\nchecked = true\n')
    write("new.txt", "te-am te-am.")
    visit("/files" if is_added_later else "")
    page.click("button.primary")
    page.wait_for_selector("text=Go on correcting")
    assert [row[1] for row in rows_of("new.conllu")][:2] == ["te-", "am"]


def test_a_sheet_is_chosen_at_the_start(page, visit):
    book = openpyxl.Workbook()
    book.active.append(["About this corpus"])
    book.create_sheet("text").append(["word", "tag"])
    book["text"].append(["ja", "TSW()"])
    book.save("a.xlsx")
    visit()
    with page.expect_navigation():
        page.select_option('[name="sheet:a.xlsx"]', "text")
    page.click("text=Make the project")
    page.wait_for_selector("text=Go on correcting")
    assert 'sheet = "text"' in Path("tagsetc.toml").read_text(encoding="utf-8")


@pytest.mark.parametrize("is_added_again", [False, True])
def test_a_corpus_that_has_moved_is_found_with_its_decisions(write, page, visit, is_added_again):
    make_project("a.conllu", TEXT)
    with tagsetc.open_project() as project:
        project.confirm(project.search(tagsetc.Query("katten"))[0])
    Path("a.conllu").rename("b.conllu")
    if is_added_again:
        write("tagsetc.toml", Path("tagsetc.toml").read_text(encoding="utf-8") + '[[corpus]]\npath = "b.conllu"\n')
    visit()
    page.click("text=Go on")
    page.wait_for_selector("text=Go on correcting")
    assert page.inner_text(".figure >> nth=0").split()[:3] == ["4", "of", "11"]
