"""Which files are read, as what, and from which fields."""

import bz2
import json
import lzma
import os
import unicodedata
from pathlib import Path

import pytest
from conftest import ROOT, conllu, rows_of, run
from test_formats import problems, read

import tagsetc
from tagsetc.common.paths import expand_wildcards
from tagsetc.compiler.catalogue import catalogue_text
from tagsetc.corpus.sentences import read_sentences

GOOD, BAD = conllu([("nu", "BW")]), conllu([("nu", "BX")])


def table(text):
    return text.replace(" ", "\t")


def reading(path, spec="lassy", **options):
    [found] = tagsetc.validate(spec, [path], tagsetc.ReadOptions(**options)).choices
    return found.word_column, found.column, found.lemma_column


@pytest.mark.parametrize(
    ("spec", "content", "fields"),
    [
        ("lassy", "muizen N(soort,mv,basis) muis\nwas WW(pv,verl,ev) zijn\n", ("1", "2", "3")),
        ("lassy", "muizen muis N(soort,mv,basis)\nnu nu BW()\n", ("1", "3", "2")),
        ("lassy", "muizen N N(soort,mv,basis)\nnu BW BW()\nin VZ VZ(init)\n", ("1", "3", "")),
        ("lassy", "BW() nu\nTSW() ja\n", ("2", "1", "")),
        ("lassy", "Jan nu BW()\nJan ja TSW()\nJan nee TSW()\n", ("2", "3", "")),
        ("penn", "He PRP B-NP\nran VBD B-VP\n, , O\n", ("1", "2", "")),
        ("penn", "1 mice mouse NNS 2\n2 ran run VBD 0\n", ("2", "4", "3")),
        ("penn", "doc 0 0 Mice NNS\ndoc 0 1 ran VBD\ndoc 0 2 off RP\n", ("4", "5", "")),
        ("penn", "line word old\n1 cats NNS\n2 run VBP\n", ("word", "old", "")),
        ("penn", "Word Klasse\ncats NNS\n", ("Word", "Klasse", "")),
        ("penn", "12 CD\n13 CD\n", ("1", "2", "")),
        ("stts", "sehr ADV ADV\nalte ADJ ADJA\nLeute NOUN NN\nlachen VERB VVFIN\n", ("1", "3", "")),
        ("mte-sl", "Beseda Ncfsn\nje Va-r3s-n\n", ("1", "2", "")),
        ("stts", "Tage NN Tag\nkommen VVFIN kommen\n", ("1", "2", "3")),
        ("penn", "file POS file\nis VBZ be\n", ("1", "2", "3")),
        ("penn", "id form upos xpos feats\n1 cats NOUN NNS Number=Plur\n", ("form", "xpos", "")),
        ("ud", "id form upos xpos feats\n1 cats NOUN NNS Number=Plur\n", ("form", "upos+feats", "")),
        ("lassy", unicodedata.normalize("NFD", "značka slovo\nBW() nu\n"), ("slovo", "znac\u030cka", "")),
    ],
)
def test_the_fields_of_a_table(write, spec, content, fields):
    path = write("a.tsv", table(content))
    assert (reading(path, spec), problems(path, spec)) == (fields, [])


def test_without_a_spec_lemmas_are_not_taken_for_tags(write):
    path = write("a.tsv", table("Mice mice NNS\nrun run VBP\n"))
    assert tagsetc.count_corpus([path]).counts == {"NNS": 1, "VBP": 1}


def test_a_title_does_not_make_words_of_running_numbers(write):
    assert reading(write("a.tsv", table("Title\n1 nu BW()\n2 ja TSW()\n"))) == ("2", "3", "")


def test_the_lemma_can_be_named(write):
    assert read(write("a.tsv", table("was BW() waar zijn\n")), lemma_column="4").lemmas.tolist() == ["zijn"]


