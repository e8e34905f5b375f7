"""What may be replaced, what a change of format keeps, and that other programs read the result."""

import csv
import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import EXAMPLE, conllu, rows_of, run

import tagsetc

CORPUS = conllu(*[[("nu", "BW"), ("ja", "TSW")]] * 60)
COMMANDS = {
    "validate lassy a.conllu": "r.txt",
    "validate lassy a.conllu --report json": "r.json",
    "validate lassy a.conllu --report html": "r.html",
    "experiment lassy a.conllu --folds 2": "r.txt",
    "train lassy a.conllu": "m.model",
    "convert lassy ud-nl a.conllu": "b.conllu",
    "tag MODEL a.conllu": "b.conllu",
    "select MODEL a.conllu": "b.csv",
    "agree lassy a.conllu a.conllu": "b.conllu",
    "infer a.conllu": "b.tagset",
    "diff cgn lassy": "b.mapping",
}


@pytest.mark.parametrize("command", COMMANDS)
def test_only_an_earlier_report_or_model_is_replaced_without_force(model, write, command):
    output = write(COMMANDS[command], "mine")
    arguments = [*command.replace("MODEL", str(model)).split(), "-o", output]
    write("a.conllu", CORPUS)
    done = run(*arguments)
    assert (done.returncode, "--force" in done.stderr, Path(output).read_text()) == (2, True, "mine")
    assert (run(*arguments, "--force").returncode, Path(output).read_bytes() == b"mine") == (0, False)
    assert run(*arguments).returncode == (0 if output[0] in "rm" else 2)


@pytest.mark.parametrize(
    "command",
    [
        "convert own.tagset own.tagset a.conllu -o base.tagset",
        "validate own.tagset a.conllu -o base.tagset",
        "train own.tagset a.conllu --from-lexicon words -o words",
        "convert lassy ud-nl a.conllu -o b.conllu --ambiguous b.conllu",
        "convert lassy ud-nl a.conllu -o b.conllu --ambiguous a.conllu",
        "convert lassy ud-nl . -o .",
        "build own.tagset --no-site --corpus tags.tsv -o .",
    ],
)
def test_not_even_force_replaces_an_input(write, command):
    files = {"own.tagset": '[extends] "base.tagset"', "base.tagset": "[extends] lassy", "a.conllu": CORPUS}
    files |= {"words": "nu\tx\n", "tags.tsv": "nu\tBW()\n"}
    for name, content in files.items():
        write(name, content)
    done = run(*command.split(), "--force")
    assert (done.returncode, {path.name: path.read_text() for path in Path().iterdir()}) == (2, files)


def test_build_and_site_keep_to_their_own_files(write):
    tagsetc.build("nouns", "out")
    with pytest.raises(tagsetc.TagsetcError, match="another command"):
        tagsetc.build_site("nouns", "out", force=True)
    tagsetc.build_site("stts", "out/site")
    assert (Path("out/tags.tsv").exists(), "STTS" in Path("out/site/index.html").read_text("utf-8")) == (True, True)


@pytest.mark.parametrize(
    ("output", "to"), [("b.folia.xml", ""), ("b.xml", ""), ("b.xlsx", ""), ("b.conllx", ""), ("b.conllu", "tsv")]
)
def test_a_name_that_promises_another_format_is_refused(write, output, to):
    with pytest.raises(tagsetc.TagsetcError, match="which its name does not say"):
        tagsetc.convert("lassy", "lassy", [write("a.conllu", CORPUS)], output, to=to)


def test_tei_is_not_written_under_the_name_of_folia(write):
    with pytest.raises(tagsetc.TagsetcError, match="which its name does not say"):
        tagsetc.convert("lassy", "lassy", [write("a.xml", '<TEI><w pos="BW()">nu</w></TEI>')], "b.folia.xml")


def test_a_folder_gets_each_file_under_a_name_that_fits_its_format(model, write):
    write("c/deep/a.txt", "De kat slaapt.\n"), write("c/b.conllu.gz", gzip.compress(CORPUS.encode()))
    write("c/README.txt", "About this.\n")
    tagsetc.tag(model, ["c"], "out")
    tagsetc.tag(model, ["c/b.conllu.gz"], "out/one/")
    assert sorted(path.as_posix() for path in Path("out").rglob("*.*")) == [
        "out/b.conllu.gz", "out/deep/a.conllu", "out/one/b.conllu.gz",
    ]  # fmt: skip
    assert gzip.decompress(Path("out/b.conllu.gz").read_bytes()).startswith(b"1\tnu\t")


