"""The optional parts of tagsetc, which need libraries that a plain install leaves out."""

from importlib.util import find_spec

from tagsetc.common.errors import TagsetcError

_LIBRARIES = {"lsp": ["pygls"], "cluster": ["distributed"], "encoder": ["torch", "transformers"]}


def require_extra(extra: str, purpose: str) -> None:
    if not all(map(find_spec, _LIBRARIES[extra])):
        raise TagsetcError(f"{purpose} needs the extra '{extra}'; in tagsetc's folder, run: pip install \".[{extra}]\"")
