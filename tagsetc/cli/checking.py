"""Checks a spec or a mapping, and prints its mistakes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from tagsetc.cli.terminal import show
from tagsetc.common.wording import counted

if TYPE_CHECKING:
    from tagsetc.common.diagnostics import Diagnostic

strict = click.option("--strict", is_flag=True, help="Count warnings as errors.")


def report_diagnostics(diagnostics: Sequence["Diagnostic"], name: str, outcome: str, *, is_strict: bool) -> int:
    n_errors, n_warnings = (
        sum(found.severity == severity for found in diagnostics) for severity in ("error", "warning")
    )
    for diagnostic in diagnostics:
        show(diagnostic.render() + "\n")
    parts = [
        counted(n_errors, "error") if n_errors else outcome,
        counted(n_warnings, "warning") * bool(n_warnings),
    ]
    show(f"{name}: {', '.join(filter(None, parts))}.")
    return int(n_errors > 0 or (is_strict and n_warnings > 0))
