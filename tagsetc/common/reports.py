"""What the reports of all commands share: their style follows their name, and one may replace another."""

import re
from collections.abc import Collection
from pathlib import Path

from tagsetc.common.output import Identity, Output
from tagsetc.common.paths import PathLike, suffix_of

_STYLES = {".json": "json", ".html": "html", ".htm": "html"}
_ENOUGH_BYTES = 10_000
_START = re.compile(
    rb'\{\s*"spec": "[^\n]*",\s*"(?:valid|method)": |::(?:error|warning) file=|<!DOCTYPE html>.*content="tagsetc">',
    re.DOTALL,
)
_END = re.compile(
    rb"(?:^|\n)[\d,]+ tokens? checked against [^\n]*\n(?:(?:--fix|--write|Repaired) [^\n]*\n)?\Z"
    rb"|\nLearning curve, from \d+% to \d+%\n(?:  [^\n]*\n)+\Z"
)


def style_for(output: PathLike | None) -> str:
    return _STYLES.get(suffix_of(str(output or "")), "text")


def _is_report(path: Path) -> bool:
    with path.open("rb") as stream:
        start = stream.read(_ENOUGH_BYTES)
        stream.seek(max(0, path.stat().st_size - _ENOUGH_BYTES))
        return bool(_START.match(start) or _END.search(stream.read()))


def report_output(path: PathLike, inputs: Collection[Identity], *, force: bool) -> Output:
    return Output(path, inputs, force, _is_report)
