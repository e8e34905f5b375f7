"""`mapping learn`, and guesses in `convert`."""

import random
from itertools import product

import pytest
from conftest import rows_of, run
from test_drafts import CASES, GENDERS, NOMINAL, NUMBERS, declined, treebank

import tagsetc

SOURCE = """
[P] POS = N, A, V, I
[P] G = m, f, n
[P] NUM = s, p
[P] C = n, g, d, a, v
[D] <POS = N | A> ⇒ <G, NUM, C>
[notation] positions
"""
VERB = ("go", "V", "VERB", "_")


@pytest.fixture
def learn(write):
    def learn(tokens, source=SOURCE, target="ud"):
        learned = tagsetc.learn_mapping(write("s.tagset", source), target, [write("a.conllu", treebank(tokens))])
        write("m.mapping", text := learned.draft("m.mapping"))
        assert tagsetc.check_mapping("m.mapping").diagnostics == []
        return text

    return learn


@pytest.fixture
def converted(write):
    def converted(*tokens, target="ud"):
        path = write("b.conllu", treebank((word, tag, "_", "_") for word, tag in tokens))
        done = tagsetc.convert("s.tagset", target, [path], "c.conllu", mappings=["m.mapping"], force=True)
        return [f"{row[3]} {row[5]}" for row in rows_of("c.conllu")], done.n_guessed

    return converted


@pytest.mark.parametrize("seed", range(3))
def test_tags_that_the_sample_lacks_get_their_features(learn, converted, seed):
    tokens = [*declined("N{g}{n}{c}", "NOUN"), *declined("A{g}{n}{c}", "ADJ")]
    text = learn([*random.Random(seed).sample(tokens, 24), VERB])
    assert converted(*(token[:2] for token in tokens)) == ([" ".join(token[2:]) for token in tokens], 0)
    assert text.count("\n[M]") == 3 + len(CASES) + len(GENDERS) + len(NUMBERS)


def test_a_rule_shows_its_support(learn):
    text = learn([*declined("N{g}{n}{c}", "NOUN") * 4, ("w", "Nmsg", "NOUN", "Case=Nom|Gender=Masc|Number=Sing")])
    assert "[M] <C = g> ⇒ <Case = Gen>  # 24 of 25 tokens" in text
    assert "[M] <C = d> ⇒ <Case = Dat>  # 24 tokens" in text


def test_a_value_that_the_sample_lacks_gives_no_feature(learn, converted):
    learn([*declined("N{g}{n}{c}", "NOUN"), VERB])
    assert converted(("w", "Nmsv")) == (["NOUN Gender=Masc|Number=Sing"], 0)


def test_a_class_that_the_sample_lacks_is_guessed_by_its_words_and_counted(learn, converted):
    text = learn([*declined("N{g}{n}{c}", "NOUN"), VERB, ("go", "I", "_", "_")])
    assert "[guess] <POS = I> ⇒ <UPOS = VERB>" in text
    assert converted(("oh", "I"), ("go", "V"), ("ah", "I")) == (["VERB _"] * 3, 2)
    assert (
        "2 tokens got a tag that rests on a [guess]"
        in run("convert", "s.tagset", "ud", "b.conllu", "--mapping", "m.mapping").stderr
    )


def test_a_value_is_guessed_by_its_name_only_if_the_others_have_their_names(learn, converted):
    source = '[P] POS = N\n[P] C = nom, gen, dat, abl\n[D] <> ⇒ <C>\n[notation] "head:value:value"'
    learn([("w", f"N:{name.lower()}", "NOUN", f"Case={name}") for name in ("Nom", "Gen", "Dat")] * 4, source)
    assert converted(("w", "N:abl")) == (["NOUN Case=Abl"], 1)
    learn(
        [("w", f"N:{a}", "NOUN", f"Case={b}") for a, b in (("nom", "Abs"), ("gen", "Erg"), ("dat", "All"))] * 4, source
    )
    assert converted(("w", "N:abl")) == (["NOUN _"], 0)


