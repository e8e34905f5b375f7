"""Training and tagging as a user meets them: sources, formats, lemmas and the correction loop."""

import csv
import json
import shlex
import shutil
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from conftest import EXAMPLE, conllu, rows_of, run
from samples import SAMPLES, WORDS, sample

import tagsetc
from tagsetc.corpus.sentences import read_sentences
from tagsetc.tagging.candidates import candidates_of

TAGS = {"x": "BW", "y": "TSW"}
_random = np.random.default_rng(0)
# Made-up words whose tag only a source can know.
KINDS = {"".join(_random.choice(list("abcdefgh"), 7)): str(_random.choice(["x", "y"])) for _ in range(260)}
SEEN, NEW = list(KINDS)[:200], list(KINDS)[200:]


def script(write, body):
    return shlex.join([sys.executable, write("tagger.py", f"import sys, time\nKINDS = {KINDS!r}\n{body}")])


@pytest.fixture
def made_up(write):
    for name, words in (("sample.tsv", SEEN), ("new.tsv", NEW)):
        write(name, "word\ttag\told\n" + "".join(f"{word}\t{TAGS[KINDS[word]]}\t{KINDS[word]}\n\n" for word in words))
    write("resource.tsv", "".join(f"{word}\t{kind}\n\n" for word, kind in KINDS.items()) * 3)
    return script(write, "for line in sys.stdin:\n print(*(w + '\\t' + KINDS[w] for w in line.split()), '', sep='\\n')")


@pytest.mark.parametrize("method", ["crf", "paper"])
@pytest.mark.parametrize("kind", ["corpora", "lexicons", "commands", "columns"])
def test_each_kind_of_source_tells_what_the_sample_cannot(made_up, kind, method):
    sources = tagsetc.Sources(**{kind: [{"commands": made_up, "columns": "old"}.get(kind, "resource.tsv")]})
    tagsetc.train(
        "lassy",
        ["sample.tsv"],
        sources,
        tagsetc.Method(method, weighting="gain-ratio" if method == "paper" else "none"),
    ).save("m.model")
    Path("resource.tsv").unlink()
    tagsetc.tag("m.model", ["new.tsv"], "out.tsv", commands=[made_up] * (kind == "commands"))
    assert tagsetc.evaluate("new.tsv", "out.tsv", spec="lassy").accuracy > 95


def test_a_model_never_runs_its_stored_command_and_refuses_to_run_without_a_source(made_up, write):
    tagsetc.train("lassy", ["sample.tsv"], tagsetc.Sources(commands=[made_up], columns=["old"])).save("m.model")
    script(write, "open('ran', 'w')")
    done = run("tag", "m.model", "new.tsv", "-o", "out.tsv")
    assert (done.returncode, "--from-command" in done.stderr, Path("ran").exists()) == (2, True, False)
    done = run("tag", "m.model", write("bare.tsv", "word\ttag\nab\t\n"), "--from-command", made_up)
    assert (done.returncode, "no column 'old'" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("sys.exit('no licence')", "status 1: no licence"),
        ("time.sleep(60)", "did not finish in 1 s"),
        ("print('x')", "1 tag for 200 words"),
    ],
)
def test_a_command_that_fails_hangs_or_miscounts(made_up, write, body, cause):
    with pytest.raises(tagsetc.TagsetcError, match=cause):
        tagsetc.train("lassy", ["sample.tsv"], tagsetc.Sources(commands=[script(write, body)], timeout=1))


def test_a_source_with_a_spec_gives_a_tag_that_the_sample_lacks(write):
    lexicon = write("wotan.tsv", "amai\tInt\nnu\tAdv(gew,aanw)\nkat\tN(soort,ev,neut)\n")
    plain, mapped = (
        tagsetc.train("lassy", [EXAMPLE / "sample.conllu"], tagsetc.Sources(lexicons=[lexicon + spec]))
        for spec in ("", "@wotan")
    )
    text = tagsetc.tagging.text.Text.of(tagsetc.corpus.sentences.from_words([["amai"]]))
    assert mapped.panel.testimony(text).columns[-1].column.tolist() == ["TSW()"]
    [candidates] = candidates_of(text, mapped.panel.testimony(text).columns, mapped.labels, np.zeros(1, bool))
    assert (candidates.labels[0], candidates.prior > 0) == ((mapped.labels.numbers["TSW()"],), True)
    assert not any(one.has_labels for one in plain.panel.testimony(text).columns)


