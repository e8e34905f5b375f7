"""The files that `build` writes, each tried with what reads it."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import EXAMPLE, ROOT, rows_of, run
from jsonschema import Draft202012Validator

import tagsetc


def built(name, folder):
    return {file: (folder / file).read_text(encoding="utf-8") for file in tagsetc.build(name, folder, site=False)}


@pytest.mark.parametrize("name", ["cgn-313", "cgn", "lassy"])
def test_the_generated_folder_is_current(name, tmp_path):
    for file, text in built(name, tmp_path).items():
        assert (ROOT / "generated" / name / file).read_text(encoding="utf-8") == text, (
            f"run: tagsetc build {name} -o generated/{name} --no-site"
        )


def test_the_schema_of_cgn_accepts_each_tag_and_no_near_miss():
    folder = ROOT / "generated/cgn"
    schema = Draft202012Validator(json.loads((folder / "schema.json").read_text(encoding="utf-8")))
    legal = [tag["features"] for tag in json.loads((folder / "tags.json").read_text(encoding="utf-8"))]
    assert len(legal) == 320
    for tag in legal:
        near = [tag | {"GENUS": "onz"}, tag | {"NAAMVAL": "stan"}, tag | {"OTHER": "x"}, dict(list(tag.items())[:-1])]
        assert [schema.is_valid(one) for one in [tag, *near]] == [True, *(one in legal for one in near)]


@pytest.mark.parametrize(
    ("name", "legal", "illegal"),
    [
        ("nouns", ["noun(common,plural,base)"], ["noun(common,plural)", "noun"]),
        ("ud-nl", ["PUNCT", "NOUN Gender=Com,Neut|Number=Sing"], ["NOUN Tense=Past", "NOUN Number=Sing|Gender=Com"]),
        ("nkjp-morfeusz", ["subst:sg:nom.acc:m3", "interp"], ["siebie:nom.gen", "qub"]),
    ],
)
def test_the_validator_needs_only_python(tmp_path, name, legal, illegal):
    built(name, tmp_path)
    done = subprocess.run(
        [sys.executable, "-I", "-S", tmp_path / "validator.py", *legal, *illegal],
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.stdout.splitlines(), done.returncode) == (illegal, 1)


def test_past_the_limit_the_list_is_left_out_and_the_schema_still_works(tmp_path):
    done = run("build", "ud-nl", "-o", tmp_path, "--no-site")
    assert ("left out" in done.stderr, (tmp_path / "tags.tsv").exists()) == (True, False)
    schema = Draft202012Validator(json.loads((tmp_path / "schema.json").read_text(encoding="utf-8")))
    tags = [
        {"UPOS": "NOUN", "Gender": ["Com", "Neut"]},
        {"UPOS": "NOUN", "Gender": ["Fem"]},
        {"UPOS": "VERB", "Gender": ["Com"]},
    ]
    assert list(map(schema.is_valid, tags)) == [True, False, False]


def test_text_from_a_spec_never_becomes_code_or_a_formula(spec, tmp_path):
    value = '=1+1\'); raise SystemExit #"""'
    files = built(spec(f"[P] A = {json.dumps(value)}"), tmp_path / "out")
    scope = {}
    exec(files["validator.py"], scope)
    assert scope["is_valid"](value + "()")
    assert files["tags.tsv"].splitlines()[1].startswith("'=1+1")


def test_build_replaces_and_deletes_only_what_it_wrote(write):
    write("out/notes.txt", "mine")
    built("stts", Path("out"))
    built("nouns", Path("out"))
    assert (Path("out/notes.txt").read_text(), Path("out/mappings/to-ud.tsv").exists()) == ("mine", False)
    write("other/tags.tsv", "mine")
    with pytest.raises(tagsetc.TagsetcError, match="--force"):
        built("nouns", Path("other"))
    assert Path("other/tags.tsv").read_text() == "mine"


def test_folia_reads_the_set_definition():
    from folia.foliaset import SetDefinition
    from folia.main import DeepValidationError

    definition = SetDefinition(str(ROOT / "generated/cgn/exports/folia.foliaset.ttl"))
    assert set(definition.classes()) == set(tagsetc.list_tags("cgn"))
    definition.testsubclass("N(soort,mv,basis)", "getal", "mv")
    definition.testsubclass("N(soort,mv,basis)", "head", "N")
    with pytest.raises(Exception, match="Not a valid class") as refusal:
        definition.testsubclass("N(soort,mv,basis)", "getal", "soort")
    assert refusal.type.__name__ == DeepValidationError.__name__


@pytest.mark.skipif(not shutil.which("frog"), reason="needs Frog, from Debian's frog, frogdata and uctodata")
def test_frog_reads_the_subsets_and_constraints(tmp_path):
    shipped = Path("/usr/share/frog/nld")
    for path in shipped.iterdir():
        own = ROOT / "generated/lassy/exports" / path.name
        (tmp_path / path.name).symlink_to(own if own.exists() else path)
    (tmp_path / "in.txt").write_text("Iedereen ziet hoge huizen .\n")
    command = ["frog", "-c", tmp_path / "frog.cfg", "--skip=lmnpca", "-n", "-t", "in.txt", "-X", "out.xml"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    # With the files that Frog ships, the pronoun's 'onbep' becomes an lwtype.
    assert "lwtype" not in (tmp_path / "out.xml").read_text()
    report = tagsetc.validate("lassy", [tmp_path / "out.xml"])
    assert (report.tokens, report.problems) == (5, [])


@pytest.mark.skipif(not shutil.which("frog"), reason="needs Frog, from Debian's frog, frogdata and uctodata")
def test_the_manuals_recipe_for_frog_tags_words_that_the_sample_lacks(write):
    recipe = re.search(r"--from-command '(frog .*?)'", (ROOT / "docs/tagging.md").read_text(encoding="utf-8"))[1]
    write("text.txt", "De ministers bespraken de begroting.")
    assert run("train", "lassy", EXAMPLE / "sample.conllu", "--from-command", recipe, "-o", "a.model").returncode == 0
    assert run("tag", "a.model", "text.txt", "--from-command", recipe, "-o", "out.conllu").returncode == 0
    assert [row[2] for row in rows_of("out.conllu")][1:3] == ["minister", "bespreken"]


def test_the_inception_tagset_has_the_fields_that_its_importer_reads():
    exported = json.loads((ROOT / "generated/cgn/exports/inception.json").read_text(encoding="utf-8"))
    assert (set(exported), exported["create_tag"], len(exported["tags"])) == (
        {"name", "description", "language", "tags", "create_tag"},
        False,
        320,
    )
    assert {"tag_name": "VZ(fin)", "tag_description": "preposition, final"} in exported["tags"]