def test_a_code_that_the_sample_lacks_is_guessed_from_those_spelt_like_it(learn, converted):
    verbs, tenses = ["VB", "BE", "HV", "DO"], {"P": "Pres", "D": "Past"}
    source = f"[P] POS = {', '.join(verb + tense for verb, tense in product(verbs, tenses))}, NN\n[notation] plain"
    tokens = [("w", verb + code, "VERB", f"Tense={tenses[code]}") for verb, code in product(verbs[:3], tenses)]
    learn([*tokens, ("w", "NN", "NOUN", "_")] * 3, source)
    assert converted(("w", "DOP"), ("w", "DOD")) == (["VERB Tense=Pres", "VERB Tense=Past"], 2)


def test_a_rule_is_a_guess_for_a_tense_that_the_sample_lacks(learn, converted):
    source = "[P] POS = V\n[P] Type = f, i\n[P] Tense = p, u\n[D] <> ⇒ <Type, Tense>\n[notation] positions"
    learn([("w", "Vfp", "VERB", "Tense=Pres"), ("w", "Vip", "VERB", "_")] * 6 + [("w", "Vfu", "_", "_")], source)
    assert converted(("w", "Vfp"))[1] == 0
    assert converted(("w", "Vfu"))[1] == 1


def test_a_table_with_both_tags_needs_no_options(write):
    rows = [f"{word}\t{tag}\t{upos} {feats}\n" for word, tag, upos, feats in declined("N{g}{n}{c}", "NOUN")]
    corpus = write("a.tsv", "word\ttag\tuniversal\n" + "".join(rows) + "oh\t\t\n")
    draft = tagsetc.infer([corpus])
    assert {"Case", "Gender", "Number"} < set(tagsetc.load(write("s.tagset", draft.text)).attributes)
    assert "Passed over 1 token without a tag." in draft.findings
    write("m.mapping", text := tagsetc.learn_mapping("s.tagset", "ud", [corpus]).draft("m.mapping"))
    assert "<Case = d> ⇒ <Case = Dat>" in text
    said = run("convert", "s.tagset", "ud", corpus, "--mapping", "m.mapping", "-o", "b.tsv").stderr
    assert "replace those in the field tag; --to-column" in said


def test_exceptions_by_tag_and_by_lemma(learn, converted):
    adjectives = [
        (*token[:3], token[3].replace(f"Gender={GENDERS[token[1][1]]}|Number=Plur", "Number=Plur"))
        for token in declined("A{g}{n}{c}", "ADJ")
    ]
    learn([*declined("N{g}{n}{c}", "NOUN"), *adjectives, *[VERB] * 12, *[("be", "V", "AUX", "_")] * 8])
    assert converted(("w", "Afpv"), ("w", "Nfpv"), ("be", "V"), ("run", "V"))[0] == [
        "ADJ Number=Plur",
        "NOUN Gender=Fem|Number=Plur",
        "AUX _",
        "VERB _",
    ]


def test_a_feature_that_the_target_lacks_is_dropped_and_its_tokens_count(learn, converted):
    text = learn([(*token[:3], f"{token[3]}|Style=Arch") for token in declined("N{g}{n}{c}", "NOUN")])
    assert "Style (24)" in text
    assert converted(("w", "Nfsd"))[0] == ["NOUN Case=Dat|Gender=Fem|Number=Sing"]


def test_a_finer_value_goes_with_the_one_above_it(learn, converted):
    source = "[P] POS = N\n[P] G = common (masc, fem), neuter\n[D] <> ⇒ <G>"
    text = learn([("w", "N(common)", "NOUN", "Gender=Com"), ("w", "N(neuter)", "NOUN", "Gender=Neut")] * 5, source)
    assert "[M] <G = common> ⇒ <Gender = Com>" in text


def test_the_part_that_counts_is_learned(learn, converted):
    source = '[P] POS = pre, noun, verb, end\n[notation] plain sequence: "+"'
    shapes = ["{}", "pre+{}", "{}+end", "pre+{}+end"]
    learn(
        [("w", shape.format(stem), stem.upper(), "_") for shape, stem in product(shapes, ["noun", "verb"])] * 5, source
    )
    assert converted(("w", "pre+pre+verb+end+end"), ("w", "pre+noun+end"))[0] == ["VERB _", "NOUN _"]


