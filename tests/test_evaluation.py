"""`evaluate`, `agree` and `experiment`."""

import json
import re

import numpy as np
import pytest
from conftest import EXAMPLE, conllu, rows_of, run

import tagsetc
from tagsetc.corpus.sentences import read_sentences
from tagsetc.evaluation.agreement import fleiss_kappa


def test_scores_by_hand(write, model):
    gold = [
        ("de", "LID|bep|stan|rest", "de"),
        ("vlinders", "N|soort|mv|basis", "vlinder"),
        ("slaapt", "WW|pv|tgw|met-t", "slapen"),
        ("zomaar", "BW", "zo_maar"),
    ]
    guess = [
        ("de", "LID(bep,stan,rest)", "de"),
        ("vlinders", "N(eigen,mv,basis)", "vlinder"),
        ("slaapt", "WW(pv,tgw,met-t)", "slaap"),
        ("zomaar", "BW()", "zomaar"),
    ]
    scores = tagsetc.evaluate(write("gold.conllu", conllu(gold)), write("guess.conllu", conllu(guess)), model=model)
    assert scores.tags == {"all": (3, 4), "known": (2, 2), "unknown": (1, 2)}
    assert (scores.attributes["part of speech"], scores.attributes["NTYPE"], scores.attributes["GETAL"]) == (
        (4, 4),
        (0, 1),
        (1, 1),
    )
    assert scores.lemmas == {
        "all": (2, 4),
        "without verbs": (2, 3),
        "all, ignoring _": (3, 4),
        "without verbs, ignoring _": (3, 3),
    }
    assert "NTYPE: soort → eigen  de [vlinders] slaapt" in scores.text()


@pytest.mark.parametrize("other", [[("a", "BW"), ("c", "BW")], [("a", "BW")], [("a", "BW"), ("b", "BW"), ("c", "BW")]])
def test_files_whose_words_do_not_line_up_are_refused(write, other):
    done = run(
        "evaluate",
        write("a.conllu", conllu([("a", "BW"), ("b", "BW")])),
        write("b.conllu", conllu(other)),
        "--spec",
        "cgn",
    )
    assert (done.returncode, "do not line up" in done.stderr, done.stdout) == (1, True, "")


def test_cohens_kappa_by_hand(write):
    # Of 50 tokens, both say BW for 20 and TSW for 15: 0.7 observed, and 0.5 × 0.6 + 0.5 × 0.4 expected.
    first, second = ["BW"] * 25 + ["TSW"] * 25, ["BW"] * 20 + ["TSW"] * 5 + ["BW"] * 10 + ["TSW"] * 15
    paths = [
        write(f"{name}.conllu", conllu([("w", tag) for tag in tags])) for name, tags in (("a", first), ("b", second))
    ]
    agreement = tagsetc.agree("cgn", paths)
    assert (agreement.overall[:2], len(agreement.ties)) == (pytest.approx((0.7, 0.4)), 15)


def test_tokens_that_only_some_annotators_tagged_are_counted(write):
    opinions = [["BW", "TSW", "BW", "_"], ["BW", "TSW", "_", "_"]]
    paths = [
        write(f"{number}.conllu", conllu(list(zip("abcd", tags, strict=True)))) for number, tags in enumerate(opinions)
    ]
    agreement = tagsetc.agree("cgn", paths)
    assert (agreement.overall.n_tokens, agreement.as_json()["n_partly_tagged"]) == (2, 1)
    assert "Left out: 1 token that not every annotator tagged." in agreement.text()


def test_fleiss_kappa_by_hand():
    # The pairs agree on 1, 1/3 and 1 of the three tokens; the two classes have the shares 5/9 and 4/9.
    assert fleiss_kappa(np.array([[0, 0, 1], [0, 0, 1], [0, 1, 1]])).kappa == pytest.approx(
        (7 / 9 - 41 / 81) / (1 - 41 / 81)
    )


