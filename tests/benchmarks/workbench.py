"""How quickly the workbench answers in a browser, and how many keys an annotator needs."""

import re
import shutil
import sys
import time
from collections import Counter
from contextlib import chdir
from pathlib import Path

import numpy as np
from inputs import SAMPLES, TEST, first, rows, written
from measuring import header, row
from playwright.sync_api import sync_playwright
from project_speed import large_project

import tagsetc
from tagsetc.compiler.layers import find_source
from tagsetc.workbench.correcting.desk import Desk
from tagsetc.workbench.correcting.keys import Keyboard
from tagsetc.workbench.correcting.learner import Learner, train

sys.path.append(str(Path(__file__).parents[1]))
from benches import press, served

# The model that an annotator meets is always some sentences old.
_TOKENS_BETWEEN_MODELS = 200
_MOVES = ("Tab", "Shift+Tab", "ArrowRight", "ArrowLeft", "Home", "End")
# From each key's event to the frame after its answer.
_STOPWATCH = """() => {
  const pressed = [], desk = document.getElementById("desk");
  window.times = [];
  addEventListener("keydown", event => pressed.push(event.timeStamp), true);
  new MutationObserver(() => {
    for (const start of pressed.splice(0, pressed.length - Number(desk.dataset.waiting)))
      requestAnimationFrame(() => setTimeout(() => times.push(performance.now() - start)));
  }).observe(desk, { attributes: true });
}"""


class Annotator:
    """Knows the right tags and sees the screen. Moves by the fewest keys, and types codes until the tag is listed."""

    def __init__(self, keyboard):
        self.keyboard, self.desk, self.counts = keyboard, keyboard.desk, Counter()

    def press(self, kind, keys):
        for key in keys:
            self.keyboard.press(key)
        self.counts[kind] += len(keys)

    def way_to(self, target):
        start, ways = self.desk.cursor, {self.desk.cursor: []}
        while target not in ways:
            for at, way in list(ways.items()):
                for key in _MOVES:
                    self.desk.cursor = at
                    self.keyboard.press(key)
                    ways.setdefault(self.desk.cursor, [*way, key])
        self.desk.cursor = start
        return ways[target]

    def choose(self, tag):
        letters = " ".join(code for code in re.findall(r"[^(),]+", tag.lower()) if not re.search(r"\d", code))
        for key in letters:
            if tag not in [choice.tag for choice in self.keyboard.choices]:
                self.press("choosing", [key])
        if tag in (listed := [choice.tag for choice in self.keyboard.choices]):
            return self.press("choosing", [str(listed.index(tag) + 1)])
        return self.press("choosing", ["Escape", "/", *tag, "Enter"])

    def correct(self, tags):
        for at, tag in enumerate(tags):
            if self.desk.tag(at) != tag:
                self.counts["wrong"] += 1
                self.press("moving", self.way_to(at))
                self.choose(tag)
        self.press("confirming", ["Enter"])


def _flat_list_keys(tag, listed):
    """The fewest letters from its start, then arrows down the list, then Enter."""
    starts = (tag[:size].lower() for size in range(len(tag) + 1))
    return 1 + min(len(start) + [one for one in listed if one.lower().startswith(start)].index(tag) for start in starts)


def keys():
    tagset, text = tagsetc.load("lassy"), list(first(rows(TEST), 5000))
    gold = [[tagset.spell(tagset.parse(token[4])) for token in sentence] for sentence in text]
    Path("keys").mkdir()
    with chdir("keys"):
        written("sample.conllu", first(rows(SAMPLES["5k"]), 1000))
        written("new.conllu", ([[str(n), one[1], *"________"] for n, one in enumerate(own, 1)] for own in text))
        project = tagsetc.Project(tagsetc.init_project(spec="lassy"))
        model, counts = tagsetc.train_project(project), project.corpora.checked_tags
        learner, n_learned = Learner(project), -_TOKENS_BETWEEN_MODELS
        annotator = Annotator(Keyboard(Desk(project, learner)))
        for tags in gold:
            if project.corpora.n_checked >= n_learned + _TOKENS_BETWEEN_MODELS:
                n_learned, (lesson, corpora, pool) = project.corpora.n_checked, learner.lesson()
                learner.take(corpora, pool[train(lesson)])
            annotator.desk.follow_files()
            annotator.correct(tags)
        right = [tag for tags in gold for tag in tags]
        assert [token.tag for token in project.search(tagsetc.Query()) if token.address.file == "new.conllu"] == right
    listed = sorted(tagsetc.list_tags(tagset), key=lambda tag: -counts.get(tag, 0))
    guessed = [token.tag for own in model.tag([one[1] for one in own] for own in text) for token in own]
    wrong = [tag for tag, guess in zip(right, guessed, strict=True) if tag != guess]
    flat = Counter(wrong=len(wrong), moving=len(right), choosing=sum(_flat_list_keys(tag, listed) for tag in wrong))
    header("For each token", "Wrong tags", "Keys: moving", "choosing", "confirming", "all")
    for name, own in (("a fixed model, Tab and a flat list", flat), ("the workbench", annotator.counts)):
        figures = [own[kind] / len(right) for kind in ("wrong", "moving", "choosing", "confirming")]
        row(name, *figures, sum(figures[1:]))


