"""Several processes, or a cluster that loses a worker, give what one process gives."""

import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import combinations, product
from pathlib import Path

import pytest
from conftest import EXAMPLE, run

import tagsetc
from tagsetc.common import limits


@pytest.fixture
def corpus(write):
    text = (EXAMPLE / "sample.conllu").read_text(encoding="utf-8")
    write("corpus/large.conllu", text * 700)
    for number in range(5):
        write(f"corpus/{number}.conllu", text.replace("LET()", f"LET({number})", 1))
    return "corpus"


def outcomes(corpus, model, executor):
    report = tagsetc.validate("lassy", [corpus], executor=executor).as_json()
    tagsetc.convert("lassy", "ud-nl", [corpus], "converted", skip_illegal=True, force=True, executor=executor)
    tagsetc.tag(model, [corpus], "tagged", force=True, executor=executor)
    results = tagsetc.experiment("lassy", [EXAMPLE / "sample.conllu"], n_folds=2, executor=executor)
    return report, results.as_json(), {path: path.read_bytes() for path in sorted(Path().glob("*ed/*"))}


def test_jobs(corpus, model):
    with tagsetc.workers(jobs=2) as executor:
        assert outcomes(corpus, model, executor) == outcomes(corpus, model, None)


def test_a_cluster_with_a_worker_killed_midway(corpus, model, tmp_path_factory):
    distributed = pytest.importorskip("distributed", reason="needs the extra 'cluster'")
    expected = outcomes(corpus, model, None)
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "silence_logs": 60,
    }
    with distributed.LocalCluster(**settings, local_directory=str(tmp_path_factory.mktemp("dask"))) as cluster:
        victims = [next(iter(cluster.workers.values())).pid]

        def kill_one(task, done, total):
            if task == "Converting" and done > total / 20 and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        with tagsetc.workers(cluster=cluster.scheduler_address) as executor, tagsetc.watching(kill_one):
            assert (outcomes(corpus, model, executor), victims) == (expected, [])
        assert (
            run("validate", "lassy", corpus, "--cluster", cluster.scheduler_address).stdout
            == run("validate", "lassy", corpus).stdout
        )


def test_threads_may_share_a_tagset(spec):
    names = [f"A{number}" for number in range(7)]
    tagset = spec(
        "".join(f"[P] {name} = {name}a, {name}b, {name}c.\n" for name in names) + f"[D] <> => <{', '.join(names[1:])}>"
    )
    queries = [
        ", ".join(f"{name} = {name}{value}" for name, value in zip(some, values, strict=True))
        for some in combinations(names, 4)
        for values in product("abc", repeat=4)
    ]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(partial(tagsetc.count_tags, tagset), queries)) == {3**3}
    finally:
        sys.setswitchinterval(interval)


def test_each_call_has_its_own_budget_of_steps(spec, monkeypatch):
    values = [f"v{number}" for number in range(40)]
    tagset = spec(f"[P] A = {', '.join(values)}.\n[P] B = x, y.\n[D] <> => <B>")
    monkeypatch.setattr(limits, "COMPILER_STEPS", 1000)
    assert [tagsetc.count_tags(tagset, f"A = {value}") for value in values] == [2] * 40
    monkeypatch.setattr(limits, "COMPILER_STEPS", 10)
    with pytest.raises(tagsetc.LimitError):
        tagsetc.count_tags(tagset, "A = v1 | v2")
