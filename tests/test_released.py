"""What users stored with a released version opens whole.

Each folder in `released/` was written by that version, from the bundled example, and is never renewed: `NAME.model`,
what it made of `text.txt` in `NAME.tsv`, and a sheet from `select`.
"""

import csv

import pytest
from conftest import ROOT, reference

import tagsetc
from tagsetc.common import storage
from tagsetc.corpus.sentences import read_sentences
from tagsetc.tagging import feature_sets, standard_features

RELEASED = ROOT / "tests/released"


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*/*.model")), ids=lambda path: f"{path.parent.name}-{path.stem}")
@pytest.mark.parametrize("is_saved_again", [False, True])
def test_a_model_gives_the_tags_and_lemmas_that_it_gave(path, is_saved_again, tmp_path):
    model = tagsetc.load_model(path)
    if is_saved_again:
        model.save(tmp_path / "again.model")
        model = tagsetc.load_model(tmp_path / "again.model")
    lines = path.with_name("text.txt").read_text(encoding="utf-8").splitlines()
    tokens = [token for sentence in model.tag(map(str.split, lines)) for token in sentence]
    expected = [row for row in reference(path.with_suffix(".tsv")) if row[0]]
    assert [list(token[:3]) for token in tokens] == [row[:3] for row in expected]
    confidences = [float(row[3]) if row[3:] else None for row in expected]
    assert [token.confidence for token in tokens] == pytest.approx(confidences, abs=0.011)


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.tsv"])
def test_a_sheet_is_read_whole(name):
    with (RELEASED / "0.1.0/sheet.csv").open(encoding="utf-8-sig", newline="") as sheet:
        tags = [row["tag"] for row in csv.DictReader(sheet)]
    text = read_sentences([RELEASED / "0.1.0" / name], tagsetc.load("lassy"))
    assert (text.tags.tolist(), text.bounds.tolist()) == (tags, [0, 9, 18, 31])
    assert text.words.tolist()[9:18] == ["Zei", "hij", '"', "=ja", '"', ",", "of", "-nee", "?"]
    assert text.lemmas.tolist()[9:13] == ["Zei", "hij", '"', "=ja"]


def test_a_model_is_refused_if_its_features_are_no_longer_what_they_were(monkeypatch):
    def renamed(text, evidence):
        return [
            stream._replace(name=stream.name.replace("near", "next"))
            for stream in standard_features.streams_of(text, evidence)
        ]

    monkeypatch.setitem(feature_sets._SETS, "standard-1", renamed)
    monkeypatch.setattr(feature_sets, "_fingerprint", feature_sets._fingerprint.__wrapped__)
    with pytest.raises(tagsetc.TagsetcError, match="the features 'standard-1'"):
        tagsetc.load_model(RELEASED / "0.1.0/crf.model")


def test_an_older_component_without_an_upgrade_is_refused(monkeypatch):
    tagsetc.load_model(RELEASED / "0.1.0/crf.model")
    monkeypatch.delitem(storage._UPGRADES, ("chain", 1))
    with pytest.raises(tagsetc.TagsetcError, match="version 1 of the component 'chain'"):
        tagsetc.load_model(RELEASED / "0.1.0/crf.model")
