"""`select`, what people do to its sheets, and `apply`."""

import csv
import random
import shutil
from pathlib import Path

import openpyxl
import pytest
from conftest import EXAMPLE, run
from projects import ADVERB, NOUN, WRITERS, make_project, sentences_in, untagged

import tagsetc

pytestmark = pytest.mark.usefixtures("write")
TEXT = untagged(
    [[(word,) for word in line.split()] for line in ("de katten zien zoveel honden .", "ja , 007 ook =nee")]
)


def read(name):
    if name.endswith(".csv"):
        with Path(name).open(encoding="utf-8-sig", newline="") as stream:
            lines = list(stream)
        return list(csv.DictReader(lines, delimiter=lines[0][len("word")]))
    titles, *rows = openpyxl.load_workbook(name).active.values
    return [dict(zip(titles, row, strict=True)) for row in rows]


def save(name, rows, seed=0):
    """In any order, as a spreadsheet would."""
    titles, rows = list(rows[0]), random.Random(seed).sample(rows, len(rows))
    table = [titles, *([row.get(title) for title in titles] for row in rows)]
    if name.endswith(".csv"):
        with Path(name).open("w", encoding="utf-8-sig", newline="") as stream:
            return csv.writer(stream, delimiter=";").writerows(table)
    book = openpyxl.Workbook()
    for number, row in enumerate(table, 1):
        for column, text in enumerate(row, 1):
            book.active.cell(number, column, text).data_type = "s"
    return book.save(name)


def edit(name, word, *new):
    """The row of a word becomes some rows with other cells. One with `is_added` has no other cells."""
    rows = read(name)
    [at] = [at for at, row in enumerate(rows) if row["word"] == word]
    rows[at : at + 1] = [one if "is_added" in one else rows[at] | one for one in new]
    save(name, sorted(rows, key=len, reverse=True))


