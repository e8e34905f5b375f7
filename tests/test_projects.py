"""`tagsetc.toml`, addresses, decisions, searches and migrations."""

import shutil
from pathlib import Path

import pytest
from conftest import EXAMPLE, conllu, rows_of, run
from projects import ADVERB, ARTICLE, NOUN, STOP, WRITERS, make_project, sentences_in, token, untagged

import tagsetc
from tagsetc import Query

TEXT = [
    [("De", ARTICLE, "de"), ("katten", NOUN, "kat"), ("zoveel", ADVERB, "zoveel"), (".", STOP, ".")],
    [("Ja", ADVERB, "ja"), (".", STOP, ".")],
    [("de", ARTICLE, "de"), ("honden", NOUN, "hond"), ("ook", ADVERB, "ook")],
    [("Ja", ADVERB, "ja"), (".", STOP, ".")],
]
pytestmark = pytest.mark.usefixtures("write")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            'spec = "lassy"\n\n[[corpus]]\npath = "."\n\n[[corpus]]\npath = "."\nchekced = true',
            ":8: there is no setting 'chekced' in corpus; did you mean 'checked'",
        ),
        ('spec = "lassy"\n[[corpus]]\npath = "."\nchecked = "yes"', ":4: checked must be true or false"),
        (
            'spec = "lassy"\n[sources]\ncommands = [\n "rm x",\n]',
            ":3: there is no setting 'commands' in sources; a project never runs",
        ),
        ('spec = "lassy"\n[[corpus]]\npath = "gone.tsv"', ":3: there is no gone.tsv"),
        ('spec = "lassy"\n[corpus]\npath = "."', ":2: start each corpus with [[corpus]]"),
        ('spec = "lassy"\npages = "C:\\Users"', ":2: this is not TOML"),
        ('spec = "lassy"\n[[corpus]]\npath = "."\nencoding = "latin-99"', ":4: there is no encoding"),
        ("# nothing", ":1: the project needs a spec"),
    ],
)
def test_a_mistake_in_the_settings_gets_its_line(write, text, message):
    write("tagsetc.toml", text)
    with pytest.raises(tagsetc.ReadError) as raised:
        tagsetc.open_project()
    assert f"tagsetc.toml{message}" in str(raised.value)


def test_init_tells_corpora_from_sources_and_the_commands_need_no_arguments(write):
    write("gold/a.conllu", (EXAMPLE / "sample.conllu").read_bytes())
    write("new.tei.xml", WRITERS["a.tei.xml"](untagged(TEXT)))
    write("penn.tsv", "the\tDT\ncats\tNNS\n")
    write("novel.txt", "De kat slaapt. De hond ook.")
    settings = tagsetc.init_project(spec="lassy")
    assert [(one.path, one.is_checked) for one in settings.corpora] == [("new.tei.xml", False), ("gold", True)]
    assert (settings.sources.corpora, settings.sources.texts) == (["penn.tsv"], ["novel.txt"])
    assert [run(command).returncode for command in ("check", "validate", "train", "select", "site", "init")] == [
        0,
        0,
        0,
        0,
        0,
        2,
    ]
    assert all(Path(name).exists() for name in ("tagger.model", "round1.xlsx", "site/index.html"))


def test_each_corpus_has_its_own_options_also_from_a_folder_below(write, monkeypatch):
    write("old/a.tsv", "BW()\tcafé\n".encode("cp1252"))
    write("b.tsv", "word\ttag\tmine\nnu\tRB\tBW()\n")
    corpora = '[[corpus]]\npath = "old"\nencoding = "cp1252"\ncolumn = 1\nword-column = 2\n[[corpus]]\npath = "b.tsv"'
    write("tagsetc.toml", f'spec = "lassy"\n{corpora}\ncolumn = "mine"')
    monkeypatch.chdir("old")
    assert "2 tokens" in run("validate").stdout
    with tagsetc.open_project() as project:
        project.set_tag(token(project, "café"), NOUN)
    assert Path("a.tsv").read_bytes() == f"{NOUN}\tcafé\n".encode("cp1252")


