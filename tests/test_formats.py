"""Each corpus format as people save it, real files, and the pitfalls of each."""

import gzip
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import conllu
from hypothesis import given
from hypothesis import strategies as st
from samples import GOOD, SAMPLES, TAGS, WORDS, open_line, sample

import tagsetc
from tagsetc.corpus.columns import intern
from tagsetc.corpus.parsing import streams
from tagsetc.corpus.reading.choosing import choose_roles
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.sentences import read_sentences
from tagsetc.corpus.spans import PADDING, intern_spans, splice

every_format = pytest.mark.parametrize("name", SAMPLES)
WAYS = {
    "clean": lambda content: content,
    "crlf": lambda content: content.replace(b"\n", b"\r\n"),
    "trailing spaces": lambda content: content.replace(b"\n", b"  \n"),
    "no final newline": bytes.rstrip,
    "bom": lambda content: b"\xef\xbb\xbf" + content,
}


def read(path, **options):
    return read_sentences([path], tagsetc.load("lassy"), tagsetc.ReadOptions(**options))


def problems(path, name="lassy", **options):
    report = tagsetc.validate(name, [path], tagsetc.ReadOptions(**options))
    return [(problem.code, [place.line for place in problem.locations]) for problem in report.problems]


@every_format
@pytest.mark.parametrize("way", WAYS)
def test_words_tags_and_sentences_however_the_file_is_saved(write, name, way):
    text = read(write(name, WAYS[way](sample(name)) if (name, way) != ("a.plk", "bom") else sample(name)))
    assert (text.words.tolist(), text.bounds.tolist()) == (WORDS, [0, 3, 5])
    assert text.tags.tolist() == [tag.replace("@", GOOD) for tag in TAGS]


@every_format
def test_a_bad_tag_is_found_at_its_line_also_in_gzip(write, name):
    path = write(name + ".gz", gzip.compress(sample(name, "N(soort,mv)")))
    assert problems(path) == [("illegal-tag", [open_line(name)])]


@every_format
@pytest.mark.parametrize("way", ["clean", "crlf", "trailing spaces"])
def test_a_repair_changes_only_the_tags_bytes(write, name, way):
    path = write(name, WAYS[way](sample(name, "N(mv,Soort,basis)")))
    [repair] = tagsetc.fix("lassy", [path], write=True)
    assert (repair.n_repaired, Path(path).read_bytes()) == (1, WAYS[way](sample(name)))


@every_format
def test_a_large_file_gives_the_same_in_pieces(write, name, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 1 << 14)
    content = sample(name, "N(mv,soort,basis)")
    body = re.search(rb"(?s)<(alpino_ds|s|pau)>.*</\1>\n", content)[0] if content.startswith(b"<?xml") else None
    body = body or content[re.match(rb"(# global.*\n|(?s:.*)(?:[Ww]ord|tag)\n)?", content).end() :]
    path, step = write(name, content.replace(body, body * 1500)), body.count(b"\n")
    report = tagsetc.validate("lassy", [path], most_places=2000)
    assert report.tokens == 5 * 1500
    assert [place.line for place in report.problems[0].locations] == list(
        range(open_line(name), step * 1500 + open_line(name), step)
    )
    list(tagsetc.fix("lassy", [path], write=True))
    assert Path(path).read_bytes() == content.replace(body, body * 1500).replace(b"mv,soort", b"soort,mv")


REAL = {
    "nl_lassysmall.conllu": ("lassy", 427), "en_ewt_mwt_empty.conllu": ("penn-ewt", 428), "de_dta.conllup": ("stts",
    660),
    "no_ndt.conllx": (None, 232), "alpino_cdb_1.xml": ("lassy", 24), "alpino_cdb_54.xml": ("lassy", 48),
    "frog.folia.xml": ("lassy", 135), "frog_plain.tsv": ("lassy", 135), "frog_mwu.tsv": ("lassy", 31),
    "tei_eltec_slv_pos_msd.xml": ("mte-sl", 301), "tei_siparl_ana.xml": ("mte-sl", 146),
    "sketchengine_siparl.vert": ("mte-sl", 146),
    "cwb_gum.vrt": (None, 167), "treetagger_gum.tt": (None, 167), "slash_en_ewt.txt": ("penn-ewt", 1027),
    "galahad_tdn.tsv": (None, 21), "tei_galahad_tdn.xml": (None, 21),
}  # fmt: skip


