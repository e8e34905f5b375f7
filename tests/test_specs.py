"""The bundled specs against their papers and reference lists."""

from collections import Counter
from itertools import product

import pytest
from conftest import ROOT, reference, rows_of

import tagsetc

NOUNS = (ROOT / "specs" / "nouns.tagset").read_text(encoding="utf-8")
# Van Eynde (2004), chapter 4.
CORE = {"N": 18, "ADJ": 30, "WW": 21, "TW": 11, "VNW": 188, "LID": 9, "VZ": 3, "VG": 2, "BW": 1, "TSW": 1, "LET": 1}
SIZES = {"cgn-313": 313, "cgn": 320, "lassy": 323, "mte-sl": 1900, "pdt": 4302, "stts": 54, "penn": 48, "penn-ewt": 51}
SIZES |= {"wotan": 208, "nkjp": 4185, "nkjp-morfeusz": 1785}


def test_the_noun_example_has_the_papers_counts(spec):
    # Van Eynde, Zavrel and Daelemans (2000), sections 3.3 and 3.4.3.
    specific = NOUNS.replace("gender (neuter, non-neuter)", "neuter, non-neuter")
    without_implications = specific[: specific.index("## No diminutive")]
    assert [spec(text).size for text in (without_implications, specific, NOUNS)] == [20, 16, 18]


def test_cgn_has_the_manuals_count_for_each_part_of_speech():
    cgn = tagsetc.load("cgn-313")
    assert Counter(cgn.part_of_speech(tag) for tag in cgn.tags() if "DIAL" not in dict(tag)) == CORE
    assert tagsetc.count_tags(cgn, "DIAL = dial") == 28


@pytest.mark.parametrize(("name", "size"), SIZES.items())
def test_sizes(name, size):
    assert tagsetc.count_tags(name) == size


@pytest.mark.parametrize("name", tagsetc.bundled_specs())
def test_a_bundled_spec_has_no_warning(name):
    assert tagsetc.check(name).diagnostics == []


@pytest.mark.parametrize(
    "path", sorted([*ROOT.glob("specs/**/*.tagset"), *ROOT.glob("specs/*.mapping")]), ids=lambda path: path.name
)
def test_a_bundled_file_is_tidy(path):
    text = path.read_text(encoding="utf-8")
    assert tagsetc.format_text(text) == text
    assert max(map(len, text.splitlines())) <= 120


@pytest.mark.parametrize(("name", "most"), [("mte-sl", 300), ("pdt", 800)])
def test_the_positional_specs_are_short(name, most):
    assert len(tagsetc.load(name).sources[0].lines) <= most


def test_everything_in_cgn_is_documented():
    for attribute in tagsetc.load("lassy").attributes.values():
        assert all(item.gloss and item.doc for item in (attribute, *attribute.values.values())), attribute.name


def test_cgn_is_the_manuals_list(data):
    rows = reference(data / "tagsets/cgn/tags.tsv")
    lines = {f"{tag}\t{features}" for tag, _, _, features in rows}
    added = {f"SPEC({kind})\tTOKENTYPE=speciaal|SPECTYPE={kind}" for kind in ("afk", "symb", "enof")}
    assert set(tagsetc.list_tags("cgn", features=True)) == lines
    assert set(tagsetc.list_tags("cgn-313", features=True)) == {line for line in lines if not line.startswith("SPEC")}
    assert set(tagsetc.list_tags("lassy", features=True)) == lines | added
    assert dict(zip(tagsetc.list_tags("cgn"), tagsetc.list_tags("cgn", notation="id"), strict=True)) == {
        r[0]: r[1] for r in rows
    }


@pytest.mark.parametrize("name", ["mte-sl", "pdt", "stts", "penn", "wotan"])
def test_a_spec_is_its_reference_list(data, name):
    rows, has_features = reference(data / f"tagsets/{name}/tags.tsv"), name in ("mte-sl", "pdt")
    assert set(tagsetc.list_tags(name, features=has_features)) == {"\t".join(row[: 1 + has_features]) for row in rows}


def test_slovene_codes(data):
    pairs = zip(tagsetc.list_tags("mte-sl"), tagsetc.list_tags("mte-sl", notation="sl"), strict=True)
    assert dict(pairs) == {row[0]: row[2] for row in reference(data / "tagsets/mte-sl/tags.tsv")}


def test_polish_tags(data):
    values = {name: own.split() for name, own in reference(data / "tagsets/nkjp/attributes.tsv")}
    cells = (
        [[head], *(values[name.strip("[]")] + [""] * name.startswith("[") for name in names.split())]
        for head, names in reference(data / "tagsets/nkjp/classes.tsv")
    )
    assert set(tagsetc.list_tags("nkjp")) == {":".join(filter(None, tag)) for own in cells for tag in product(*own)}
    dotted, morfeusz = (
        [row[0] for row in reference(data / "tagsets/nkjp/morfeusz_dotted.tsv")],
        tagsetc.load("nkjp-morfeusz"),
    )
    expanded = {":".join(tag) for text in dotted for tag in product(*(part.split(".") for part in text.split(":")))}
    assert set(tagsetc.list_tags(morfeusz)) == expanded
    assert all(text in morfeusz for text in dotted)


def test_universal_dependencies(data):
    ud, dutch = tagsetc.load("ud"), tagsetc.load("ud-nl")
    features = {name: own.split() for name, own in reference(data / "tagsets/ud/features.tsv")}
    parts = [row[0] for row in reference(data / "tagsets/ud/upos.tsv")]
    assert ud.size == len(parts) * 2 ** sum(map(len, features.values()))
    triples = [
        (part, name, value)
        for part in parts
        for name, values in {**features, "ExtPos": parts}.items()
        for value in values
    ]
    assert {triple for triple in triples if "{} {}={}".format(*triple) in dutch} == set(
        map(tuple, reference(data / "tagsets/ud-nl/permitted.tsv"))
    )


@pytest.mark.parametrize(
    ("folder", "name", "n_outside"),
    [
        ("mte-sl", "mte-sl", 0), ("pdt", "pdt", 58), ("nkjp", "nkjp-morfeusz", 3), ("nkjp", "nkjp", 1022), ("stts",
        "stts", 0),
        ("penn", "penn", 141), ("penn", "penn-ewt", 0), ("wotan", "wotan", 403),
    ],
)  # fmt: skip
def test_a_corpus_fits_its_spec(data, folder, name, n_outside):
    report = tagsetc.validate(name, [path := data / f"tagsets/{folder}/corpus.conllu"])
    assert (report.tokens, sum(problem.count for problem in report.problems)) == (len(rows_of(path)), n_outside)


def test_the_dutch_corpora_are_legal(data):
    treebanks = sorted(data.glob("dutch/*.conllu"))
    assert tagsetc.validate("lassy", [*treebanks, data / "dutch/eindhoven-cgn.tsv"]).problems == []
    report = tagsetc.validate("ud-nl", treebanks)
    assert (report.problems, {choice.column for choice in report.choices}) == ([], {"UPOS+FEATS"})