def test_a_distilled_model_needs_no_command_and_knows_the_raw_text(made_up, write):
    raw = write("raw.txt", "\n".join(NEW * 5))
    tagsetc.train("lassy", ["sample.tsv"], tagsetc.Sources(commands=[made_up]), distil=[raw]).save("m.model")
    tagsetc.tag("m.model", ["new.tsv"], "out.tsv")
    assert tagsetc.evaluate("new.tsv", "out.tsv", spec="lassy").accuracy > 95


def test_retraining_reuses_the_trained_sources(made_up, monkeypatch):
    sources = tagsetc.Sources(["resource.tsv"])
    tagsetc.train("lassy", ["sample.tsv"], sources).save("a.model")
    monkeypatch.setattr("tagsetc.tagging.sources.corpus.Corpus.train", lambda *_, **__: pytest.fail("trained"))
    tagsetc.train("lassy", ["sample.tsv"], sources).save("b.model")
    assert Path("a.model").read_bytes() == Path("b.model").read_bytes()


def test_the_sample_is_validated_first(write):
    path = write("a.conllu", conllu([("nu", "BW"), ("stoel", "N|soort"), ("ja", "TSW")]))
    done = run("train", "lassy", path, "-o", "m.model")
    assert (done.returncode, "a.conllu:2" in done.stderr, Path("m.model").exists()) == (1, True, False)
    assert tagsetc.train("lassy", [path], skip_illegal=True).n_skipped == 1


def test_a_model_carries_its_spec_and_is_only_data(write):
    tagsetc.train(write("own.tagset", "[P] A = a, b"), [write("a.tsv", "x\ta()\ny\tb()\n")]).save("m.model")
    Path("own.tagset").unlink()
    assert tagsetc.load_model("m.model").tagset.size == 2
    with zipfile.ZipFile("m.model") as archive:
        assert json.loads(archive.read("manifest.json"))["format"] == "tagsetc model"
        assert all(
            np.load(archive.open(name), allow_pickle=False).dtype.kind in "iuf"
            for name in archive.namelist()
            if name != "manifest.json"
        )


@pytest.mark.parametrize("name", SAMPLES)
def test_a_corpus_keeps_its_format(model, write, name):
    tagsetc.tag(model, [write(name, sample(name))], output := "out/" + name)
    report = tagsetc.validate("lassy", [output])
    [after], [before] = report.choices, tagsetc.validate("lassy", [name]).choices
    assert (report.problems, after._replace(lemma_column="")) == ([], before._replace(lemma_column=""))
    assert read_sentences([output], report.tagset).words.tolist() == WORDS


def test_tags_keep_their_notation_and_other_fields_their_bytes(model, write):
    line = "1\tkatten\t{}\tNOUN\t{}\tNumber=Plur\t0\troot\t_\tA=b\r\n"
    tagsetc.tag(model, [write("a.conllu", line.format("_", "BW"))], "b.conllu")
    assert Path("b.conllu").read_bytes() == line.format("kat", "N|soort|mv|basis").encode()


def test_a_list_of_words_gets_new_columns(model, write):
    tagsetc.tag(
        model, [write("a.tsv", "word\tgloss\nde\tthe\nkatten\n")], "b.tsv", tagsetc.ReadOptions(word_column="word")
    )
    assert (
        Path("b.tsv").read_text()
        == "word\tgloss\ttag\tlemma\nde\tthe\tLID(bep,stan,rest)\tde\nkatten\t\tN(soort,mv,basis)\tkat\n"
    )


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("De kat slaapt .\nIk lees , zegt hij .\n", ["De kat slaapt .", "Ik lees , zegt hij ."]),
        (
            "Z'n auto's (1998) kosten 3,5 euro, o.a. in Zuid-Holland. Echt waar?\n",
            ["Z'n auto's ( 1998 ) kosten 3,5 euro , o.a. in Zuid-Holland .", "Echt waar ?"],
        ),
    ],
)
def test_plain_text_is_tokenised_only_if_it_needs_that(model, write, text, sentences):
    tagsetc.tag(model, [write("a.txt", text)], "b.conllu")
    found = read_sentences(["b.conllu"])
    assert [
        " ".join(found.words.tolist()[start:end]) for start, end in zip(found.bounds, found.bounds[1:], strict=False)
    ] == sentences


def test_tags_that_are_there_can_be_kept(model, write):
    path = write(
        "a.conllu", conllu([("De", "_"), ("fietsen", "WW(pv,tgw,mv)", "own"), ("amai", "TSW(dial)"), (".", "_")])
    )
    assert tagsetc.tag(model, [path], "b.conllu", keep=True).n_kept == 2
    assert ([row[4] for row in rows_of("b.conllu")][1:], rows_of("b.conllu")[1][2]) == (
        ["WW(pv,tgw,mv)", "TSW(dial)", "LET()"],
        "own",
    )