@pytest.mark.parametrize(
    ("query", "words"),
    [
        (Query("de"), ["De", "de"]),
        (Query("De"), ["De"]),
        (Query("*en|ook"), ["katten", "honden", "ook"]),
        (Query(lemma="hond"), ["honden"]),
        (Query(tag="N|soort|mv|basis", after=Query(where="POS = BW", lemma="ook")), ["honden"]),
        (Query(before=Query(".")), []),
        (Query("ja", checked=True), []),
    ],
)
def test_a_search_finds_what_meets_all_its_conditions(query, words):
    make_project("a.conllu", TEXT)
    assert [one.word for one in tagsetc.open_project().search(query)] == words


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("text", [TEXT, untagged(TEXT)], ids=["tagged", "untagged"])
def test_decisions_reach_the_file_and_undoing_them_gives_the_first_bytes(name, text):
    first = make_project(name, text)
    with tagsetc.open_project() as project:
        project.set_tag(project.search(Query("ja")), "TSW")
        project.set_lemma(token(project, "ook"), "<&>")
        project.split_token(token(project, "zoveel"), ["zo", "veel"])
        project.merge_tokens(project.sentence(token(project, "ook"))[:2])
        project.set_tag(token(project, "veel"), ADVERB)
    expected = [[list(one) for one in own] for own in text]
    expected[1][0][1] = expected[3][0][1] = "TSW()"
    expected[2][2][2] = "<&>"
    expected[0][2:3] = [["zo", *text[0][2][1:]], ["veel", ADVERB, ""]]
    expected[2][:2] = [["dehonden", *text[2][0][1:]]]
    assert [[[word.replace(" ", ""), *rest] for word, *rest in own] for own in sentences_in(name)] == expected
    for _ in range(5):
        with tagsetc.open_project() as project:
            project.undo()
    assert (Path(name).read_bytes(), tagsetc.open_project().undo()) == (first, None)


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "a.eaf"])
def test_sentences_are_split_and_merged_and_undone_also_without_the_history(name):
    make_project(name, TEXT)
    with tagsetc.open_project() as project:
        project.split_sentence(token(project, "zoveel"))
        project.merge_sentences(token(project, "ja"))
        project.merge_tokens(project.sentence(token(project, "katten")))
        assert [len(own) for own in sentences_in(name)] == [1, 2, 5, 2]
        shutil.rmtree(".tagsetc/history")
        while project.undo():
            pass
    assert sentences_in(name) == TEXT


TREE = """# text = Zoveel katten
1\tZoveel\tzoveel\tADV\tBW\t_\t2\tdet\t2:det\t_
2\tkatten\tkat\tNOUN\tN|soort|mv|basis\t_\t0\troot\t0:root\t_

"""


def test_a_token_that_is_split_keeps_the_tree_and_the_text():
    make_project("a.conllu", TREE)
    project = tagsetc.open_project()
    project.split_token(token(project, "zoveel"), ["Zo", "veel"])
    assert [[row[0], row[1], *row[6:]] for row in rows_of("a.conllu")] == [
        ["1", "Zo", "3", "det", "3:det", "SpaceAfter=No"],
        ["2", "veel", "1", "dep", "1:dep", "_"],
        ["3", "katten", "0", "root", "0:root", "_"],
    ]
    assert Path("a.conllu").read_text(encoding="utf-8").startswith("# text = Zoveel katten\n")


