import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import tagsetc

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("long", deadline=None, database=None, max_examples=2000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "specs" / "example"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"No test may skip in CI. {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["TAGSETC_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def data():
    if not (folder := os.environ.get("TAGSETC_DATA")) or not Path(folder).is_dir():
        pytest.skip("needs the reference data: set TAGSETC_DATA to its folder")
    return Path(folder).resolve()


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in the working folder, which is the test's own, and gives its name."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write


@pytest.fixture
def spec(write):
    return lambda text, name="test": tagsetc.load(write(f"{name}.tagset", text))


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "example.model"
    tagsetc.train("lassy", [EXAMPLE / "sample.conllu"]).save(path)
    return path


def run(*arguments, **options):
    """Runs the command line. Whatever it is given, it shows no traceback."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", **options}
    done = subprocess.run([sys.executable, "-m", "tagsetc", *map(str, arguments)], check=False, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def conllu(*sentences):
    """CoNLL-U from sentences of (word, tag) or (word, tag, lemma)."""
    return "".join(
        "".join(
            f"{n}\t{word}\t{''.join(lemma) or '_'}\t_\t{tag}\t_\t_\t_\t_\t_\n"
            for n, (word, tag, *lemma) in enumerate(tokens, 1)
        )
        + "\n"
        for tokens in sentences
    )


def rows_of(path):
    """The fields of each token line of a CoNLL-U file."""
    rows = (line.split("\t") for line in Path(path).read_text(encoding="utf-8").splitlines())
    return [row for row in rows if len(row) == 10 and "-" not in row[0]]


def reference(path):
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()[1:]]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on the PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def page(browser):
    """Any error, dialog or request to another host fails the test."""
    page, faults = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.faults = faults
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on(
        "request",
        lambda request: (
            request.url.startswith(("file:", "data:", "blob:", "http://127.0.0.1:")) or faults.append(request.url)
        ),
    )
    yield page
    page.close()
    assert faults == []
