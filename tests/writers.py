"""Writes sentences of (word, tag, lemma) in each format as its own programs do, without tagsetc."""

import csv
import io
from collections.abc import Callable
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr


class Writer(NamedTuple):
    """`holds` says which words the format can have at all. `options` name the fields where the format does not."""

    format: str
    file: str
    write: Callable
    holds: Callable = lambda word: True
    has_lemmas: bool = True
    options: tuple = ()
    encoding: str = "utf-8"

    def content(self, sentences):
        return self.write(sentences).encode(self.encoding, "xmlcharrefreplace")


def lines(token, opening="", closing="\n", start="", end=""):
    def write(sentences):
        body = (
            opening + "".join(token(number, *fields) + "\n" for number, fields in enumerate(sentence, 1)) + closing
            for sentence in sentences
        )
        return start + "".join(body) + end

    return write


def sheet(header, row, **dialect):
    def write(sentences):
        text = io.StringIO()
        writer = csv.writer(text, **dialect)
        writer.writerows(header)
        for sentence in sentences:
            writer.writerows([*(row(*token) for token in sentence), []])
        return text.getvalue()

    return write


def latin(word):
    return max(word) < "\u0100"


def spaceless(word):
    return " " not in word


NOTE = 'A "note"\n\nin two paragraphs, with a comma; and more'
DECLARATION = '<?xml version="1.0" encoding="{}"?>\n'
FOLIA = (
    '<FoLiA xmlns="http://ilk.uvt.nl/folia" xml:id="d" version="2.5.3"><metadata><annotations><pos-annotation set="a"/>'
    '<lemma-annotation set="b"/></annotations></metadata><text xml:id="t">\n'
)
NUMBERED = (("column", "2"),)


def tei(encoding):
    return lines(
        lambda n, w, t, m: f"<w lemma={quoteattr(m)} pos={quoteattr(t)}>{escape(w)}</w>",
        "<s>\n", "</s>\n", DECLARATION.format(encoding) + "<TEI><text>\n", "</text></TEI>\n",
    )  # fmt: skip


WRITERS = [
    Writer("conllu", "a.conllu", lines(lambda n, w, t, m: f"{n}\t{w}\t{m}\tX\t{t}\t_\t0\tdep\t_\t_", "# id = s\n")),
    Writer(
        "conllu", "a.conllup",
        lines(lambda n, w, t, m: f"{n}\t{t}\t{m}\t{w}\tBW()", start="# global.columns = ID XPOS LEMMA FORM AUTO\n"),
    ),
    Writer("conllx", "a.conllx", lines(lambda n, w, t, m: f"{n}\t{w}\t{m}\tBW()\t{t}\t_\t0\tROOT\t_\t_")),
    Writer("frog", "a.out", lines(lambda n, w, t, m: f"{n}\t{w}\t{m}\t\t{t}\t0.999000\t\t")),
    Writer(
        "vertical", "a.vrt", lines(lambda n, *token: "\t".join(map(escape, token)), "<s>\n", "</s>\n"), options=NUMBERED
    ),
    Writer(
        "vertical", "named.vrt",
        lines(
            lambda n, w, t, m: f"{escape(w)}\t{escape(m)}\tBW()\t{escape(t)}", "<sentence>\n", "</sentence>\n",
            "<!-- #vrt positional-attributes: word lemma auto pos -->\n",
        ),
    ),
    Writer("mbt", "a.mbt", lines(lambda n, w, t, m: f"{w} {t}", closing="<utt>\n"), spaceless, False, NUMBERED),
    Writer(
        "word/tag", "a.txt", lambda text: "".join(" ".join(f"{w}/{t}" for w, t, _ in one) + "\n" for one in text),
        spaceless, False,
    ),
    Writer("plk", "a.plk", lines(lambda n, *token: "\t".join(token), '<au id="1">\n', ""), latin, encoding="latin-1"),
    Writer("tsv", "plain.tsv", sheet([], lambda *token: token, delimiter="\t", lineterminator="\n"), options=NUMBERED),
    Writer(
        "tsv", "excel.tsv",
        sheet([["Lemma", "auto", "Tag", "Word", "note"]], lambda w, t, m: [m, "BW()", t, w, NOTE], delimiter="\t"),
    ),
    Writer("csv", "a.csv", sheet([["word", "tag", "lemma", "note", "pos"]], lambda *token: [*token, NOTE, "BW()"])),
    Writer(
        "csv", "quoted.csv",
        sheet([["Title"], ["word", "tag", "lemma"]], lambda *token: token, delimiter=";", quoting=csv.QUOTE_ALL),
        encoding="utf-8-sig",
    ),
    Writer(
        "alpino", "alpino.xml",
        lines(
            lambda n, w, t, m: f'<node begin="{n}" word={quoteattr(w)} lemma={quoteattr(m)} pos="BW()" postag="{t}"/>',
            "<alpino_ds><node>\n", "</node></alpino_ds>\n", "<treebank>\n", "</treebank>\n",
        ),
    ),
    Writer(
        "folia", "a.folia.xml",
        lines(
            lambda n, w, t, m: f'<w><t>{escape(w)}</t><alt><pos class="BW()"/></alt><pos class="{t}"/>'
            f"<lemma class={quoteattr(m)}/></w>",
            "<s>\n", "</s>\n", FOLIA, "</text></FoLiA>\n",
        ),
    ),
    Writer("tei", "tei.xml", tei("UTF-8"), options=(("column", "pos"),)),
    Writer("tei", "latin.xml", tei("ISO-8859-1"), encoding="latin-1"),
    Writer("tei", "wide.xml", tei("UTF-16"), encoding="utf-16"),
    Writer(
        "cgn-tag", "a.tag",
        lines(
            lambda n, w, t, m: f'<pw w={quoteattr(w)} pos="{t}" lem={quoteattr(m)}/>',
            "<pau>\n", "</pau>\n", '<!DOCTYPE ptext SYSTEM "ptext.dtd">\n<ptext>\n', "</ptext>\n",
        ),
    ),
]  # fmt: skip
