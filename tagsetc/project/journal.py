"""The journals of a project: one file for each annotator, which only grows. A line is one record in JSON.

A record is a decision; or says that some decisions were written into a file through a draft; or that such a draft never
became the file; or that the file of some decisions has another name now.
"""

import json
import os
import re
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from tagsetc.common.errors import ReadError
from tagsetc.common.paths import relative
from tagsetc.corpus.addresses import Address
from tagsetc.project.decisions import KINDS, Decision, Step

FOLDER = "journal"
_SUFFIX = ".jsonl"
_FORMAT, _VERSION = "tagsetc journal", 1
# Ends a line that a crash cut short, so that it is known from one that was damaged.
_CUT_SHORT = b"\t# cut short"
_ID = re.compile(r"[0-9a-f]{12}")


class Writing(NamedTuple):
    """The `decisions` are in the `file`, unless the draft with that id is still there."""

    draft: str
    file: str
    decisions: Sequence[str]


class Move(NamedTuple):
    """The file `old` of the `decisions` is called `new`."""

    time: str
    old: str
    new: str
    decisions: Sequence[str]


def new_id() -> str:
    return secrets.token_hex(6)


class Journal:
    """`decisions` has those of all annotators in the order of time, and `undone` the ids of those taken back."""

    def __init__(self, folder: Path, annotator: str) -> None:
        self.folder, self.annotator = folder, re.sub(r"[^\w.-]+", "-", annotator).strip(".-") or "annotator"
        self._forget()

    def _forget(self) -> None:
        self.decisions: dict[str, Decision] = {}
        self.undone: set[str] = set()
        self.writings: dict[str, Writing] = {}
        self.moves: list[Move] = []
        self._abandoned: set[str] = set()
        self._pending: dict[str, dict[str, Decision]] | None = None
        self._sizes: dict[str, tuple[int, int]] = {}

    def _sizes_on_disk(self) -> dict[str, tuple[int, int]]:
        paths = sorted(self.folder.glob(f"*{_SUFFIX}"))
        return {path.stem: (status.st_size, status.st_mtime_ns) for path in paths if (status := path.stat())}

    def refresh(self) -> bool:
        """Whether anyone else has changed the journals. git may have merged lines anywhere, so all are read again."""
        if (sizes := self._sizes_on_disk()) == self._sizes:
            return False
        self._forget()
        for annotator in sizes:
            self._read(self.folder / f"{annotator}{_SUFFIX}")
        self.decisions = {one.id: one for one in sorted(self.decisions.values(), key=attrgetter("time"))}
        for move in sorted(self.moves):
            self._follow(move)
        self._sizes = sizes
        return True

    def _read(self, path: Path) -> None:
        for number, line in enumerate(path.read_bytes().split(b"\n")[:-1], 1):
            if not line.strip() or line.rstrip().endswith(_CUT_SHORT):
                continue
            try:
                record = json.loads(line)
                if record.get("format") == _FORMAT and record["version"] > _VERSION:
                    raise ReadError(relative(path), number, "this journal was written by a later tagsetc")
                self._take(path.stem, record)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                reason = "this line is damaged; if a merge left marks here, delete those and keep both sides"
                raise ReadError(relative(path), number, reason) from None

    def _take(self, annotator: str, record: dict[str, Any]) -> None:
        if "written" in record:
            self.writings[record["draft"]] = Writing(_checked_id(record["draft"]), record["file"], record["written"])
        elif "moved" in record:
            self.moves.append(Move(record["time"], record["file"], record["to"], record["moved"]))
        elif "abandoned" in record:
            self._abandoned.add(record["abandoned"])
        elif "format" not in record:
            steps = list(map(_step, record["steps"]))
            others = (
                record.get("in", ""),
                tuple(record.get("score", ())),
                record.get("undoes", ""),
                record.get("redoes", ""),
            )
            self._add(Decision(_checked_id(record["id"]), record["time"], annotator, steps, *others))

    def _add(self, decision: Decision) -> None:
        self.decisions[decision.id] = decision
        if decision.undoes:
            self.undone.add(_checked_id(decision.undoes))

    def _follow(self, move: Move) -> None:
        ids = self.decisions.keys() & move.decisions
        for id_ in ids:
            steps = [step.moved(move.old, move.new) for step in self.decisions[id_].steps]
            self.decisions[id_] = replace(self.decisions[id_], steps=steps)
        for draft, writing in self.writings.items():
            if writing.file == move.old and ids.intersection(writing.decisions):
                self.writings[draft] = writing._replace(file=move.new)
        self._pending = None

    def _append(self, record: dict[str, Any]) -> None:
        """It is on the disk when this returns."""
        self.folder.mkdir(parents=True, exist_ok=True)
        records, start = [record], b""
        with (self.folder / f"{self.annotator}{_SUFFIX}").open("a+b") as stream:
            if is_new := not stream.tell():
                records.insert(0, {"format": _FORMAT, "version": _VERSION})
            else:
                stream.seek(-1, os.SEEK_END)
                start = b"" if stream.read() == b"\n" else _CUT_SHORT + b"\n"
            stream.write(start + "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in records).encode())
            stream.flush()
            os.fsync(stream.fileno())
        if is_new and not (attributes := self.folder / ".gitattributes").exists():
            attributes.write_text(f"*{_SUFFIX} merge=union\n", encoding="utf-8")
        self._sizes = self._sizes_on_disk()

    def new(self, steps: Sequence[Step], origin: str = "", score: Sequence[int] = (), undoes: str = "") -> Decision:
        """It is later than all before it, whatever the clock says."""
        time = datetime.now(UTC)
        if self.decisions:
            time = max(
                time, datetime.fromisoformat(next(reversed(self.decisions.values())).time) + timedelta(microseconds=1)
            )
        return Decision(new_id(), time.isoformat(timespec="microseconds"), self.annotator, steps, origin, score, undoes)

    def record(self, decision: Decision) -> None:
        optional = {
            "in": decision.origin,
            "score": decision.score,
            "undoes": decision.undoes,
            "redoes": decision.redoes,
        }
        record = {"id": decision.id, "time": decision.time} | {key: value for key, value in optional.items() if value}
        self._append(record | {"steps": list(map(_record, decision.steps))})
        for file in decision.files:
            self.pending.setdefault(file, {})[decision.id] = decision
        self._add(decision)

    def record_writing(self, writing: Writing) -> None:
        self._append({"written": writing.decisions, "file": writing.file, "draft": writing.draft})
        self.writings[writing.draft], self._pending = writing, None

    def record_move(self, old: str, new: str) -> None:
        ids = [one.id for one in self.decisions.values() if any(step.address.file == old for step in one.steps)]
        move = Move(self.new([]).time, old, new, ids)
        self._append({"moved": ids, "time": move.time, "file": old, "to": new})
        self.moves.append(move)
        self._follow(move)

    def abandon(self, draft: str) -> None:
        self._append({"abandoned": draft})
        self._abandoned.add(draft)
        self._pending = None

    def written(self) -> Iterator[Writing]:
        return (writing for draft, writing in self.writings.items() if draft not in self._abandoned)

    @property
    def pending(self) -> dict[str, dict[str, Decision]]:
        """For each file, the decisions that it does not have yet."""
        if self._pending is None:
            done, self._pending = {(one.file, id_) for one in self.written() for id_ in one.decisions}, {}
            for id_, decision in self.decisions.items():
                for file in (file for file in decision.files if (file, id_) not in done):
                    self._pending.setdefault(file, {})[id_] = decision
        return self._pending

    def standing(self) -> list[Decision]:
        """Those that are not taken back, and take none back."""
        return [one for one in self.decisions.values() if not one.undoes and one.id not in self.undone]


def _checked_id(text: str) -> str:
    if not _ID.fullmatch(text):
        raise ValueError(text)
    return text


def _record(step: Step) -> dict[str, Any]:
    fields = {"do": step.kind, **step.address._asdict(), "from": step.old, "to": step.new}
    return {key: value for key, value in fields.items() if value}


def _step(record: dict[str, Any]) -> Step:
    address = Address(record["file"], record["sentence"], record.get("offset", 0), record.get("word", ""))
    if record["do"] not in KINDS:
        raise ValueError(record["do"])
    return Step(record["do"], address, record.get("from", ""), record.get("to", ""))
