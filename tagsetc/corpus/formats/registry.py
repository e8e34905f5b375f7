"""All the formats, in the order in which they are tried."""

from tagsetc.common.errors import TagsetcError
from tagsetc.common.paths import suffix_of
from tagsetc.common.wording import did_you_mean
from tagsetc.corpus.format import Format, Head, WritableFormat
from tagsetc.corpus.formats import foreign
from tagsetc.corpus.formats.alpino import Alpino
from tagsetc.corpus.formats.brackets import Brackets
from tagsetc.corpus.formats.cgn_tag import CgnTag
from tagsetc.corpus.formats.conllu import Conllu
from tagsetc.corpus.formats.conllx import Conllx
from tagsetc.corpus.formats.elan import Elan
from tagsetc.corpus.formats.folia import Folia
from tagsetc.corpus.formats.frog import Frog
from tagsetc.corpus.formats.mbt import Mbt
from tagsetc.corpus.formats.plk import Plk
from tagsetc.corpus.formats.table import Csv, Tsv
from tagsetc.corpus.formats.tei import Tei
from tagsetc.corpus.formats.text import Text, Transcript
from tagsetc.corpus.formats.token_xml import AnyXml, Bnc, Perseus, Tiger
from tagsetc.corpus.formats.vertical import Vertical
from tagsetc.corpus.formats.word_tag import WordTag
from tagsetc.corpus.formats.workbook import Workbook

_XML: list[Format] = [Alpino(), Folia(), CgnTag(), Elan(), Perseus(), Tiger(), Bnc(), Tei()]
_ANY_XML, _WORKBOOK = AnyXml(), Workbook()
_TEXT: list[Format] = [
    Brackets(),
    Plk(),
    Frog(),
    Conllu(),
    Conllx(),
    Vertical(),
    Transcript(),
    WordTag(),
    Mbt(),
    Tsv(),
    Csv(),
    Text(),
]

FORMATS = {one.name: one for one in (*_XML, _ANY_XML, *_TEXT, _WORKBOOK)}
WRITABLE = {name: one for name, one in FORMATS.items() if isinstance(one, WritableFormat)}
CORPUS_SUFFIXES = frozenset(suffix for one in FORMATS.values() for suffix in (*one.suffixes, *one.usual_suffixes))
# What is written where the input has no place for tags, and for people to correct.
FOR_TAGGED_TEXT, FOR_SHEETS = WRITABLE[Conllu.name], WRITABLE[Tsv.name]

_BY_SUFFIX = {suffix: one for one in FORMATS.values() for suffix in one.suffixes}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise TagsetcError(f"there is no format '{name}'; {did_you_mean(name, FORMATS)}")
    return FORMATS[name]


def recognise(head: Head, name: str = "") -> Format:
    """The format that the user named, or else the one that the file is in."""
    if _WORKBOOK.recognises(head):
        return _WORKBOOK
    foreign.refuse_binary(head)
    if name:
        return FORMATS[name]
    if head.markup and _ANY_XML.recognises(head):
        return _ANY_XML
    found = next((one for one in _XML if one.recognises(head)), None) if head.markup else None
    # Other formats have elements called `w` too, or are a kind of TEI.
    if found is None or isinstance(found, Tei):
        foreign.refuse_foreign(head)
    if found is not None and (head.suffix not in _BY_SUFFIX or not any("\t" in line.strip() for line in head.content)):
        return found
    foreign.refuse_unreadable_text(head, has_corpus_name=head.suffix in CORPUS_SUFFIXES)
    return _BY_SUFFIX.get(head.suffix) or next(one for one in _TEXT if one.recognises(head))


def formats_of_name(name: str) -> list[str]:
    """The formats that a file with this name promises to be in; none if it promises nothing."""
    suffix = suffix_of(name)
    if suffix in _BY_SUFFIX:
        return [_BY_SUFFIX[suffix].name]
    xml = [one.name for one in (*_XML, _ANY_XML) if suffix in one.usual_suffixes]
    named = [own for own in xml if f".{own}." in name.lower()]
    return named or xml or [one.name for one in WRITABLE.values() if one.new_suffix == suffix]
