"""No acknowledged decision is lost, whatever else changes the files and wherever a process is killed."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from copy import deepcopy
from itertools import pairwise
from pathlib import Path
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from projects import ADVERB, ARTICLE, NOUN, STOP, WRITERS, make_project, sentences_in, token

import tagsetc
from tagsetc import Query
from tagsetc.project.drafts import Draft
from tagsetc.project.journal import Journal

TAGS = [NOUN, ADVERB, ARTICLE, STOP]
LONG = [(word, ADVERB, word) for word in ("abcdefghijklmnopqrstuvwxyz", "end")]
TEXT = [
    LONG,
    [("abc", NOUN, "a"), ("de", NOUN, "b")],
    [("ja", STOP, "c")],
    [("fg", NOUN, "d")],
    [("ja", STOP, "c")],
    LONG,
]
numbers = st.integers(0, 100)
# How many writes to the disk succeed before the kill.
kills = st.none() | st.integers(0, 8)


class Killed(BaseException):
    pass


class Disk:
    """After the kill nothing more reaches the disk, not even what cleans up. A record that is killed is half there."""

    def __init__(self, n_writes):
        self.n_left = n_writes

    def guarded(self, function):
        def call(*arguments, **options):
            self.n_left -= 1
            if self.n_left == -1 and function.__name__ == "_append":
                with (arguments[0].folder / "me.jsonl").open("ab") as stream:
                    stream.write(b'{"id": "0123')
            if self.n_left < 0:
                raise Killed
            return function(*arguments, **options)

        return call

    def __enter__(self):
        self.stack = ExitStack()
        for owner, name in ((Journal, "_append"), (Path, "replace"), (Path, "unlink"), (Draft, "sync")):
            self.stack.enter_context(mock.patch.object(owner, name, self.guarded(getattr(owner, name))))

    def __exit__(self, *_):
        self.stack.close()


class Annotator(RuleBasedStateMachine):
    """`text` is what the project should have, without the sentences that others put around it."""

    @initialize(name=st.sampled_from(["a.conllu", "a.tei.xml", "a.tsv"]))
    def start(self, name):
        self.before, self.folder = Path.cwd(), tempfile.mkdtemp()
        os.chdir(self.folder)
        self.name, self.first, self.text, self.earlier, self.n_added = name, make_project(name, TEXT), TEXT, [], 0
        self.project = tagsetc.open_project(annotator="me")

    def teardown(self):
        if not hasattr(self, "folder"):
            return
        try:
            self.project.close()
            assert self.own(sentences_in(self.name)) == self.text
            with tagsetc.open_project(annotator="me") as project:
                while project.undo():
                    pass
            assert self.own(sentences_in(self.name)) == TEXT
            assert self.n_added or Path(self.name).read_bytes() == self.first
            assert not list(Path().glob(".*tagsetc-*"))
        finally:
            os.chdir(self.before)
            shutil.rmtree(self.folder)

    def own(self, sentences):
        return sentences[self.n_added :]

    def shown(self):
        tokens = [(one.address.offset, (one.word, one.tag, one.lemma)) for one in self.project.search(Query())]
        sentences = []
        for offset, one in tokens:
            sentences += [] if offset else [[]]
            sentences[-1].append(one)
        return self.own(sentences)

    def pick(self, number):
        places = [(at, index) for at, own in enumerate(self.text[1:-1], 1) for index in range(len(own))]
        at, index = places[number % len(places)]
        return at, index, self.project.search(Query())[self.n_added + sum(map(len, self.text[:at])) + index]

    def attempt(self, action, kill):
        """Whether the decision was made. One that was not acknowledged may have been, but only as a whole."""
        n_decisions = len(self.project.store.journal.decisions)
        try:
            with Disk(1000 if kill is None else kill):
                action()
        except Killed:
            self.project = tagsetc.open_project(annotator="me")
            return len(self.project.store.journal.decisions) > n_decisions
        return True

    def decide(self, action, text, kill):
        if self.attempt(action, kill):
            self.earlier.append(self.text)
            self.text = text

    @rule(number=numbers, tag=st.sampled_from(TAGS), kill=kills)
    def set_tag(self, number, tag, kill):
        (at, index, token), text = self.pick(number), deepcopy(self.text)
        text[at][index] = token.word, tag, token.lemma
        self.decide(lambda: self.project.set_tag(token, tag), text, kill)

    @rule(number=numbers, kill=kills)
    def split_token(self, number, kill):
        (at, index, token), text = self.pick(number), deepcopy(self.text)
        if token.word[1:]:
            text[at][index : index + 1] = [(token.word[0], token.tag, token.lemma), (token.word[1:], "", "")]
            self.decide(lambda: self.project.split_token(token, [token.word[0], token.word[1:]]), text, kill)

    @rule(number=numbers, kill=kills)
    def split_sentence(self, number, kill):
        (at, index, token), text = self.pick(number), deepcopy(self.text)
        if index and "ja" not in "".join(one[0] for one in text[at]):
            text[at : at + 1] = [text[at][:index], text[at][index:]]
            self.decide(lambda: self.project.split_sentence(token), text, kill)

    @precondition(lambda self: self.earlier)
    @rule(kill=kills)
    def undo(self, kill):
        if self.attempt(self.project.undo, kill):
            self.text = self.earlier.pop()

    @rule(kill=kills)
    def save(self, kill):
        self.attempt(self.project.save, kill)

    @rule(word=st.sampled_from(["ja", "new"]))
    def add_a_sentence_with_another_program(self, word):
        Path(self.name).write_bytes(WRITERS[self.name]([[(word, STOP, "c")], *sentences_in(self.name)]).encode())
        self.n_added += 1

    @rule()
    def kill_and_start_again(self):
        self.project = tagsetc.open_project(annotator="me")
        assert self.own(sentences_in(self.name)) == self.text

    @invariant()
    def has_every_decision(self):
        assert self.shown() == self.text


TestAnnotator = Annotator.TestCase
TestAnnotator.settings = settings(max_examples=settings().max_examples // 2, stateful_step_count=15)

_WORKER = """
import sys, tagsetc
project = tagsetc.open_project(annotator=sys.argv[2])
for number in range(int(sys.argv[1]), 60, 2):
    project.set_tag(project.search(tagsetc.Query(f"w{number}"))[0], "BW()")
    print(number, flush=True)
    if number % 3 == 0:
        project.save()
