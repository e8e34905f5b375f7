"""`infer`: notations, names, rules and tables."""

import gzip
import random
from itertools import product

import pytest
from conftest import rows_of, run

import tagsetc

CASES = {"n": "Nom", "g": "Gen", "d": "Dat", "a": "Acc"}
NUMBERS = {"s": "Sing", "p": "Plur"}
GENDERS = {"m": "Masc", "f": "Fem", "n": "Neut"}
NOMINAL = list(product(GENDERS, NUMBERS, CASES))


def treebank(tokens):
    """From (word, XPOS, UPOS, FEATS), a sentence each."""
    return "".join(f"1\t{word}\t{word}\t{upos}\t{tag}\t{feats}\t_\t_\t_\t_\n\n" for word, tag, upos, feats in tokens)


def declined(pattern, upos, combinations=NOMINAL):
    return [
        (f"w{g}{n}{c}", pattern.format(g=g, n=n, c=c), upos, f"Case={CASES[c]}|Gender={GENDERS[g]}|Number={NUMBERS[n]}")
        for g, n, c in combinations
    ]


def spelt_out(pattern):
    names = product(["noun", "adj"], ["sg", "pl"], ["nom", "gen", "dat", "acc"], ["masc", "fem", "neut"])
    return [pattern.format(*one) for one in names]


@pytest.mark.parametrize(
    ("pattern", "notation"),
    [
        ("{}:{}:{}:{}", '"head:value:value"'),
        ("{}.{}.{}.{}.", '"head.value.value."'),
        ("{}_{}_{}_{}", '"head_value_value"'),
        ("{}+{}+{}+{}", '"head+value+value"'),
        ("{}({},{},{})", '"head(value,value)"'),
        ("{}[{}; {}; {}]", '"head[value; value]"'),
        ("{}(n={},c={},g={})", '"head(name=value,name=value)"'),
    ],
)
def test_any_separator_is_found(write, spec, pattern, notation):
    tags = spelt_out(pattern)
    draft = tagsetc.infer([write("a.conllu", treebank([("w", tag, "_", "_") for tag in tags] * 3))])
    found = spec(draft.text)
    assert notation in draft.findings[0]
    assert sorted(len(attribute.values) for attribute in found.attributes.values()) == [2, 2, 3, 4]
    assert (sorted(tagsetc.list_tags(found)), "[table" in draft.text) == (sorted(tags), False)


def test_positions_that_differ_by_part_of_speech_share_their_attributes(write, spec):
    tokens = [*declined("N{g}{n}{c}", "NOUN"), *declined("A{c}{n}{g}", "ADJ"), (",", "COMMA", "PUNCT", "_")] * 3
    draft = tagsetc.infer([write("a.conllu", treebank(tokens))])
    found = spec(draft.text)
    assert set(found.attributes) == {"POS", "Gender", "Number", "Case"}
    assert {name: value.gloss for name, value in found.attributes["Case"].values.items()} == CASES
    assert set(found.parse("Nfpd")[1:]) == set(found.parse("Adpf")[1:])
    assert all("*w" in value.doc for value in found.attributes["Case"].values.values())
    assert '[stray] "COMMA"  # 3 tokens' in draft.text


def test_deleting_the_line_of_a_stray_tag_makes_it_illegal(write, spec):
    tokens = [*declined("n-{n}---{g}{c}-", "NOUN"), *declined("a-{n}---{g}{c}-", "ADJ")] * 3
    text = tagsetc.infer([write("a.conllu", treebank([*tokens, ("x", "???", "X", "_")]))]).text
    without = "\n".join(line for line in text.splitlines() if not line.startswith("[stray]"))
    assert ("???" in spec(text), "???" in spec(without, "other"), spec(without, "other").size) == (True, False, 48)


def test_a_general_draft_allows_what_is_missing_by_chance_and_not_a_large_gap(write, spec):
    nouns = [one for one in NOMINAL if one != ("f", "p", "d")]
    pronouns = [one for one in NOMINAL if one[2] in "na"]
    tokens = [
        *declined("N{g}{n}{c}", "NOUN", nouns),
        *declined("A{g}{n}{c}", "ADJ"),
        *declined("P{g}{n}{c}", "PRON", pronouns),
    ]
    path = write("a.conllu", treebank(tokens * 3))
    exact, general = (
        spec(tagsetc.infer([path], general=is_general).text, f"s{is_general}") for is_general in (False, True)
    )
    assert [("Nfpd" in one, "Pmsd" in one) for one in (exact, general)] == [(False, False), (True, False)]