@pytest.mark.parametrize(
    ("name", "text", "decide", "reason"),
    [
        ("a.conllu", TREE, lambda p: p.merge_tokens(p.search(Query())), "UPOS and place in the dependency tree"),
        ("a.conllu", TREE, lambda p: p.split_sentence(token(p, "katten")), "dependency tree"),
        ("a.conllu", TREE, lambda p: p.split_token(token(p, "katten"), ["kat", "en"]), "letter for letter"),
        ("a.conllu", TREE, lambda p: p.set_tag(token(p, "katten"), "N(soort)"), "not a tag of lassy"),
        ("a.eaf", TEXT, lambda p: p.split_sentence(token(p, "katten")), "in ELAN"),
        ("a.mrg", "(S (BW zoveel) (BW ook))", lambda p: p.split_token(token(p, "zoveel"), ["zo", "veel"]), "only in"),
        (
            "a.xml",
            '<TEI><s><w xml:id="a">zoveel</w></s><ptr target="#a"/></TEI>',
            lambda p: p.split_token(token(p, "zoveel"), ["zo", "veel"]),
            "refers to",
        ),
        (
            "a.xml",
            "<TEI><s><w>x</w><name><w>a</w><w>b</w></name><w>y</w></s></TEI>",
            lambda p: p.split_sentence(token(p, "b")),
            "goes on across",
        ),
    ],
)
def test_what_would_do_harm_is_refused_and_leaves_no_trace(name, text, decide, reason):
    first = make_project(name, text)
    with tagsetc.open_project() as project, pytest.raises(tagsetc.TagsetcError, match=reason):
        decide(project)
    assert (Path(name).read_bytes(), project.last_decision(), list(Path().glob(".tagsetc-*"))) == (first, None, [])


def test_an_address_outlasts_a_twin_that_is_added_and_notices_a_change_to_its_sentence():
    make_project("a.conllu", TEXT)
    project = tagsetc.open_project()
    last, cats = token(project, "ja", 1), token(project, "katten")
    make_project("a.conllu", [TEXT[1], [("Die", ARTICLE, "de"), *TEXT[0][1:]], *TEXT[1:]])
    project.set_tag(last, NOUN)
    with pytest.raises(tagsetc.StaleError):
        project.set_tag(cats, ADVERB)
    assert [one.tag for one in project.search(Query("ja"))] == [ADVERB, ADVERB, NOUN]


def test_a_sentence_that_changed_is_not_taken_for_its_twin():
    make_project("a.conllu", TEXT)
    project = tagsetc.open_project()
    first = token(project, "ja")
    make_project("a.conllu", [TEXT[0], [("Nee", ADVERB, "nee")], *TEXT[2:]])
    with pytest.raises(tagsetc.StaleError):
        project.set_tag(first, NOUN)


def test_tagging_leaves_what_people_decided_and_training_takes_only_checked_sentences():
    make_project("a.conllu", untagged(TEXT), has_sample=True)
    with tagsetc.open_project() as project:
        n_gold = tagsetc.train_project(project).n_tokens
        project.confirm(token(project, "ja"), [NOUN, NOUN], ["x", "y"])
        project.set_tag(token(project, "zoveel"), STOP)
        project.flag(token(project, "zoveel"), "two words?")
        assert tagsetc.tag_project(project, write=True).n_tokens == 9
        assert tagsetc.train_project(project).n_tokens == n_gold + 2
    found = sentences_in("a.conllu")
    assert (found[1], found[0][2][1], found[2][0][1]) == ([("Ja", NOUN, "x"), (".", NOUN, "y")], STOP, ARTICLE)
    assert "a.conllu:3: De katten [zoveel] .: two words?" in run("status").stdout


def test_the_journals_of_two_annotators_add_up_and_each_undoes_their_own():
    make_project("a.conllu", TEXT)
    one, other = (tagsetc.open_project(annotator=name) for name in ("one", "other"))
    cats = token(one, "katten")
    one.set_tag(token(one, "ook"), NOUN)
    other.set_tag(token(other, "katten"), ADVERB)
    with pytest.raises(tagsetc.StaleError):
        one.set_tag(cats, STOP)
    one.undo()
    one.close()
    assert [row[4] for row in rows_of("a.conllu") if row[1] in ("katten", "ook")] == [ADVERB, ADVERB]
    assert sorted(path.name for path in Path("journal").glob("*.jsonl")) == ["one.jsonl", "other.jsonl"]


@pytest.mark.parametrize(
    ("line", "reason"), [("<<<<<<< HEAD", "damaged"), ('{"format": "tagsetc journal", "version": 2}', "later tagsetc")]
)
def test_a_journal_that_is_not_understood_is_refused(write, line, reason):
    make_project("a.conllu", TEXT)
    write("journal/a.jsonl", f"\n{line}\n")
    with pytest.raises(tagsetc.ReadError, match=rf"a.jsonl:2: .*{reason}"):
        tagsetc.open_project()


