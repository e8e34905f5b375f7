"""Sequences, alternatives and ditto tags, in every command."""

import gzip
import json
from pathlib import Path

import pytest
from conftest import ROOT, conllu, rows_of, run

import tagsetc
from tagsetc.emit.validator import validator_source

FUSED = """[P] POS = ADP, PD, NOU-C, VRB.
[P] type = pre, art, pers.
[P] number = sg, pl.
[D] <POS = ADP | PD> => <type>
[D] <POS = NOU-C> => <number>
[notation] "head(name=value,name=value)" bare: yes sequence: "+" either: "|" alternatives: "|"
[after clitics] <POS = VRB> => <type = pers>
"""
PRE, ART, PERS, NOUN = "ADP(type=pre)", "PD(type=art)", "PD(type=pers)", "NOU-C(number=sg)"
ONE_TAG = "[P] POS = prep, det, noun, verb, fused.\n[notation] plain\n"
RULES = """[M] <POS = ADP> => <POS = prep>
[M] <POS = PD> => <POS = det>
[M] <POS = NOU-C> => <POS = noun>
[M] <POS = VRB> => <POS = verb>
"""


def converted(write, source, target, tokens, **options):
    tagsetc.convert(source, target, [write("in.conllu", conllu(tokens))], "out.conllu", force=True, **options)
    return [row[4] for row in rows_of("out.conllu")]


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        (f"{PRE}+{ART}", [2]),
        (f"{PRE}+{ART}|VRB", [2, 1]),
        ("NOU-C(number=sg|pl)", [1, 1]),
        (f"{ART}+NOU-C(number=sg|pl)", [2, 2]),
        (f"VRB+{PERS}+{ART}", [3]),
        (f"VRB+{ART}", []),
        (f"{PRE}+", []),
        (f"|{PRE}", []),
        ("+".join([PRE] * 65), []),
    ],
)
def test_what_a_tag_field_says(spec, text, shape):
    assert [len(parts) for parts in spec(FUSED).judge(text).alternatives] == shape


def test_a_tag_with_the_mark_in_it_is_not_cut(spec):
    tagset = spec('[P] POS = A, B, A-B, "-LRB-", "+".\n[notation] plain sequence: "+" either: "-"')
    validator = {}
    exec(validator_source(tagset), validator)
    expected = {"A-B": [["A-B"]], "B-A": [["B"], ["A"]], "A-B-A": [["A-B"], ["A"]], "A--LRB-": [["A"], ["-LRB-"]]}
    for text, alternatives in (expected | {"+": [["+"]], "A++": [["A", "+"]], "A--": []}).items():
        assert [list(map(tagset.spell, parts)) for parts in tagset.judge(text).alternatives] == alternatives
        assert validator["is_valid"](text) == bool(alternatives)


@pytest.mark.parametrize(
    ("text", "words", "repair"),
    [
        (f"{PRE}+PD(type=atr)", "in part 2, PD(type=atr), 'atr' is not a value", None),
        (f"VRB|{PRE}+pd(type=art)", "in part 2 of alternative 2", f"VRB|{PRE}+{ART}"),
        (f"{PRE} + {ART}", "spaces", f"{PRE}+{ART}"),
        (f"{PRE}++{ART}", "in part 2, it is empty", None),
        (f"VRB+{PRE}", f"part 2, {PRE}, cannot follow VRB: it breaks after clitics", None),
        (f"vrb+{PRE}", "'vrb' is written 'VRB'", None),
        ("vrb|VRB", "in alternative 1", "VRB"),
    ],
)
def test_the_wrong_part_is_named_and_only_parts_are_repaired(spec, text, words, repair):
    diagnosis = tagsetc.diagnose(spec(FUSED), text)
    assert words in diagnosis.message
    assert diagnosis.repair == repair


def test_a_spec_without_sequences_says_how_to_get_them():
    diagnosis = tagsetc.diagnose(tagsetc.load("cgn"), "VZ(init)+LID(bep,stan,rest)")
    assert ('sequence: "+"' in diagnosis.message, diagnosis.repair) == (True, None)


def test_ditto_tags():
    claws = tagsetc.load("claws5")
    assert [text in claws for text in ("PRP21", "NN122", "AV033", "NN1-VVB", "PRP23", "PRP11", "21")] == [True] * 4 + [
        False
    ] * 3
    assert claws.judge("NN121") == tagsetc.Annotation(claws.judge("NN1").alternatives, "21")
    assert "no ditto number" in tagsetc.diagnose(claws, "PRP23").message
    assert tagsetc.diagnose(claws, "prp21").repair == "PRP21"
    assert "word 2 of 3" in tagsetc.explain(claws, "PRP32").text


