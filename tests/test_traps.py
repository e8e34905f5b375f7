"""A spec means what it seems to, or says that it does not."""

from pathlib import Path

import pytest
from conftest import run

import tagsetc

NOUNS = "[P] POS = N, V.\n[P] NUM = sg, pl.\n[P] CASE = nom, acc.\n[D] <> => <NUM>\n[D] <POS = N> => <CASE>\n"


def ud_line(upos, feats):
    return f"1\tw\tw\t{upos}\t_\t{feats}\t0\troot\t_\t_\n\n"


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("[P] POS = N (noun), V (verb).", "gloss-in-brackets", "N 'noun'"),
        ("[P] NUM = sg (singular), pl, du.", "gloss-in-brackets", "sg 'singular'"),
        ("[P] PERSON = 1 (first), 2 (second).", "gloss-in-brackets", "1 'first'"),
        ("[P] POS = NN (noun, singular), NNS (noun, plural).", "gloss-in-brackets", "NN 'noun, singular'"),
        ("[P] CASE = nom, ins (tool), loc (place).", "gloss-in-brackets", "ins 'tool'"),
        ("[P] POS = CC, NN/NNS.", "slash", '"NN/NNS"'),
        ("[P] POS = CC,\n    #,\n    NN.", "cut-short", '"#"'),
        ('[P] POS = NN "noun".', "syntax", "single quotes"),
        ("[P] POS = NN, ','.", "syntax", "double quotes"),
        ("[P] POS = a, b.\n[T] <POS = a> id: A\n[notation] ids", "no-id", "b()"),
        ("[extends] ud-nl\n[order] <UPOS = NOUN> => <Number, Gender>", "conflict", "alphabetical"),
        ("[P] POS = N (common noun).", "syntax", "single quotes"),
        ("[P] POS = NN, VB#, JJ.", "cut-short", '"VB#"'),
        ("[P] POS = NN, #, JJ,\n    RB.", "cut-short", '"#"'),
        ("[P] NUM = sg, pl.\n[P] POS = N, V.\n[D] <POS = N> => <NUM>", "misplaced-root", "move the partition of POS"),
        ("[P] CASE = nom, acc, nom/acc.", "duplicate-value", '"nom/acc"'),
        ("[P] CASE = nom/acc, acc.", "duplicate-name", '"nom/acc"'),
        ("[P] CASE = nom/acc, gen.\n[I] <> => <CASE = nom/acc>", "syntax", '"nom/acc"'),
        ('[P] CASE = nom/acc, gen.\n[I] <> => <CASE = "nom/acc">', "unknown-value", '"nom/acc"'),
        (
            "[P] POS = N, V.\n[D] <> => <CASE>\n[P] <POS = N> => CASE = nom/acc\n[P] CASE = nom, acc",
            "slash",
            '"nom/acc"',
        ),
        (NOUNS + "[order] <POS = V, CASE = nom> => <CASE, NUM>", "no-effect", "no tag meets"),
        (NOUNS + "[spelling] NUM = sg: s, sg: e", "no-effect", "'e', wins"),
        (NOUNS + "[spelling] <POS = V> => CASE = nom: n", "no-effect", "no tag that meets"),
        (
            NOUNS + "[spelling] <POS = N> => NUM = sg: a\n[spelling] <CASE = nom | -> => NUM = sg: b",
            "conflict",
            "exclude",
        ),
        ("[P] POS = a.\n[T] <POS = a> id: A\n[notation] ids\n[spelling] POS = a: x", "no-effect", "ids"),
        (NOUNS + "[after] <POS = V> => -", "no-effect", "sequence"),
        (NOUNS + "[notation] plain", "unwritable-value", "pattern"),
        (NOUNS + '[notation] "head|value|value" either: "|"', "unknown-value", "within a tag"),
    ],
)
def test_the_first_message_names_the_slip(write, text, code, words):
    first = next(one for one in tagsetc.check(write("s.tagset", text)).diagnostics if one.severity != "note")
    assert first.code == code
    assert words in f"{first.message} {first.hint}"


@pytest.mark.parametrize(
    "text",
    [
        "[P] FORM = base, present (third-singular), past.",
        "[P] CASE = standard (nominative, oblique), special (genitive).",
        "[P] POS = N,  # nouns, also names\n    V.  #verbs",
        "[P] POS = N/noun, V/verb.",
    ],
)
def test_what_is_meant_gets_no_warning(write, text):
    assert not tagsetc.check(write("s.tagset", text)).diagnostics


def test_validate_points_at_a_slip_in_the_spec(write):
    corpus = write("a.tsv", "word\ttag\na\tNN\nb\tJJ\nc\tN/A\n")
    report = run("validate", write("s.tagset", "[P] POS = N/A, NN, VB#, JJ."), corpus).stdout
    assert "'#' starts a comment" in report
    assert 'quote it in the spec: "N/A"' in report


@pytest.mark.parametrize("notation", ["", "[notation] plain"])
def test_a_list_of_tags_is_read_as_it_is_written(write, notation):
    corpus = write("a.tsv", text := "word\ttag\nthe\tAT0\ndog\tNN1\n(\t(\n")
    assert (
        run(
            "validate", write("s.tagset", f'[P] POS = NN1, AT0, "(".\n{notation}'), corpus, "--fix", "--write"
        ).returncode
        == 0
    )
    assert Path(corpus).read_text() == text


