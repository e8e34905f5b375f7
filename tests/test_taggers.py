"""One contract for all methods, and each algorithm against an independent oracle."""

import shutil
import subprocess
from collections import Counter
from itertools import product

import numpy as np
import pytest
from conftest import EXAMPLE, conllu, rows_of

import tagsetc
from tagsetc.corpus.sentences import from_words, read_sentences
from tagsetc.tagging import combiners
from tagsetc.tagging.crf.hashing import mixed
from tagsetc.tagging.methods import METHODS
from tagsetc.tagging.taggers.hmm import Hmm
from tagsetc.tagging.taggers.memory import Ib1
from tagsetc.tagging.text import Text, out_of_fold

every_method = pytest.mark.parametrize("method", METHODS)


def tags(model, *sentences):
    return [[token.tag for token in sentence] for sentence in model.tag([sentence.split() for sentence in sentences])]


@every_method
def test_context_decides_and_spelling_guesses(write, method):
    nouns, verbs = (
        ["bakker", "slager", "schilder", "werker", "lezer", "loper"],
        ["werkte", "kookte", "fietste", "lachte", "stopte", "hoopte"],
    )
    sentences = [
        [("de", "LID|bep|stan|rest"), (noun, "N|soort|ev|basis|zijd|stan"), (verb, "WW|pv|verl|ev")]
        for noun, verb in zip(nouns, verbs, strict=True)
    ]
    sentences += [
        [("de", "LID|bep|stan|rest"), ("fietsen", "N|soort|mv|basis")],
        [("nu", "BW"), ("fietsen", "WW|pv|tgw|mv")],
    ] * 8
    model = tagsetc.train("lassy", [write("a.conllu", conllu(*sentences))], method=method)
    assert [sentence[-1] for sentence in tags(model, "de fietsen", "nu fietsen", "de visser maakte")] == [
        "N|soort|mv|basis",
        "WW|pv|tgw|mv",
        "WW|pv|verl|ev",
    ]


@every_method
def test_a_model_is_deterministic_survives_its_file_and_gives_only_legal_tags(tmp_path, method):
    for name in "ab":
        tagsetc.train("lassy", [EXAMPLE / "sample.conllu"], method=method).save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    model, odd = tagsetc.load_model(tmp_path / "a"), ["", "😀", "x" * 5000, "İß", "\0", "a b"]
    tagged = model.tag([[], odd, ["De"]])
    assert [[token.word for token in sentence] for sentence in tagged] == [[], odd, ["De"]]
    assert all(token.tag in model.tagset for token in tagged[1])
    assert model.tag([]) == []


@every_method
def test_a_single_token_is_enough_to_train_on(write, method):
    assert tags(tagsetc.train("lassy", [write("a.tsv", "nu\tBW()\tnu\n")], method=method), "Nooit gezien") == [
        ["BW()", "BW()"]
    ]


@every_method
def test_closed_classes_hold(method):
    model = tagsetc.train(EXAMPLE / "project.tagset", [EXAMPLE / "sample.conllu"], method=method)
    [tagged] = model.tag(
        [["Ce", "kat", "slaapt", "op", "dee", "stoel", "in", "de", "tuin", "van", "heet", "huis", "."]]
    )
    assert [token.word for token in tagged if token.tag.startswith("LID")] == ["de"]


def test_viterbi_finds_the_path_that_trying_all_paths_finds():
    random = np.random.default_rng(0)
    text = Text.of(from_words([list(random.choice(list("abcd"), 6)) for _ in range(200)]))
    labels = (text.codes + random.integers(0, 2, len(text)) + (text.shifted(text.codes, -1, 0) > 1)) % 3
    hmm, emitted, totals = Hmm.train(text, labels, 3), Counter(zip(text.codes, labels, strict=True)), Counter(labels)
    padded = [[-1, -1, *labels[start : start + 6], -1] for start in text.bounds[:-1]]
    grams = [Counter(tuple(row[at - n : at + 1]) for row in padded for at in range(2, 9)) for n in range(3)]
    contexts = [Counter(gram[:-1] for gram in own.elements()) for own in grams]

    def shares(gram, less=0):
        return [(grams[n][gram[2 - n :]] - less) / max(1, contexts[n][gram[2 - n : 2]] - less) for n in range(3)]

    # Deleted interpolation: Brants (2000), figure 1.
    weights = np.bincount([np.argmax(shares(gram, 1)) for gram in grams[2].elements()], minlength=3) + 0.01

    def probability(words, path):
        states = (-1, -1, *path, -1)
        steps = [weights @ shares(states[at : at + 3]) for at in range(7)]
        return np.prod(steps) * np.prod([emitted[pair] / totals[pair[1]] for pair in zip(words, path, strict=True)])

    predicted = hmm.predict(text)
    for start in text.bounds[:8]:
        words = text.codes[start : start + 6]
        assert probability(words, predicted[start : start + 6].tolist()) == pytest.approx(
            max(probability(words, path) for path in product(range(3), repeat=6))
        )


