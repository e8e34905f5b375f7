"""How well raw text is cut, after 5,000 tokens of a treebank."""

import gzip
import time
from pathlib import Path

import numpy as np
from inputs import DATA
from measuring import header, row

from tagsetc.corpus.sentences import read_sentences
from tagsetc.corpus.tokens import SURFACE
from tagsetc.tagging.tokenising.tokeniser import PLAIN_RULES, Tokeniser

_REPORTED = ("Armenian", "Chinese", "Hindi", "Korean", "Lithuanian", "Romanian", "Scottish")


def _written(block):
    """Each token as it is written, with the space after it."""
    covered = 0
    for cells in (line.split("\t") for line in block.split("\n") if line and line[0] != "#"):
        if "." not in cells[0] and int(cells[0].partition("-")[0]) > covered:
            covered = int(cells[0].rpartition("-")[2])
            yield cells[1], "" if "SpaceAfter=No" in cells[9] else " "


def _paragraphs(blocks):
    """Five sentences to each, with the spans of the tokens and of the sentences."""
    text, tokens, sentences = "", [], set()
    for number, block in enumerate(blocks, 1):
        start = len(text)
        for form, space in _written(block):
            tokens.append((len(text), len(text) + len(form)))
            text += form + space
        sentences.add((start, tokens[-1][1]))
        text += "" if number % 5 else "\n"
    return text, set(tokens), sentences


def _scores(tokeniser, text, tokens, sentences):
    starts, ends, is_last, is_fused = tokeniser.cut(text)
    starts, ends, is_last = starts[~np.roll(is_fused, 1)], ends[~is_fused], is_last[~is_fused]
    found = [zip(starts, ends, strict=True), zip(starts[np.roll(is_last, 1)], ends[is_last], strict=True)]
    return [
        200 * len(own & gold) / (len(own) + len(gold))
        for own, gold in zip(map(set, found), (tokens, sentences), strict=True)
    ]


def treebanks(names=_REPORTED):
    header("Treebank", "Plain rules: tokens", "sentences", "Trained: tokens", "sentences", "Training, s")
    results = []
    for name in names:
        [path] = DATA.glob(f"treebanks/{name}*.conllu.gz")
        blocks = gzip.decompress(path.read_bytes()).decode().strip().split("\n\n")
        n_sample = 1 + np.searchsorted(np.cumsum([len(list(_written(block))) for block in blocks]), 5000)
        Path("sample.conllu").write_text("\n\n".join(blocks[:n_sample]) + "\n\n", encoding="utf-8")
        start, trained = time.perf_counter(), Tokeniser.train(read_sentences("sample.conllu", surface=SURFACE))
        seconds, gold = time.perf_counter() - start, _paragraphs(blocks[n_sample : n_sample + 800])
        results.append([*_scores(PLAIN_RULES, *gold), *_scores(trained, *gold)])
        row(path.name.partition(".")[0], *results[-1], seconds)
    row("mean", *np.mean(results, 0), "")