def _typing(page):
    """Thirty keys a second, while the tagger trains. The typed lemmas show that each key arrived in its place."""
    page.evaluate(_STOPWATCH)
    lemmas = [f"lemma{number}x" for number in range(30)]
    script = [
        key for lemma in lemmas for key in ("Home", "=", *lemma, "Enter", "Tab", "2", "n", "1", "ArrowRight", "Enter")
    ]
    start, n_training = time.perf_counter(), 0
    for number, key in enumerate(script):
        time.sleep(max(0, start + number / 30 - time.perf_counter()))
        page.keyboard.press(key)
        n_training += number % 30 == 0 and "learning more" in page.inner_text("#tagger")
    rate = len(script) / (time.perf_counter() - start)
    press(page)
    assert n_training
    return page.evaluate("times"), rate, lemmas


def _editing(page, root):
    page.goto(f"{root}/spec")
    page.wait_for_selector(".code-keyword")
    page.keyboard.press("Control+End")
    times = []
    for _ in range(3):
        page.keyboard.insert_text("\n[I] <POS = N, NTYPE = soort, NAAMVAL = stan> => <GRAAD != dim")
        page.wait_for_selector("#effect >> text=Mistakes")
        page.keyboard.press(">")
        start = time.perf_counter()
        page.wait_for_function("() => document.getElementById('effect').innerText.includes('would become')")
        times.append(time.perf_counter() - start)
        page.keyboard.press("Shift+Home")
        page.keyboard.press("Backspace")
    return max(times)


def speed():
    large_project("bench", 1_000_000, tagsetc.train("lassy", SAMPLES["5k"]))
    with chdir("bench"), sync_playwright() as playwright:
        shutil.copy(SAMPLES["20k"], "gold.conllu")
        settings = (
            Path("tagsetc.toml").read_text(encoding="utf-8") + '[[corpus]]\npath = "gold.conllu"\nchecked = true\n'
        )
        Path("tagsetc.toml").write_text(settings, encoding="utf-8")
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        openings = []
        for is_last in (False, True):
            start = time.perf_counter()
            with served() as server:
                page.goto(server.url)
                page.wait_for_selector("text=Go on correcting")
                openings.append(time.perf_counter() - start)
                if is_last:
                    page.click("text=Go on correcting")
                    page.wait_for_selector("text=has learned")
                    times, rate, lemmas = _typing(page)
                    server.kill()
        with tagsetc.open_project() as project:
            found = project.search(tagsetc.Query(lemma="lemma*x", checked=True))
            assert [(token.address.offset, token.lemma) for token in found] == [(0, lemma) for lemma in lemmas]
        # The edit rules out the tag T103, which would be a mistake while the spec lists it.
        Path("our.tagset").write_text(find_source("cgn-313").text.replace("[T103]", "#"), encoding="utf-8")
        Path("tagsetc.toml").write_text(settings.replace('"lassy"', '"our.tagset"'), encoding="utf-8")
        with served() as server:
            page.goto(server.url.replace("/?", "/search?"))
            editing = _editing(page, server.root)
    header(
        "First screen, s", "the next time", "Keys a second", "Key to paint, median, ms", "95th percentile", "An edit, s"
    )
    row(*openings, rate, *np.percentile(times, [50, 95]), editing)
