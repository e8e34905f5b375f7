"""Mappings: what the compiler proves, what they give, and `convert`."""

import math
from pathlib import Path

import pytest
from conftest import ROOT, conllu, rows_of, run
from samples import SAMPLES, WORDS, sample

import tagsetc
from tagsetc.corpus.sentences import read_sentences

SOURCE = "[P] POS = n, v\n[P] NUM = sg, pl\n[P] GEN = m, f\n[D] <> ⇒ <NUM>\n[D] <POS = n> ⇒ <GEN>"
TARGET = (
    "[P] CAT = N, V, AUX\n[P] N = any (one, many)\n[P] CASE = free (nom, acc)\n[D] <CAT = N> ⇒ <N, CASE>\n"
    "[I] <N = many> ⇒ <CASE ≠ acc>"
)
RULES = (
    '[M1] <POS = n> ⇒ <CAT = N>\n[M2] <POS = v> ⇒ <CAT = V>\n[M3] <POS = v, lemma = "be"> ⇒ <CAT = AUX | V>\n'
    "[M4] <POS = n, NUM = pl> ⇒ <N = many>\n"
)


@pytest.fixture
def mapping(write):
    write("a.tagset", SOURCE), write("b.tagset", TARGET)
    return lambda rules: write("m.mapping", '[mapping] "a.tagset" ⇒ "b.tagset"\n' + rules)


def candidates(route, tag, word="", lemma=""):
    return [route.target.spell(found) for found in route.candidates(route.source.parse(tag), word, lemma)]


def test_candidates_come_with_the_default_first_and_underspecified_before_a_guess(mapping):
    route = tagsetc.find_route("a.tagset", "b.tagset", [mapping(RULES)])
    assert candidates(route, "n(pl,m)") == ["N(many,free)", "N(many,nom)"]
    assert (candidates(route, "n(sg,f)")[0], len(candidates(route, "n(sg,f)"))) == ("N(any,free)", 8)
    assert [
        candidates(route, "v(sg)", "is", "BE"),
        candidates(route, "v(sg)", "be"),
        candidates(route, "v(sg)", "goes"),
    ] == [["AUX()", "V()"]] * 2 + [["V()"]]


def test_the_reverse_is_derived_as_sets(mapping):
    route = tagsetc.find_route("b.tagset", "a.tagset", [mapping(RULES)])
    assert [candidates(route, "AUX()"), candidates(route, "N(one,nom)")] == [["v(sg)", "v(pl)"], ["n(sg,m)", "n(sg,f)"]]


@pytest.mark.parametrize(
    ("rules", "code", "words"),
    [
        (RULES.replace("[M2] <POS = v>", "[M2] <POS = v, NUM = sg>"), "conflict", "M2 and M3"),
        ("[M1] <POS = n> ⇒ <CAT = N>", "uncovered", "v(sg) and v(pl)"),
        (RULES + "[M5] <GEN = f> ⇒ <N = one>", "conflict", "M4 and M5 disagree on N for n(pl,f)"),
        (RULES + "[M5] <GEN = f> ⇒ <CASE = acc>", "illegal-target", "n(pl,f) would become"),
        (RULES + "[M5] <POS = v> ⇒ <CASE = nom>", "illegal-target", "has no CASE"),
        (RULES + "[M5] <POS = v, GEN = f> ⇒ <CAT = V>", "dead-rule", "can never apply"),
        (RULES + "[M5] <> ⇒ <CAT = V>", "dead-rule", "never decides"),
        (RULES + "[M5] <NUM = pll> ⇒ <N = many>", "unknown-value", "did you mean 'pl'"),
    ],
)
def test_what_the_compiler_finds(mapping, rules, code, words):
    found = tagsetc.check_mapping(mapping(rules)).diagnostics
    assert any(one.code == code and words in one.render() for one in found), [one.render() for one in found]


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("specs/*.mapping")))
def test_a_bundled_mapping_is_proved_and_agrees_with_trying_tags(name):
    found = tagsetc.check_mapping(name)
    assert found.diagnostics == []
    source, target = found.mapping.source, found.mapping.target
    for _, tag in zip(range(330), source.inventory, strict=False):
        assert target.spell(found.mapping.targets(tag)[0]) in target


def test_slovene_reaches_cgn_through_ud():
    route = tagsetc.find_route("mte-sl", "cgn")
    assert str(route) == "mte-sl → ud → ud-nl → lassy → cgn"
    assert [candidates(route, tag)[0] for tag in ("Ncfdl", "Ncnsn", "Cs")] == [
        "N(soort,mv,basis)",
        "N(soort,ev,basis,onz,stan)",
        "VG(onder)",
    ]


def test_losses(mapping):
    route = tagsetc.find_route(
        "a.tagset",
        "b.tagset",
        [
            mapping(
                RULES.replace(
                    "[M4]",
                    "[M5] <NUM = sg, GEN = m> ⇒ <N = one, CASE = acc>\n"
                    "[M6] <NUM = sg, GEN = f> ⇒ <N = one, CASE = nom>\n[M4]",
                )
            )
        ],
    )
    table = tagsetc.MappingTable(route, {route.source.parse("n(sg,m)"): 3, route.source.parse("v(sg)"): 1})
    assert (list(map(route.source.spell, table.survivors)), set(table.lost)) == (["n(sg,m)", "n(sg,f)"], {"NUM", "GEN"})
    assert "2 tags, 75.0% of the tokens" in table.loss_report()
    assert "v(sg)\tlemma = be\tAUX()\tV()\tM3" in table.as_tsv()