def test_a_spreadsheet_goes_out_with_remarks_and_comes_back_as_a_sample(model, write):
    remarks = tagsetc.Remarks(alternatives=2, confidence=True, unknown=True)
    tagsetc.tag(model, [write("a.txt", 'De =SUM(A1) blaft " , .\n')], "b.csv", remarks=remarks)
    with Path("b.csv").open(encoding="utf-8-sig") as sheet:
        rows = list(csv.DictReader(sheet))
    assert [(row["word"], row["Unknown"]) for row in rows[:3]] == [("De", ""), ("'=SUM(A1)", "Yes"), ("blaft", "Yes")]
    assert 1 >= float(rows[2]["Confidence"]) >= float(rows[2]["Confidence1"]) >= float(rows[2]["Confidence2"]) > 0
    rows[2]["tag"] = "TSW()"
    with Path("c.csv").open("w", encoding="utf-8", newline="") as sheet:
        csv.writer(sheet, delimiter=";").writerows([rows[0].keys(), *(row.values() for row in rows)])
    assert read_sentences(["c.csv"]).words.tolist() == ["De", "=SUM(A1)", "blaft", '"', ",", "."]
    retrained = tagsetc.train("lassy", [EXAMPLE / "sample.conllu", "c.csv"], method="tnt")
    assert retrained.tag([["blaft"]])[0][0].tag == "TSW()"


def test_select_prefers_doubt_and_passes_over_repeats_and_the_sample(model, write):
    known, hard = "De kat slaapt op de oude stoel .\n", "Gisteravond verdwenen ondertussen talloze zeldzame vlinders\n"
    pool = write("pool.txt", known + "De kat slaapt in de tuin .\n" + hard * 2)
    assert tagsetc.select(model, [pool], "a.tsv", n_tokens=3).n_tokens == 6
    assert read_sentences(["a.tsv"]).words.tolist() == hard.split()
    assert tagsetc.select(model, [pool], "b.tsv", n_tokens=1000).n_sentences == 2


def test_the_encoder_handles_a_sentence_longer_than_its_window_and_caches(write, monkeypatch):
    torch, transformers = (
        pytest.importorskip(name, reason="needs the extra 'encoder'") for name in ("torch", "transformers")
    )
    from tagsetc.tagging.sources.transformer import Transformer

    vocabulary = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        ".",
        *"abcdefghijklmnopqrstuvwxyz",
        *(f"##{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"),
    ]
    for seed, folder in enumerate(["tiny", "other"]):
        torch.manual_seed(seed)
        config = transformers.BertConfig(
            vocab_size=len(vocabulary),
            hidden_size=16,
            num_hidden_layers=2,
            num_attention_heads=2,
            intermediate_size=16,
            max_position_embeddings=64,
        )
        transformers.BertModel(config).save_pretrained(folder)
        write(f"{folder}/vocab.txt", "\n".join(vocabulary))
    tagsetc.train("lassy", [EXAMPLE / "sample.conllu"], tagsetc.Sources(encoders=["tiny"])).save("m.model")
    sentence = ["De", "kat", "slaapt", "x" * 200, "."] * 40
    [tagged] = tagsetc.load_model("m.model").tag([sentence])
    assert [token.tag for token in tagged[-4::3]] == ["N(soort,ev,basis,zijd,stan)", "LET()"]
    with pytest.raises(tagsetc.TagsetcError, match="not the encoder"):
        tagsetc.load_model("m.model", encoders=["other"]).tag([sentence])
    monkeypatch.delattr(Transformer, "_run")
    assert tagsetc.load_model("m.model").tag([sentence]) == [tagged]
    for folder, lost, cause in (
        ("a", "model.safetensors", "no weights in safetensors"),
        ("b", "vocab.txt", "tokeniser"),
    ):
        shutil.copytree("tiny", folder, ignore=shutil.ignore_patterns(lost))
        with pytest.raises(tagsetc.TagsetcError, match=cause):
            tagsetc.train("lassy", EXAMPLE / "sample.conllu", tagsetc.Sources(encoders=folder))
    write("b/tokenizer_config.json", '{"tokenizer_class": "BartphoTokenizer"}')
    if not find_spec("sentencepiece"):
        with pytest.raises(tagsetc.TagsetcError, match="pip install sentencepiece"):
            tagsetc.train("lassy", EXAMPLE / "sample.conllu", tagsetc.Sources(encoders="b"))