@pytest.mark.parametrize("name", REAL)
def test_a_real_file(data, write, name):
    path, (spec, n_tokens) = data / "formats" / name, REAL[name]
    spec = spec or write("inferred.tagset", tagsetc.infer([path]).text)
    report = tagsetc.validate(spec, [path])
    known = {"frog.folia.xml": {"disagreement": 2}, "tei_galahad_tdn.xml": {"untagged": 8}}.get(name, {})
    assert (report.tokens, sum(problem.count for problem in report.problems)) == (n_tokens, sum(known.values()))
    assert {problem.code for problem in report.problems} == set(known)
    file = CorpusFile(str(path), tagsetc.ReadOptions())
    layer, same = choose_roles(file, report.tagset, file.options).layer, b""
    for batch in file.batches():
        rows = layer.read(batch).where(bool)
        same += batch.handle.edited(layer.changes(batch, rows, layer.read(batch, rows), is_repair=True))
    assert same == path.read_bytes()
    text, lines = read_sentences([path], tagsetc.load(spec)), path.read_text(encoding="utf-8").split("\n")
    heads = [tag.split(" ")[0].split("|")[0] if name.endswith("x") else tag for tag in text.tags.tolist()]
    row = next(row for row in range(11, len(text)) if heads[row] and heads[row] in lines[text.lines[row] - 1])
    lines[text.lines[row] - 1] = lines[text.lines[row] - 1].replace(heads[row], "Bogus")
    assert ("illegal-tag", [text.lines[row]]) in problems(write(name, "\n".join(lines)), spec)


def test_alpino_words_come_in_the_order_of_the_text(data):
    path = data / "formats/alpino_cdb_54.xml"
    assert " ".join(read(path).words.tolist()) == ElementTree.parse(path).findtext("sentence")


def test_frogs_multiword_units_are_their_words(write):
    text = read(
        write(
            "a.tsv", "1\tDen_Haag\tDen_Haag\t\tSPEC(deeleigen)_SPEC(deeleigen)\t1.000000\n2\t_\t_\t\tLET()\t1.000000\n"
        )
    )
    assert list(zip(text.words.tolist(), text.tags.tolist(), strict=True)) == [
        ("Den", "SPEC(deeleigen)"),
        ("Haag", "SPEC(deeleigen)"),
        ("_", "LET()"),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", '"\tLET()\nNew York\tBW()\n"\tLET()\n'),
        ("a.tsv", '""""\tLET()\nNew York\t"BW()"\n""""\tLET()\n'),
        ("a.csv", 'word, tag\n"""", "LET()"\n New York , "N(soort,mv,basis)"\n"""", LET()\n'),
        ("a.csv", '",LET()\nNew York,BW()\n",LET()\n'),
        ("a.csv", 'word;tag;note\n"""";LET();"two\nlines"\nNew York;BW();\n"""";LET();\n'),
    ],
)
def test_quotes_and_spaces_in_words(write, name, content):
    assert read(write(name, content)).words.tolist() == ['"', "New York", '"']


def test_a_transcribers_comment_is_checked_but_is_no_text(write):
    path = write("a.plk", '<au id="1">\nja\tTSW()\tja\n<mu id="2">\nlacht\tWW(pv)\t_\n')
    assert (problems(path), read(path).words.tolist()) == ([("illegal-tag", [4])], ["ja"])


