"""Tables as people make them: which row is the header, and which column is which."""

import re
from pathlib import Path

import pytest
from conftest import EXAMPLE, rows_of, run
from test_formats import problems, read

import tagsetc
from tagsetc.corpus.sentences import read_sentences


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "lemma;Vocablo;tag\nnu;Nu;BW()\nja;ja;TSW()\n"),
        ("a.csv", "Nr;Vocablo;Tag\n1;Nu;BW()\n2;ja;TSW()\n"),
        ("a.csv", "Corpus de prueba;;\n;;\nPalabra;Etiqueta;Lema\nNu;BW();nu\nja;TSW();ja\n"),
        ("a.csv", "word;gloss;auto\nNu;now;BW()\nja;yes;TSW()\n"),
        ("a.tsv", "s1\t1\tNu\tBW()\ns1\t2\tja\tTSW()\n"),
    ],
)
def test_the_words_and_tags_are_found(write, name, content):
    text = read(write(name, content))
    assert (text.words.tolist(), text.tags.tolist()) == (["Nu", "ja"], ["BW()", "TSW()"])


@pytest.mark.parametrize("first", ["word\tNN", "tag\tNN\ttag", "'s\tPOS", "Text\tNNP"])
def test_a_token_that_is_spelt_like_a_columns_name_is_no_header(write, first):
    assert tagsetc.validate("penn", [write("a.tsv", f"{first}\nis\tVBZ\n")]).tokens == 2


@pytest.mark.parametrize(
    ("content", "found"),
    [
        ('word;tag\n"ja;X\nnee";TSW()\nnu;BW()\n', [("malformed-line", [2])]),
        ("word;tag\n;TSW()\nnu;BW()\n", [("malformed-line", [2])]),
        ("ja;X\nword;tag\nnu;BW()\n", [("unclear-column", [1])]),
        ("word;tag\nja;TSW()\n<lacht>\nnu;BW()\n", [("untagged", [3])]),
        ("word;pos;tag\nja;TSW();TSW()\nnu;BW();BX()\nnu;BW();BW()\n", [("illegal-tag", [3])]),
    ],
)
def test_no_row_is_lost_silently(write, content, found):
    assert problems(write("a.csv", content)) == found


def test_a_column_of_tags_that_is_not_read_is_named(write):
    report = tagsetc.validate("lassy", [write("a.csv", "word;tag;corrected\nja;TSW();BW()\nnu;BW();BW()\n")])
    assert "--column corrected" in tagsetc.render_report(report)


@pytest.mark.parametrize(
    ("text", "n_tokens"),
    [("Ja, dat klopt.\nNee, dat niet.\n", 10), ("Ik ging naar de markt .\n<lacht>\nHet was er erg druk .\n", 13)],
)
def test_prose_is_no_table(model, write, text, n_tokens):
    tagsetc.tag(model, [write("a.txt", text)], "b.conllu")
    assert len(rows_of("b.conllu")) == n_tokens


def test_select_does_not_replace_corrections(model, write):
    done = run("select", model, EXAMPLE / "text.txt", "-o", write("round.csv", "mine"))
    assert (done.returncode, Path("round.csv").read_text()) == (2, "mine")


@pytest.mark.parametrize("separator", ["\t", ","])
def test_a_table_as_r_writes_it(write, separator):
    rows = ['"word" "tag" "lemma"', r'"\"" "``" "\""', r'"\" "SYM" NA', '"NA" "NNP" "NA"', '"go" NA NA']
    found = read_sentences(
        [write("r.csv" if separator == "," else "r.tsv", "\n".join(rows).replace(" ", separator))], tagsetc.load("penn")
    )
    assert found.words.tolist() == ['"', "\\", "NA", "go"]
    assert found.tags.tolist() == ["``", "SYM", "NNP", ""]
    assert found.lemmas.tolist() == ['"', "", "NA", ""]


def test_the_spaces_that_spacy_makes_tokens_are_no_words(write):
    path = write("spacy.csv", "text,tag,lemma\nHe,PRP,he\n ,_SP, \nran,VBD,run\n")
    assert read_sentences([path], tagsetc.load("penn")).words.tolist() == ["He", "ran"]


def test_sentence_numbers_that_start_again_give_ids_of_their_own(write):
    path = write("two.csv", "sent_id,word,tag\n" + "1,He,PRP\n2,Go,VB\n" * 3)
    assert run("convert", "penn", "ud", path, "-o", "out.conllu").returncode == 0
    ids = re.findall("# sent_id = (.*)", Path("out.conllu").read_text())
    assert ids == ["1", "2", "2-1", "2-2", "3-1", "3-2"]


def test_the_diff_of_a_file_is_in_its_encoding(write):
    path = write("old.tsv", "word\ttag\ncafé\tnn\ngo\tVB\n".encode("latin-1"))
    done = run("validate", "penn", path, "--encoding", "latin-1", "--fix", encoding="latin-1")
    assert "-café\tnn\n+café\tNN\n" in done.stdout


def test_lemmas_are_not_replaced_without_a_word(write, model):
    path = write("old.tsv", "word\ttag\tlemma\nhuizen\tN(soort,mv,basis)\tHUIS\n")
    assert "new lemmas replace" in run("tag", model, path, "-o", "new.tsv").stderr
    assert "new lemmas replace" not in run("tag", model, path, "-o", "kept.tsv", "--keep").stderr
