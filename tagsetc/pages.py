"""The templates of everything that tagsetc writes as HTML. They escape all text by default."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from tagsetc.wording import counted, printable


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("tagsetc", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"counted": counted, "printable": printable, "number": "{:,}".format}
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)
