"""What a lexicon in the model's own tags, untagged text and the sources' lemmas add. The language is made up."""

import shlex
import sys
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from conftest import EXAMPLE, run

import tagsetc
from tagsetc.corpus.sentences import from_words
from tagsetc.tagging.sources.resources import read_lexicon
from tagsetc.tagging.text import Text

CASES = [f"c{number}" for number in range(12)]
SPEC = f"""
[P] POS = N, A, V, D.
[P] CASE = {", ".join(CASES)}.
[D] <POS = N | A | D> => <CASE>
"""
_random = np.random.default_rng(0)
WORDS = list(dict.fromkeys("".join(_random.choice(list("bdgklmnprst"), 6)) for _ in range(900)))


def predicted(model, sentences, field="tag"):
    return [[getattr(token, field) for token in sentence] for sentence in model.tag(sentences)]


def notices(function):
    heard = []
    with tagsetc.listening(heard.append):
        return function(), " ".join(heard)


def test_any_tag_that_an_own_lexicon_lists_can_be_given_and_neighbours_agree(spec, write):
    # Every noun can have twelve cases, and only its adjective shows which. The sample lacks the last.
    nouns, adjectives = WORDS[:120], dict(zip(WORDS[120:360], CASES * 20, strict=True))
    entries = [*(f"{noun}\tN({case})\n" for noun, case in product(nouns, CASES))]
    entries += [f"{word}\tA({case})\n" for word, case in adjectives.items()]
    phrases = [
        [(word, f"A({case})"), (noun, f"N({case})")]
        for (word, case), noun in zip(adjectives.items(), nouns * 2, strict=True)
    ]
    sample = [phrase for phrase in phrases if phrase[0][1] != "A(c11)"][:180]
    sources = tagsetc.Sources(lexicons=write("lexicon.tsv", "".join(entries)))
    model, said = notices(lambda: tagsetc.train(spec(SPEC), sample, sources))
    assert "lexicon.tsv has tags of test itself" in said
    assert predicted(model, [[phrases[11][0][0]]]) == [["A(c11)"]]
    new = phrases[-12:-1]
    assert predicted(model, [[word for word, _ in own] for own in new]) == [[tag for _, tag in own] for own in new]


def test_a_lexicon_that_the_sample_contradicts_is_not_followed(spec, write):
    sample = [[("de", "D(c0)"), (word, "N(c0)")] for word in WORDS[:100]]
    sources = tagsetc.Sources(lexicons=write("wrong.tsv", "".join(f"{word}\tA(c5)\n" for word in WORDS[:110])))
    assert predicted(tagsetc.train(spec(SPEC), sample, sources), [["de", WORDS[105]]]) == [["D(c0)", "N(c0)"]]


def test_untagged_text_tells_the_class_of_a_word_that_the_sample_lacks(spec, write, monkeypatch):
    classes = {word: ("N(c0)", "V()")[number % 2] for number, word in enumerate(WORDS[:300])}
    lines = [f"{'de' if tag == 'N(c0)' else 'zij'} {word} .\n" for word, tag in classes.items()]
    sample, sources = (
        [[pair] for pair in list(classes.items())[:200]],
        tagsetc.Sources(texts=write("a.txt", "".join(lines) * 5)),
    )
    tagsetc.train(spec(SPEC), sample, sources).save("a.model")
    assert predicted(tagsetc.load_model("a.model"), [[word] for word in WORDS[200:300]]) == [
        [classes[word]] for word in WORDS[200:300]
    ]
    with monkeypatch.context() as patch:
        patch.delattr("tagsetc.tagging.sources.vocabulary.count_contexts")
        tagsetc.train(spec(SPEC), sample, sources).save("b.model")
    assert Path("a.model").read_bytes() == Path("b.model").read_bytes()
    write("a.txt", "ja\n")
    tagsetc.train(spec(SPEC), sample, sources).save("b.model")
    assert Path("a.model").read_bytes() != Path("b.model").read_bytes()


def test_untagged_text_tells_which_of_two_lemmas_exists(spec, write):
    lemmas = {f"{stem}i": stem + "ao"[number % 2] for number, stem in enumerate(WORDS[:260])}
    tokens = [(word, "N(c1)", lemma) for word, lemma in lemmas.items()]
    sources = tagsetc.Sources(texts=write("a.txt", "\n".join(lemmas.values())))
    model = tagsetc.train(spec(SPEC), [[token] for token in tokens[:200]], sources)
    assert predicted(model, [[word] for word, *_ in tokens[200:]], "lemma") == [[lemma] for *_, lemma in tokens[200:]]


@pytest.mark.parametrize("kind", ["corpora", "lexicons", "columns"])
def test_lemmas_come_from_each_kind_of_source(spec, write, kind):
    pairs = list(zip(WORDS[:120], WORDS[120:240], strict=True))
    for name, own in (("sample.tsv", pairs[:100]), ("new.tsv", pairs[100:])):
        write(name, "word\ttag\tlemma\told\n" + "".join(f"{word}\tV()\t{lemma}\t{lemma}\n\n" for word, lemma in own))
    resource = write("old.tsv", "word\ttag\tlemma\n" + "".join(f"{word}\tverb\t{lemma}\n\n" for word, lemma in pairs))
    sources = tagsetc.Sources(**{kind: "old" if kind == "columns" else resource})
    results = tagsetc.experiment(spec(SPEC), "sample.tsv", sources, test="new.tsv", sizes=[100])
    assert [cells[0].value for cells in list(results.tables())[-1].rows.values()] == [0, 100]
    tagsetc.tag(model := tagsetc.train(spec(SPEC), "sample.tsv", sources), "new.tsv", "out.tsv")
    assert tagsetc.evaluate("new.tsv", "out.tsv", model=model).lemmas["all"].percentage == 100


