"""Legal tags that are probably wrong."""

import json
from collections import Counter

import numpy as np
import pytest
from conftest import conllu, run

import tagsetc
from tagsetc.suspects.variation import Variation

NOUN, VERB, ARTICLE = "N|soort|mv|basis", "WW|pv|tgw|mv", "LID|bep|stan|rest"
WORDS = ["fietsen", "vissen", "werken", "bakken", "dromen", "reizen"]


@pytest.fixture
def corpus(write):
    """Each word is a noun after `de` and a verb after `wij`. The mistake is on line 162."""
    sentences = [
        [(first, own, first), (word, tag, word), (".", "LET", ".")]
        for word in WORDS * 10
        for first, own, tag in (("de", ARTICLE, NOUN), ("wij", "VNW|pers|pron|nomin|vol|1|mv", VERB))
    ]
    sentences[40][1] = ("werken", VERB, "werken")
    return write("a.conllu", conllu(*sentences))


def test_the_suspect_has_its_likelier_tag_and_a_reason_that_can_be_checked(corpus):
    report = tagsetc.validate("lassy", corpus, suspects=True)
    [problem] = report.problems
    assert (report.is_valid, problem.locations[0].line, problem.suggestions) == (True, 162, (NOUN,))
    assert (
        f"in 9 other places, this word in 'de werken .' at the start and end of a sentence is {NOUN}" in problem.message
    )
    assert "(see a.conllu:18)" in problem.message


def test_a_lexicon_that_lacks_the_tag_is_a_reason(corpus, write):
    sources = tagsetc.Sources(lexicons=write("lexicon.tsv", f"werken\t{NOUN}\nde\t{ARTICLE}\n"))
    first = tagsetc.validate("lassy", corpus, suspects=True, sources=sources).problems[0]
    assert "the lexicon lexicon.tsv lists that tag for this word, and not this one" in first.message


def test_all_lists_a_twentieth_by_doubt(corpus):
    report = json.loads(run("validate", "lassy", corpus, "--suspects", "--all", "--report", "json").stdout)
    doubts = [place["doubt"] for problem in report["problems"] for place in problem["locations"]]
    assert (len(doubts), doubts == sorted(doubts, reverse=True), 0 < doubts[-1] < doubts[0] < 1) == (18, True, True)


def test_tokens_past_the_limit_of_training_are_judged_too(corpus, monkeypatch):
    monkeypatch.setattr("tagsetc.suspects.opinions._RUN", 60)
    monkeypatch.setattr("tagsetc.suspects.opinions._MOST_TOKENS", 120)
    assert [one.locations[0].line for one in tagsetc.validate("lassy", corpus, suspects=True).problems] == [162]


def test_a_lemma_that_the_word_and_tag_seldom_have_is_a_reason(write):
    sentences = [[("zij", "BW", "zij"), ("lopen", VERB, "lopen")]] * 8 + [[("lopen", NOUN, "loop")]] * 3
    path = write("a.conllu", conllu(*sentences, [("lopen", VERB, "loop")]))
    [last] = [one for one in tagsetc.validate("lassy", path, all_suspects=True).problems if one.tag == VERB]
    assert "its lemma is 'loop', but 'lopen' in 8 places with this tag" in last.message


@pytest.mark.parametrize("tags", [["BW"], ["BW", "TSW"], ["wrong"], ["BW", "wrong", "TSW"]])
def test_a_corpus_too_small_to_learn_from_keeps_its_errors(write, tags):
    report = tagsetc.validate("lassy", write("a.conllu", conllu([("nu", tag) for tag in tags])), suspects=True)
    assert report.is_valid == ("wrong" not in tags)


def test_sources_go_with_suspects(corpus):
    assert "--from-lexicon goes with --suspects" in run("validate", "lassy", corpus, "--from-lexicon", corpus).stderr


def test_variation_is_what_counting_gives():
    keys, values = np.random.default_rng(0).integers(0, [[60], [4]], (2, 300))
    for key, value, *found in zip(keys, values, *Variation.of(keys.astype(np.uint64), values), strict=True):
        counts = Counter(sorted(values[keys == key]))
        assert found == [counts.pop(value) - 1, *next(iter(counts.most_common()), (-1, 0))]
