"""Tables as people make them: which row is the header, and which column is which."""

from pathlib import Path

import pytest
from conftest import EXAMPLE, rows_of, run
from test_formats import problems, read

import tagsetc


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


def test_a_table_of_sentences_is_refused(model, write):
    with pytest.raises(tagsetc.ReadError, match="column 2 has sentences"):
        tagsetc.tag(model, [write("a.txt", "1\tDe kat sliep.\n2\tDe hond blafte hard.\n")], "b.conllu")


def test_select_does_not_replace_corrections(model, write):
    done = run("select", model, EXAMPLE / "text.txt", "-o", write("round.csv", "mine"))
    assert (done.returncode, Path("round.csv").read_text()) == (2, "mine")