@pytest.mark.skipif(not shutil.which("timbl"), reason="needs TiMBL, from Debian's timbl")
@pytest.mark.parametrize(
    ("k", "weighting", "flag"), [(1, "none", 0), (3, "none", 0), (1, "gain-ratio", 1), (2, "information-gain", 2)]
)
def test_ib1_gives_timbls_answers(write, k, weighting, flag):
    random = np.random.default_rng(k)
    cases = random.integers(0, [3, 4, 6, 9, 2], (900, 5))
    labels = (cases[:, 0] + cases[:, 2] // 2 + random.integers(0, 2, 900)) % 5
    for name, rows in (("train", range(500)), ("test", range(500, 900))):
        write(name, "".join(" ".join(f"v{value}" for value in [*cases[row], labels[row]]) + "\n" for row in rows))
    subprocess.run(
        ["timbl", "-f", "train", "-t", "test", "-o", "out", f"-k{k}", f"-w{flag}", "-mO"],
        check=True,
        capture_output=True,
    )
    features = mixed("value", cases.T)
    with open("out") as answers:  # noqa: PTH123
        assert Ib1.train(features[:, :500], labels[:500], 5, k, weighting).classify(features[:, 500:]).tolist() == [
            int(line.split()[-1][1:]) for line in answers
        ]


@pytest.mark.parametrize("kind", combiners.TAGGERS.values())
def test_no_tagger_has_seen_the_answer_that_the_combiner_trains_on(kind):
    text = Text.of(from_words([[f"w{number}"] for number in range(90)]))
    assert not (out_of_fold(kind, text, np.arange(90), 90, combiners.N_FOLDS) == np.arange(90)).any()


def test_voting():
    predictions = [np.array(row) for row in ([0, 0], [1, 1], [1, 2])]
    assert combiners.vote(predictions).tolist() == [1, 0]
    assert combiners.vote(predictions, np.array([[0.9, 0, 0], [0, 0.4, 0], [0, 0.4, 0.95]])).tolist() == [0, 2]


def test_the_specs_examples_give_a_tag_that_the_sample_lacks(model):
    assert "VNW(recip" not in "".join(row[4] for row in rows_of(EXAMPLE / "sample.conllu"))
    assert tags(tagsetc.load_model(model), "Wij helpen elkaar .")[0][2] == "VNW(recip,pron,obl,vol,persoon,mv)"


def accuracy(model, path):
    gold = read_sentences([path])
    text = Text.of(gold)
    labels, chances, _ = model.decide(text)
    return np.array(model.spellings("ud"))[labels[:, 0]] == gold.tags.tolist(), chances


def six_resources(data):
    return tagsetc.Sources(sorted(data.glob("dutch/other-corpora/*")), sorted(data.glob("dutch/lexicons/*")))


def test_the_published_methods_beat_their_peers_on_dutch(data):
    sample, test = [data / "dutch/sample-20k.conllu"], data / "dutch/test.conllu"
    # Debian's MBT scores 82.0 here.
    assert accuracy(tagsetc.train("lassy", sample, method="tnt"), test)[0].mean() >= 0.82
    assert accuracy(tagsetc.train("lassy", sample, method="mbt"), test)[0].mean() >= 0.81
    assert accuracy(tagsetc.train("lassy", sample, six_resources(data), "paper"), test)[0].mean() >= 0.88


def test_the_default_method_beats_crfsuite_and_knows_how_sure_it_is(data, tmp_path):
    # CRFsuite scores 88.3 here, and 92.3 with the same resources; UDPipe's lemmas 90.9.
    sample, test = [data / "dutch/sample-20k.conllu"], data / "dutch/test.conllu"
    assert accuracy(tagsetc.train("lassy", sample), test)[0].mean() >= 0.893
    is_right, chances = accuracy(model := tagsetc.train("lassy", sample, six_resources(data)), test)
    assert is_right.mean() >= 0.93
    assert (
        abs(np.bincount(np.minimum(chances[:, 0] * 10, 9).astype(int), is_right - chances[:, 0])).sum() / len(is_right)
        < 0.02
    )
    tagsetc.tag(model, [test], tmp_path / "out.conllu")
    assert tagsetc.evaluate(test, tmp_path / "out.conllu", spec="lassy").lemmas["all, ignoring _"].percentage >= 94.3
