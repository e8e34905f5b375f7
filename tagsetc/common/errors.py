"""Exceptions, for work that cannot continue."""

from collections.abc import Iterable

from tagsetc.common.diagnostics import Diagnostic


class TagsetcError(Exception):
    """The work could not be done. The message is written for the user."""


class LimitError(TagsetcError):
    """The input is past one of the stated limits."""


class InputError(TagsetcError):
    """A corpus or a tag has mistakes that stop the work."""


class SpecError(InputError):
    """A spec or a mapping has mistakes; `diagnostics` holds all of them."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(diagnostic.render() for diagnostic in self.diagnostics)


class ReadError(TagsetcError):
    """A file cannot be read any further. `line` is 0 if the cause has no place."""

    code = "unreadable"

    def __init__(self, file: str, line: int, reason: str) -> None:
        super().__init__(file, line, reason)
        self.file, self.line, self.reason = file, line, reason

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.reason}" if self.line else f"{self.file}: {self.reason}"