SPEC = "[P] POS = N, V.\n[P] NUMBER = sg, pl, du.\n[D] <POS = N> => <NUMBER>\n"


def test_one_command_migrates_the_corpora_and_trains_again_once_the_open_cases_are_decided(write):
    write("our.tagset", SPEC)
    write("a.conllu", conllu([("cat", "N(sg)"), ("cats", "N(pl)"), ("eyes", "N(du)"), ("see", "V()")]))
    assert run("init").returncode == 0
    write("our.tagset", SPEC.replace(", du", "").replace("N, V", "N, VERB"))
    assert (run("migrate", "--write").returncode, rows_of("a.conllu")[2][4]) == (1, "N(du)")
    rules = Path("migration.mapping").read_text(encoding="utf-8").splitlines()
    decided = [line for line in rules if "DECIDE" not in line]
    write(
        "migration.mapping",
        "\n".join([*decided, "[M] <NUMBER = du> => <NUMBER = pl>", "[M] <POS = V> => <POS = VERB>"]),
    )
    assert run("migrate", "--write").returncode == 0
    assert [row[4] for row in rows_of("a.conllu")] == ["N(sg)", "N(pl)", "N(pl)", "VERB()"]
    assert tagsetc.load_model("tagger.model").tag([["see"]])[0][0].tag == "VERB()"
    assert "revised" not in run("status").stdout
    assert (run("undo").returncode, rows_of("a.conllu")[2][4]) == (0, "N(du)")
    assert "retags 2 tokens" in run("migrate").stderr


def test_a_tag_in_another_notation_than_its_file_has_can_be_corrected():
    make_project("a.conllu", conllu([("nu", "BW"), ("ook", "BW"), ("katten", NOUN)]))
    with tagsetc.open_project() as project:
        project.set_tag(token(project, "katten"), NOUN)
    assert rows_of("a.conllu")[2][4] == "N|soort|mv|basis"


def test_tagging_replaces_the_tags_that_a_file_has_only_by_force():
    make_project("a.tsv", [[("de", NOUN, "x"), ("katten", "", "")]], has_sample=True)
    with tagsetc.open_project() as project:
        tagsetc.tag_project(project, write=True)
        assert sentences_in("a.tsv")[0][0] == ("de", NOUN, "x")
        tagsetc.tag_project(project, write=True, force=True)
    assert sentences_in("a.tsv")[0][0] == ("de", ARTICLE, "de")


def test_ud_tags_do_not_take_the_place_of_the_spec_before():
    make_project("a.conllu", TREE.replace("ADV", "_").replace("NOUN", "_"))
    tagsetc.open_project().close()
    make_project("a.conllu", Path("a.conllu").read_text(encoding="utf-8"), spec="ud")
    with tagsetc.open_project() as project:
        project.set_tag(token(project, "zoveel"), "ADV")
    assert rows_of("a.conllu")[0][3:5] == ["ADV", "BW"]


def test_sheets_and_the_journal_are_no_part_of_a_folder_that_is_a_corpus(write):
    make_project("a.tsv", untagged(TEXT), has_sample=True)
    write("tagsetc.toml", Path("tagsetc.toml").read_text(encoding="utf-8").replace("a.tsv", "."))
    run("select", "-o", "r.csv")
    assert tagsetc.open_project().corpora.names == ["a.tsv", "sample.conllu"]


def test_a_decision_that_a_file_cannot_hold_is_reported_and_keeps_no_other_out(write):
    write("a.tsv", "café\tBW()\tcafé\n".encode("cp1252"))
    write("tagsetc.toml", 'spec = "lassy"\n[[corpus]]\npath = "a.tsv"\nencoding = "cp1252"')
    heard = []
    with tagsetc.listening(heard.append), tagsetc.open_project() as project:
        project.set_lemma(token(project, "café"), "кафе")
        project.set_tag(token(project, "café"), NOUN)
    assert (Path("a.tsv").read_text(encoding="cp1252"), "only in the journal" in heard[0]) == (
        f"café\t{NOUN}\tcafé\n",
        True,
    )