"""


def test_two_processes_lose_nothing_even_if_one_is_killed(write):
    make_project("a.conllu", [[(f"w{number}", NOUN, "w")] for number in range(60)])
    one, other = (
        subprocess.Popen([sys.executable, "-c", _WORKER, turn, "me"], stdout=subprocess.PIPE, text=True)
        for turn in "01"
    )
    acknowledged = [int(one.stdout.readline()) for _ in range(10)]
    one.kill()
    acknowledged += map(int, (one.communicate()[0] + other.communicate()[0]).split())
    tagsetc.open_project()
    tags = [own[0][1] for own in sentences_in("a.conllu")]
    assert (other.returncode, len(tags), {tags[number] for number in acknowledged}) == (0, 60, {ADVERB})


SHORT = [[("de", ARTICLE, "de"), ("katten", NOUN, "kat")], [("ja", ADVERB, "ja")]]


def _decided_in_a_folder(write):
    write("texts/a.conllu", WRITERS["a.conllu"](SHORT))
    write("tagsetc.toml", 'spec = "lassy"\n[[corpus]]\npath = "texts"\n')
    first = Path("texts/a.conllu").read_bytes()
    with tagsetc.open_project() as project:
        project.confirm(token(project, "katten"), [ADVERB, NOUN])
    return first


def test_a_file_that_is_renamed_twice_keeps_its_decisions_and_can_be_undone(write):
    first = _decided_in_a_folder(write)
    for old, new in pairwise(["a", "b", "c"]):
        Path(f"texts/{old}.conllu").rename(f"texts/{new}.conllu")
        with tagsetc.open_project() as project:
            assert [one.word for one in project.search(tagsetc.Query(checked=True))] == ["de", "katten"]
    with tagsetc.open_project() as project:
        project.undo()
    assert Path("texts/c.conllu").read_bytes() == first


def test_an_uncorrected_copy_does_not_inherit_from_a_file_that_is_deleted(write):
    first = _decided_in_a_folder(write)
    write("texts/copy.conllu", first.replace(ARTICLE.encode(), STOP.encode()))
    Path("texts/a.conllu").unlink()
    with tagsetc.open_project() as project:
        assert not project.search(tagsetc.Query(checked=True))


def test_many_files_are_read_in_order_with_their_errors(write):
    for number in range(120):
        write(f"texts/{number:03}.conllu", WRITERS["a.conllu"]([[(f"w{number}", ADVERB, "w")]]))
    write("texts/060.conllu", b"1\t\xff\t_\t_\t_\t_\t_\t_\t_\t_\n")
    write("tagsetc.toml", 'spec = "lassy"\n[[corpus]]\npath = "texts"\n')
    with tagsetc.open_project() as project:
        assert [one.word for one in project.search(tagsetc.Query())] == [f"w{n}" for n in range(120) if n != 60]
        assert list(project.store.unreadable) == ["texts/060.conllu"]