SENTENCE = [
    ("Ze", "VNW|pers|pron|stan|red|3|mv", "ze"),
    ("zijn", "WW|pv|tgw|mv", "zijn"),
    ("stoelen", "N|soort|mv|basis", "stoel"),
]


def test_into_ud_upos_and_feats_are_filled_and_xpos_stays(write):
    done = tagsetc.convert(
        "lassy", "ud-nl", [write("a.conllu", conllu(SENTENCE))], "b.conllu", mark=True, ambiguous="list.tsv"
    )
    assert [row[3:6] + row[9:] for row in rows_of("b.conllu")] == [
        ["PRON", SENTENCE[0][1], "Person=3|PronType=Prs", "_"],
        ["AUX", SENTENCE[1][1], "Number=Plur|Tense=Pres|VerbForm=Fin", rows_of("b.conllu")[1][9]],
        ["NOUN", SENTENCE[2][1], "Number=Plur", "_"],
    ]
    assert (
        done.n_ambiguous,
        "VERB" in rows_of("b.conllu")[1][9],
        "a.conllu\t2\tzijn" in Path("list.tsv").read_text(),
    ) == (1, True, True)
    tagsetc.convert("ud-nl", "lassy", ["b.conllu"], "c.conllu")
    assert [row[4] for row in rows_of("c.conllu")] == [
        "VNW|pers|pron|stan|red|3|ev|fem",
        SENTENCE[1][1],
        SENTENCE[2][1],
    ]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("output", ["", "out.conllu", "out.tsv", "out.csv", "out.vrt"])
def test_any_format_converts_to_itself_and_to_others(write, name, output):
    tagsetc.convert("cgn", "wotan", [write(name, sample(name))], output := output or "out/" + name)
    text = read_sentences([output], wotan := tagsetc.load("wotan"))
    assert (text.words.tolist(), text.bounds.tolist()) == (WORDS, [0, 3, 5])
    assert [wotan.spell(wotan.parse(text.tags[row])) for row in (0, 2, 4)] == [
        "N|soort|ev|neut",
        "N|soort|mv|neut",
        "Punc|punt",
    ]


def test_an_illegal_tag_stops_the_conversion_unless_it_is_skipped(write):
    path = write("a.conllu", conllu([*SENTENCE, ("x", "N|soort")]))
    done = run("convert", "lassy", "ud-nl", path, "-o", "b.conllu")
    assert (done.returncode, "a.conllu:4" in done.stderr, Path("b.conllu").exists()) == (1, True, False)
    assert (
        tagsetc.convert("lassy", "ud-nl", [path], "b.conllu", skip_illegal=True).n_skipped,
        rows_of("b.conllu")[3][3],
    ) == (1, "_")


def test_dutch_is_restored_and_cross_checked(data, write):
    gold = rows_of(path := data / "dutch/test.conllu")
    tagsetc.convert(
        "lassy", "ud-nl", [write("blank.conllu", conllu([(row[1], row[4], row[2]) for row in gold]))], "out.conllu"
    )
    pairs = list(zip(gold, rows_of("out.conllu"), strict=True))
    assert sum(one[3] == other[3] for one, other in pairs) / len(gold) >= 0.985
    features = [
        ("|".join(part for part in one[5].split("|") if not part.startswith("ExtPos")) or "_") == other[5]
        for one, other in pairs
    ]
    assert sum(features) / len(gold) >= 0.995
    assert sum(problem.count for problem in tagsetc.validate("lassy", [path], against="ud-nl").problems) < 0.003 * len(
        gold
    )


def test_a_noun_with_a_verbs_tag_is_found(write):
    row = "1\tfietsen\tfiets\tNOUN\t{}\tExtPos=ADV|Number=Plur\t_\t_\t_\t_\n\n"
    path = write("a.conllu", row.format("N|soort|mv|basis") + row.format("WW|pv|tgw|mv"))
    assert [(p.code, p.locations[0].line) for p in tagsetc.validate("lassy", [path], against="ud-nl").problems] == [
        ("mismatch", 3)
    ]


def test_a_learned_mapping_has_the_figures_of_a_hand_calculation(mapping, write):
    # Three source tags with the shares 1/2, 1/4, 1/4 decide between two equally frequent targets.
    path = write("both.tsv", "a\tn(sg,m)\tN(one,nom)\nb\tv(sg)\tV()\nc\tn(sg,m)\tN(one,nom)\na\tv(pl)\tV()\n" * 10)
    learned = tagsetc.learn_mapping("a.tagset", "b.tagset", [path])
    assert all(map(math.isclose, learned.by_tag, (1, 1 / 1.5, 1)))
    assert math.isclose(learned.by_word.information_gain, 0.5)
    route = tagsetc.find_route("a.tagset", "b.tagset", [write("draft.mapping", learned.draft("draft.mapping"))])
    assert [candidates(route, "v(pl)"), candidates(route, "n(sg,m)")] == [["V()"], ["N(one,nom)"]]
