"""A file as lines of code and comments, and the statements that those lines make up."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tagsetc.common import limits
from tagsetc.common.diagnostics import Diagnostic, Source, Span
from tagsetc.common.errors import LimitError, SpecError

_CODE = re.compile(r"""(?:[^#"']+|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|["'])*+""")
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")


class Line(NamedTuple):
    start: int
    code: str
    comment: str

    @property
    def end(self) -> int:
        return self.start + len(self.code)

    @property
    def unquoted(self) -> str:
        return _QUOTED.sub("x", self.code)


def make_source(path: str, text: str) -> Source:
    """The form in which all text is compiled: composed characters, and plain line ends."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return Source(path, unicodedata.normalize("NFC", text))


def read_source(path: Path, shown_as: str = "") -> Source:
    if path.stat().st_size > limits.SPEC_BYTES:
        raise LimitError(f"{path} is larger than the limit for a spec, {limits.SPEC_BYTES:,} bytes")
    try:
        return make_source(shown_as or str(path), path.read_bytes().decode())
    except UnicodeDecodeError as error:
        source = make_source(str(path), error.object.decode(errors="replace"))
        start = source.text.index("\ufffd")
        message = f"the file is not UTF-8: it has the byte 0x{error.object[error.start]:02X} here"
        hint = "save it again with the encoding UTF-8"
        raise SpecError([Diagnostic("encoding", message, Span(source, start, start + 1), hint)]) from None


def split_lines(source: Source) -> list[Line]:
    lines = []
    for start, text in zip(source.line_starts, source.lines, strict=False):
        code = _CODE.match(text)[0] if "#" in text else text  # type: ignore[index]
        lines.append(Line(start, code.rstrip(), text[len(code) :].rstrip()))
    return lines


def doc_comments(lines: Sequence[Line]) -> dict[int, str]:
    """By line number: the `##` lines just above a line of code, and the `##` comment at its end."""
    docs = {}
    pending: list[str] = []
    for number, line in enumerate(lines, 1):
        if line.comment.startswith("##") and not line.comment.startswith("###"):
            pending.append(line.comment[2:].removeprefix(" "))
        if line.code and pending:
            docs[number] = "\n".join(pending).strip()
        if line.code or not line.comment:
            pending = []
    return docs


def statement_lines(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """The lines with code, in one group for each label that starts a line."""
    group: list[Line] = []
    for line in lines:
        if group and line.code.lstrip().startswith("["):
            yield group
            group = []
        if line.code:
            group.append(line)
    if group:
        yield group


def is_table(group: Sequence[Line]) -> bool:
    return group[0].code.lstrip().startswith(("[table", "[exception"))


def table_parts(group: Sequence[Line]) -> Iterator[list[Line]]:
    """The head, the headings and the rows of a table. A part goes on after a comma or a bar."""
    part: list[Line] = []
    for line in group:
        part.append(line)
        if not line.code.endswith((",", "|")):
            yield part
            part = []
    if part:
        yield part


def is_heading(part: Sequence[Line]) -> bool:
    return "=" in part[0].unquoted