@pytest.mark.parametrize(("settings", "particle"), [("", "q"), ("padded: yes", "q-"), ("padded: yes bare: yes", "q")])
def test_a_tag_can_stand_for_itself_among_positions(spec, settings, particle):
    tagset = spec(f'[P] POS = n, q, "-", "...".\n[P] NUM = s.\n[D] <POS = n> => <NUM>\n[notation] positions {settings}')
    assert list(tagsetc.list_tags(tagset)) == ["ns", particle, "-", "..."]
    assert [text in tagset for text in ("ns", particle, "-", "...", "--", "..")] == [True] * 4 + [False] * 2


def test_an_absent_attribute_takes_no_position(spec):
    text = "[P] POS = f.\n[P] P = 1.\n[P] G = k.\n[D] <> => <P?, G?>\n[I] <P = 1> => <G = ->\n[notation] positions\n"
    assert "fk" in spec(text + "[order] <P = -> => <G>")


def test_an_order_may_be_for_one_notation(spec):
    tagset = spec(
        NOUNS + '[notation a] "head:value:value"\n[notation b] "head.value.value"\n[order b] <> => <CASE, NUM>'
    )
    assert tagset.spell(tagset.parse("N:sg:nom"), "b") == "N.nom.sg"


def test_the_narrower_order_wins(spec):
    tagset = spec(NOUNS + "[order] <CASE = acc> => <NUM, CASE>\n[order] <> => <CASE, NUM>")
    assert list(tagsetc.list_tags(tagset, "POS = N, NUM = sg")) == ["N(nom,sg)", "N(sg,acc)"]


def test_a_misspelt_feature_is_not_offered_as_a_new_one(write):
    corpus = write("a.conllu", ud_line("NOUN", "Numbr=Sing") + ud_line("VERB", "PartForm=Past|VerbForm=Part") * 2)
    report = tagsetc.validate("ud", [corpus])
    assert report.additions == [
        "# [feature] Numbr = Sing  # 1 token, probably for Number",
        "[feature] PartForm = Past  # 2 tokens",
    ]
    assert "extra" not in report.problems[0].message


def test_a_feature_that_the_spec_lacks_is_shown_once(write):
    tags = [("VERB", "PartForm=Past"), ("ADJ", "PartForm=Pres"), ("AUX", "PartForm=Past"), ("NOUN", "Number=Sign")]
    report = tagsetc.validate("ud", [write("a.conllu", "".join(ud_line(*tag) for tag in tags))])
    assert tagsetc.render_report(report).count("error [") == 2
    assert "2 more tags with PartForm" in tagsetc.render_report(report)
    assert tagsetc.render_report(report, everything=True).count("error [") == 4


def test_the_narrower_spelling_wins_wherever_it_stands(spec):
    tagset = spec(NOUNS + "[spelling] <POS = N, CASE = acc> => NUM = sg: x\n[spelling] <POS = N> => NUM = sg: y")
    assert list(tagsetc.list_tags(tagset, "NUM = sg")) == ["N(y,nom)", "N(x,acc)", "V(sg)"]


def test_messages_name_every_declaration_and_gloss_single_letters(spec):
    tagset = spec(
        "[P] POS = A 'adverb', B, C.\n[P] X = x.\n"
        "[D1] <POS = A> => <X>\n[D2] <POS = B> => <X>\n[D3] <POS = A | B> => <X>"
    )
    assert [rule.name for rule in tagsetc.diagnose(tagset, "C(x)").rules] == ["D1", "D2", "D3"]
    assert "D1 and D3 ask for: <POS = A 'adverb'>" in tagsetc.diagnose(tagset, "A()").message


def test_swapped_letters_are_the_first_suggestion_and_no_repair():
    diagnosis = tagsetc.diagnose(tagsetc.load("mte-sl"), "Ncsfn")
    assert (diagnosis.suggestions[0], diagnosis.repair) == ("Ncfsn", None)
    assert "f 'feminine'" in diagnosis.message


@pytest.mark.parametrize("parent", ["ud", "ud-nl"])
def test_the_report_gives_the_lines_for_a_treebanks_own_features(write, parent):
    feats = ["AdvType=Man,Tim", "Number=Sing|Number[psor]=Plur", "Clitic=Kin|Gender=Neut", "Number[psor]=Sing"]
    corpus = write("a.conllu", "".join(ud_line("NOUN", one) for one in feats))
    lines = [
        line.partition("#")[0].strip()
        for line in run("validate", parent, corpus).stdout.splitlines()
        if line.startswith("  [")
    ]
    assert lines == [
        f"[extends] {parent}",
        "[feature] AdvType = Man, Tim",
        "[feature] Clitic = Kin",
        "[feature] Number[psor] = Plur, Sing",
    ]
    assert not tagsetc.check(write("own.tagset", "\n".join(lines))).diagnostics
    assert tagsetc.validate("own.tagset", [corpus]).is_valid


def test_features_and_values_are_sorted_as_ud_sorts_them(spec):
    tagset = spec("[extends] ud\n[feature] Number[psor] = Sing\n[feature] NumForm = Word\n[feature] Case = Aaa")
    unsorted = "NUM NumForm=Word|Number[psor]=Sing|Number=Sing|Case=Nom,Aaa"
    assert tagsetc.diagnose(tagset, unsorted).repair == "NUM Case=Aaa,Nom|Number=Sing|Number[psor]=Sing|NumForm=Word"


def test_d_coi_is_lassy():
    assert tagsetc.load("D-Coi") is tagsetc.load("lassy")