@pytest.mark.parametrize(
    "content",
    [
        "nu BW() BW()\nja TSW() TSW()\n",
        "nu BW() BW()\nnu ? BW()\nnu X BW()\nnu Y BW()\n",
        "nu bw() BW()\nja tsw() TSW()\n",
        "word pos msd\nnu BW() TSW()\n",
    ],
)
def test_two_fields_that_might_hold_the_tags_are_a_question(write, content):
    done = run("validate", "lassy", write("a.tsv", table(content)))
    assert (done.returncode, "--column" in done.stderr, "  nu  " in done.stderr) == (2, True, True)


def test_a_sheets_alternatives_are_never_its_tags(write):
    path = write("a.csv", "word;tag;Alternative1\nnu;;BW()\nja;;TSW()\nnee;TSW();BW()\n")
    assert (reading(path), problems(path)) == (("word", "tag", ""), [("untagged", [2, 3])])


def test_the_notation_and_the_field_are_found_after_a_long_start_without_tags(write):
    path = write(
        "a.conllu", conllu(*[[("nu", "_")] * 10] * 3000, [("in", "VZ|init")]).replace("\t_\t_\t_", "\tADV\t_\t_", 1)
    )
    assert [problem.code for problem in tagsetc.validate("lassy", [path]).problems] == ["untagged"]
    assert tagsetc.count_corpus([path]).counts == {"VZ|init": 1}


def test_without_xpos_a_spec_is_drafted_from_ud_and_another_spec_is_told_the_column(write):
    path = write("a.conllu", table("1 nu nu ADV _ _ _ _ _ _\n2 zij zij PRON _ Person=3 _ _ _ _\n"))
    assert tagsetc.validate(write("a.tagset", tagsetc.infer([path]).text), [path]).problems == []
    [problem] = tagsetc.validate(write("b.tagset", '[P] A = ADV, PRON\n[notation] "head|value|value"'), [path]).problems
    assert (problem.code, "--column UPOS" in problem.message) == ("untagged", True)


def test_conll_x_has_a_tag_in_two_fields_or_in_one(write):
    line = "1 in in VZ {} 0 ROOT _ _\n"
    assert reading(write("a.conllx", table(line.format("VZ init"))))[1] == "POSTAG+FEATS"
    assert reading(write("b.conllx", table(line.format("VZ(init) x=y"))))[1] == "POSTAG"
    assert problems("a.conllx") == problems("b.conllx") == []


@pytest.mark.parametrize(
    ("name", "content", "bounds"),
    [
        ("a.tt", "Wer PWS <unknown>\n? $. ?\n! $. !\nIch PPER ich\n", [0, 3, 4]),
        ("a.vrt", "<sentence>\nDr NN\n. $.\nNo NE\n</sentence>\n<sentence>\nJa PTKANT\n</sentence>\n", [0, 3, 4]),
        ("a.tsv", "sentence word tag\n1 Ja PTKANT\n ja PTKANT\n2 Ja PTKANT\n2 ja PTKANT\n", [0, 2, 4]),
        ("a.tsv", "Ja PTKANT\n. $.\n" * 150, list(range(0, 301, 2))),
        ("a.tsv", "doc_id sent_id word tag\na 1 Ja PTKANT\nb 1 Ja PTKANT\n", [0, 1, 2]),
        ("a.tsv", "1 Ja PTKANT\n2 ja PTKANT\n1 Ja PTKANT\n", [0, 2, 3]),
        ("a.tsv", "word tag\nJa PTKANT\n\ufeffword tag\nJa PTKANT\n", [0, 1, 2]),
        ("a.conll", "-DOCSTART- -X-\n\nJa PTKANT\n", [0, 1]),
    ],
)
def test_where_sentences_end(write, name, content, bounds):
    text = read_sentences([write(name, table(content))], tagsetc.load("stts"))
    assert (text.bounds.tolist(), "<unknown>" in text.lemmas.values) == (bounds, False)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "word,tag,tag\nThe,DT,x\ndog,NN,y\n"),
        ("a.csv", '"","V1","V2"\n"1","The","DT"\n"2","dog","NN"\n'),
        ("a.csv", ",0,1\n0,The,DT\n1,dog,NN\n"),
        ("a.csv", "word|tag\nThe|DT\ndog|NN\n"),
        ("a.csv", 'text,tag_\nThe,DT\n"\n\n",_SP\ndog,NN\n'),
        ("a.txt", "The DT\ndog\n"),
        ("a.gold", "#begin document (a); part 0\na 0 0 The DT (S*\na 0 1 dog NN *) x\n#end document\n"),
        ("a.pos", "======\n[ The/DT dog/NN ]\n"),
    ],
)
def test_what_other_programs_write(write, name, content):
    text = read_sentences([write(name, content)], tagsetc.load("penn"))
    assert (text.words.tolist(), text.tags[0]) == (["The", "dog"], "DT")


