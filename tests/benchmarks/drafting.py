"""From a treebank's own tags to UD, with `infer`, `mapping learn` and `convert`."""

import gzip
import random
import statistics
import time
from pathlib import Path

import peers
from inputs import DATA, rows, written
from measuring import header, row

import tagsetc

TREEBANKS = (
    "Croatian-SET", "Faroese-FarPaHC", "Finnish-FTB", "Icelandic-PUD", "Korean-GSD", "Latin-Perseus",
    "Lithuanian-ALKSNIS", "Romanian-RRT", "Scottish_Gaelic-ARCOSG", "Slovak-SNK", "Swedish-Talbanken",
)  # fmt: skip
SCORED = ("Case", "Number", "Gender", "Person", "Tense", "Mood", "VerbForm", "Voice", "Degree", "Definite", "Aspect")
N_WITH_UD = 2000


def _scored(token):
    features = (feature.partition("=") for feature in token[5].split("|"))
    return {name: value for name, _, value in features if name in SCORED}


def _blanked(sentences, kept):
    return [[one if id(one) in kept else [*one[:3], "_", one[4], "_", *one[6:]] for one in own] for own in sentences]


def _tags(sentences):
    return {token[4] for sentence in sentences for token in sentence} - {"_"}


def _general(sentences):
    """From every second sentence: the share of the others' new tags that it accepts, and its size."""
    Path("half.tagset").write_text(tagsetc.infer([written("half.conllu", sentences[::2])], general=True).text, "utf-8")
    spec, attested = tagsetc.load("half.tagset"), _tags(sentences[::2])
    n_simple = len({tag for text in attested for tag in spec.judge(text).tags})
    return 100 * statistics.mean(text in spec for text in _tags(sentences) - attested), spec.size / n_simple


def _measured(gold):
    tokens = [token for sentence in gold for token in sentence]
    sample = random.Random(7).sample(tokens, N_WITH_UD)
    corpus = written("corpus.conllu", sentences := _blanked(gold, set(map(id, sample))))
    start = time.perf_counter()
    Path("draft.tagset").write_text(draft := tagsetc.infer([corpus]).text, "utf-8")
    learned = tagsetc.learn_mapping("draft.tagset", "ud", [corpus])
    Path("draft.mapping").write_text(learned.draft("draft.mapping"), "utf-8")
    done = tagsetc.convert("draft.tagset", "ud", [corpus], "out.conllu", mappings=["draft.mapping"], force=True)
    seconds, spec, seen = time.perf_counter() - start, tagsetc.load("draft.tagset"), _tags([sample]) | {"_"}
    assert all(tag in spec for tag in _tags(gold))
    converted = (token for sentence in rows("out.conllu") for token in sentence)
    unseen = [pair for pair in zip(tokens, converted, strict=True) if pair[0][4] not in seen]
    regression = peers.regression([(token[4], _scored(token)) for token in sample], SCORED)
    return (
        len(spec.attributes) - 1,
        len(draft.split("# ======== Only the tags")[0].splitlines()),
        learned.n_rules,
        100 * done.n_guessed / len(tokens),
        100 * statistics.mean(_scored(right) == _scored(own) for right, own in unseen),
        100 * statistics.mean(_scored(right) == regression(right[4]) for right, _ in unseen),
        *_general(sentences),
        seconds,
    )


def treebanks():
    header(
        "Treebank", "Attributes", "Lines of rules", "Mapping rules", "Tokens on guesses, %", "Features right, %",
        "Regression, %", "`--general` accepts, %", "Its size", "Seconds",
    )  # fmt: skip
    results = []
    for name in TREEBANKS:
        Path("gold.conllu").write_bytes(gzip.decompress((DATA / f"treebanks/{name}.conllu.gz").read_bytes()))
        results.append(_measured(rows("gold.conllu")))
        row(name, *(f"{cell:.1f}" if isinstance(cell, float) else cell for cell in results[-1]))
    *_, right, regression, accepted, sizes, _ = zip(*results, strict=True)
    means = (*map(statistics.mean, (right, regression, accepted)), statistics.median(sizes))
    row("mean; median size", "", "", "", "", *(f"{one:.1f}" for one in means), "")