def test_sequences_are_found_and_their_parts_are_the_tags(write, spec):
    stems, endings = ["NNG", "NNP", "VV", "VA", "MAG", "NP"], ["JKS", "JKO", "EC", "EF", "JX"]
    chance = random.Random(0)
    words = ([*chance.choices(stems, k=chance.randint(1, 3)), *chance.choices(endings, k=2)] for _ in range(200))
    tags = [*stems, *endings, *map("+".join, words)]
    found = spec(tagsetc.infer([write("tags.txt", "\n".join(tags))]).text)
    assert (sorted(tagsetc.list_tags(found)), all(tag in found for tag in tags)) == (sorted(stems + endings), True)


def test_a_stated_notation_is_followed(write):
    path = write("tags.txt", "\n".join(spelt_out("{}:{}:{}:{}")))
    assert "48 parts of speech" in run("infer", path, "--notation", "plain").stderr
    assert run("infer", path, "--notation", "head(value").returncode == 2


def test_a_draft_of_ud_tags_extends_ud(write, spec):
    tokens = [*declined("_", "NOUN"), ("w", "_", "PRON", "Case=Acc,Nom|Number[psor]=Sing"), ("oh", "_", "INTJ", "_")]
    text = tagsetc.infer([write("a.conllu", treebank(tokens))]).text
    assert "[extends] ud" in text
    assert set(tagsetc.list_tags(spec(text))) == {f"{upos} {feats}".removesuffix(" _") for *_, upos, feats in tokens}


def test_many_tags_without_structure_compile(write, spec):
    chance = random.Random(0)
    tags = {"".join(chance.choices("ABCDEFGHIJKLMNOP", k=chance.randint(2, 7))) for _ in range(5000)}
    assert spec(tagsetc.infer([write("tags.txt", "\n".join(tags))]).text).size == len(tags)


@pytest.mark.parametrize(
    ("name", "attribute", "glosses"),
    [
        ("Latin-Perseus", "Case", {"b": "Abl", "v": "Voc"}),
        ("Icelandic-PUD", "Case", {"þ": "Dat", "o": "Acc"}),
        ("Lithuanian-ALKSNIS", "Gender", {"vyr": "Masc", "mot": "Fem"}),
        ("Slovak-SNK", "Case", {"2": "Gen", "7": "Ins"}),
    ],
)
def test_a_treebank_gets_the_names_of_its_own_manual(data, write, spec, name, attribute, glosses):
    path = write("a.conllu", gzip.decompress((data / f"treebanks/{name}.conllu.gz").read_bytes()))
    found = spec(tagsetc.infer([path]).text)
    assert {code: found.attributes[attribute].values[code].gloss for code in glosses} == glosses
    assert {row[4] for row in rows_of(path) if row[0].isdigit() and row[4] not in found} <= {"_"}


def test_named_values_are_found_where_most_tags_are_sequences(write, spec):
    simple, chance = spelt_out("{}(n={},c={},g={})"), random.Random(0)
    tags = {*simple, *("+".join(chance.choices(simple, k=2)) for _ in range(300))}
    found = spec(tagsetc.infer([write("tags.txt", "\n".join(tags))]).text)
    assert (list(found.attributes), found.size) == (["POS", "n", "c", "g"], len(simple))


def test_columns_with_dashes_are_attributes(write, spec):
    verbs = [
        ("w", f"v|{person}|{n}|-|-", "VERB", f"Number={NUMBERS[n]}|Person={person}")
        for person, n in product("123", NUMBERS)
    ]
    tokens = [*declined("n|-|{n}|{g}|{c}", "NOUN"), *verbs] * 3
    found = spec(tagsetc.infer([write("a.conllu", treebank(tokens))], general=True).text)
    assert list(found.attributes) == ["POS", "Person", "Number", "Gender", "Case"]
    assert sorted(tagsetc.list_tags(found)) == sorted({token[1] for token in tokens})


@pytest.mark.parametrize("notation", ["positions padded: yes", "positions", "head<value><value>", "plain"])
def test_a_stated_notation_that_fits_few_tags_still_gives_all(write, spec, notation):
    tags = ["Ncms", "Ncfs", "Ncfp", "Va", "Q", "n<sg><m>"]
    draft = tagsetc.infer([write("tags.txt", "\n".join(tags))], tagsetc.ReadOptions(notation=notation))
    assert sorted(tagsetc.list_tags(spec(draft.text))) == sorted(tags)


