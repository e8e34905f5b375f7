"""Finds the file that has the text and the corrections of one that is gone."""

from collections.abc import Collection, Sequence
from pathlib import Path

from tagsetc.corpus.addresses import Address
from tagsetc.corpus.format import mostly
from tagsetc.project.decisions import TAG, Step
from tagsetc.project.journal import Journal
from tagsetc.project.shelf import Shelf

# So many of a file's last steps are looked for.
_N_SIGNS = 50


def renames(journal: Journal, shelf: Shelf, listed: Collection[str], root: Path) -> dict[str, str]:
    """A file that has decisions of its own is another's heir only if someone's journal says so already."""
    named = {step.address.file for decision in journal.decisions.values() for step in decision.steps}
    found: dict[str, str] = {}
    for old in sorted(name for name in named if name not in listed and not (root / name).exists()):
        heirs = {move.new for move in journal.moves if move.old == old}
        pending = journal.pending.get(old, {})
        # What was never written shows only the sentence.
        steps = [
            Step(step.kind, step.address) if decision.id in pending else step
            for decision in journal.standing()
            for step in decision.steps
            if step.address.file == old
        ]
        rivals = (name for name in shelf.volumes if name in listed and (name in heirs or name not in named))
        fitting = [name for name in rivals if _has(shelf, name, steps)]
        if len(fitting) == 1 and fitting[0] not in found.values():
            found[old] = fitting[0]
    return found


def _has(shelf: Shelf, name: str, steps: Sequence[Step]) -> bool:
    addresses = shelf.addresses(name)
    if not mostly(addresses.sentence(step.address.sentence) is not None for step in steps[-_N_SIGNS:]):
        return False
    corrected: dict[Address, str] = {one.address: one.new for one in steps if one.kind == TAG and one.changes_file}
    rows = ((addresses.token(address), tag) for address, tag in list(corrected.items())[-_N_SIGNS:])
    tags = shelf.document(name).text.tags
    return not corrected or mostly(row is not None and tags[row] == tag for row, tag in rows)
