"""The other tools, each used as its own documentation advises."""

import re
import sys
from functools import cache
from pathlib import Path

import pycrfsuite
from inputs import words
from measuring import process
from rustling.perceptron_pos_tagger import AveragedPerceptron

import tagsetc
from tagsetc.corpus.sentences import from_words
from tagsetc.tagging.text import Text


def mawk(corpus):
    Path("legal.txt").write_text("\n".join(tagsetc.list_tags("lassy", notation="ud")) + "\n")
    return process("mawk", "-F\t", "NR==FNR{ok[$0];next} NF==10 && !($5 in ok){print FNR,$5}", "legal.txt", corpus)


def lxml(pattern):
    """A bare pass: each element is visited and cleared, and nothing is checked."""
    program = (
        "import glob, sys, lxml.etree as e\nfor f in glob.glob(sys.argv[1]):\n for _, n in e.iterparse(f): n.clear()"
    )
    return process(sys.executable, "-c", program, pattern, runs=2)


def rustling(sentences):
    model = AveragedPerceptron()
    model.fit(words(sentences), [[tag for _, tag in sentence] for sentence in sentences])
    return model


def _features(sentence):
    for at, word in enumerate(sentence):
        lower = word.lower()
        kinds = ("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word)
        found = ["bias", f"w={word}", f"l={lower}", "shape=" + re.sub(r"(.)\1+", r"\1", "".join(kinds))]
        found += [f"s{n}={lower[-n:]}" for n in range(1, 6)] + [f"p{n}={lower[:n]}" for n in range(1, 4)]
        for step in (-2, -1, 1, 2):
            near = sentence[at + step] if 0 <= at + step < len(sentence) else ""
            found += [f"{step}l={near.lower()}", f"{step}s={near.lower()[-2:]}", f"{step}c={near[:1].isupper()}"]
        yield found


class Crfsuite:
    """With a `panel`, it gets what tagsetc's sources say about the word, and their tags for its neighbours."""

    def __init__(self, sentences, panel=None):
        self.panel, trainer = panel, pycrfsuite.Trainer(verbose=False)
        for features, sentence in zip(self._described(words(sentences)), sentences, strict=True):
            trainer.append(features, [tag for _, tag in sentence])
        trainer.set_params({"c1": 0.02, "c2": 0.02, "max_iterations": 60, "feature.possible_transitions": True})
        trainer.train("crfsuite.model")

    def _described(self, sentences):
        evidence = self.panel.testimony(Text.of(from_words(sentences))).columns if self.panel else []
        columns, start = [(one.column.tolist(), (-1, 0, 1) if one.role == "tag" else (0,)) for one in evidence], 0
        for sentence in sentences:
            described = list(_features(sentence))
            for at, found in enumerate(described):
                found += [
                    f"{number}:{step}={values[start + at + step]}"
                    for number, (values, steps) in enumerate(columns)
                    for step in steps
                    if 0 <= at + step < len(sentence)
                ]
            start += len(sentence)
            yield described

    def predict(self, sentences):
        tagger = pycrfsuite.Tagger()
        tagger.open("crfsuite.model")
        return [tag for features in self._described(sentences) for tag in tagger.tag(features)]

    def probabilities(self, sentences):
        """For each token that of its own tag, and that of the likeliest other one."""
        tagger = pycrfsuite.Tagger()
        tagger.open("crfsuite.model")
        for sentence, features in zip(sentences, self._described(words(sentences)), strict=True):
            tagger.set(features)
            for at, (_, tag) in enumerate(sentence):
                marginals = {label: tagger.marginal(label, at) for label in tagger.labels()}
                yield marginals.pop(tag, 0), max(marginals.values())


def regression(examples, names):
    """A function from a tag to its features. Each has a logistic regression over the tag's parts, and its letters by
    position; a CRF over sequences of one item is that."""

    def described(tag):
        letters = [f"{at}={letter}" for at, letter in enumerate(tag)]
        return [["bias", *re.findall(r"\w+", tag), *letters, *(f"{tag[0]} {letter}" for letter in letters)]]

    taggers = {}
    for name in names:
        trainer = pycrfsuite.Trainer(verbose=False, params={"c2": 0.1, "max_iterations": 100})
        for tag, features in examples:
            trainer.append(described(tag), [features.get(name, "_")])
        trainer.train(f"{name}.crfsuite")
        taggers[name] = pycrfsuite.Tagger()
        taggers[name].open(f"{name}.crfsuite")

    @cache
    def features_of(tag):
        values = {name: tagger.tag(described(tag))[0] for name, tagger in taggers.items()}
        return {name: value for name, value in values.items() if value != "_"}

    return features_of