def test_a_sentence_is_not_checked_once_an_older_file_is_put_back():
    make_project("a.conllu", TEXT)
    with tagsetc.open_project() as project:
        project.confirm(token(project, "ja"), [NOUN, STOP])
    make_project("a.conllu", TEXT)
    status = tagsetc.project_status(tagsetc.open_project())
    assert (status.total.n_checked, status.n_reverted) == (0, 1)


def test_a_conflict_that_git_left_is_no_text(write):
    path = write("a.csv", "word,tag\n<<<<<<< HEAD\nnu,BW()\n=======\nnu,TSW()\n>>>>>>> A\n")
    assert "conflict" in tagsetc.validate("lassy", path).problems[0].message


@pytest.mark.parametrize(
    ("spec", "old", "features", "new"),
    [
        ("lassy", "WW(pv,tgw,ev)", "PVTIJD = verl", "WW(pv,verl,ev)"),
        ("lassy", "N(soort,ev,basis,zijd,stan)", "GETAL = mv", NOUN),
        ("lassy", "N(soort,ev,basis,zijd,stan)", "GRAAD = dim", "nearest with that: N.soort,ev,dim,onz,stan"),
        ("lassy", "N(soort,ev,dim,zijd,stan)", "GENUS = onz", "N(soort,ev,dim,onz,stan)"),
        ("lassy", "N(soort,mv,bassis)", "GETAL = mv", "are not known"),
        ("lassy", NOUN, "GETAL = ev", "no legal tag"),
        ("lassy", NOUN, "PVTIJD = verl", "no legal tag"),
        ("ud", "NOUN Case=Acc,Nom|Number=Sing", "Case = Gen", "NOUN Case=Gen|Number=Sing"),
        ("ud", "NOUN Case=Nom|Number=Sing", "Case = -", "NOUN Number=Sing"),
    ],
)
def test_one_feature_changes_and_the_rest_stays_as_far_as_it_can(spec, old, features, new):
    make_project("a.tsv", [[("w", old, "w")]], spec=spec)
    with tagsetc.open_project() as project:
        if new in project.tagset:
            project.set_features(project.search(Query("w")), features)
        else:
            with pytest.raises(tagsetc.InputError, match=new):
                project.set_features(project.search(Query("w")), features)
        assert token(project, "w").tag == (new if new in project.tagset else old)


def test_redo_makes_undone_decisions_again_in_their_order_until_a_new_one():
    first = make_project("a.conllu", TEXT)
    with tagsetc.open_project() as project:
        project.set_tag(token(project, "katten"), ADVERB)
        project.split_token(token(project, "zoveel"), ["zo", "veel"])
        project.confirm(token(project, "honden"))
    last = Path("a.conllu").read_bytes()
    for action, content in [("undo", first), ("redo", last)] * 2:
        with tagsetc.open_project() as project:
            assert [bool(getattr(project, action)()) for _ in range(4)] == [True, True, True, False]
            assert project.is_checked(token(project, "honden")) == (action == "redo")
        assert Path("a.conllu").read_bytes() == content
    with tagsetc.open_project() as project:
        project.undo()
        project.set_lemma(token(project, "ook"), "tevens")
        assert project.redo() is None


def test_a_feature_is_not_changed_at_the_cost_of_another(write):
    tags = ["N(masc,nom)", "N(masc,gen)", "N(fem,nom)"]
    write("a.conllu", conllu([("w", tag) for tag in tags * 3]))
    write("a.tagset", tagsetc.infer("a.conllu").text)
    write("tagsetc.toml", 'spec = "a.tagset"\n[[corpus]]\npath = "a.conllu"')
    with tagsetc.open_project() as project, pytest.raises(tagsetc.InputError, match="no legal tag"):
        project.set_features(project.search(Query(tag="N(fem*")), "NOM_GEN = gen")


def test_a_tag_is_searched_with_stars_and_bars():
    make_project("a.conllu", TEXT)
    with tagsetc.open_project() as project:
        assert project.search(Query(tag="N(*mv*|LID*")).tags == {ARTICLE: 2, NOUN: 2}
