"""A whole XML document as a tree that knows where each element is, for the formats that cannot be read in order."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from tagsetc.common import limits
from tagsetc.common.errors import ReadError
from tagsetc.corpus.parsing.xml_edits import Edit, start_tag_end
from tagsetc.corpus.parsing.xml_tokens import Entities, ill_formed


@dataclass(slots=True, eq=False)
class Node:
    """`name` is without its `prefix`. The content is from the byte `opened` to the byte `closed`, and `text` is that of
    the element itself."""

    name: str
    prefix: str
    attributes: dict[str, str]
    line: int
    start: int
    opened: int
    closed: int = 0
    end: int = 0
    text: str = ""
    children: list["Node"] = field(default_factory=list)

    def get(self, name: str) -> str:
        return self.attributes.get(name, "")

    def all(self, name: str) -> Iterator["Node"]:
        """The outermost elements of that name below it."""
        for child in self.children:
            yield from [child] if child.name == name else child.all(name)

    def start_tag(self, data: bytes) -> Edit:
        return Edit(self.start, self.opened, data[self.start : self.opened].decode())


def whole_file(file: str, blocks: Iterable[bytes]) -> bytes:
    data = bytearray()
    for block in blocks:
        data += block
        if len(data) > limits.WHOLE_FILE_BYTES:
            raise ReadError(
                file, 0, f"this kind of file is read whole, up to {limits.WHOLE_FILE_BYTES:,} bytes; split it"
            )
    return bytes(data)


def parse_tree(file: str, data: bytes) -> Node:
    """A node whose only child is the root."""
    parser, path = expat.ParserCreate("utf-8"), [Node("", "", {}, 0, 0, 0)]

    def start(name: str, attributes: dict[str, str]) -> None:
        line, at = parser.CurrentLineNumber, parser.CurrentByteIndex
        if (opened := start_tag_end(data, at)) is None:
            raise ReadError(file, line, "this element comes from an entity; write it out")
        if len(path) > limits.XML_NESTING:
            raise ReadError(file, line, f"the elements are nested deeper than the limit of {limits.XML_NESTING}")
        local = name.rpartition(":")[2]
        path.append(Node(local, name.removesuffix(local), attributes, line, at, opened))
        path[-2].children.append(path[-1])

    def end(_: str) -> None:
        node = path.pop()
        is_empty = data[node.opened - 2] == ord("/")
        node.closed = node.opened if is_empty else parser.CurrentByteIndex
        node.end = node.opened if is_empty else data.index(b">", node.closed) + 1

    def characters(text: str) -> None:
        if not path[-1].children:
            path[-1].text += text

    entities, parser.buffer_text = Entities(file, parser), True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, characters
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise ill_formed(file, error) from None
    entities.check(data, 1)
    return path[0]
