"""Validates the corpora of a project."""

from dataclasses import replace
from typing import Any, NamedTuple

from tagsetc.common.errors import InputError
from tagsetc.corpus.reading.options import ReadOptions
from tagsetc.model.tagset import Tagset
from tagsetc.project.project import Project
from tagsetc.project.status import project_status
from tagsetc.validation.findings import Report
from tagsetc.validation.run import validate


class Validation(NamedTuple):
    """The `files` that have any tags, or cannot be read. It `wants_tags` if a checked sentence lacks one: in any other,
    that is work to do and no mistake."""

    tagset: Tagset
    files: list[str]
    wants_tags: bool

    @staticmethod
    def of(project: Project) -> "Validation":
        project.store.try_to_save()
        files = [one.path for one in project_status(project).files if one.n_untagged < one.n_tokens]
        files += (error.file for error in project.store.unreadable.values())
        corpora = project.corpora
        return Validation(project.tagset, files, bool((corpora.checked_tokens & ~corpora.text.is_tagged).any()))

    def run(self, options: ReadOptions, **checks: Any) -> Report:
        """It takes the arguments of `validate`."""
        if not self.files:
            raise InputError("no corpus of the project has any tags yet")
        report = validate(self.tagset, self.files, options, **checks)
        return replace(report, problems=[one for one in report.problems if self.wants_tags or one.code != "untagged"])