def test_the_majority_is_merged_and_ties_are_listed(write):
    opinions = [["VZ|init", "BW"], ["VZ|fin", "TSW"], ["VZ|fin", "LET"]]
    paths = [
        write(f"{number}.conllu", conllu(list(zip("ab", tags, strict=True)))) for number, tags in enumerate(opinions)
    ]
    agreement = tagsetc.agree("cgn", paths, merged="merged.conllu")
    assert ([row[4] for row in rows_of("merged.conllu")], [tie.tags for tie in agreement.ties]) == (
        ["VZ|fin", "_"],
        [["BW", "TSW", "LET"]],
    )
    assert agreement.attributes["VZTYPE"].observed == pytest.approx(1 / 3)


def test_an_experiments_rows_are_what_training_and_evaluating_give(write):
    sample, gold = EXAMPLE / "sample.conllu", EXAMPLE / "gold.conllu"
    sources = tagsetc.Sources(
        [write("corpus.tsv", "".join(f"{row[1]}\t{row[4][:2]}\n" for row in rows_of(gold)))],
        [write("words.tsv", "hond\tn\nbal\tn\n")],
    )
    results = tagsetc.experiment("lassy", [sample], sources, test=gold, sizes=[10_000])
    for row, method in {
        "tnt": "tnt",
        "brill": "brill",
        "vote": "vote",
        "all together": "paper",
        "crf (the default)": "crf",
    }.items():
        tagsetc.tag(
            tagsetc.train("lassy", [sample], sources if method in ("paper", "crf") else None, method),
            [gold],
            "out.conllu",
            force=True,
        )
        assert results.sizes[0].accuracy(row).value == pytest.approx(
            tagsetc.evaluate(gold, "out.conllu", spec="lassy").accuracy
        ), row
    titles = [table["title"] for table in json.loads(results.as_json())["tables"]]
    assert all(title in results.text() and title in results.as_html() for title in titles)
    assert "- lexicon words.tsv" in results.text()


def test_cross_validation_tests_each_token_once():
    results = tagsetc.experiment("lassy", [EXAMPLE / "sample.conllu"], n_folds=3)
    assert [len(size.sentences) for size in results.sizes] == [size.n_tokens for size in results.sizes]
    assert results.sizes[-1].n_tokens == len(rows_of(EXAMPLE / "sample.conllu"))


def test_gold_tags_that_the_spec_lacks_are_named(write):
    gold, guess = write("a.tsv", "word\ttag\nnu\tBW()\nja\tINT\n"), write("b.tsv", "word\ttag\nnu\tBW()\nja\tTSW()\n")
    result = tagsetc.evaluate(gold, guess, spec="lassy")
    assert (result.illegal, "1 token is not a tag of the spec" in result.text()) == ({"INT": 1}, True)


def test_lemmas_are_compared_and_merged(write):
    lemmas = [("a", "x"), ("b", "y"), ("b", "z")]
    files = [write(f"{two}.tsv", f"word\ttag\tlemma\nnu\tBW()\t{one}\nja\tTSW()\t{two}\n") for one, two in lemmas]
    result = tagsetc.agree("lassy", files, merged="all.tsv")
    assert (result.lemmas.observed, [tie.tags for tie in result.lemma_ties]) == (
        pytest.approx(1 / 6),
        [["x", "y", "z"]],
    )
    assert read_sentences("all.tsv").lemmas.tolist() == ["b", ""]


def test_a_guessed_spec_does_not_change_the_field_that_is_scored(write):
    rows = "".join(f"1\tw\tw\t{tag}\t{tag}\t_\t_\t_\t_\t_\n\n" for tag in ["NOUN", "VERB", "ADP"] * 9)
    assert (
        tagsetc.evaluate(
            write("a.conllu", rows), write("b.conllu", re.sub(r"\w+(?=\t_\t_\t_\t_\t_\n)", "x", rows))
        ).accuracy
        == 0
    )