@pytest.mark.parametrize("content", ["A de\nA kat\nA slaapt\nB ja\n", "A: ja\nB: nee\nA: toch\n"])
def test_speakers_are_not_tagged_as_words(model, write, content):
    with pytest.raises(tagsetc.ReadError, match="--word-column 2"):
        tagsetc.tag(model, [write("a.tsv", table(content))], "b.tsv")


def test_a_stray_quote_that_swallows_rows_stops_every_command(write):
    path = write("a.csv", 'word,tag,note\nnu,BW(),"he said\nja,X,\nnee,TSW(),so"\n')
    assert problems(path) == [("malformed-line", [2])]
    with pytest.raises(tagsetc.ReadError, match="is a quote not doubled"):
        tagsetc.convert("lassy", "lassy", [path], "b.conllu")


@pytest.mark.parametrize(
    "text",
    [
        "Beste Anna\nLieve Kees\nGroeten uit\nDen Haag\n",
        "Zij kocht 3 BMW's\n",
        "Ja,nee\nNou,goed\n",
        "Hallo!\nDag.\n",
        "de kat\nde hond\n" * 50,
    ],
)
def test_short_lines_of_prose_lose_no_word(model, write, text):
    tagsetc.tag(model, [write("a.txt", text)], "b.conllu")
    assert "".join(row[1] for row in rows_of("b.conllu")) == "".join(text.split())


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.txt", "@UTF8\n@Begin\n*MOT:\tja .\n", "CHAT"),
        ("a.txt", 'File type = "ooTextFile"\n'.encode("utf-16"), "TextGrid"),
        ("a.xml", "<basic-transcription><head/></basic-transcription>", "EXMARaLDA"),
        ("a.tsv", "#FORMAT=WebAnno TSV 3.2\n\n1-1\t0-2\tnu\tBW()\n", "WebAnno"),
        ("a.xml", '<teiCorpus><seg xml:id="a"><fs type="morph"><f name="orth"/></fs></seg></teiCorpus>', "NKJP"),
        ("a.ods", b"PK\x03\x04\x00", "workbook"),
        ("a.docx", b"PK\x03\x04\x00", "office document"),
        ("a.xml", "<letter><p>Dag Jan</p></letter>", "<letter>"),
    ],
)
def test_what_is_not_understood_is_refused_by_name(model, write, name, content, said):
    [problem] = (report := tagsetc.validate("lassy", [write(name, content)])).problems
    assert (report.could_not_run, said in problem.message) == (True, True)
    with pytest.raises(tagsetc.ReadError, match=said):
        tagsetc.tag(model, [name], "out.conllu")


def test_in_a_folder_a_file_is_judged_by_what_it_is(write):
    corpora = {
        "readme-novel.conllu": BAD, "part1": BAD, "b.conllu.bz2": bz2.compress(BAD.encode()),
        "c.CONLLU.XZ": lzma.compress(BAD.encode()), "d.dat": "word\ttag\nnu\tBX\n",
    }  # fmt: skip
    others = {
        "README.md": "# Corpus",
        "notes.txt": "We tagged it twice.",
        "stop.txt": "de\nhet\n",
        "a.wav": b"RIFF\0\1",
        "make.py": "import os\nprint(1)\n",
        "stats.xml": "<stats><n/></stats>",
        ".hidden.conllu": BAD,
        "a.conllu~": BAD,
        "root.xml": "<teiCorpus><teiHeader/></teiCorpus>",
        "guide.docx": b"PK\x03\x04\0",
        "meta.csv": "id,title\n1,Ja\n",
    }
    for name, content in (corpora | others).items():
        write(f"c/{name}", content)
    done = run("validate", "lassy", "c", "--report", "json")
    report = json.loads(done.stdout)
    assert {place["file"] for one in report["problems"] for place in one["locations"]} == {f"c/{n}" for n in corpora}
    assert set(report["skipped"]) == {f"c/{name}" for name in others}
    assert (done.returncode, [name for name in others if f"c/{name}" not in done.stderr]) == (1, [])