def test_a_skipped_token_keeps_its_tag(write):
    path = write("a.tsv", "nu\tBW()\nja\tTSW(x)\nnee\tTSW()\n")
    for output in ("b.tsv", "b.csv"):
        tagsetc.convert("lassy", "wotan", [path], output, skip_illegal=True)
        assert "TSW(x)" in Path(output).read_text(encoding="utf-8")


def test_tags_that_are_to_be_kept_must_be_legal(model, write):
    with pytest.raises(tagsetc.InputError, match="cannot be kept"):
        tagsetc.tag(model, [write("a.tsv", "nu\tbw\nja\t\n")], "b.tsv", keep=True)


def test_the_tagger_leaves_another_tagsets_column(model, write):
    tagsetc.tag(model, [write("a.tsv", "word\tpos\nkatten\tNOUN\n")], "b.tsv")
    assert Path("b.tsv").read_text() == "word\tpos\ttag\tlemma\nkatten\tNOUN\tN(soort,mv,basis)\tkat\n"
    with pytest.raises(tagsetc.ReadError, match="no free place"):
        tagsetc.tag(model, [write("a.conllup", "# global.columns = ID FORM UPOS\n1\tkatten\tNOUN\n")], "b.conllup")


@pytest.mark.parametrize("column", ["", "2"])
def test_a_vertical_file_of_words_gets_two_columns(model, write, column):
    tagsetc.tag(model, [write("a.vrt", "<s>\nkatten\n</s>\n")], "b.vrt", tagsetc.ReadOptions(column=column))
    assert Path("b.vrt").read_text() == "<s>\nkatten\tN(soort,mv,basis)\tkat\n</s>\n"


def test_chunk_labels_called_tag_need_another_column_and_words_are_never_replaced(model, write):
    path = write("a.tsv", "word\ttag\nkatten\tB-NP\n")
    for settings in ({}, {"to_column": "word"}, {"options": tagsetc.ReadOptions(column="word")}):
        with pytest.raises(tagsetc.ReadError, match=r"--to-column|has the words"):
            tagsetc.tag(model, [path], "b.tsv", **settings)
    tagsetc.tag(model, [path], "b.tsv", to_column="pos")
    assert Path("b.tsv").read_text() == "word\ttag\tpos\tlemma\nkatten\tB-NP\tN(soort,mv,basis)\tkat\n"


@pytest.mark.parametrize("target", ["stts", "ud"])
def test_features_that_are_not_uds_go_to_misc(write, target):
    tagsetc.convert("stts", target, [write("a.conllx", "1\tHund\t_\t_\tNN\tcase=nom\t0\tROOT\t_\t_\n")], "b.conllu")
    assert rows_of("b.conllu")[0][4:] == ["NN", "_", "0", "ROOT", "_", "Features=case=nom"]


def test_a_data_frame_gives_valid_conllu(write):
    path = write("a.csv", "token_id,token,upos,feats,head_token_id,dep_rel,deps\n1,and,CCONJ,NA,0.0,root,NA\n")
    tagsetc.convert("ud", "ud", [path], "b.conllu")
    assert rows_of("b.conllu") == [["1", "and", "_", "CCONJ", "_", "_", "0", "root", "_", "_"]]


def test_standard_input_from_a_file_is_an_input_too(write):
    with Path(write("a.conllu", CORPUS)).open() as stream:
        done = run("convert", "lassy", "cgn", "-", "-o", "a.conllu", "--force", stdin=stream)
    assert (done.returncode, "also an input" in done.stderr) == (2, True)


def test_features_become_columns(write):
    tagsetc.convert("nouns", "nouns", [write("a.tsv", "cats\tnoun(common,plural,base)\n")], "b.vrt", features=True)
    names, _, token, _ = Path("b.vrt").read_text().splitlines()
    columns = dict(zip(names.split()[3:-1], token.split("\t"), strict=True))
    assert [columns[name] for name in ("word", "tag_head", "tag_number", "tag_case")] == ["cats", "noun", "plural", "_"]
    assert tagsetc.validate("nouns", ["b.vrt"]).problems == []


