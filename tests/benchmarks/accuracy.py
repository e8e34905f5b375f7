"""How often the taggers and the mappings are right."""

import gzip
import os
import random
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import peers
from inputs import DATA, EINDHOVEN, SAMPLES, SIX, TEST, first, rows, tagged, words, written
from measuring import header, row

import tagsetc

ENCODER = replace(SIX, encoders=["FacebookAI/xlm-roberta-base"])
FROG = "frog --skip=tmnpca -n | cut -f2,3,5@lassy"
_TO_UD = {
    "lassy": "ud-nl", "cgn": "ud-nl", "wotan": "ud-nl", "mte-sl": "ud", "pdt": "ud", "nkjp": "ud",
    "nkjp-morfeusz": "ud", "stts": "ud", "penn": "ud", "penn-ewt": "ud",
}  # fmt: skip


def _flat(sentences):
    return [token for sentence in sentences for token in sentence]


def _right(tags, gold):
    return np.array([tag == right for tag, (_, right) in zip(tags, _flat(gold), strict=True)])


def _accuracy(model, gold):
    return 100 * _right([token.tag for token in _flat(model.tag(words(gold)))], gold).mean()


def _systems(systems):
    header("System", "Sample", "Tags", "Lemmas", "Lemmas, ignoring `_`", "Calibration error", "Training, s")
    gold, lemmas = tagged(TEST), [fields[2] for fields in _flat(rows(TEST))]
    for name, sizes, settings in systems:
        for size in sizes:
            start, model = time.perf_counter(), tagsetc.train("lassy", [SAMPLES[size]], **settings)
            seconds, found = time.perf_counter() - start, _flat(model.tag(words(gold)))
            is_right, chances = _right([token.tag for token in found], gold), [token.confidence for token in found]
            pairs = [(token.lemma, lemma) for token, lemma in zip(found, lemmas, strict=True)]
            scores = [
                100 * np.mean([a.replace(mark, "") == b.replace(mark, "") for a, b in pairs]) for mark in ("", "_")
            ]
            bins = chances[0] and np.bincount((np.array(chances) * 10).astype(int).clip(0, 9), is_right - chances)
            error = "" if bins is None else f"{abs(bins).sum() / len(found):.3f}"
            row(name, size, 100 * is_right.mean(), *scores, error, seconds)


def dutch():
    weighted = tagsetc.Method("paper", k=3, weighting="gain-ratio")
    _systems(
        [
            *((f"`{method}`", SAMPLES, {"method": method}) for method in ("tnt", "mbt", "maxent", "brill")),
            ("`paper`, six resources", SAMPLES, {"method": "paper", "sources": SIX}),
            ("the same, `-k 3 --weighting gain-ratio`", SAMPLES, {"method": weighted, "sources": SIX}),
            ("default", SAMPLES, {}),
            ("default, six resources", SAMPLES, {"sources": SIX}),
        ]
    )


def sources():
    """The Slovene lexicon has every word of the sample and the test text, with each tag that it has there."""
    header("Corpus", "Source", "Tags", "Lemmas", "Training, s")
    polish, slovene = DATA / "polish", DATA / "slovene"
    small = written("small.conllu", first(rows(slovene / "sample-5k.conllu"), 2000))
    entries = {(one[1], one[4], one[2]) for path in (small, slovene / "test.conllu") for one in _flat(rows(path))}
    lexicon = written("lexicon.tsv", [sorted(entries)])
    for name, spec, folder, sample, source, given in (
        (
            "Polish, 2,858",
            "nkjp-morfeusz",
            polish,
            polish / "sample.conllu",
            "Morfeusz",
            {"lexicons": polish / "morfeusz.tsv"},
        ),
        ("Slovene, 2,000", "mte-sl", slovene, small, "a complete lexicon", {"lexicons": lexicon}),
        (
            "Slovene, 5,000",
            "mte-sl",
            slovene,
            slovene / "sample-5k.conllu",
            "novels",
            {"texts": slovene / "novels.txt.gz"},
        ),
    ):
        for title, own in (("none", {}), (source, given)):
            start, model = time.perf_counter(), tagsetc.train(spec, sample, tagsetc.Sources(**own), skip_illegal=True)
            seconds = time.perf_counter() - start
            tagsetc.tag(model, folder / "test.conllu", "out.conllu", force=True)
            result = tagsetc.evaluate(folder / "test.conllu", "out.conllu", model=model)
            row(name, title, result.accuracy, result.lemmas["all"].percentage, seconds)


def encoder():
    _systems(
        [
            ("six and the encoder", list(SAMPLES)[::-1], {"sources": ENCODER}),
            ("those and Frog", SAMPLES, {"sources": replace(ENCODER, commands=[FROG])}),
            ("distilled from the encoder", ["5k"], {"sources": ENCODER, "distil": SIX.corpora}),
        ]
    )


def crfsuite():
    header("System", *SAMPLES)
    gold = tagged(TEST)
    for name, panel in (
        ("CRFsuite", None),
        ("CRFsuite, six resources", tagsetc.train("lassy", [SAMPLES["5k"]], SIX).panel),
    ):
        tags = (peers.Crfsuite(tagged(sample), panel).predict(words(gold)) for sample in SAMPLES.values())
        row(name, *(100 * _right(own, gold).mean() for own in tags))


