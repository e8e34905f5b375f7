"""The speed of training and tagging."""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import peers
from inputs import EINDHOVEN, SAMPLES, SIX, SIX_OPTIONS, TEST, first, rows, running_text, tagged, words, written
from measuring import call, cli, header, process, row, speed, speed_header

import tagsetc
from tagsetc.corpus.sentences import from_words, read_sentences
from tagsetc.tagging import combiners
from tagsetc.tagging.taggers.memory import Ib1
from tagsetc.tagging.text import Text

SAMPLE = SAMPLES["20k"]


def training():
    speed_header()
    crfsuite = call(partial(peers.Crfsuite, tagged(SAMPLE)), 1)
    run = cli("train", "lassy", SAMPLE, "-o", "a.model")
    speed("`train`, 20k tokens", run, partial(tagsetc.train, "lassy", [SAMPLE]), "CRFsuite", crfsuite)
    with patch.dict(os.environ, TAGSETC_CACHE="empty-cache"):
        run = cli("train", "lassy", SAMPLE, *SIX_OPTIONS, "-o", "a.model", runs=1)
        speed("with the six resources", run, None, "CRFsuite, without them", crfsuite)
        run = cli("train", "lassy", SAMPLE, *SIX_OPTIONS, "-o", "a.model", runs=1)
        speed("again, with those cached", run, partial(tagsetc.train, "lassy", [SAMPLE], SIX), runs=1)
    for thousands in (35, 70, 140):
        path = written("part.tsv", first(rows(EINDHOVEN), thousands * 1000))
        run = cli("train", "lassy", path, "-o", "a.model", runs=1)
        speed(f"`train`, {thousands}k tokens", run, partial(tagsetc.train, "lassy", [path]), runs=1)


def tagging():
    speed_header()
    text, one = running_text("text.txt", 5_000_000), written("one.txt", [[["De kat slaapt op de bank ."]]])
    sentences = [line.split() for line in Path(text).read_text(encoding="utf-8").splitlines()]
    predict = partial(peers.rustling(tagged(SAMPLE)).predict, sentences)
    # rustling uses both cores, so its processor time stands for its time on one.
    start, perceptron = time.process_time(), call(predict, 1)
    on_one_core = time.process_time() - start
    del sentences, predict
    Path("line.txt").write_bytes(Path(text).read_bytes().replace(b"\n", b" "))
    for title, sources in (("no sources", None), ("six resources", SIX)):
        (model := tagsetc.train("lassy", [SAMPLE], sources)).save("a.model")
        speed(
            f"`tag`, one sentence, {title}", cli("tag", "a.model", one), partial(model.tag, [["De", "kat", "slaapt"]])
        )
        run = cli("tag", "a.model", text, "-o", "out.conllu", "--force", runs=2)
        api = partial(tagsetc.tag, model, [text], "out.conllu", force=True)
        speed(f"`tag`, 5M tokens, {title}", run, api, "rustling's `predict`", perceptron, runs=1)
        run = cli("tag", "a.model", "line.txt", "-o", "out.conllu", "--force", runs=1)
        speed("the same, all on one line", run, None, "the same", perceptron)
        command = [sys.executable, "-m", "tagsetc", "tag", "a.model", text, "-o", "out.conllu", "--force"]
        speed("the same, on one core", process("taskset", "-c", "0", *command, runs=1), None, "the same", on_one_core)
    run = cli("select", "a.model", EINDHOVEN, "-o", "next.csv", "--force", runs=1)
    speed("`select` from Eindhoven", run, partial(tagsetc.select, model, [EINDHOVEN], "next.csv", force=True), runs=1)
    tagsetc.tag(model, [TEST], "out.conllu", force=True)
    speed("`evaluate`, 29k tokens", cli("evaluate", TEST, "out.conllu"), partial(tagsetc.evaluate, TEST, "out.conllu"))
    run = cli("agree", "lassy", TEST, "out.conllu")
    speed("`agree`, 29k tokens", run, partial(tagsetc.agree, "lassy", [TEST, "out.conllu"]))


def _instances(model, text, predictions):
    native, evidence = combiners.native_features(predictions), model.panel.testimony(text)
    return np.stack([*native, text.keys, *combiners.source_features(evidence)])


def memory_based():
    """A peer's time is that on the test text less that on its first line, so that loading does not count."""
    header("Work", "tagsetc, s", "Peer", "Peer, s", "Peer ÷ tagsetc", "Answers")
    model, sample = tagsetc.train("lassy", [SAMPLE], SIX, "paper"), read_sentences([SAMPLE])
    known, test, labels = Text.of(sample), Text.of(read_sentences([TEST])), sample.tags.codes
    cases = _instances(model, known, combiners.held_out_predictions(known, labels, labels.max() + 1))
    queries = _instances(model, test, [tagger.predict(test) for tagger in model.decider.taggers])
    numbers = np.unique(np.hstack([cases, queries]), return_inverse=True)[1].reshape(len(cases), -1).T
    np.savetxt("cases", np.c_[numbers[: len(known)], labels], "%d")
    for name, part in (("first", numbers[-1:]), ("all", numbers[len(known) :])):
        np.savetxt(name, np.c_[part, np.zeros(len(part))], "%d")
    loading, whole = (
        process("timbl", "-f", "cases", "-t", name, "-o", "answers", "-k1", "-w0", "-mO", runs=1).seconds
        for name in ("first", "all")
    )
    memory = Ib1.train(cases, labels, labels.max() + 1)
    own, n_same = (
        call(partial(memory.classify, queries)),
        (memory.classify(queries) == np.loadtxt("answers")[:, -1]).sum(),
    )
    row(
        "IB1 on the paper's instances",
        own,
        "timbl",
        whole - loading,
        (whole - loading) / own,
        f"{n_same:,} of {len(test):,} the same",
    )
    _mbt()


def _mbt():
    gold, model = tagged(TEST), tagsetc.train("lassy", [SAMPLE], method="mbt")
    for name, sentences in (("sample", tagged(SAMPLE)), ("first", gold[:1]), ("all", gold)):
        lines = ("".join(f"{word.replace(' ', '_')} {tag}\n" for word, tag in own) + "<utt>\n" for own in sentences)
        Path(name).write_text("".join(lines), encoding="utf-8")
    process("mbtg", "-T", "sample", "-p", "dddwfWawa", "-P", "chnppdddwFawasss", runs=1)
    command = ["mbt", "-s", "sample.settings", "-T"]
    loading, whole = (process(*command, name, runs=1).seconds for name in ("first", "all"))
    answers = [
        line.split() for line in subprocess.run([*command, "all"], capture_output=True, text=True).stdout.split("\n")
    ]
    theirs = np.mean([fields[-1] == fields[-2] for fields in answers if len(fields) > 2])
    ours = np.mean(
        [
            one.tag == tag
            for own, right in zip(model.tag(words(gold)), gold, strict=True)
            for one, (_, tag) in zip(own, right, strict=True)
        ]
    )
    own = call(lambda: model.decide(Text.of(from_words(words(gold)))))
    row("MBT", own, "mbt", whole - loading, (whole - loading) / own, f"{ours:.1%} right, against {theirs:.1%}")
