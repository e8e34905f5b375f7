"""What every format must do, with awkward text, and wherever the blocks of a file end."""

import unicodedata
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from zipfile import ZipFile, is_zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from writers import WRITERS

import tagsetc
from tagsetc.common.output import Output
from tagsetc.corpus.columns import intern
from tagsetc.corpus.edits import Change
from tagsetc.corpus.formats.registry import FORMATS, WRITABLE
from tagsetc.corpus.parsing import streams
from tagsetc.corpus.reading.choosing import choose_roles
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.folders import find_files
from tagsetc.corpus.sentences import read_sentences
from tagsetc.corpus.writing.outputs import corpus_writer
from tagsetc.corpus.writing.retagging import Written

LASSY = tagsetc.load("lassy")
LEGAL = ["N(soort,mv,basis)", "LET()", "TSW()", "WW(pv,tgw,met-t)", "VZ(init)"]
SPOILT = ["BOGUS", "n(soort,mv,basis)", "N(soort)", "NN", "kat"]
PIECES = [*"&<>\"'#,;/\\|=-+@ .", "&amp;", "a", "kat", "é", unicodedata.normalize("NFD", "é"), "ж", "字", "क्ष", "12"]
# A sheet takes an apostrophe before a formula for an escape, and the formats with markup take `<a>` for that.
words = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join).map(str.strip)
words = words.filter(lambda word: word and not word.startswith(("'=", "'-", "'+", "'@", "''")))
tokens = st.tuples(words, st.sampled_from(LEGAL), words)
texts = st.lists(st.lists(tokens, min_size=1, max_size=4), min_size=1, max_size=4)
blocks = st.sampled_from([16, 50, 300, streams.BLOCK])
every_format = pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer.file)
briefly = settings(max_examples=max(25, settings().max_examples // 4))
OPENING = [("De", "TSW()", "de"), ("katten", "N(soort,mv,basis)", "kat"), ("slapen", "LET()", "slapen")]


@contextmanager
def scratch(block):
    with TemporaryDirectory() as folder, chdir(folder), patch.object(streams, "BLOCK", block):
        yield


def held(writer, text):
    """As much of a text as the format can have, after an ordinary first sentence."""
    kept = ([(w, t, m) for w, t, m in sentence if writer.holds(w) and writer.holds(m)] for sentence in [OPENING, *text])
    return [[(w, t, m if writer.has_lemmas else "") for w, t, m in sentence] for sentence in kept if sentence]


def saved(writer, text):
    Path(writer.file).write_bytes(writer.content(text))
    return tagsetc.ReadOptions(**dict(writer.options))


def read(path, options):
    file = CorpusFile(path, options, LASSY)
    roles, sentences = choose_roles(file, LASSY, options), []
    for batch in file.batches():
        assert batch.all_malformed(roles.word) == []
        columns = batch.column(roles.word), roles.tags(batch), batch.column(roles.lemma)
        rows = [(w, t, "" if m == "_" else m) for w, t, m in zip(*(one.tolist() for one in columns), strict=True)]
        sentences += [rows[start:end] for start, end in zip(batch.starts, [*batch.starts[1:], len(rows)], strict=False)]
    return file.format.name, sentences


def unpacked(path):
    """Of a workbook its sheet, since the rest has the time at which it was made."""
    return ZipFile(path).read("xl/worksheets/sheet1.xml") if is_zipfile(path) else Path(path).read_bytes()


def test_every_format_with_tags_is_under_this_contract():
    assert {writer.format for writer in WRITERS} == {name for name, one in FORMATS.items() if one.has_words}


@every_format
@briefly
@given(texts, blocks)
def test_what_its_own_program_wrote_is_what_is_read(writer, text, block):
    with scratch(block):
        text = held(writer, text)
        assert read(writer.file, saved(writer, text)) == (writer.format, text)


@every_format
@briefly
@given(texts, blocks, st.sampled_from(list(WRITABLE)))
def test_what_is_written_in_another_format_reads_back_the_same(writer, text, block, to):
    with scratch(block):
        text, output = held(writer, text), "out" + WRITABLE[to].new_suffix
        options = saved(writer, text)
        tagsetc.convert(LASSY, LASSY, [writer.file], output, options, to=to, notation="cgn")
        assert read(output, tagsetc.ReadOptions()) == (to, text)


@every_format
@briefly
@given(texts, blocks, st.integers(0, 100), st.sampled_from(LEGAL), words)
def test_an_edit_changes_that_token_only(writer, text, block, number, tag, lemma):
    with scratch(block):
        text = held(writer, text)
        options, places = saved(writer, text), [(at, row) for at, one in enumerate(text) for row in range(len(one))]
        at, row = places[number := number % len(places)]
        lemma = lemma if writer.has_lemmas and writer.holds(lemma) else text[at][row][2]
        before = Path(writer.file).read_bytes()
        [reading] = tagsetc.validate(LASSY, [writer.file], options).choices
        file = CorpusFile(writer.file, options, LASSY)
        roles = choose_roles(file, LASSY, options)
        with corpus_writer(Output(writer.file, force=True), reading) as write:
            for batch in file.batches():
                rows = np.flatnonzero(np.arange(len(batch)) == number)
                changes = roles.layer.changes(batch, rows, intern([tag] * len(rows)))
                changes += [Change(roles.lemma, rows, intern([lemma] * len(rows)))] if roles.lemma else []
                write(Written(batch.handle.edited(changes)))
                number -= len(batch)
        text[at][row] = text[at][row][0], tag, lemma
        assert read(writer.file, options) == (writer.format, text)
        old, new = (batch.handle.readable(data).split(b"\n") for data in (before, Path(writer.file).read_bytes()))
        assert sum(one != other for one, other in zip(old, new, strict=True)) <= 1 + (writer.format == "elan")


@every_format
@briefly
@given(texts, blocks, st.sampled_from([0.1, 0.5, 0.9, 1]), st.randoms(), st.sets(st.sampled_from(SPOILT), min_size=1))
def test_spoilt_tags_never_change_what_is_read(writer, text, block, share, random, spoilt):
    with scratch(block):
        text = held(writer, text)
        [clean] = tagsetc.validate(LASSY, [writer.file], saved(writer, text)).choices
        text = [
            [(w, random.choice(sorted(spoilt)) if random.random() <= share else t, m) for w, t, m in sentence]
            for sentence in text
        ]
        options, tags = saved(writer, text), [tag for sentence in text for _, tag, _ in sentence]
        report = tagsetc.validate(LASSY, [writer.file], options)
        assert [reading._replace(notation="") for reading in report.choices] == [clean._replace(notation="")]
        assert sum(problem.count for problem in report.problems) == sum(tag in SPOILT for tag in tags)
        assert read_sentences([writer.file], LASSY, options).tags.tolist() == tags
        assert set(tagsetc.count_corpus([writer.file], None, options).counts) == set(tags)
        converted = tagsetc.convert(LASSY, LASSY, [writer.file], "out/", options, skip_illegal=True)
        assert converted.n_skipped == sum(tag in SPOILT for tag in tags)


@every_format
def test_tagging_and_converting_give_the_same_wherever_the_blocks_end(writer, model):
    outputs = []
    for block in (16, 200, streams.BLOCK):
        with scratch(block):
            options = saved(writer, held(writer, [OPENING[1:], OPENING[:1]] * 3))
            tagsetc.tag(model, [writer.file], "tagged/", options)
            tagsetc.tag(model, [writer.file], "a.sheet.csv", options, to="csv", features=True)
            tagsetc.convert(LASSY, "wotan", [writer.file], "converted/", options)
            tagsetc.convert(LASSY, "ud-nl", [writer.file], "a.ud.conllu", options, to="conllu")
            outputs.append({path: unpacked(path) for path in Path().rglob("*.*")})
    assert outputs[0] == outputs[1] == outputs[2]


@every_format
def test_the_tagger_writes_in_the_named_field_even_if_all_its_tags_are_spoilt(writer, model, write):
    text = [[(word, "BOGUS", lemma) for word, _, lemma in held(writer, [])[0]]]
    options = saved(writer, text)
    tagsetc.tag(model, [writer.file], "out/", options)
    [output] = find_files(["out"]).sizes
    report = tagsetc.validate(LASSY, [output], options)
    assert (report.tokens, report.problems) == (3, [])
    # Where each tagset has its own place, tags that may be another's stay.
    stays = FORMATS[writer.format].has_place_for_each_tagset and not writer.options
    assert ("BOGUS" in unpacked(output).decode(writer.encoding)) == stays
