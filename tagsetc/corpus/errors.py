"""Why a file was not read. `code` is what a report calls the cause."""

from tagsetc.common.errors import ReadError


class AccessError(ReadError):
    """The file is not there, or may not be read."""

    code = "inaccessible"


class ColumnError(ReadError):
    """Only the user can say which field is meant."""

    code = "unclear-column"


class UnknownFormatError(ReadError):
    """The file may well have tags, in a format that is not read."""

    code = "unknown-format"


class EmptyError(ReadError):
    """The file is in a corpus format, and has no tokens."""

    code = "empty"


class NoCorpusError(ReadError):
    """The file is not what the command works on. In a folder it is passed over."""

    code = "unknown-format"


class UntaggedError(ReadError):
    """The file is in a corpus format, and has no field for tags."""

    code = "untagged"


class OnlyWordsError(UntaggedError, NoCorpusError):
    """The file is prose, or a list of words."""


class UntokenisedError(NoCorpusError):
    """The file has running text, whose words have no place for a tag."""
