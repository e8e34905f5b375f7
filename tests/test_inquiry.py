"""`explain`, `tags --where`, `diff` and `infer`."""

from collections import Counter

import pytest
from conftest import conllu, rows_of, run

import tagsetc


@pytest.mark.parametrize(
    ("name", "text", "code", "words", "nearest", "is_sure"),
    [
        (
            "cgn",
            "N(soort,ev,basis,zijdd,stan)",
            "unknown-value",
            "did you mean 'zijd'",
            "N(soort,ev,basis,zijd,stan)",
            False,
        ),
        ("cgn", "N|soort|ev|dim|zijd|stan", "broken-rule", "I02", "N|soort|ev|dim|onz|stan", False),
        ("cgn", "N(soort,mv,basis,stan)", "extra-attribute", "NAAMVAL", "N(soort,mv,basis)", False),
        ("cgn", "N(soort,mv,ev,basis)", "extra-attribute", "one GETAL", "N(soort,mv,basis)", False),
        ("cgn", "WW(pv,tgw)", "missing-attribute", "PVAGR", "WW(pv,tgw,ev)", False),
        ("cgn", "N", "missing-attribute", "D01", "N(soort,mv,basis)", False),
        (
            "cgn",
            "VNW(pers,pron,nomin,vol,1,getal)",
            "broken-rule",
            "table personal",
            "VNW(pers,pron,nomin,vol,1,ev)",
            False,
        ),
        ("cgn", "N(mv,soort,basis)", "order", "NTYPE, GETAL and GRAAD", "N(soort,mv,basis)", True),
        ("cgn", "n(Soort,mv,basis)", "letter-case", "is written 'N'", "N(soort,mv,basis)", True),
        ("cgn", "N(soort, mv, basis)", "spacing", "spaces", "N(soort,mv,basis)", True),
        ("mte-sl", "Ncmsa", "missing-attribute", "Animate", "Ncmsan", False),
        ("mte-sl", "Ncmxn", "unknown-value", "Number, at position 4", "Ncmsn", False),
        ("stts", "VVFINN", "unknown-value", "no such tag", "VVFIN", False),
        ("stts", "nn", "letter-case", "'NN'", "NN", True),
        ("ud-nl", "NOUN Number=Sing|Gender=Neut", "order", "order", "NOUN Gender=Neut|Number=Sing", True),
        ("ud-nl", "NOUN Tense=Past", "extra-attribute", "Tense", "NOUN", False),
        ("nkjp-morfeusz", "siebie:gen.nom", "illegal-member", "siebie:nom", "siebie:gen", False),
    ],
)
def test_what_is_wrong_with_a_tag(name, text, code, words, nearest, is_sure):
    diagnosis = tagsetc.diagnose(tagsetc.load(name), text)
    assert (diagnosis.breaches[0].code, diagnosis.suggestions[0]) == (code, nearest), diagnosis
    assert words in diagnosis.message
    assert diagnosis.repair == (nearest if is_sure else None)


@pytest.mark.parametrize(
    ("subject", "status", "words"),
    [
        ("N(soort, mv, basis)", 0, "T107"), ("U117", 0, "D03"), ("VNW|pers|pron|obl|vol|3|getal|fem", 0,
        "exception haar"),
        ("N(soort,ev,dim,zijd,stan)", 1, "I02"), ("nonsense", 1, "not a part of speech"), ("N", 1, "lacks NTYPE"),
        ("WW(pv,", 0, "tgw, verl, conj"), ("NAAMVAL", 0, "genitive"), ("<POS = VZ>", 0, "VZ(versm)"),
    ],
)  # fmt: skip
def test_explain(subject, status, words):
    done = run("explain", "cgn", subject)
    assert (done.returncode, words in done.stdout) == (status, True), done.stdout


def test_a_label_gives_the_tags_that_its_rule_removes():
    # The paper: without underspecified gender, I01 and I02 remove two noun tags each.
    text = tagsetc.explain("nouns", "I01").text
    assert text.split("It removes 2 tags:")[1].split() == [
        f"noun({kind},singular,diminutive,dative)" for kind in ("common", "proper")
    ]


def test_where_follows_the_hierarchy_and_refuses_a_misspelling():
    assert set(tagsetc.list_tags("cgn-313", "VZTYPE = init, DIAL = -")) == {"VZ(init)", "VZ(versm)"}
    with pytest.raises(tagsetc.SpecError, match="did you mean 'init'"):
        tagsetc.count_tags("cgn", "<VZTYPE = inti>")


OLD = (
    "[P1] POS = n, v\n[P2] NUM = sg, du, pl\n[P3] CASE = nom, acc\n[D1] <> ⇒ <NUM>\n[D2] <POS = n> ⇒ <CASE>\n"
    "[I1] <POS = v> ⇒ <NUM = sg | pl>\n"
)
NEW = OLD.replace("acc", "obl").replace("[I1] <POS = v>", "[I2] <POS = n>")