@pytest.mark.parametrize("name", ["a.conllu", "a.tei.xml", "a.folia.xml", "a.eaf"])
def test_five_rounds_reach_the_originals_and_undoing_all_gives_the_first_bytes(name):
    gold = sentences_in(EXAMPLE / "gold.conllu") + sentences_in(EXAMPLE / "sample.conllu")[:16]
    gold = [own for own in gold if len(own) > 4]
    # In the file, the first two words of each sentence are one.
    present = untagged([[(own[0][0] + own[1][0],), *own[2:]] for own in gold])
    first, n_tokens = make_project(name, present, has_sample=True), 0
    for number in range(5):
        with tagsetc.open_project() as project:
            model = tagsetc.train_project(project)
            tagsetc.select_in_project(project, sheet := f"round{number}.xlsx", model, n_tokens=25)
        assert model.n_tokens > n_tokens
        sentences, rows, n_tokens = {}, [], model.n_tokens
        for row in read(sheet):
            sentences.setdefault(row["id"][:5], []).append(row)
        for turn, own in enumerate(sentences.values()):
            at = [[one[0] for one in tokens] for tokens in present].index([row["word"] for row in own])
            if turn % 2 == 0:
                own = [
                    row | dict(zip(row, one, strict=False)) for row, one in zip([own[0], *own], gold[at], strict=True)
                ]
                present[at] = gold[at]
            rows += own
        save(sheet, rows, number)
        done = tagsetc.apply(sheet, write=True)
        assert (done.slips, done.n_unchecked) == ([], len(sentences) // 2)
        assert sentences_in(name) == present
    assert run("validate").returncode == 0
    assert run("undo", 5).returncode == 0
    assert Path(name).read_bytes() == first


@pytest.fixture(params=["r.xlsx", "r.csv"])
def sheet(request, write, model):
    """Outside a project."""
    tagsetc.select(model, write("texts/a.tsv", WRITERS["a.tsv"](TEXT)), request.param)
    return request.param


def words(sentence=0):
    return [one[0] for one in sentences_in("texts/a.tsv")[sentence]]


def test_a_workbook_has_text_cells_and_a_list_of_likely_tags_in_each_row(write, model):
    tagsetc.select(model, write("a.tsv", WRITERS["a.tsv"](TEXT)), "r.xlsx")
    sheet = openpyxl.load_workbook("r.xlsx").active
    assert {(cell.data_type, cell.number_format) for cell in sheet["A"]} == {("s", "@")}
    tags = sheet.data_validations.dataValidation[0]
    assert ("B12" in tags, sheet[tags.formula1.replace("$", "")][0][0].value) == (True, sheet["B2"].value)


def test_only_sentences_that_are_marked_or_edited_count(sheet):
    assert (tagsetc.apply(sheet).n_checked, tagsetc.apply(sheet).n_unchecked) == (0, 2)
    edit(sheet, "katten", {"checked": "X"})
    before, shown = Path("texts/a.tsv").read_bytes(), run("apply", sheet)
    assert ("a.tsv:3: katten: tag _ → N" in shown.stdout, Path("texts/a.tsv").read_bytes()) == (True, before)
    trained = run("train", "lassy", sheet, "-o", "m.model").stderr
    assert ("on 6 tokens" in trained, "left out 1 that nobody" in trained) == (True, True)
    edit(sheet, "ook", {"tag": "N|soort|mv|basis"})
    Path("moved").mkdir()
    assert run("apply", shutil.move(sheet, "moved"), "--write").returncode == 0
    assert sentences_in("texts/a.tsv")[1][3][:2] == ("ook", NOUN)
    assert tagsetc.apply(f"moved/{sheet}", write=True).corrections == []


@pytest.mark.parametrize(
    "parts",
    [
        [{"word": "zo"}, {"word": "veel", "tag": ADVERB}],
        [{"word": "zo"}, {"word": "veel", "tag": ADVERB, "is_added": True}],
        [{"word": "veel"}, {"word": "zo", "tag": ADVERB, "is_added": True}],
    ],
)
def test_a_word_is_split_by_a_row_that_is_copied_or_added(sheet, parts):
    edit(sheet, "zoveel", *parts)
    assert (tagsetc.apply(sheet, write=True).slips, words()[2:6]) == ([], ["zien", "zo", "veel", "honden"])
    assert tagsetc.apply(sheet, write=True).corrections == []


@pytest.mark.parametrize(
    ("kept", "other", "left"), [("de", "katten", []), ("katten", "de", []), ("de", "katten", [{"word": ""}])]
)
def test_words_are_merged_in_either_row(sheet, kept, other, left):
    edit(sheet, other, *left)
    edit(sheet, kept, {"word": "de katten"})
    assert (tagsetc.apply(sheet, write=True).slips, words()[:2]) == ([], ["de katten", "zien"])


def test_titles_may_get_capitals(sheet):
    edit(sheet, "katten", {"lemma": "poes"})
    save(sheet, [{title.upper(): text for title, text in row.items()} for row in read(sheet)])
    assert "on 6 tokens" in run("train", "lassy", sheet, "-o", "m.model").stderr
    tagsetc.apply(sheet, write=True)
    assert sentences_in("texts/a.tsv")[0][1][::2] == ("katten", "poes")


def test_what_a_spreadsheet_makes_of_a_number_is_no_edit(sheet):
    edit(sheet, "007", {"word": "7", "lemma": "7"})
    assert tagsetc.apply(sheet).n_checked == 0


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([{"tag": "N(soort)"}], "not a tag"),
        ([{"tag": ""}], "has no tag"),
        ([{"word": "zo"}, {"word": "weinig"}], "do not add up"),
    ],
)
def test_a_sentence_with_a_slip_stays_as_it_is_and_the_others_go_in(sheet, rows, reason):
    edit(sheet, "zoveel", *rows)
    edit(sheet, "ook", {"checked": "x"})
    done = run("apply", sheet, "--write")
    assert (done.returncode, reason in done.stderr) == (1, True)
    assert [bool(own[0][1]) for own in sentences_in("texts/a.tsv")] == [False, True]
    assert run("train", "lassy", sheet, "-o", "m.model").returncode == 1


def test_what_has_changed_in_the_file_since_is_noticed(sheet, write):
    edit(sheet, "katten", {"checked": "x"})
    edit(sheet, "ook", {"checked": "x"})
    write(
        "texts/a.tsv",
        WRITERS["a.tsv"](
            [[("nu", "", "")], [("die", "", ""), *TEXT[0][1:]], [("ja", "SPEC(vreemd)", ""), *TEXT[1][1:]]]
        ),
    )
    reasons = sorted(slip.reason[:24] for slip in tagsetc.apply(sheet, write=True).slips)
    assert reasons == ["the tag of 'ja' has beco", "this sentence has change"]
    assert tagsetc.apply(sheet, write=True, force=True).n_checked == 1


def test_a_sheet_of_running_text_trains_and_is_not_applied(write, model):
    tagsetc.select(model, write("a.txt", "De katten slapen. Ja, nu."), "r.csv")
    edit("r.csv", "nu", {"checked": "x"})
    assert tagsetc.train("lassy", "r.csv").n_tokens == 4
    with pytest.raises(tagsetc.ReadError, match="running text"):
        tagsetc.apply("r.csv")


def test_a_sheet_shows_the_tags_that_the_file_has_and_changes_only_what_was_edited(write, model):
    text = [[("de", NOUN, "x"), ("katten", ADVERB, "")]]
    tagsetc.select(model, write("a.tsv", WRITERS["a.tsv"](text)), "r.csv")
    edit("r.csv", "katten", {"tag": NOUN})
    assert [one[1:] for one in tagsetc.apply("r.csv").corrections] == [("tag", ADVERB, NOUN)]
