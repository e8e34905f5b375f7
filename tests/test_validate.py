"""What `validate` finds, and how it says so."""

import bz2
import json
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import EXAMPLE, conllu, run

import tagsetc

GOOD = [("de", "LID|bep|stan|rest", "de"), ("stoelen", "N|soort|mv|basis"), (".", "LET")]
PLANTED = [
    "N|soort|mv|bassis",
    "N|soort|ev|dim|zijd|stan",
    "N|soort|mv|basis|stan",
    "N|soort|mv",
    "N|mv|soort|basis",
    "xyzzy",
    "N",
]


def test_each_kind_of_mistake_is_found_at_its_line(write):
    path = write("a.conllu", conllu(*([GOOD[0], ("stoeltje", tag), GOOD[2]] for tag in [*PLANTED, PLANTED[1]])))
    done = run("validate", "lassy", path, "--report", "json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["tokens"]) == (1, 24)
    found = {problem["tag"]: [place["line"] for place in problem["locations"]] for problem in report["problems"]}
    assert found == {tag: [4 * number + 2] for number, tag in enumerate(PLANTED)} | {PLANTED[1]: [6, 30]}
    worst = report["problems"][0]
    assert (worst["code"], worst["count"], worst["statements"], worst["suggestions"]) == (
        "illegal-tag",
        2,
        ["I02"],
        ["N|soort|ev|dim|onz|stan"],
    )
    assert worst["locations"][0] == {
        "file": "a.conllu",
        "line": 6,
        "word": "stoeltje",
        "sentence": "",
        "token": "2",
        "context": "de [stoeltje] .",
    }
    assert (report["coverage"]["used"], len(report["coverage"]["unused"])) == (2, 321)


def test_standard_input_and_folders(write):
    assert run("validate", "lassy", "-", input=conllu(GOOD)).returncode == 0
    write("corpus/README.txt", "About this corpus.")
    write("corpus/deep/a.conllu", conllu(GOOD))
    write("corpus/b.tsv", "ja\tTSW()\n")
    report = tagsetc.validate("lassy", ["corpus"])
    assert (report.tokens, report.problems, report.skipped) == (4, [], ["corpus/README.txt"])


def test_nothing_empty_or_unreadable_passes_and_the_other_files_are_still_read(write):
    Path("folder").mkdir()
    paths = [
        write("empty.conllu", ""),
        write("comments.conllu", "# only\n"),
        "folder",
        write("bad.xml", "<TEI>"),
        write("good.conllu", conllu(GOOD)),
    ]
    report = tagsetc.validate("lassy", paths)
    assert ({place.file for problem in report.problems for place in problem.locations}, report.tokens) == (
        set(paths[:-1]),
        3,
    )
    assert [run("validate", "lassy", path).returncode for path in ("empty.conllu", "absent.conllu")] == [1, 2]


def test_the_wrong_spec_is_one_problem_that_names_the_right_one():
    [problem] = tagsetc.validate("stts", [EXAMPLE / "sample.conllu"]).problems
    assert (problem.code, "lassy" in problem.suggestions) == ("wrong-spec", True)


def test_untagged_tokens_and_closed_classes(write):
    path = write(
        "a.conllu",
        conllu(
            [
                ("Zich", "VNW|refl|pron|obl|red|3|getal"),
                ("hem", "VNW|refl|pron|obl|red|3|getal"),
                ("x", "_"),
                ("dit", GOOD[0][1], "dit"),
            ]
        ),
    )
    found = {
        (problem.code, problem.locations[0].line)
        for problem in tagsetc.validate(EXAMPLE / "project.tagset", [path]).problems
    }
    assert found == {("closed-class", 2), ("untagged", 3), ("closed-class", 4)}


ALPINO = '<alpino_ds><node word="a" postag="{}" pt="{}" vztype="{}" case="dat"/></alpino_ds>'
FOLIA = '<FoLiA><w><t>a</t>\n<pos class="{}" head="{}">\n <feat subset="vztype" class="{}"/>\n</pos></w></FoLiA>'


@pytest.mark.parametrize(("template", "head"), [(ALPINO, "vz"), (FOLIA, "VZ")])
def test_fields_that_repeat_a_tag(write, template, head):
    def codes(*fields):
        return [
            problem.code for problem in tagsetc.validate("lassy", [write("a.xml", template.format(*fields))]).problems
        ]

    assert [codes("VZ(fin)", head, "fin"), codes("VZ(fin)", "n", "fin"), codes("VZ(fin)", head, "init")] == [
        [],
        ["disagreement"],
        ["disagreement"],
    ]
    list(tagsetc.fix("lassy", [write("a.xml", template.format("vz(FIN)", "Vz", "FIN"))], write=True))
    assert Path("a.xml").read_text() == template.format("VZ(fin)", head, "fin")


def test_corpus_text_stays_text_in_every_report(write):
    path = write("a,b.tsv", "ja\tTSW()\n<script>\x1b[2J\t<b>100%\x1b]0;\r::set\nnu\tBW()\n")
    report = tagsetc.validate("lassy", [path])
    html, text, github = (tagsetc.render_report(report, style) for style in ("html", "text", "github"))
    assert ("<script>" in html, "<b>" in html, "&lt;script&gt;" in html, "://" in html) == (False, False, True, False)
    assert not {"\x1b", "\r"} & set(text + github)
    assert github.startswith("::error file=a%2Cb.tsv,line=2,") and github.count("\n") == 1 and "100%25" in github


@pytest.mark.skipif(not shutil.which("patch"), reason="needs the program patch")
def test_fix_prints_a_diff_that_write_applies(write):
    before = conllu([*GOOD, ("a", "N(soort,mv,basis)"), ("b", "bw"), ("c", "N|soort|mv|bassis"), *GOOD])
    done = run("validate", "lassy", write("a.conllu", before), "--fix")
    assert (done.returncode, Path("a.conllu").read_text()) == (1, before)
    subprocess.run(["patch", write("b.conllu", before)], input=done.stdout, text=True, check=True, capture_output=True)
    run("validate", "lassy", "a.conllu", "--fix", "--write")
    after = before.replace("N(soort,mv,basis)", "N|soort|mv|basis").replace("bw", "BW")
    assert Path("a.conllu").read_text() == Path("b.conllu").read_text() == after


def test_a_failure_halfway_leaves_the_original_whole(write):
    content = conllu(*[[("a", "bw")] * 10] * 20_000).encode() + b"1\t\xff"
    [repair] = tagsetc.fix("lassy", [write("a.conllu", content)], write=True)
    assert (repair.error.line, Path("a.conllu").read_bytes() == content, len(list(Path().iterdir()))) == (
        220_001,
        True,
        1,
    )


def test_fix_runs_every_check_on_what_the_repairs_leave(write):
    path = write("a.conllu", conllu([("dit", "lid|bep|stan|rest", "dit"), ("nu", "bw")]))
    done = run("validate", EXAMPLE / "project.tagset", path, "--fix", "--write", "--report", "json", "--jobs", 2)
    report = json.loads(done.stdout)
    assert (done.returncode, [one["code"] for one in report["problems"]]) == (1, ["closed-class"])
    assert (report["repairs"][0]["count"], "LID|" in Path(path).read_text()) == (2, True)
    assert [run("validate", "lassy", name, "--fix").returncode for name in (path, "absent.tsv")] == [0, 2]


def test_fix_changes_only_a_field_that_is_known_to_hold_tags(write):
    files = {"c/list.txt": "in\nto\n", "c/states.tsv": "Maryland\tmd\nIndiana\tin\n", "c/a.tsv": "word\ttag\nto\tto\n"}
    for name, content in files.items():
        write(name, content)
    done = run("validate", "penn", "c", "--fix", "--write")
    assert [name for name in files if Path(name).read_text() != files[name]] == ["c/a.tsv"]
    assert (done.returncode, "Left c/states.tsv alone" in done.stderr) == (1, True)
    assert run("validate", "penn", "c/states.tsv", "--column", 2, "--fix", "--write").returncode == 0


def test_fix_leaves_a_read_only_file_and_keeps_a_packed_one_packed(write):
    Path(write("a.conllu", content := conllu([("nu", "bw")]))).chmod(0o444)
    write("B.CONLLU.BZ2", bz2.compress(content.encode()))
    done = run("validate", "lassy", "a.conllu", "B.CONLLU.BZ2", "--fix", "--write")
    assert (done.returncode, "read-only" in done.stderr, Path("a.conllu").read_text()) == (2, True, content)
    assert bz2.decompress(Path("B.CONLLU.BZ2").read_bytes()).decode() == content.replace("bw", "BW")


def test_a_report_shows_a_malformed_line_and_a_spec_that_has_the_rejected_tags(write):
    path = write("a.conllu", conllu([("a", "DT"), ("cat", "NN"), ("sat", "VBD"), (":)", "NFP")]) + "1 lost tabs\n")
    text = tagsetc.render_report(tagsetc.validate("penn", [path]))
    assert ("a.conllu:6: 1 lost tabs" in text, "(token 4)" in text, "bundled spec penn-ewt" in text) == (True,) * 3


def test_a_large_tagset_has_coverage_by_value_and_rule(write):
    report = tagsetc.validate("ud", [write("a.tsv", "word\ttag\ncats\tNOUN Number=Plur\nrun\tVERB Number=Plur\n")])
    coverage = report.as_json()["coverage"]
    assert (coverage["legal"], coverage["values"]["used"], coverage["rules"]["used"]) == (None, 3, 1)
    assert "\n  Number=Sing\n" in (text := tagsetc.render_report(report, coverage=True))
    assert "2 different tags, with 3 of the" in text


def test_against_reports_an_illegal_tag_in_the_other_layer_however_many_there_are(write):
    path = write("a.conllu", "1\tnu\tnu\tADV\tBW\tMood=Odd\t_\t_\t_\t_\n")
    [problem] = tagsetc.validate("lassy", [path], against="ud-nl").problems
    assert "is not a tag of ud-nl" in problem.as_json()["message"]


def test_github_gets_each_problem_before_any_twice(write):
    path = write("a.tsv", "word\ttag\n" + "nu\tBW()\n" * 9 + "nu\tBX()\n" * 3 + "ja\tTSX()\n")
    lines = tagsetc.render_report(tagsetc.validate("lassy", [path]), "github").splitlines()
    assert [line.split("::")[2][:2] for line in lines] == ["BX", "TS", "BX", "BX"]
