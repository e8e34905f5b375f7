"""The standalone `validator.py`. Text from the spec gets in only as Python literals."""

import re
from collections.abc import Iterable
from importlib.resources import files
from itertools import chain

from tagsetc.common import limits
from tagsetc.model.composites import Reader
from tagsetc.model.tagset import Tagset

_HEAD = '''"""Says whether a string is a legal tag. Written by tagsetc, and needs only Python.

    from validator import is_valid     is_valid(tag) -> bool
    python validator.py < tags.txt     prints the illegal ones, and exits with 1 if there are any
"""
'''
_LISTED = '''

def is_valid(tag: str) -> bool:
    """Whether `tag` is legal, in any notation of the tagset."""
    return tag in TAGS
'''
_READ = '''

def is_valid(tag: str) -> bool:
    """Whether `tag` is legal, in any notation of the tagset."""
    return any(reader.judge(tag) for reader in READERS)
'''
_MAIN = """

if __name__ == "__main__":
    import sys

    sys.stdin.reconfigure(encoding="utf-8-sig")
    sys.stdout.reconfigure(encoding="utf-8")
    given = sys.argv[1:] or (line.strip() for line in sys.stdin)
    illegal = [text for text in given if text and not is_valid(text)]
    sys.stdout.writelines(text + "\\n" for text in illegal)
    sys.exit(1 if illegal else 0)
"""


def _block(start: str, items: Iterable[str], end: str) -> str:
    return start + "\n" + "".join(f"    {item},\n" for item in items) + end + "\n"


def validator_source(tagset: Tagset) -> str:
    notations, name = tagset.corpus_notations, f"\nTAGSET = {tagset.name!r}\n"
    if tagset.size <= limits.BUILT_TAGS and not any(notation.has_composites for notation in notations):
        spellings = dict.fromkeys(notation.write(tag) for notation in notations for tag in tagset.tags())
        return _HEAD + name + _block("TAGS = frozenset([", map(repr, spellings), "])") + _LISTED + _MAIN
    readers = [notation.reader for notation in notations]
    roots = (node for reader in readers for node in (*(one.legal for one in reader.layouts), *chain(*reader.bars)))
    numbers, nodes = tagset.space.diagram.extract(roots)

    def described(reader: Reader) -> str:
        size = len(tagset.space.edges)
        layouts = ", ".join(f"Layout({numbers[one.legal]}, {one.entries!r}, {size})" for one in reader.layouts)
        bars = [(numbers[first], numbers[second]) for first, second in reader.bars]
        return f"Reader({reader.form!r}, [{layouts}], NODES, {reader.ids!r}, {bars!r})"

    data = _block("NODES = [", map(repr, nodes), "]") + _block("READERS = [", map(described, readers), "]")
    return _HEAD + _code("reading.py") + _code("composites.py") + "\n" + name + data + _READ + _MAIN


def _code(name: str) -> str:
    """One of the two files that read tags, without its docstring and what it imports from the other."""
    code = files("tagsetc.model").joinpath(name).read_text(encoding="utf-8").split('"""', 2)[2]
    return re.sub(r"(?m)^from tagsetc.*\n", "", code)