def test_a_unit_of_ditto_tags_must_be_whole_and_the_tagger_keeps_it_so(write):
    whole = [("out", "PRP21"), ("of", "PRP22"), ("town", "NN1")]
    corpus = write("a.conllu", conllu(whole, [("in", "PRP31"), ("of", "PRP33"), ("out", "PRP21")], [("of", "PRP22")]))
    problems = tagsetc.validate("claws5", [corpus]).problems
    assert [(problem.code, problem.count) for problem in problems] == [("broken-ditto", 1)] * 4
    model = tagsetc.train("claws5", [write("b.conllu", conllu(*[whole] * 5))])
    assert [[token.tag for token in own] for own in model.tag([["out", "of"], ["town", "of"]])] == [
        ["PRP21", "PRP22"],
        ["NN1", "PRP"],
    ]


def test_lemmas_may_have_a_plus_where_tags_have_another_mark(spec, write):
    tagset = spec('[P] POS = PRE, DET.\n[notation] plain sequence: "."\n[lemmas] <POS = DET> => le')
    assert not tagsetc.validate(tagset, [write("a.conllu", conllu([("dou", "PRE.DET", "de+XX")]))]).is_valid
    model = tagsetc.train(
        tagset, [write("b.conllu", conllu(*[[("dou", "PRE.DET", "de+le"), ("le", "DET", "le")]] * 6))]
    )
    assert model.tag([["dou"]])[0][0].lemma == "de+le"


@pytest.mark.parametrize("tag", ["NN1-VVB", "PRP21"])
def test_a_rule_cannot_name_alternatives_or_a_ditto_tag(write, tag):
    mapping = write("m.mapping", f'[mapping] claws5 => ud\n[M] <> => <UPOS = X>\n[M] <tag = "{tag}"> => <UPOS = NOUN>')
    assert [found.code for found in tagsetc.check_mapping(mapping).diagnostics] == ["misplaced"]


def test_another_mark_is_a_respelling(write):
    revision = tagsetc.compare(
        write("a.tagset", FUSED), write("b.tagset", FUSED.replace('"+"', '"&"')), {f"{PRE}+{ART}": 2}
    )
    assert [(change.new, change.n_tokens) for change in revision.respelt] == [(f"{PRE}&{ART}", 2)]
    assert "DECIDE" not in tagsetc.migration(revision, "m.mapping")


def test_a_closed_class_of_lemmas_holds_of_parts(spec, write):
    tagset = spec(FUSED + "[lemmas] <type = art> => de, het\n[words] <POS = ADP> => te")
    tokens = [("ten", f"{PRE}+{ART}", "te+het"), ("ter", f"{PRE}+{ART}", "te+die"), ("ten", f"{PRE}+{ART}", "ten")]
    [problem] = tagsetc.validate(tagset, [write("a.conllu", conllu(tokens))]).problems
    assert (problem.code, [place.word for place in problem.locations]) == ("closed-class", ["ter"])


def test_a_mapping_converts_part_by_part(write):
    write("fused.tagset", FUSED)
    write("parts.tagset", ONE_TAG.replace("plain", 'plain sequence: "_" either: "/"'))
    rules = RULES + "[M] <POS = PD, lemma = ik> => <POS = noun>"
    mapping = write("m.mapping", f'[mapping] "fused.tagset" => "parts.tagset"\n{rules}')
    tokens = [
        ("ten", f"{PRE}+{ART}|VRB", "_"),
        ("hebbic", f"VRB+{PERS}", "hebben+ik"),
        ("x", "NOU-C(number=sg|pl)", "_"),
    ]
    assert converted(write, "fused.tagset", "parts.tagset", tokens, mappings=[mapping]) == [
        "prep_det/verb",
        "verb_noun",
        "noun",
    ]


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("[part] first", ["prep", "det", "verb"]),
        ("[part] last", ["det", "noun", "det"]),
        ("[part] <POS = VRB>, <POS = NOU-C>, first", ["prep", "noun", "verb"]),
        (f'[part] last\n[M] <tag = "{PRE}+{ART}"> => <tag = fused>', ["fused", "noun", "det"]),
    ],
)
def test_a_mapping_says_which_part_counts(write, statements, expected):
    write("fused.tagset", FUSED)
    write("one.tagset", ONE_TAG)
    head = f'[mapping] "fused.tagset" => "one.tagset"\n{RULES}'
    tokens = [("ten", f"{PRE}+{ART}"), ("tleven", f"{ART}+{NOUN}"), ("ist", f"VRB+{PERS}")]
    assert (
        converted(write, "fused.tagset", "one.tagset", tokens, mappings=[write("m.mapping", head + statements)])
        == expected
    )
    with pytest.raises(tagsetc.InputError, match=r"\[part\] first"):
        converted(write, "fused.tagset", "one.tagset", tokens, mappings=[write("m.mapping", head)])