@pytest.mark.parametrize("seed", range(8))
def test_a_draft_for_a_target_with_rules_of_its_own_always_compiles(write, seed):
    """The source's features are translated one by one, which the target's table forbids for a random half."""
    chance = random.Random(seed)
    legal = chance.sample(NOMINAL, 12)
    rows = "\n".join(" ".join(one) for one in legal)
    write("t.tagset", f"{SOURCE.replace(', v', '')}\n[table] <POS = N>\nG NUM C\n{rows}")
    tags = [*(f"N{''.join(one)}" for one in legal[:8]), *(f"A{''.join(one)}" for one in chance.sample(NOMINAL, 8)), "V"]
    path = write("a.tsv", "word\told\tnew\n" + "".join(f"w\t{tag}\t{tag}\n" for tag in tags))
    options = tagsetc.ReadOptions(column="old")
    learned = tagsetc.learn_mapping(write("s.tagset", SOURCE), "t.tagset", [path], options=options, target_column="new")
    route = tagsetc.find_route("s.tagset", "t.tagset", [write("m.mapping", text := learned.draft("m.mapping"))])
    assert all(route.candidates(tag) for tag in route.source.tags())
    assert "<tag =" not in text
    assert [route.target.spell(route.candidates(route.source.parse(tag))[0]) for tag in tags] == tags


def test_from_an_open_tagset_to_a_closed_one_the_draft_compiles(data, write):
    path = data / "tagsets/penn/corpus.conllu"
    route = tagsetc.find_route(
        "ud", "penn", [write("m.mapping", tagsetc.learn_mapping("ud", "penn", [path]).draft("m.mapping"))]
    )
    tags = ["NOUN Number=Plur", "ADJ Degree=Sup", "ADJ Degree=Sup|Typo=Yes|Voice=Mid"]
    assert [route.target.spell(route.candidates(route.source.parse(tag))[0]) for tag in tags] == ["NNS", "JJS", "JJS"]


def test_what_one_word_shows_is_not_claimed_of_others(learn, converted):
    nouns = [*declined("N{g}{n}{c}", "NOUN"), *declined("A{g}{n}{c}", "ADJ")]
    odd = [
        ("this", *token[1:3], f"{token[3]}|PronType=Dem") for token in declined("A{g}{n}{c}", "ADJ", [("f", "p", "d")])
    ]
    text = learn([*(token for token in nouns if token[1] != "Afpd"), *odd * 3, *[("big", "Afpd", "_", "_")] * 9, VERB])
    [tag], n_guessed = converted(("big", "Afpd"))
    assert "PronType = Dem" in text
    assert "PronType" not in tag or n_guessed == 1


def test_a_feature_that_many_tokens_lack_is_a_guess(learn):
    text = learn(
        [
            *[("w", "V", "VERB", "Aspect=Imp")] * 6,
            *[("w", "V", "VERB", "Aspect=Perf")] * 4,
            *declined("N{g}{n}{c}", "NOUN") * 10,
        ]
    )
    assert "[guess] <POS = V> ⇒ <Aspect = Imp>  # 6 of 10 tokens" in text


def test_convert_counts_the_tags_that_it_replaces(learn):
    learn([*declined("N{g}{n}{c}", "NOUN"), *[VERB] * 9, ("be", "V", "AUX", "_"), ("do", "V", "_", "_")])
    assert tagsetc.convert("s.tagset", "ud", ["a.conllu"], "c.conllu", mappings=["m.mapping"]).n_replaced == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_part_of_speech_that_the_tag_leaves_open_is_not_told_by_its_case(learn, seed):
    chance = random.Random(seed)
    tokens = [
        (f"w{number}", tag, chance.choice(["NOUN", "ADJ"]), feats)
        for number, (_, tag, _, feats) in enumerate(declined("N{g}{n}{c}", "") * 5)
    ]
    assert learn([*tokens, VERB]).count("[M] <POS = N") == 1


def test_a_feature_that_follows_from_the_lemma_gets_rules_by_lemma(learn, converted):
    chance, kinds = random.Random(0), {"he": "Prs", "this": "Dem", "who": "Rel"}
    pronouns = [
        (word := chance.choice(list(kinds)), tag, "PRON", f"{feats}|PronType={kinds[word]}")
        for _, tag, _, feats in declined("A{g}{n}{c}", "") * 4
    ]
    learn([*pronouns, *declined("N{g}{n}{c}", "NOUN") * 9, VERB])
    tokens = [(word, token[1]) for word, token in product(kinds, declined("A{g}{n}{c}", ""))]
    assert [tag[-3:] for tag in converted(*tokens)[0]] == [kinds[word] for word, _ in tokens]
