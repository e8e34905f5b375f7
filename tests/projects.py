"""Small projects for the tests."""

import re
from html import escape
from pathlib import Path

import writers
from conftest import EXAMPLE, conllu

import tagsetc
from tagsetc.corpus.sentences import read_sentences

NOUN, ADVERB, ARTICLE, STOP = "N(soort,mv,basis)", "BW()", "LID(bep,stan,rest)", "LET()"


def sentences_in(path):
    """Each token's word, tag in the main notation, and lemma."""
    tagset = tagsetc.load("lassy")
    text = read_sentences(path, tagset, needs_tags=False)
    tags = text.tags.map(lambda tag: tagset.notation().spell(tagset.judge(tag)) if tag else "")
    tokens = list(zip(text.words.tolist(), tags.tolist(), text.lemmas.tolist(), strict=True))
    return [tokens[start:end] for start, end in zip(text.bounds, text.bounds[1:], strict=False)]


def _tei(sentences):
    body = "".join(
        f'\n  <s xml:id="s{number}">'
        + " ".join(f'<w pos="{tag}" lemma="{escape(lemma)}">{escape(word)}</w>' for word, tag, lemma in own)
        + "</s>"
        for number, own in enumerate(sentences)
    )
    body = re.sub(r' \w+=""', "", body)
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><p>{body}\n</p></body></text></TEI>\n'


def _folia(sentences):
    def word(id_, text, tag, lemma):
        annotations = f'<pos class="{tag}"/><lemma class="{escape(lemma)}"/>' if tag else ""
        return f'\n    <w xml:id="{id_}"><t>{escape(text)}</t>{annotations}</w>'

    body = "".join(
        f'\n  <s xml:id="s{n}">{"".join(word(f"s{n}w{at}", *token) for at, token in enumerate(own))}\n  </s>'
        for n, own in enumerate(sentences)
    )
    declared = '<pos-annotation set="lassy"/><lemma-annotation set="lemmas"/>' if sentences[0][0][1] else ""
    return (
        '<FoLiA xmlns="http://ilk.uvt.nl/folia" xml:id="doc" version="2.5.0"><metadata><annotations><text-annotation/>'
        f"<token-annotation/><sentence-annotation/>{declared}</annotations></metadata>"
        f'<text xml:id="text">{body}\n</text></FoLiA>\n'
    )


def _elan(sentences):
    text = writers.elan(sentences)
    return text if sentences[0][0][1] else re.sub(r'(?s)<TIER LINGUISTIC_TYPE_REF="(pos|lemma)T".*?</TIER>\n', "", text)


def _table(sentences):
    return "word\ttag\tlemma\n" + "".join("".join("\t".join(one) + "\n" for one in own) + "\n" for own in sentences)


WRITERS = {
    "a.conllu": lambda sentences: conllu(
        *([(word, tag or "_", lemma) for word, tag, lemma in own] for own in sentences)
    ),
    "a.tei.xml": _tei,
    "a.folia.xml": _folia,
    "a.eaf": _elan,
    "a.tsv": _table,
}


def untagged(sentences):
    return [[(word, "", "") for word, *_ in own] for own in sentences]


def make_project(name, content, *, has_sample=False, spec="lassy"):
    """In the working folder. `content` is the file's text, or its sentences."""
    Path(name).write_bytes((content if isinstance(content, str) else WRITERS[name](content)).encode())
    settings = f'spec = "{spec}"\n[[corpus]]\npath = "{name}"\n'
    if has_sample:
        Path("sample.conllu").write_bytes((EXAMPLE / "sample.conllu").read_bytes())
        settings += '[[corpus]]\npath = "sample.conllu"\nchecked = true\n'
    Path("tagsetc.toml").write_text(settings, encoding="utf-8")
    return Path(name).read_bytes()


def token(project, word, number=0):
    return project.search(tagsetc.Query(word))[number]