def test_text_without_words_is_refused(write):
    done = run("train", "lassy", EXAMPLE / "sample.conllu", "--from-text", write("a.txt", " \n"), "-o", "m.model")
    assert (done.returncode > 0, "a.txt" in done.stderr) == (True, True)


def test_a_text_without_sentence_breaks_gets_the_same_tags_in_windows(model, monkeypatch):
    model, words = tagsetc.load_model(model), (EXAMPLE / "text.txt").read_text(encoding="utf-8").split() * 20
    whole = model.decide(text := Text.of(from_words([words])))
    monkeypatch.setattr("tagsetc.tagging.sources.panel.TOKENS_AT_ONCE", 150)
    assert len(list(model.panel.windows(text))) > 3
    assert model.decide(text).probabilities == pytest.approx(whole.probabilities, abs=1e-4)


def test_the_api_refuses_strings_for_sentences_and_illegal_tags_in_memory(model):
    with pytest.raises(tagsetc.TagsetcError, match="a list of words"):
        tagsetc.load_model(model).tag(["de", "kat"])
    with pytest.raises(tagsetc.InputError, match=r"sentence 2, nu \[kat\]"):
        tagsetc.train("lassy", [[("nu", "BW()")], [("nu", "BW()"), ("kat", "N(soort)")]])


def test_a_model_stands_for_its_spec(model, write):
    assert run("tags", model).stdout == run("tags", "lassy").stdout
    assert run("check", model).returncode == 0
    assert "damaged" in run("tags", write("a.model", "text")).stderr
    assert tagsetc.load(tagsetc.load_model(model)).size == 323


@pytest.mark.parametrize("layout", ["{lemma}\t{word}\t{tag}", "{lemma}\t{word}\tX;{tag}", "{word}\t{lemma}\t{tag}"])
def test_the_sample_shows_which_column_of_a_lexicon_has_the_words(spec, write, layout):
    tokens = [(f"{word}en", ("V()", "N(c1)")[at % 2], word) for at, word in enumerate(WORDS[:160])]
    lexicon = write("a.tsv", "".join(layout.format(word=w, tag=t, lemma=own) + "\n" for w, t, own in tokens))
    model = tagsetc.train(spec(SPEC), [[token] for token in tokens[:140]], tagsetc.Sources(lexicons=lexicon))
    assert [own[0][:3] for own in model.tag([token[:1] for token in tokens[140:]])] == tokens[140:]


def test_a_lexicon_with_ud_s_features_in_a_column_of_their_own(write):
    tags = ["NOUN Number=Sing", "NOUN Number=Plur"] * 60
    rows = [f"{word}\t{word}\t{tag}\n".replace(" ", "\t") for word, tag in zip(WORDS, tags, strict=False)]
    sources = tagsetc.Sources(lexicons=write("a.tsv", "".join(rows)))
    model = tagsetc.train("ud", [[pair] for pair in zip(WORDS[:100], tags, strict=False)], sources)
    assert predicted(model, [[word] for word in WORDS[100:120]]) == [[tag] for tag in tags[100:]]


@pytest.mark.parametrize("fields", ["w, t, own", "w, own, t", "own, t"])
def test_a_command_may_print_its_lemma_on_either_side_of_its_tag(spec, write, fields):
    tokens = [(word, ("V()", "N(c1)")[at % 2], word[:3] + WORDS[-at]) for at, word in enumerate(WORDS[:120])]
    body = f"import sys\nknown = {{own[0]: own for own in {tokens}}}\n"
    body += f"for w, t, own in map(known.get, sys.stdin.read().split()): print({fields}, sep='\\t')"
    sources = tagsetc.Sources(commands=shlex.join([sys.executable, write("tagger.py", body)]))
    model = tagsetc.train(spec(SPEC), [[token] for token in tokens[:100]], sources)
    assert [own[0][:3] for own in model.tag([token[:1] for token in tokens[100:]])] == tokens[100:]


def test_a_source_that_is_misread_or_of_another_language_is_pointed_out(write):
    train = partial(tagsetc.train, "lassy", EXAMPLE / "sample.conllu")
    assert "will help little" in notices(partial(train, tagsetc.Sources(texts=write("a.txt", "кот спит\n"))))[1]
    with pytest.raises(tagsetc.ReadError, match="save a source in UTF-8"):
        train(tagsetc.Sources(texts=write("b.txt", "één kat\n".encode("latin-1"))))


def test_an_experiment_with_lemmas_and_tags_that_a_fold_lacks():
    results = tagsetc.experiment("lassy", EXAMPLE / "sample.conllu", n_folds=2, sizes=[290])
    assert 50 < list(results.tables())[-1].rows["no source"][0].value < 100


@pytest.mark.parametrize("gap", [" ", "\t"])
def test_a_lexicon_of_treetagger_gives_each_tag_of_a_line(spec, write, gap):
    path = write("lexicon.txt", f"kats\tN(c1){gap}kat\tN(c2){gap}katte\ngo\tV(){gap}-\n")
    entries = read_lexicon("lexicon", path, "", spec(SPEC), ()).entries
    found = zip(entries.words.tolist(), entries.tags.tolist(), entries.lemmas.tolist(), strict=True)
    assert list(found) == [("kats", "N(c1)", "kat"), ("kats", "N(c2)", "katte"), ("go", "V()", "")]


def test_features_beside_a_lexicons_own_tags_are_no_part_of_them(spec, write):
    path = write("lexicon.tsv", "kats\tN(c1)\tCase=Gen\nkat\tN(c0)\tCase=Nom\n")
    assert read_lexicon("lexicon", path, "", spec(SPEC), ()).entries.tags.tolist() == ["N(c1)", "N(c0)"]
