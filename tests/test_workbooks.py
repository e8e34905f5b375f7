"""Workbooks, as a spreadsheet saves them."""

from datetime import date
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest
from conftest import run
from openpyxl.styles import Font

import tagsetc


def saved(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active["B2"].font = Font(bold=True)
    book.create_sheet("notes").append(["=1+1"])
    book.save("a.xlsx")
    return "a.xlsx"


def test_words_that_became_numbers_or_dates_are_reported(write):
    path = saved([["word", "tag"], ["007", "BW()"], [7, "BW()"], [date(2020, 2, 1), "BW()"]])
    found = [
        (one.locations[0].line, one.message.split(",")[0][-6:]) for one in tagsetc.validate("lassy", path).problems
    ]
    assert found == [(3, "number"), (4, "a date")]


def test_an_edit_keeps_the_formatting_and_all_else(write, model):
    tagsetc.tag(model, saved([["word", "tag"], ["katten"], ["-ja"]]), "b.xlsx")
    sheet, (old, new) = openpyxl.load_workbook("b.xlsx").active, map(ZipFile, ("a.xlsx", "b.xlsx"))
    assert [cell.value for cell in (*sheet[1], *sheet[2])] == [
        "word",
        "tag",
        "lemma",
        "katten",
        "N(soort,mv,basis)",
        "kat",
    ]
    assert (sheet["B2"].font.bold, sheet["C3"].data_type) == (True, "s")
    assert [name for name in old.namelist() if old.read(name) != new.read(name)] == ["xl/worksheets/sheet1.xml"]


def test_a_repair_is_shown_as_rows_and_made_in_place(write):
    [repair] = tagsetc.fix("lassy", saved([["word", "tag"], ["nu", "bw()"], ["ja", "TSW()"]]), write=True)
    assert ("+nu\tBW()" in repair.diff, openpyxl.load_workbook("a.xlsx").active["B2"].value) == (True, "BW()")


def test_a_formula_is_not_written_over(write, model):
    with pytest.raises(tagsetc.ReadError, match="B2 has a formula"):
        tagsetc.tag(model, saved([["word", "tag"], ["nu", "=A2"]]), "b.xlsx")


def test_a_workbook_that_is_damaged_or_too_large_is_refused(write, monkeypatch):
    assert "damaged" in tagsetc.validate("lassy", write("b.xlsx", b"PK\x03\x04\0")).problems[0].message
    monkeypatch.setattr("tagsetc.common.limits.WHOLE_FILE_BYTES", 10_000)
    assert "unpacks to more" in tagsetc.validate("lassy", saved([["word", "tag"], ["nu", "BW()"]])).problems[0].message


def merged(rows, cells):
    book = openpyxl.load_workbook(saved(rows))
    book.active.merge_cells(cells)
    book.save("a.xlsx")
    return "a.xlsx"


def test_a_merged_cell_holds_for_each_of_its_rows(write, model):
    rows = [["speaker", "utterance"], ["A", "de kat slaapt"], [None, "de hond ook"], ["B", "dat is mooi"]]
    tagsetc.tag(model, merged(rows, "A2:A3"), "b.tsv")
    lines = Path("b.tsv").read_text(encoding="utf-8").split()
    assert (lines.count("A"), lines.count("B")) == (6, 3)


def test_a_merged_word_is_reported_and_a_merged_tag_is_not_written(write, model):
    rows = [["word", "tag"], ["ter", "VZ(init)"], ["plaatse", "BW()"]]
    [problem] = tagsetc.validate("lassy", merged(rows, "A2:A3")).problems
    assert (problem.locations[0].line, "merged" in problem.message) == (3, True)
    with pytest.raises(tagsetc.ReadError, match="merged"):
        tagsetc.tag(model, merged(rows, "B2:B3"), "b.xlsx")


def test_another_sheet_is_read_and_repaired_by_its_name(write):
    book = openpyxl.load_workbook(saved([["word", "tag"], ["nu", "bw()"]]))
    second = book.create_sheet("Text 2")
    for row in (["word", "tag"], ["ja", "tsw()"], ["nee", "TSW()"]):
        second.append(row)
    book.save("a.xlsx")
    assert run("validate", "lassy", "a.xlsx", "--sheet", "text 2", "--fix", "--write").returncode == 0
    assert [sheet["B2"].value for sheet in openpyxl.load_workbook("a.xlsx")] == ["bw()", None, "TSW()"]
    [problem] = tagsetc.validate("lassy", "a.xlsx", tagsetc.ReadOptions(sheet="Text2")).problems
    assert "no sheet 'Text2'; did you mean 'Text 2'" in problem.message