def test_diff_names_the_changes_their_causes_and_their_tokens(write):
    corpus = write("a.conllu", conllu([("a", "n(du,nom)"), ("b", "n(du,nom)"), ("c", "n(sg,acc)"), ("d", "v(sg)")]))
    revision = tagsetc.compare(
        write("old.tagset", OLD), write("new.tagset", NEW), tagsetc.count_corpus([corpus]).counts
    )
    assert [(change.new, "I1" in change.cause) for change in revision.added] == [("v(du)", True)]
    assert {(c.old, c.n_tokens, "I2" in c.cause) for c in revision.removed} == {
        ("n(du,nom)", 2, True),
        ("n(du,acc)", 0, True),
    }
    assert {(c.old, c.new, c.n_tokens) for c in revision.respelt} == {
        ("n(sg,acc)", "n(sg,obl)", 1),
        ("n(pl,acc)", "n(pl,obl)", 0),
    }


def test_diff_counts_without_listing():
    revision = tagsetc.compare("cgn-313", "lassy")
    assert (revision.n_added, revision.n_removed, revision.respelt) == (10, 0, [])
    huge = tagsetc.compare("ud", "ud-nl")
    assert huge.n_added == tagsetc.count_tags("ud-nl", "ExtPos != -")


def test_a_migration_compiles_once_the_linguist_has_decided(write):
    run("diff", write("old.tagset", OLD), write("new.tagset", NEW), "--mapping", "drafts/up.mapping")
    assert [found.code for found in tagsetc.check_mapping("drafts/up.mapping").diagnostics] == ["undecided"] * 2
    with open("drafts/up.mapping", encoding="utf-8") as draft:  # noqa: PTH123
        write("drafts/up.mapping", draft.read().replace("DECIDE | ", ""))
    corpus = write("a.conllu", conllu([("a", "n(du,nom)"), ("c", "n(sg,acc)"), ("d", "v(pl)")]))
    tagsetc.convert("old.tagset", "new.tagset", [corpus], "b.conllu", mappings=["drafts/up.mapping"])
    assert [row[4] for row in rows_of("b.conllu")] == ["n(sg,nom)", "n(sg,obl)", "v(pl)"]


def test_infer_recovers_the_rules_of_the_nouns(write, spec):
    tags = list(tagsetc.list_tags("nouns"))
    text = tagsetc.infer([write("tags.txt", "\n".join(tags))]).text
    assert (text.count("[D]"), text.count("[I]"), "[table" in text, "rare" in text) == (3, 2, False, False)
    assert sorted(tagsetc.list_tags(spec(text))) == sorted(tags)


@pytest.mark.parametrize("name", ["cgn", "mte-sl", "pdt", "stts", "penn", "wotan", "nkjp-morfeusz"])
def test_infer_gives_exactly_the_tags_of_a_list(write, spec, name):
    tags = list(tagsetc.list_tags(name))
    assert sorted(tagsetc.list_tags(spec(tagsetc.infer([write("tags.txt", "\n".join(tags))]).text))) == sorted(tags)


@pytest.mark.parametrize("name", ["mte-sl", "pdt", "nkjp", "stts", "penn", "wotan"])
def test_infer_gives_exactly_the_tags_of_a_corpus(data, spec, name):
    draft = tagsetc.infer([path := data / f"tagsets/{name}/corpus.conllu"])
    tagset, texts = spec(draft.text), {row[4] for row in rows_of(path)} - {"_"}
    assert all(map(tagset.judge, texts))
    assert set(tagset.tags()) == {tag for text in texts for tag in tagset.judge(text).tags}
    assert (draft.columns, "# rare: 1 token" in draft.text) == (
        ("XPOS of conllu",),
        1 in Counter(row[4] for row in rows_of(path)).values(),
    )


@pytest.mark.parametrize(
    ("path", "sets"),
    [
        (
            "dutch/sample-20k.conllu",
            ["soort eigen", "basis comp sup dim", "zonder met-e met-s", "prenom nom postnom vrij", "vol red nadr"],
        ),
        ("tagsets/mte-sl/corpus.conllu", ["m f n", "s d p", "n g d a l i", "1 2 3"]),
    ],
)
def test_infer_finds_the_value_sets_that_a_linguist_knows(data, spec, path, sets):
    found = [set(attribute.values) for attribute in spec(tagsetc.infer([data / path]).text).attributes.values()]
    assert [values for values in sets if set(values.split()) not in found] == []


def test_infer_takes_another_column_and_does_not_overwrite(data, write):
    command = ["infer", data / "dutch/sample-5k.conllu", "--column", "UPOS+FEATS", "-o", "ud.tagset"]
    assert [run(*command).returncode for _ in range(2)] == [0, 2]
    assert tagsetc.validate("ud.tagset", [data / "dutch/sample-5k.conllu"]).problems == []