def languages(n_folds=3):
    header("Corpus", "tagsetc", "CRFsuite", "Fewer errors, %")
    for name in ("mte-sl", "pdt"):
        sentences, ours, theirs = tagged(DATA / f"tagsets/{name}/corpus.conllu"), [], []
        for fold in range(n_folds):
            start, end = (len(sentences) * at // n_folds for at in (fold, fold + 1))
            sample, gold = sentences[:start] + sentences[end:], sentences[start:end]
            model = tagsetc.train(name, [written("sample.tsv", sample)], skip_illegal=True)
            ours += list(_right([token.tag for token in _flat(model.tag(words(gold)))], gold))
            theirs += list(_right(peers.Crfsuite(sample).predict(words(gold)), gold))
        row(
            f"`{name}`", 100 * np.mean(ours), 100 * np.mean(theirs), 100 - 100 * ours.count(False) / theirs.count(False)
        )


def composites():
    """Korean trains on the treebank's development part. TDN needs a clone of INL/galahad-corpus-data in TAGSETC_TDN."""
    header("Corpus", "Sample", "Tags", "Composite tags", "Parts found", "Lemmas", "CRFsuite: tags", "composite")
    korean = gzip.decompress((DATA / "treebanks/Korean-GSD.conllu.gz").read_bytes()).decode().split("\n\n")
    for part in ("dev", "test"):
        Path(f"{part}.conllu").write_text("".join(f"{one}\n\n" for one in korean if f"sent_id = {part}" in one))
    parts = ([[(one[1], one[4], one[2]) for one in own] for own in rows(f"{part}.conllu")] for part in ("dev", "test"))
    runs = [("Korean-GSD", Path(__file__).parents[1] / "korean.tagset", *parts)]
    if folder := os.environ.get("TAGSETC_TDN"):
        sample, gold = (_tdn(Path(folder), part) for part in ("train", "test"))
        random.Random(0).shuffle(sample)
        runs += [("TDN", "tdn", list(first(sample, 20_000)), gold), ("TDN", "tdn", sample, gold)]
    for name, spec, sample, gold in runs:
        model = tagsetc.train(spec, [written("sample.tsv", sample)], skip_illegal=True)
        tagsetc.tag(model, [written("gold.tsv", gold)], "out.tsv", force=True)
        result = tagsetc.evaluate("gold.tsv", "out.tsv", spec=spec)
        scores = [result.tags["all"], result.tags["composite"], result.parts["recall"], result.lemmas["all"]]
        peer = ["", ""]
        if len(_flat(sample)) < 50_000:
            sample, gold = ([[token[:2] for token in own] for own in text] for text in (sample, gold))
            is_right = _right(peers.Crfsuite(sample).predict(words(gold)), gold)
            judged = [model.tagset.judge(tag) for _, tag in _flat(gold)]
            peer = [100 * is_right.mean(), 100 * is_right[[bool(one) and not one.simple for one in judged]].mean()]
        row(name, f"{model.n_tokens:,}", *(score.percentage for score in scores), *peer)


def _tdn(folder, part):
    """Without the tokens that have no word or no tag."""
    text = "\n\n".join(path.read_text() for path in sorted(folder.glob(f"training-data/*/*.{part}.tsv")))
    sentences = (
        [tuple(line.split("\t")[:3]) for line in own.split("\n") if "\t" in line] for own in text.split("\n\n")
    )
    return list(filter(None, ([token for token in own if token[0] and token[1].strip("_")] for own in sentences)))


def selection():
    """The corpus's own tags stand in for the linguist's corrections."""
    header("Seed", "20k random tokens", "Selected tokens that reach it", "Accuracy then")
    sentences = tagged(EINDHOVEN)
    pool, gold = sentences[: len(sentences) * 9 // 10], sentences[len(sentences) * 9 // 10 :]
    answers, path = (
        {tuple(own): sentence for own, sentence in zip(words(pool), pool, strict=True)},
        written("pool.tsv", pool),
    )
    for seed in range(3):
        shuffled = random.Random(seed).sample(pool, len(pool))
        goal = _accuracy(tagsetc.train("lassy", [written("sample.tsv", first(shuffled, 20_000))]), gold)
        sample = list(first(shuffled, 1000))
        while (reached := _accuracy(model := tagsetc.train("lassy", [written("sample.tsv", sample)]), gold)) < goal:
            tagsetc.select(model, [path], "next.conllu", force=True)
            sample += [answers[tuple(own)] for own in words(tagged("next.conllu"))]
        row(seed, goal, f"{len(_flat(sample)):,}", reached)


def mappings():
    header("Mapping", "UPOS right, %", "Mean candidates", "Tags that survive the round trip")
    for name, target in _TO_UD.items():
        folder = name.removesuffix("-morfeusz").removesuffix("-ewt")
        gold = rows(TEST if name in ("lassy", "cgn") else DATA / f"tagsets/{folder}/corpus.conllu")
        blank = written("blank.conllu", [[[*one[:3], "_", one[4], "_", *one[6:]] for one in own] for own in gold])
        tagsetc.convert(name, target, [blank], "out.conllu", skip_illegal=True, force=True)
        pairs = [
            (one, other) for one, other in zip(_flat(gold), _flat(rows("out.conllu")), strict=True) if other[3] != "_"
        ]
        table = tagsetc.MappingTable(tagsetc.find_route(name, target))
        survivors = f"{len(table.survivors):,} of {table.route.source.size:,}"
        row(f"`{name}` → `{target}`", 100 * np.mean([a[3] == b[3] for a, b in pairs]), table.mean_candidates, survivors)
        if name == "lassy":
            kept = ["|".join(f for f in one[5].split("|") if not f.startswith("ExtPos")) or "_" for one, _ in pairs]
            features = np.mean([own == other[5] for own, (_, other) in zip(kept, pairs, strict=True)])
    flagged = sum(problem.count for problem in tagsetc.validate("lassy", [TEST], against="ud-nl").problems)
    print(f"\nDutch FEATS, without ExtPos: {features:.2%}. Tokens that `--against ud-nl` flags: {flagged}.")
