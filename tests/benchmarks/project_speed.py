"""How quickly a large project opens, is searched and takes a decision."""

import random
import shutil
import time
from contextlib import chdir
from pathlib import Path

import numpy as np
from inputs import SAMPLES, running_text, written
from measuring import call, cli, header, row

import tagsetc
from tagsetc import Query

_QUERIES = (Query("de"), Query("*heid"), Query(where="POS = N, GETAL = mv", before=Query(lemma="de")))


def large_project(folder, n_tokens, model, n_files=1):
    """Running text in which no sentence repeats, tagged by a model."""
    Path(folder, "corpus").mkdir(parents=True)
    lines = Path(running_text("pool.txt", n_tokens)).read_text(encoding="utf-8").splitlines()
    for number, part in enumerate(np.array_split(np.arange(len(lines)), n_files)):
        written("part.txt", [[[lines[at]] for at in part]])
        tagsetc.tag(
            model, "part.txt", Path(folder, f"corpus/{number}.conllu"), tagsetc.ReadOptions("text"), tokenise=False
        )
    Path(folder, "tagsetc.toml").write_text('spec = "lassy"\n[[corpus]]\npath = "corpus"\n', encoding="utf-8")


def _measured():
    first, again = (cli("status", runs=1).seconds for _ in range(2))
    project, chance, times = tagsetc.open_project(), random.Random(0), []
    tokens = project.search(Query())
    for token in (tokens[number] for number in chance.sample(range(len(tokens)), 200)):
        start = time.perf_counter()
        project.set_tag(token, "TSW()")
        times.append(time.perf_counter() - start)
    search = max(call(lambda query=query: project.search(query), 3) for query in _QUERIES)
    save, word = call(project.save, 1), project.search(Query("*heid"))[0]
    split = call(lambda: project.split_token(word, [word.word[:-4], "heid"]), 1)
    return first, again, 1000 * search, 1000 * np.percentile(times, 95), save, split


def projects(sizes=((1_000_000, 1), (1_000_000, 1000))):
    header(
        "Tokens",
        "Files",
        "`status`, first, s",
        "again, s",
        "Slowest search, ms",
        "Decision, ms",
        "Saving 200, s",
        "A split, s",
    )
    model = tagsetc.train("lassy", SAMPLES["5k"])
    for n_tokens, n_files in sizes:
        large_project("project", n_tokens, model, n_files)
        with chdir("project"):
            row(f"{n_tokens:,}", n_files, *_measured())
        shutil.rmtree("project")


def large_projects():
    projects([(10_000_000, 10)])
