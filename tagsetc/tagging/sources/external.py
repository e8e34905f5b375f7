"""Sources that stay outside the model: another tagger's command, and a column of the input."""

import os
import shlex
import signal
import subprocess
from dataclasses import dataclass, field, replace
from typing import Self

from tagsetc.corpus.columns import intern
from tagsetc.errors import TagsetcError
from tagsetc.storage import stored
from tagsetc.tagging.evidence import Evidence, Testimony
from tagsetc.tagging.sources.source import Connections, Context, Source
from tagsetc.tagging.text import Text
from tagsetc.wording import counted

_PATIENCE = 120
_SECONDS_PER_TOKEN = 0.02
# So many fields from the end of a line may have the lemma.
_LEMMA_FIELDS = 3


@stored("column")
@dataclass(frozen=True)
class InputColumn(Source):
    name: str
    column: str

    # A short stretch of text may have nothing in the column.
    is_asked_at_once = True

    @property
    def input_columns(self) -> list[str]:
        return [self.column]

    def testimony(self, text: Text, context: Context) -> Testimony:
        column = text.extras.get(self.column)
        if column is None or (len(text) and not any(column.counts())):
            raise TagsetcError(f"the model needs the column {self.column}, and the input has nothing in it")
        return Testimony([Evidence(self.name, "tag", column)], lemmas={self.name: column})


@stored("command")
@dataclass(frozen=True)
class Command(Source):
    """It gets a sentence on each line, with spaces between the words. It prints a line for each word, with the tag
    last, after a tab if there is more; empty lines do not count.

    A model keeps `trained_with` only to show it. What runs is `line`, which is never stored.
    """

    name: str
    trained_with: str
    line: str = field(default="", compare=False)
    timeout: float = field(default=0, compare=False)

    # It may be slow to start.
    is_asked_at_once = True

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
            f"{self.name}: {back}": intern(row[-back].strip() if len(row) > back or back == 1 else "" for row in rows)
            for back in range(1, _LEMMA_FIELDS + 1)
        }
        return Testimony([Evidence(self.name, "tag", fields[f"{self.name}: 1"])], lemmas=fields)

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