def test_bytes_that_are_not_utf8_get_their_line_and_the_option(write):
    path = write("a.tsv", "de\tBW()\ncafé\tBW()\n".encode("cp1252"))
    [problem] = tagsetc.validate("lassy", [path]).problems
    assert (problem.locations[0].line, "--encoding" in problem.message) == (2, True)
    assert read(path, encoding="cp1252").words.tolist() == ["de", "café"]
    assert read(write("b.tsv", "café\tBW()\r\n".encode("utf-16")), encoding="utf-16").words.tolist() == ["café"]


@pytest.mark.parametrize(
    ("doctype", "word", "cause"),
    [
        ('<!DOCTYPE TEI [<!ENTITY x SYSTEM "secret.txt">]>', "<w pos='BW()'>&x;</w>", "never loaded"),
        ('<!DOCTYPE TEI SYSTEM "secret.txt">', "<w pos='BW(&x;)'>a</w>", "&x; is not declared"),
        ("", "<w pos='BW()'>&x;</w>", "undefined entity"),
        ("", "<w pos='BW()'>a", "mismatched tag"),
    ],
)
def test_xml_never_loads_or_drops_an_entity(write, doctype, word, cause):
    write("secret.txt", '<!ENTITY x "">')
    [problem] = tagsetc.validate("lassy", [write("a.xml", f"{doctype}\n<TEI>\n{word}</TEI>")]).problems
    assert (problem.code, problem.locations[0].line, cause in problem.message) == ("unreadable", 3, True)


def test_lines_of_xml_are_exact_past_65535(write):
    assert problems(write("a.xml", "<TEI>" + "<w pos='BW()'>a</w>\n" * 70_000 + "<w pos='x'/>\n\n</TEI>")) == [
        ("illegal-tag", [70_001])
    ]


def test_the_spec_chooses_the_column_and_a_real_tie_is_an_error(write):
    assert problems(write("a.tsv", "ja\tINTJ\tTSW()\nnu\tADV\tBW()\n")) == []
    path = write("b.tsv", "ja\tTSW()\tBW()\nnu\tBW()\tBW()\n")
    assert (problems(path), problems(path, column="3")) == ([("unclear-column", [0])], [])


def test_a_column_that_repeats_the_tag_is_checked_too(write):
    rows = "in\tCc\tVp\n" * 20
    assert problems(write("a.vert", f"<s>\n{rows}še\tQ\tVd\n</s>\n"), "mte-sl") == [("disagreement", [22])]


def test_malformed_lines(write):
    content = (
        conllu([("a", "BW"), ("b", "BW"), ("c", "BW"), ("d", "BW")]).replace("2\tb\t", "2 b ").replace("4\t", "x\t")
    )
    assert problems(write("a.conllu", content)) == [("malformed-line", [2]), ("malformed-line", [4])]


@given(
    st.lists(st.text("abé\t", max_size=80) | st.sampled_from(["x" * 64, "x" * 65, "x" * 8]), min_size=1, max_size=30)
)
def test_interning_spans_is_interning_their_texts(texts):
    encoded = [text.encode() for text in texts * 201]
    ends = np.cumsum(list(map(len, encoded)))
    column = intern_spans(b"".join(encoded) + PADDING, np.append(0, ends[:-1]), ends)
    assert (column.tolist(), len(column.values)) == (texts * 201, len(set(texts)))


@given(st.lists(st.tuples(st.binary(max_size=150), st.binary(max_size=3), st.binary(max_size=150)), min_size=1))
def test_splicing_is_joining_the_pieces(parts):
    ends = np.cumsum([len(kept) + len(old) for kept, old, _ in parts])
    starts = ends - [len(old) for _, old, _ in parts]
    spliced = splice(
        b"".join(kept + old for kept, old, _ in parts) + b"end", starts, ends, intern(new for _, _, new in parts)
    )
    assert spliced == b"".join(kept + new for kept, _, new in parts) + b"end"
