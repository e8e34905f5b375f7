"""How many of the tags that a treebank's keepers later corrected come first among the suspects."""

import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import peers
from inputs import DATA, tagged
from measuring import header, row

import tagsetc

_SPECS = {"english": "penn-ewt", "dutch": "lassy"}


def _scores(ranked_lines, corrected, n_tokens):
    """Average precision, where a correction that is not listed counts as never found, and recall in a twentieth."""
    is_hit = np.isin(ranked_lines, corrected)
    precisions = np.cumsum(is_hit) / np.arange(1, len(is_hit) + 1)
    return 100 * precisions[is_hit].sum() / len(corrected), 100 * is_hit[: n_tokens // 20].sum() / len(corrected)


def _corpora():
    for name, spec in _SPECS.items():
        path = DATA / f"corrections/{name}.conllu"
        lines = enumerate(path.read_text(encoding="utf-8").split("\n"), 1)
        token_lines = np.array([number for number, line in lines if line.partition("\t")[0].isdigit()])
        corrections = Path(path).with_name(f"{name}-corrected.tsv").read_text(encoding="utf-8").splitlines()[1:]
        yield name, spec, path, token_lines, [int(line.split("\t")[0]) for line in corrections]


def _header():
    header("Corpus", "System", "Average precision", "in the first twentieth alone", "Recall there", "Seconds")


def _row(name, system, ranked, corrected, start):
    whole, first = (_scores(own, corrected, len(ranked)) for own in (ranked, ranked[: len(ranked) // 20]))
    row(name, system, whole[0], *first, time.perf_counter() - start)


def tagsetcs(system="tagsetc", sources=None):
    """The command lists a twentieth. The other tokens are ranked too, to compare with the peer."""
    _header()
    for name, spec, path, token_lines, corrected in _corpora():
        start = time.perf_counter()
        with patch("tagsetc.suspects.finding._SHARE_OF_ALL", 1):
            problems = tagsetc.validate(spec, path, all_suspects=True, sources=sources).problems
        ranked = [problem.locations[0].line for problem in problems if problem.doubt is not None]
        _row(name, system, np.append(ranked, np.setdiff1d(token_lines, ranked)), corrected, start)


def with_encoder():
    tagsetcs("with XLM-R", tagsetc.Sources(encoders="FacebookAI/xlm-roberta-base"))


def crfsuite(n_folds=5):
    _header()
    for name, _, path, token_lines, corrected in _corpora():
        start, sentences, found = time.perf_counter(), tagged(path), []
        for fold in range(n_folds):
            first, last = (len(sentences) * at // n_folds for at in (fold, fold + 1))
            found += peers.Crfsuite(sentences[:first] + sentences[last:]).probabilities(sentences[first:last])
        own, best = np.array(found).T
        for ranking, scores in (("probability", own), ("margin", own - best)):
            _row(name, f"CRFsuite, by {ranking}", token_lines[np.argsort(scores, kind="stable")], corrected, start)
