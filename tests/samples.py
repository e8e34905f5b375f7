"""Two sentences in every format, with the third token's tag left open."""

WORDS = ["Café", "<", "stoelen", "#", "."]
GOOD = "N(soort,mv,basis)"
TAGS = ["N(soort,ev,basis,onz,stan)", "LET()", "@", "LET()", "LET()"]


def _lines(line, opening="", closing="\n", escape=False):
    words = [word.replace("<", "&lt;") if escape else word for word in WORDS]
    lines = [line.format(w=word, t=tag, n=n + 1, b=n) for n, (word, tag) in enumerate(zip(words, TAGS, strict=True))]
    return "".join([opening, *lines[:3], closing, opening, *lines[3:], closing])


_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
SAMPLES = {
    "a.conllu": _lines("{n}\t{w}\t_\tX\t{t}\t_\t0\tdep\t_\t_\n", "# sent_id = s\n1-2\tx\t_\t_\t_\t_\t_\t_\t_\t_\n"),
    "a.conllup": "# global.columns = ID XPOS FORM\n" + _lines("{n}\t{t}\t{w}\n"),
    "a.conllx": _lines("{n}\t{w}\t_\tx\t{t}\t_\t0\tdep\t_\t_\n"),
    "frog.out": _lines("{n}\t{w}\t{w}\t\t{t}\t0.999000\t\t\t\t\n"),
    "a.vrt": '<text id="a">\n' + _lines("{w}\t{t}\t{w}\n", '<s id="s">\n', "</s>\n") + "</text>\n",
    "a.mbt": _lines("{w} {t}\n", closing="<utt>\n"),
    "slash.txt": _lines("{w}/{t} "),
    "plain.tsv": _lines("{w}\t{t}\n"),
    "headed.tsv": "lemma\tPOS\tWord\n" + _lines("_\t{t}\t{w}\n"),
    "comma.csv": "word,tag\n" + _lines('{w},"{t}"\n'),
    "semicolon.csv": "My corpus;\n;\nword;tag\n" + _lines("{w};{t}\n", closing=";\n"),
    "a.plk": _lines("{w}\t{t}\t_\t0\t0\n", '<au id="1" s="N00001" tb="0.000">\n', ""),
    "alpino.xml": _XML + "<treebank>\n"
    + _lines('<node begin="{b}" word="{w}" pos="x" postag="{t}"/>\n', "<alpino_ds><node>\n", "</node></alpino_ds>\n",
    True)
    + "</treebank>\n",
    "a.folia.xml": _XML + '<FoLiA xmlns="http://ilk.uvt.nl/folia"><text>\n'
    + _lines('<w><t>{w}</t><alt><pos class="no"/></alt><pos class="{t}"/></w>\n', "<s>\n", "</s>\n", True)
    + "</text></FoLiA>\n",
    "tei.xml": _XML + "<TEI><text>\n" + _lines("<w pos='{t}'>{w}</w>\n", "<s>\n", "</s>\n", True) + "</text></TEI>\n",
    "a.tag": '<?xml version="1.0"?>\n<!DOCTYPE ptext SYSTEM "ptext.dtd">\n<ptext>\n'
    + _lines('<pw w="{w}" pos="{t}" lem="_"/>\n', "<pau>\n", "</pau>\n", True).replace("é", "&eacute;")
    + "</ptext>\n",
}  # fmt: skip


def sample(name, tag=GOOD):
    return SAMPLES[name].replace("@", tag).encode("latin-1" if name.endswith(".plk") else "utf-8")


def open_line(name):
    return SAMPLES[name].partition("@")[0].count("\n") + 1
