"""How a spec writes a name."""

import re
from functools import lru_cache

from tagsetc.syntax.builder import grammar, unquoted


def quote(text: str, mark: str = '"') -> str:
    return mark + text.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark


@lru_cache(maxsize=100_000)
def written(name: str) -> str:
    """A name as a spec must write it: in quotes only if it needs them."""
    return name if re.fullmatch(grammar().get_terminal("NAME").pattern.to_regexp(), name) else quote(name)


def bare_name(text: str) -> str:
    """The name that is written as `text`."""
    return unquoted(text) if text.startswith('"') else text


def quoting_hint(name: str) -> str:
    return f'a slash starts a long name; if {name} is one value, quote it in the spec: "{name}"'
