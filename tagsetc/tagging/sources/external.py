"""Sources that stay outside the model: another tagger's command, and a column of the input."""

import os
import shlex
import signal
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from tagsetc.common import progress
from tagsetc.common.errors import TagsetcError
from tagsetc.common.storage import Fields, stored, upgrade
from tagsetc.common.wording import counted
from tagsetc.corpus.columns import Column, intern, paired
from tagsetc.corpus.format import mostly
from tagsetc.tagging.evidence import Evidence, Testimony
from tagsetc.tagging.sources.source import Connections, Context, Source
from tagsetc.tagging.text import Text

_PATIENCE = 120
_SECONDS_PER_TOKEN = 0.02
# So many fields from the end of a line may have the tag and the lemma.
_LEMMA_FIELDS = 3


@upgrade("column", 1)
@upgrade("command", 1)
def _with_tags_last(fields: Fields) -> Fields:
    return {**fields, "tag_field": 1}


@dataclass(frozen=True)
class _Outside(Source):
    """It gives some fields, the last first. Any may have lemmas. `tag_field` counts from 1, or is 0 for none."""

    name: str
    tag_field: int = field(default=1, kw_only=True)

    # A command may be slow to start, and a short stretch of text may have nothing in a column.
    is_asked_at_once = True

    def _testimony(self, fields: Mapping[str, Column[str]]) -> Testimony:
        tags = [column for number, column in enumerate(fields.values(), 1) if number == self.tag_field]
        return Testimony([Evidence(self.name, "tag", column) for column in tags], lemmas=fields)

    def adapted(self, sample: Text, said: Testimony) -> tuple[Self, Testimony]:
        has_tags = [_has_tags(column, sample.words) for column in said.lemmas.values()]
        source = replace(self, tag_field=has_tags.index(True) + 1 if any(has_tags) else 0)
        if source.tag_field != 1:
            found = "tags, and then words or lemmas" if source.tag_field else "words or lemmas, and no tags"
            progress.notify(f"The {self.name} gives {found}.")
        return source, source._testimony(said.lemmas)


def _has_tags(column: Column[str], words: Column[str]) -> bool:
    """Lemmas mostly start as their words do."""
    pairs = [(text, word) for text, word in paired(column, words).counts() if text]
    return bool(pairs) and not mostly(text[:2].lower() == word[:2].lower() for text, word in pairs)


@stored("column", 2)
@dataclass(frozen=True)
class InputColumn(_Outside):
    column: str

    @property
    def input_columns(self) -> list[str]:
        return [self.column]

    def testimony(self, text: Text, context: Context) -> Testimony:
        column = text.extras.get(self.column)
        if column is None or (len(text) and not any(column.counts())):
            raise TagsetcError(f"the model needs the column {self.column}, and the input has nothing in it")
        return self._testimony({self.name: column})


@stored("command", 2)
@dataclass(frozen=True)
class Command(_Outside):
    """It gets a sentence on each line, with spaces between the words. It prints a line for each word, with the tag
    last, after a tab if there is more; empty lines do not count.

    A model keeps `trained_with` only to show it. What runs is `line`, which is never stored.
    """

    trained_with: str
    line: str = field(default="", compare=False)
    timeout: float = field(default=0, compare=False)

    def connected(self, connections: Connections) -> Self:
        line = connections.commands.pop(0) if connections.commands else ""
        (command := replace(self, line=line, timeout=connections.timeout)).require_line()
        return command

    def testimony(self, text: Text, context: Context) -> Testimony:
        words = text.words.map(lambda word: "_".join(word.split()) or "_").tolist()
        sentences = "".join(
            " ".join(words[start:end]) + "\n"
            for start, end in zip(text.bounds.tolist(), text.bounds[1:].tolist(), strict=False)
        )
        rows = [line.rstrip().split("\t") for line in self._run(sentences, len(words)).split("\n") if line.strip()]
        echoes = [row[0] if len(row) == 2 else word for row, word in zip(rows, words, strict=False)]
        if len(rows) != len(words):
            wrong = next((at for at, echo in enumerate(echoes) if echo != words[at]), None)
            where = "" if wrong is None else f"; it has '{echoes[wrong]}' where the text has '{words[wrong]}'"
            raise TagsetcError(
                f"'{self.line}' printed {counted(len(rows), 'tag')} for {counted(len(words), 'word')}{where}"
            )
        fields = {
            f"{self.name}: {back}": intern(row[-back].strip() if len(row) >= back else "" for row in rows)
            for back in range(1, _LEMMA_FIELDS + 1)
        }
        return self._testimony(fields)

    def require_line(self) -> None:
        if not self.line:
            raise TagsetcError(
                "the model needs a tagger that it never runs by itself; "
                f"give it again, as in --from-command {shlex.quote(self.trained_with)}"
            )

    def _run(self, sentences: str, n_words: int) -> str:
        self.require_line()
        timeout, pipe = self.timeout or _PATIENCE + _SECONDS_PER_TOKEN * n_words, subprocess.PIPE
        with subprocess.Popen(
            self.line, shell=True, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        ) as process:
            try:
                output, complaints = process.communicate(sentences.encode(), timeout)
            except BaseException as error:
                # The shell's children go too.
                os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
                if isinstance(error, subprocess.TimeoutExpired):
                    raise TagsetcError(
                        f"'{self.line}' did not finish in {timeout:.0f} s; if it is only slow, raise --timeout"
                    ) from None
                raise
        if process.returncode:
            last = complaints.decode(errors="replace").strip().rpartition("\n")[2][:300]
            raise TagsetcError(f"'{self.line}' failed with the status {process.returncode}" + f": {last}" * bool(last))
        return output.decode(errors="replace")