def test_tdn_and_cgn_agree_on_fused_prepositions(write):
    ten = "ADP(type=pre)+PD(type=d-p,subtype=art,position=prenom)"
    assert converted(write, "cgn", "tdn", [("ten", "VZ(versm)"), ("op", "VZ(init)")]) == [ten, "ADP(type=pre)"]
    tokens = [
        ("ten", ten),
        ("dandre", "PD(type=d-p,subtype=art,position=prenom)+NOU-C(number=pl)"),
        ("als", "CONJ(type=sub)|INT"),
    ]
    assert converted(write, "tdn", "cgn", tokens) == ["VZ(versm)", "N(soort,mv,basis)", "VG(onder)"]
    table = tagsetc.MappingTable(tagsetc.find_route("cgn", "tdn")).records()
    assert [row["targets"] for row in table if row["tag"] == "VZ(versm)"] == [[ten]]


def test_a_set_of_values_survives_a_conversion_that_can_hold_it(write):
    tokens = [("dom", "subst:sg:nom.acc:m3")]
    assert (
        converted(write, "nkjp-morfeusz", "nkjp", tokens) == converted(write, "nkjp", "nkjp", tokens) == [tokens[0][1]]
    )


def test_the_tagger_gives_sequences_and_lemmatises_their_parts(spec, write):
    nouns = ["huis", "leven", "land", "water", "recht", "schip", "boek", "hof", "volk", "woord"]
    sentences = [[("in", PRE, "in"), ("het", ART, "het"), (noun, NOUN, noun)] for noun in [*nouns, "klooster"]]
    sentences += [[("in", PRE, "in"), (f"t{noun}", f"{ART}+{NOUN}", f"het+{noun}")] for noun in nouns]
    sentences += [[("ten", f"{PRE}+{ART}", "te+het"), ("als", f"{PRE}|VRB", "als")]] * 4
    tagsetc.train(spec(FUSED), [write("a.conllu", conllu(*sentences))]).save("m.model")
    tagged = tagsetc.load_model("m.model").tag([["ten", "als"], ["in", "tklooster"], ["in", "tgoud"]])
    assert [(token.tag, token.lemma) for token in (*tagged[0], tagged[1][1], tagged[2][1])] == [
        (f"{PRE}+{ART}", "te+het"),
        (f"{PRE}|VRB", "als"),
        (f"{ART}+{NOUN}", "het+klooster"),
        (f"{ART}+{NOUN}", "het+goud"),
    ]


def test_evaluate_scores_whole_tags_and_parts(spec, write):
    gold = [f"{PRE}+{ART}", f"VRB+{PERS}+{ART}", NOUN, "NOU-C(number=sg|pl)"]
    guess = [f"{PRE}+{ART}", f"VRB+{PERS}", f"{ART}+{NOUN}", NOUN]
    files = [write(f"{n}.conllu", conllu([("w", tag) for tag in tags])) for n, tags in enumerate([gold, guess])]
    result = tagsetc.evaluate(*files, spec=spec(FUSED))
    assert result.tags == {"all": (1, 4), "simple": (0, 1), "composite": (1, 3), "sharing an alternative": (2, 4)}
    assert result.parts == {"recall": (6, 7), "precision": (6, 7)}
    assert (result.attributes["number"], result.attributes["type"]) == ((0, 2), (1, 2))


def test_diff_counts_parts_and_notices_a_new_order(write):
    old, new = (
        write("old.tagset", FUSED),
        write("new.tagset", FUSED.replace("sg, pl", "pl") + "[before] <POS = PD> => <POS = VRB>"),
    )
    revision = tagsetc.compare(old, new, {f"{ART}+{NOUN}": 3, f"{PRE}+{ART}": 2, f"VRB+{PERS}": 5})
    assert [(one.old, one.n_tokens) for one in revision.removed + revision.composites] == [
        (NOUN, 3),
        (f"{PRE}+{ART}", 2),
    ]
    assert "a new rule: [before] <POS = PD> ⇒ <POS = VRB>" in revision.text()
    assert f'<tag = "{PRE}+{ART}"> ⇒ <tag = DECIDE' in tagsetc.migration(revision, "m.mapping")


def test_features_are_written_for_every_part(write):
    write("fused.tagset", FUSED)
    corpus = write("a.conllu", conllu([("ten", f"{PRE}+{ART}")]))
    tagsetc.convert("fused.tagset", "fused.tagset", [corpus], "a.tsv", features=True)
    row = dict(zip(*(line.split("\t") for line in Path("a.tsv").read_text().splitlines()[:2]), strict=True))
    assert (row["tag_head"], row["tag_type"]) == ("ADP+PD", "pre+art")


def test_a_short_spec_validates_korean(data, tmp_path):
    spec, corpus = ROOT / "tests" / "korean.tagset", tmp_path / "korean.conllu"
    corpus.write_bytes(gzip.decompress((data / "treebanks" / "Korean-GSD.conllu.gz").read_bytes()))
    report = json.loads(run("validate", spec, corpus, "--report", "json").stdout)
    assert (report["valid"], report["tokens"]) == (True, 23_635)
    assert len(spec.read_text(encoding="utf-8").splitlines()) < 60
