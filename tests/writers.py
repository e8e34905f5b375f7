"""Writes sentences of (word, tag, lemma) in each format as its own programs do, without tagsetc."""

import csv
import io
from collections.abc import Callable
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

import openpyxl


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
        content = self.write(sentences)
        return content if isinstance(content, bytes) else content.encode(self.encoding, "xmlcharrefreplace")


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
SCHEMA = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="EAFv3.0.xsd"'
NUMBERED = (("column", "2"),)


def tei(encoding):
    return lines(
        lambda n, w, t, m: f"<w lemma={quoteattr(m)} pos={quoteattr(t)}>{escape(w)}</w>",
        "<s>\n", "</s>\n", DECLARATION.format(encoding) + "<TEI><text>\n", "</text></TEI>\n",
    )  # fmt: skip


def workbook(sentences):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["word", "tag", "lemma"])
    for sentence in sentences:
        for row in (*sentence, ()):
            book.active.append(row)
    for cell in (cell for row in book.active for cell in row if cell.value):
        cell.data_type = "s"
    book.save(stream)
    return stream.getvalue()


def elan_tier(name, kind, parent, annotations):
    """Each annotation is its id, its other attributes and its value."""
    element = "REF_ANNOTATION" if parent else "ALIGNABLE_ANNOTATION"
    rows = "".join(
        f'<ANNOTATION><{element} ANNOTATION_ID="{id_}" {links}><ANNOTATION_VALUE>{escape(value)}</ANNOTATION_VALUE>'
        f"</{element}></ANNOTATION>\n"
        for id_, links, value in annotations
    )
    link = f' PARENT_REF="{parent}"' if parent else ""
    return f'<TIER LINGUISTIC_TYPE_REF="{kind}"{link} TIER_ID="{name}">\n{rows}</TIER>\n'


def elan(sentences, *, has_words=True):
    """Two speakers take turns."""
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{n}000"/>\n' for n in range(len(sentences) + 1))
    tiers = ""
    for turn, speaker in enumerate("AB"):
        own = list(enumerate(sentences))[turn::2]
        said = [
            (f"u{n}", f'TIME_SLOT_REF1="t{n}" TIME_SLOT_REF2="t{n + 1}"', " ".join(one[0] for one in s)) for n, s in own
        ]
        tiers += elan_tier(f"orth@{speaker}", "orthT", "", said)
        tokens = [(n, at, token) for n, sentence in own for at, token in enumerate(sentence)]
        words = [
            (f"w{n}x{at}", f'ANNOTATION_REF="u{n}"' + f' PREVIOUS_ANNOTATION="w{n}x{at - 1}"' * bool(at), token[0])
            for n, at, token in reversed(tokens)
        ]
        tiers += elan_tier(f"word@{speaker}", "wordT", f"orth@{speaker}", words) if has_words else ""
        for index, name in ((1, "pos"), (2, "lemma")) if has_words else ():
            values = [(f"{name}{n}x{at}", f'ANNOTATION_REF="w{n}x{at}"', token[index]) for n, at, token in tokens]
            tiers += elan_tier(f"{name}@{speaker}", f"{name}T", f"word@{speaker}", values)
    kinds = {"wordT": "Symbolic_Subdivision", "posT": "Symbolic_Association", "lemmaT": "Symbolic_Association"}
    types = "".join(
        f'<LINGUISTIC_TYPE CONSTRAINTS="{one}" LINGUISTIC_TYPE_ID="{name}"/>\n' for name, one in kinds.items()
    )
    return (
        f'<ANNOTATION_DOCUMENT VERSION="3.0" {SCHEMA}>\n<HEADER/>\n<TIME_ORDER>\n{slots}</TIME_ORDER>\n{tiers}'
        f'<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="orthT"/>\n{types}</ANNOTATION_DOCUMENT>\n'
    )


def leaf(_, word, tag, lemma):
    return f"  ({tag.replace('(', '-LRB-').replace(')', '-RRB-')} {word})"


WRITERS = [
    Writer("xlsx", "a.xlsx", workbook),
    Writer("elan", "a.eaf", elan, spaceless),
    Writer(
        "brackets", "a.mrg", lines(leaf, "( (S (NP (-NONE- *T*-1))\n", "))\n"),
        lambda word: not set(word) & set(" \\-"), False,
    ),
    Writer(
        "perseus", "perseus.xml",
        lines(
            lambda n, w, t, m: f'<word id="{n}" form={quoteattr(w)} lemma={quoteattr(m)} postag="{t}"/>',
            "<sentence>\n", "</sentence>\n", "<treebank>\n", "</treebank>\n",
        ),
    ),
    Writer(
        "tiger", "tiger.xml",
        lines(
            lambda n, w, t, m: f'<t word={quoteattr(w)} lemma={quoteattr(m)} pos="{t}" morph="--"/>',
            "<s><graph><terminals>\n", "</terminals></graph></s>\n", "<corpus>\n", "</corpus>\n",
        ),
    ),
    Writer(
        "bnc", "bnc.xml",
        lines(
            lambda n, w, t, m: f'<w c5="{t}" hw={quoteattr(m)} pos="SUBST">{escape(w)} </w>',
            "<s>\n", "</s>\n", "<bncDoc>\n", "</bncDoc>\n",
        ),
        spaceless,
    ),
    Writer(
        "xml", "own.xml",
        lines(
            lambda n, w, t, m: f'<mot tag="{t}" base={quoteattr(m)}>{escape(w)}</mot>',
            "<phrase>\n", "</phrase>\n", "<texte>\n", "</texte>\n",
        ),
        spaceless, options=(("element", "mot"), ("lemma_column", "base")),
    ),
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
