"""The standalone `validator.py`. Text from the spec gets in only as Python literals."""

from collections.abc import Iterable
from importlib.resources import files

from tagsetc import limits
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
    return tag in IDS or any(
        all(len(list(islice(read(member, form, layouts, NODES), 2))) == 1 for member in members(tag, form))
        for form, layouts in NOTATIONS
    )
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
    if tagset.size <= limits.BUILT_TAGS and not any(notation.form.alternatives for notation in notations):
        spellings = dict.fromkeys(notation.write(tag) for notation in notations for tag in tagset.tags())
        return _HEAD + name + _block("TAGS = frozenset([", map(repr, spellings), "])") + _LISTED + _MAIN
    reader = files("tagsetc.model").joinpath("reading.py").read_text(encoding="utf-8").split('"""', 2)[2]
    spelt = [notation for notation in notations if notation.ids is None or len(notation.ids) < tagset.size]
    numbers, nodes = tagset.space.diagram.extract(
        layout.legal for notation in spelt for layout in notation.legal_layouts
    )
    size = len(tagset.space.edges)
    described = (
        f"({notation.form!r}, ["
        + ", ".join(f"Layout({numbers[one.legal]}, {one.entries!r}, {size})" for one in notation.legal_layouts)
        + "])"
        for notation in spelt
    )
    ids = [text for notation in notations for text in notation.by_id]
    data = (
        _block("NODES = [", map(repr, nodes), "]")
        + _block("NOTATIONS = [", described, "]")
        + f"IDS = frozenset({ids!r})\n"
    )
    return _HEAD + reader + "\n" + name + data + _READ + _MAIN
