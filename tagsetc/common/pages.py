"""The templates of everything that tagsetc writes as HTML. They escape all text by default."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from tagsetc.common.wording import amount, counted, printable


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
    environment.filters |= {
        "amount": amount,
        "apply": lambda value, function: function(value),
        "counted": counted,
        "number": "{:,}".format,
        "paired_with": lambda second, first: (first, second),
        "printable": printable,
        "sorted_by": lambda values, key: sorted(values, key=key, reverse=True),
    }
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)
