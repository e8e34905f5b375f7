"""Each fault gives one clear line and the right exit status, and leaves no damaged file."""

import gzip
import json
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import EXAMPLE, conllu, run

import tagsetc
from tagsetc.corpus.sentences import concatenated
from tagsetc.tagging.tokenising.tokeniser import PLAIN_RULES
from tagsetc.tagging.untokenised import text_parts

SENTENCE = conllu([("café", "N|soort|ev|basis|onz|stan"), ("nu", "BW")])
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


def assert_refused(done, status, words):
    assert (done.returncode, words in done.stderr, len(done.stderr.splitlines())) == (status, True, 1), done.stderr


@posix
def test_ctrl_c(write):
    command = [
        sys.executable,
        "-m",
        "tagsetc",
        "convert",
        "cgn",
        "cgn",
        "-",
        "-o",
        write("out.conllu", "before"),
        "--force",
    ]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True, encoding="utf-8"
    ) as process:
        while not list(Path().glob(".*.part")):
            process.stdin.write(SENTENCE * 20_000)
        process.send_signal(signal.SIGINT)
        _, complaint = process.communicate()
    assert (process.returncode, complaint.splitlines()[-1]) == (130, "tagsetc: interrupted")
    assert [path.read_text() for path in Path().iterdir()] == ["before"]


@posix
def test_a_full_disk(write):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    write("a.conllu", SENTENCE * 100), write("b.conllu", "before")
    assert_refused(
        run("convert", "cgn", "cgn", "a.conllu", "-o", "b.conllu", "--force", preexec_fn=limit),
        2,
        "b.conllu: file too large",
    )
    assert (Path("b.conllu").read_text(), len(list(Path().iterdir()))) == ("before", 2)
    if Path("/dev/full").exists():
        with Path("/dev/full").open("w") as full:
            assert_refused(run("tags", "cgn", stdout=full), 2, "no space left")


@posix
def test_a_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    done = run("tags", "pdt", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


def test_a_truncated_gzip(write):
    path = write("a.conllu.gz", gzip.compress((SENTENCE * 5000).encode())[:-20])
    assert_refused(run("convert", "cgn", "cgn", path, "-o", "b.conllu"), 2, "cut short")
    assert (Path("b.conllu").exists(), tagsetc.validate("cgn", [path]).is_valid) == (False, False)


def edited(model, change):
    with zipfile.ZipFile(model) as old, zipfile.ZipFile("edited.model", "w") as new:
        manifest = json.loads(old.read("manifest.json"))
        change(manifest)
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "manifest.json" else old.read(name))
    return "edited.model"


def test_a_damaged_or_newer_model(model, write):
    content, text = model.read_bytes(), EXAMPLE / "text.txt"
    for damaged in (content[: len(content) // 2], content[:9000] + bytes(100 * [7]) + content[9100:], b"cos\nsystem\n"):
        assert_refused(run("tag", write("damaged.model", damaged), text), 2, "damaged")
    assert_refused(run("tag", edited(model, lambda manifest: manifest.update(version=99)), text), 2, "newer tagsetc")

    def swap_arrays(manifest):
        chain = manifest["fields"]["decider"]["fields"]["crf"]["fields"]
        chain["entries"] = chain["full"]

    assert_refused(run("tag", edited(model, swap_arrays), text), 2, "damaged")


@pytest.mark.parametrize(
    "command",
    [
        "convert cgn cgn a.conllu",
        "tag MODEL a.conllu",
        "train cgn a.conllu",
        "validate cgn a.conllu",
        "infer a.conllu --force",
        "select MODEL a.conllu",
        "agree cgn a.conllu a.conllu",
    ],
)
def test_an_output_that_is_also_the_input(model, write, command):
    Path("link").symlink_to(write("a.conllu", SENTENCE))
    assert_refused(run(*command.replace("MODEL", str(model)).split(), "-o", "link"), 2, "also an input")
    assert Path("a.conllu").read_text(encoding="utf-8") == SENTENCE


@pytest.mark.parametrize(
    ("library", "command"),
    [
        ("pygls", "lsp"),
        ("distributed", "validate cgn a.conllu --cluster 127.0.0.1:1"),
        ("torch", "train cgn a.conllu -o m.model --from-encoder x"),
    ],
)
def test_a_missing_extra(write, library, command):
    write("a.conllu", SENTENCE), write("hidden/sitecustomize.py", f"import sys\nsys.modules['{library}'] = None")
    done = run(*command.split(), env={**os.environ, "PYTHONPATH": "hidden"})
    assert (done.returncode, 'pip install ".[' in done.stderr.splitlines()[-1]) == (2, True)


def test_a_locale_that_is_not_utf8(write):
    environment = {
        **os.environ,
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONIOENCODING": "ascii",
    }
    done = run("validate", "cgn", write("a.conllu", SENTENCE.replace("basis|onz", "dim|zijd")), env=environment)
    assert (done.returncode, "[café]" in done.stdout, "⇒" in done.stdout) == (1, True, True)
    assert run("explain", write("a.tagset", "[P] A = café"), "café()", env=environment).returncode == 0


@pytest.mark.parametrize("method", ["crf", "paper"])
def test_a_sentence_of_100000_tokens(write, method):
    model = tagsetc.train("lassy", [EXAMPLE / "sample.conllu"], method=method)
    assert tagsetc.tag(model, [write("a.txt", "de kat slaapt hier . " * 20_000)], "b.conllu").n_tokens == 100_000
    report = tagsetc.validate("lassy", ["b.conllu"])
    assert (report.tokens, report.problems, Path("b.conllu").read_text().count("\n\n")) == (100_000, [], 1)


@pytest.mark.parametrize(("name", "gap"), [("a.txt", " "), ("a.tsv", "\n")])
def test_text_without_sentence_breaks_is_read_in_parts(write, name, gap):
    parts = list(
        text_parts(write(name, gap.join(["de", "kat", "slaapt"] * 400_000)), tagsetc.load("lassy"), PLAIN_RULES)
    )
    assert max(map(len, parts)) < 600_000
    assert concatenated(parts).words.tolist() == ["de", "kat", "slaapt"] * 400_000


def test_kernels_run_where_no_cache_can_be_written():
    program = (
        "from tagsetc.tagging.crf.spellings import Spellings as S; import tagsetc\n"
        "with tagsetc.watching(lambda *a: print(a[0])): print(S(['ab']).lengths)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program],
        capture_output=True,
        text=True,
        env={**os.environ, "NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator"},
        check=True,
    )
    assert (done.stdout.startswith("Compiling the numeric kernels"), done.stdout.endswith("[2]\n")) == (True, True)
