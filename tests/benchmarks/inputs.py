"""The reference data, and the large inputs that are made from it."""

import os
import random
import re
from itertools import cycle
from pathlib import Path

import tagsetc

DATA = Path(os.environ.get("TAGSETC_DATA", "")).resolve()
DUTCH = DATA / "dutch"
TEST = DUTCH / "test.conllu"
EINDHOVEN = DUTCH / "eindhoven-cgn.tsv"
SAMPLES = {size: DUTCH / f"sample-{size}.conllu" for size in ("5k", "10k", "20k")}
SIX = tagsetc.Sources(sorted(DUTCH.glob("other-corpora/*")), sorted(DUTCH.glob("lexicons/*")))
SIX_OPTIONS = [*(f"--from-corpus={path}" for path in SIX.corpora), *(f"--from-lexicon={path}" for path in SIX.lexicons)]


def rows(path):
    """Each sentence as the fields of its lines, without CoNLL-U's comments, ranges and empty nodes."""
    blocks = Path(path).read_text(encoding="utf-8").strip().split("\n\n")
    lines = ([line.split("\t") for line in block.split("\n") if "\t" in line and line[:2] != "# "] for block in blocks)
    return [[row for row in own if len(row) != 10 or row[0].isdigit()] for own in lines if own]


def tagged(path):
    """Each sentence as (word, tag) pairs."""
    return [[(row[1], row[4]) if len(row) == 10 else (row[0], row[1]) for row in own] for own in rows(path)]


def words(sentences):
    return [[token[0] for token in sentence] for sentence in sentences]


def written(name, sentences):
    Path(name).write_text("".join("".join("\t".join(row) + "\n" for row in own) + "\n" for own in sentences), "utf-8")
    return name


def first(sentences, n_tokens):
    for sentence in sentences:
        if n_tokens <= 0:
            return
        n_tokens -= len(sentence)
        yield sentence


def large_conllu(name, n_tokens, error_rate=0.0):
    """The Dutch treebank files over and over. Each error is a random slip of one letter in a tag."""
    paths, chance = [*SAMPLES.values(), DUTCH / "dev.conllu", TEST], random.Random(0)
    lines = "".join(path.read_text(encoding="utf-8") for path in paths).split("\n")
    tokens = [at for at, line in enumerate(lines) if re.match(r"[\d.]+\t", line)]
    with Path(name).open("w", encoding="utf-8") as file:
        for _ in range(round(n_tokens / len(tokens))):
            own = lines.copy()
            for at in chance.sample(tokens, round(error_rate * len(tokens))):
                fields = own[at].split("\t")
                cut = chance.randrange(len(fields[4]))
                fields[4] = fields[4][:cut] + chance.choice("qx") + fields[4][cut + 1 :]
                own[at] = "\t".join(fields)
            file.write("\n".join(own))
    return name


def many_problems(name, n_problems):
    """So many different illegal tags, each after nine legal ones: a letter slips, a value changes its case or its
    place, or another value stands for it."""
    chance, legal, illegal = random.Random(0), list(tagsetc.list_tags("lassy", notation="ud")), {}
    while len(illegal) < n_problems:
        values = chance.choice(legal).split("|")
        at, other = chance.randrange(len(values)), chance.randrange(len(values))
        cut, kind = chance.randrange(len(values[at])), chance.randrange(4)
        if kind == 0:
            values[at], values[other] = values[other], values[at]
        else:
            slip = values[at][:cut] + chance.choice("qx") + values[at][cut + 1 :]
            values[at] = [slip, values[at].swapcase(), chance.choice(chance.choice(legal).split("|"))][kind - 1]
        if "|".join(values) not in legal:
            illegal["|".join(values)] = None
    sentences = ([*chance.choices(legal, k=9), tag] for tag in illegal)
    return written(
        name, ([[str(n), "w", "w", "_", tag, *"_____"] for n, tag in enumerate(own, 1)] for own in sentences)
    )


def alpino_folder(name, n_files):
    Path(name).mkdir()
    for number, path in zip(range(n_files), cycle(sorted(DATA.glob("formats/alpino_*.xml")))):
        Path(name, f"{number}.xml").write_bytes(path.read_bytes())
    return name


def large_xml(name, source, element, n_bytes):
    """A real file with its sentences repeated."""
    head, body, tail = re.fullmatch(
        rf"(?s)(.*?)(<{element}[ >].*?</{element}>)(.*)", (DATA / "formats" / source).read_text(encoding="utf-8")
    ).groups()
    copies = (body.replace('xml:id="', f'xml:id="c{number}.') for number in range(n_bytes // len(body)))
    Path(name).write_text("".join([head, *copies, tail]), encoding="utf-8")
    return name


def running_text(name, n_tokens):
    """Real sentences with some words replaced by a lexicon's or by new compounds, so that no sentence repeats
    and the vocabulary keeps growing."""
    chance, seen = random.Random(0), set()
    sentences = [sentence for path in (EINDHOVEN, *SIX.corpora) for sentence in words(tagged(path))]
    lexicon = sorted({word for path in SIX.lexicons for own in words(rows(path)) for word in own if word.isalpha()})

    def varied(word):
        if len(word) < 5 or chance.random() > 0.15:
            return word
        return chance.choice(lexicon) + word.lower() * (chance.random() < 0.3)

    with Path(name).open("w", encoding="utf-8") as file:
        while n_tokens > 0:
            if hash(line := " ".join(map(varied, chance.choice(sentences)))) not in seen:
                seen.add(hash(line))
                n_tokens -= line.count(" ") + 1
                file.write(line + "\n")
    return name