@pytest.mark.parametrize(
    "content", ["#FORMAT=WebAnno TSV 3.2\n", "<FoLiA><w><t>nu</t></w></FoLiA>", "<TEI><w>nu</w></TEI>", "nu\tX\n"]
)
def test_a_corpus_in_a_folder_is_not_passed_over_for_lacking_tags(write, content):
    write("c/a.conllu", GOOD), write("c/b.txt", content)
    report = tagsetc.validate("lassy", ["c"])
    assert (report.is_valid, report.skipped) == (False, [])


def test_links_lead_to_no_file_twice(write):
    write("c/b/one.conllu", GOOD), write("outside.conllu", BAD)
    for target, link in [("b", "c/a"), (".", "c/b/self"), ("..", "c/up"), ("one.conllu", "c/b/0.conllu")]:
        Path(link).symlink_to(target)
    os.link("c/b/one.conllu", "c/b/two.conllu")
    report = tagsetc.validate("lassy", ["c", "c/b/one.conllu"])
    assert (report.tokens, report.problems, report.skipped) == (1, [], ["c/up"])


def test_many_files_give_the_same_in_several_processes(write):
    for number in range(600):
        write(f"c/{number:03}.conllu", BAD if number % 100 == 7 else GOOD)
    [problem] = json.loads(run("validate", "lassy", "c", "--report", "json").stdout)["problems"]
    assert [place["file"] for place in problem["locations"]] == [f"c/{number}07.conllu" for number in range(6)]
    assert run("convert", "lassy", "ud-nl", "c", "--skip-illegal", "-o", "out").returncode == 0
    assert [rows_of(f"out/{number}.conllu")[0][3] for number in (106, 107, 599)] == ["ADV", "_", "ADV"]


@pytest.mark.parametrize(
    "command",
    [
        "validate lassy a.tsv",
        "infer a.tsv",
        "convert lassy cgn a.tsv",
        "tag MODEL a.tsv",
        "select MODEL a.tsv",
        "train lassy a.tsv -o m.model",
        "evaluate a.tsv a.tsv",
        "agree lassy a.tsv a.tsv",
        "diff cgn lassy --corpus a.tsv",
    ],
)
def test_every_command_says_once_what_it_read(model, write, command):
    write("a.tsv", table("form pos lemma\nnu BW() nu\n"))
    done = run(*command.replace("MODEL", str(model)).split())
    [line] = [line for line in done.stderr.splitlines() if line.startswith("Read ")]
    assert line.replace(" (notation cgn)", "") == "Read a.tsv as tsv: word = form, tag = pos, lemma = lemma."


def test_the_catalogue_is_that_of_the_bundled_specs():
    assert (ROOT / "specs/catalogue.json").read_text(encoding="utf-8") == catalogue_text()


def test_ud_s_features_are_read_from_the_column_after_the_part_of_speech(write):
    report = tagsetc.validate("ud", write("a.tsv", "cats\tcat\tNOUN\tNumber=Plur\nsleep\tsleep\tVERB\tNumber=Plu\n"))
    assert [problem.tag for problem in report.problems] == ["VERB Number=Plu"]


def test_wildcards_are_expanded_as_a_shell_would(write):
    for name in ("b.tsv", "a.tsv", "a[1].txt", "a1.txt"):
        write(name, "")
    given = ["lassy", "*.tsv", "a[1].*", "*.xml", "N(a,b)"]
    assert expand_wildcards(given) == ["lassy", "a.tsv", "b.tsv", "a[1].txt", "*.xml", "N(a,b)"]