TREEBANK = """# sent_id = a1
# text = Zo'n kat, nietwaar
1-2 Zo'n _ _ _ _ _ _ _ _
1 Zo zo ADV BW _ 3 advmod _ _
2 'n een DET LID|onbep|stan|agr Definite=Ind 3 det _ Gloss=a
3 kat kat NOUN N|soort|ev|basis|zijd|stan Gender=Com|Number=Sing 0 root _ SpaceAfter=No
4 , , PUNCT LET _ 5 punct _ _
5 nietwaar nietwaar INTJ TSW _ 3 parataxis _ _

"""
TREEBANK = "".join(line if line[0] == "#" else line.replace(" ", "\t") for line in TREEBANK.splitlines(keepends=True))


@pytest.mark.parametrize("sheet", ["b.tsv", "b.csv"])
def test_a_treebank_comes_back_whole_from_a_sheet(write, sheet):
    tagsetc.convert("lassy", "lassy", [write("a.conllu", TREEBANK)], sheet)
    tagsetc.convert("lassy", "lassy", [sheet], "c.conllu")
    assert Path("c.conllu").read_text() == TREEBANK


def test_what_a_format_cannot_hold_is_named(write):
    path = write("a.conllu", "# note = x\n" + TREEBANK.replace("\n\n", "\n5.1\tis\t_\t_\t_\t_\t_\t_\t_\t_\n\n"))
    done = run("convert", "lassy", "lassy", path, "--to", "vertical")
    assert [word for word in ("comments", "fused words", "empty nodes") if word not in done.stderr] == []
    assert ('<s id="a1">' in done.stdout, "<g/>\n,\t" in done.stdout) == (True, True)


def test_a_long_file_gets_one_header_and_running_sentence_numbers(model, write):
    path = write("a.txt", "De kat slaapt.\n" * 20_000)
    tagsetc.tag(model, [path], "b.csv"), tagsetc.tag(model, [path], "b.conllu")
    comments = [line for line in Path("b.conllu").read_text().splitlines() if line.startswith("#")]
    assert comments[::2] == [f"# sent_id = {number}" for number in range(1, 20_001)]
    assert (set(comments[1::2]), Path("b.csv").read_text("utf-8").count("word")) == ({"# text = De kat slaapt."}, 1)


@pytest.mark.parametrize("name", ["a.conllu", "a.conllx", "a.csv"])
def test_uds_validator_accepts_what_is_written_where_there_is_syntax(model, write, name):
    write("a.conllu", TREEBANK)
    rows = rows_of("a.conllu")
    write("a.conllx", "".join("\t".join([*row[:3], "x", row[4], "_", *row[6:8], "_", "_"]) + "\n" for row in rows))
    tagsetc.convert("lassy", "lassy", ["a.conllu"], "a.csv")
    tagsetc.convert("lassy", "ud-nl", [name], "converted.conllu")
    tagsetc.tag(model, ["converted.conllu"], "tagged.conllu", remarks=tagsetc.Remarks(2, True, True))
    write("fixed.conllu", Path("tagged.conllu").read_text().replace("NOUN", "noun"))
    assert tagsetc.validate("ud-nl", ["fixed.conllu"], fix=True, write=True).n_repaired
    for output in ("converted.conllu", "tagged.conllu", "fixed.conllu"):
        command = [Path(sys.executable).with_name("udvalidate"), "--lang", "nl", "--level", "2", output]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(("output", "separator"), [("b.csv", ","), ("b.tsv", "\t")])
def test_pythons_csv_reads_the_words(model, write, output, separator):
    words = ['"', '"a"', "a,b", 'a"b', ";", "#", "'t", "\\", '""']
    tagsetc.tag(model, [write("a.conllu", conllu([(word, "_") for word in words]))], output)
    with Path(output).open(encoding="utf-8-sig", newline="") as sheet:
        assert [row["word"] for row in csv.DictReader(sheet, delimiter=separator, strict=True)] == words


def test_a_reports_style_follows_its_name(write):
    run("validate", "lassy", EXAMPLE / "mistakes.tsv", "-o", "r.json")
    assert json.loads(Path("r.json").read_text(encoding="utf-8"))["tokens"] == 7