def test_thousands_of_rare_tags_compile(write, spec):
    chance = random.Random(0)
    tags = {"".join(chance.choices("ABCDEFGHIJKLMNOP", k=chance.randint(2, 7))) for _ in range(4000)}
    path = write("a.conllu", treebank([*(("w", tag, "_", "_") for tag in tags), *[("w", "Z", "_", "_")] * 3]))
    assert spec(tagsetc.infer([path]).text).size == len(tags) + 1


@pytest.mark.parametrize("pattern", ["V{voice}{form}{n}{last}", "V.{voice}v.{form}f.{n}n.{last}x"])
def test_person_and_case_that_take_turns_in_one_place_are_two_attributes(write, spec, pattern):
    forms = [(form, f"Person={person}", person) for form, person in product("ikq", "123")]
    forms += [(form, f"Case={CASES[case]}", case) for form, case in product("ptu", CASES)]
    tokens = [
        ("w", pattern.format(voice=voice, form=form, n=n, last=last), "VERB", f"Number={NUMBERS[n]}|{feature}")
        for voice, n, (form, feature, last) in product("abcd", NUMBERS, forms)
    ]
    notation = "head.value.value" if "." in pattern else "positions"
    found = spec(tagsetc.infer([write("a.conllu", treebank(tokens))], tagsetc.ReadOptions(notation=notation)).text)
    assert {value.gloss or name for name, value in found.attributes["Person"].values.items()} == {"1", "2", "3"}
    assert {value.gloss for value in found.attributes["Case"].values.values()} == set(CASES.values())


def test_a_feature_that_participles_lack_still_names_its_attribute(write, spec):
    tokens = [
        ("w", f"V{form}{n}{code}", "VERB", f"Number={NUMBERS[n]}" + (f"|Person={person}" if form == "k" else ""))
        for form, n, (code, person) in product("klm", NUMBERS, zip("abc", "123", strict=True))
    ]
    found = spec(tagsetc.infer([write("a.conllu", treebank(tokens))], tagsetc.ReadOptions(notation="positions")).text)
    assert [found.attributes["Person"].values[code].gloss for code in "abc"] == ["1", "2", "3"]


def test_a_part_of_speech_does_not_borrow_the_subclasses_of_others(write):
    heads = {"Nc": "NOUN", "Np": "NOUN", "Vm": "VERB", "Vx": "VERB", "Aq": "ADJ", "Ao": "ADJ", "Pd": "PRON"}
    tokens = [token for start, upos in heads.items() for token in declined(start + "{g}{n}{c}", upos)]
    write("a.conllu", treebank([*tokens, ("here", "Rl---", "ADV", "_"), ("now", "Rt---", "ADV", "_")]))
    assert run("infer", "a.conllu", "--general", "-o", "a.tagset").returncode == 0
    assert {tag[:2] for tag in tagsetc.list_tags("a.tagset")} == {*heads, "Rl", "Rt"}


def test_positions_in_capitals_are_found_and_names_in_capitals_stay_whole(write, spec):
    starts = {"Nc": "NOUN", "Np": "PROPN", "Aq": "ADJ", "Ao": "ADJ", "Pd": "PRON", "Pi": "PRON"}
    tokens = [token for start, upos in starts.items() for token in declined(start + "{g}{n}{c}", upos)]
    path = write("a.conllu", treebank([(word, tag.upper(), *universal) for word, tag, *universal in tokens]))
    assert {"Gender", "Number", "Case"} <= set(spec(tagsetc.infer([path]).text).attributes)
    for name in ("penn", "stts"):
        path = write(f"{name}.conllu", treebank([("w", tag, "_", "_") for tag in tagsetc.list_tags(name)] * 3))
        assert "The notation is plain" in tagsetc.infer([path]).findings[0]


def test_tags_without_a_part_of_speech_take_it_from_upos_and_are_still_named(write, spec):
    tokens = [token for upos in ("NOUN", "ADJ") for token in declined("{g}G-{n}N-{c}C", upos)]
    draft = tagsetc.infer([write("a.conllu", treebank(tokens * 3))], tagsetc.ReadOptions(column="UPOS+XPOS"))
    assert set(spec(draft.text).attributes) == {"POS", "Gender", "Number", "Case"}
