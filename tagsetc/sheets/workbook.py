"""A sheet as a workbook, in which every cell is text and each tag has a list to pick from."""

from collections.abc import Mapping, Sequence
from typing import IO

from openpyxl import Workbook
from openpyxl.styles import Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from tagsetc.common.spreadsheets import as_text, from_text
from tagsetc.corpus.documents import CHECKED, ORIGIN
from tagsetc.corpus.tokens import one_line

_WIDEST = 60
_DOUBTFUL = PatternFill("solid", fgColor="FFF3C4")
_FIRST_OF_SENTENCE = Border(top=Side("thin"))
_TEXT = "@"


def write_workbook(
    stream: IO[bytes], columns: Mapping[str, Sequence[str]], likely: Sequence[str], starts: Sequence[int],
    doubtful: Sequence[int],
) -> None:  # fmt: skip
    """The `likely` columns stand together, and have the tags to pick from. `starts` and `doubtful` are tokens."""
    book = Workbook()
    sheet, letter = book.worksheets[0], {name: get_column_letter(at) for at, name in enumerate(columns, 1)}
    for number, (name, texts) in enumerate(columns.items(), 1):
        for row, text in enumerate([name, *texts], 1):
            # An apostrophe at the start must not be taken for the mark that keeps a formula text.
            cell = sheet.cell(row, number, one_line(text if from_text(text) == text else as_text(text)) or None)
            cell.data_type, cell.number_format = "s", _TEXT
        sheet.cell(1, number).font = Font(bold=True)
        column = sheet.column_dimensions[letter[name]]
        column.width, column.number_format = min(_WIDEST, 3 + max(map(len, [name, *texts]))), _TEXT
        column.hidden = name == ORIGIN
        for token in starts:
            sheet.cell(token + 2, number).border = _FIRST_OF_SENTENCE
    for token in doubtful:
        sheet[f"{letter['tag']}{token + 2}"].fill = _DOUBTFUL
    # The list is in the token's own row, so it moves along when the rows are sorted.
    for name, choices in (("tag", f"${letter[likely[0]]}2:${letter[likely[-1]]}2"), (CHECKED, '"x"')):
        picker = DataValidation("list", choices, allow_blank=True, showErrorMessage=False)
        picker.add(f"{letter[name]}2:{letter[name]}{sheet.max_row}")
        sheet.add_data_validation(picker)
    sheet.title, sheet.freeze_panes, sheet.auto_filter.ref = "tokens", "B2", sheet.dimensions
    book.save(stream)
