"""Says what is wrong with a text that is no legal tag, part by part, and what was probably meant."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, product

from tagsetc.common.wording import character_name, listing, similar
from tagsetc.model import reading
from tagsetc.model.additions import additions
from tagsetc.model.breaches import Breach, Diagnosis
from tagsetc.model.composites import MOST_PARTS, is_ditto, outside_brackets
from tagsetc.model.misspellings import SPACING, diagnose_spelling, likeliest_notation
from tagsetc.model.notation import Notation
from tagsetc.model.tagset import Tagset

_UNICODE = Breach("unicode", "its accents are stored as separate characters")
_MISPLACED_DITTO = Diagnosis((Breach("ditto", "a ditto number stands only at the end of the whole tag"),))
# How corpora usually join tags, with the setting that says so.
_USUAL_MARKS = {"+": "sequence", "|": "either", "-": "either"}


def diagnose(tagset: Tagset, text: str, notation: Notation | None = None) -> Diagnosis:
    """Why `text` is not a tag in `notation`, by default the one that it most looks like."""
    tidy = " ".join(unicodedata.normalize("NFC", text).split())
    notation = notation or likeliest_notation(tagset, tidy)
    if len(text) > reading.LONGEST_TAG or not tidy:
        return Diagnosis((Breach("unknown-value", "it is far too long" if tidy else "it is empty"),))
    if hidden := next((character for character in tidy if not character.isprintable()), None):
        return Diagnosis((Breach("unknown-value", f"it holds the invisible {character_name(hidden)}"),))
    found = _respelt(tagset, text, tidy, notation) or _diagnose_ditto(tagset, tidy, notation)
    return found or _diagnose_composite(tagset, tidy, notation) or _diagnose_part(tagset, tidy, notation)


def _respelt(tagset: Tagset, text: str, tidy: str, notation: Notation) -> Diagnosis | None:
    if notation.judge(tidy):
        flaw = SPACING if tidy != unicodedata.normalize("NFC", text) else _UNICODE
        return Diagnosis((flaw,), (tidy,), tidy)
    for other in (other for other in tagset.notations.values() if other is not notation):
        if not (annotation := other.judge(tidy)) or not (own := notation.spell(annotation)):
            continue
        # Among positions a slip can spell a tag of another notation, so that is no sure repair.
        if other.form.filler and notation.form.filler:
            flaw = Breach("notation", f"it is a tag in the notation '{other.name}', but not in '{notation.name}'")
            return Diagnosis((flaw,), (own,), None, annotation.simple)
        flaw = Breach("notation", f"it is in the notation '{other.name}', not in '{notation.name}'")
        return Diagnosis((flaw,), (own,), own, annotation.simple)
    return None


def _diagnose_ditto(tagset: Tagset, text: str, notation: Notation) -> Diagnosis | None:
    stem, digits = text[:-2], text[-2:]
    if not notation.form.ditto or not digits.isdecimal() or len(stem) < 2:
        return None
    if notation.judge(stem):
        why = "a unit has 2 to 9 words, and the second digit says which of those this is"
        return Diagnosis((Breach("ditto", f"'{digits}' is no ditto number: {why}"),), (stem,))
    if not is_ditto(digits):
        return None
    inner = diagnose(tagset, stem, notation)
    return Diagnosis(
        inner.breaches, tuple(one + digits for one in inner.suggestions), inner.repair and inner.repair + digits
    )


def _diagnose_composite(tagset: Tagset, text: str, notation: Notation) -> Diagnosis | None:
    """Each part is judged, and repaired, by itself. The order of the parts is never repaired."""
    alternatives, form = notation.reader.cut(text), notation.form
    if alternatives == [[text]]:
        return _unsplit(text, notation)
    faults = {
        part: _MISPLACED_DITTO if notation.judge(part) else diagnose(tagset, part, notation)
        for parts in alternatives
        for part in parts
        if not notation.reader.members(part)
    }

    def with_parts(new: dict[str, str]) -> str:
        texts = (form.sequence.join(new.get(part, part) for part in parts) for parts in alternatives)
        return form.either.join(dict.fromkeys(texts))

    breaches = [
        breach._replace(message=f"in {place}, {breach.message}")
        for place, part in _placed(alternatives)
        if part in faults
        for breach in faults[part].breaches
    ]
    breaches += [breach for parts in alternatives for breach in _out_of_order(parts, notation)]
    if not breaches:
        return Diagnosis((Breach("unknown-value", "it stands for too many tags"),))
    firsts = {part: fault.suggestions[0] for part, fault in faults.items() if fault.suggestions}
    guesses = [with_parts(firsts | {part: one}) for part, fault in faults.items() for one in fault.suggestions]
    repair = with_parts({part: fault.repair for part, fault in faults.items() if fault.repair})
    suggestions = tuple(filter(notation.judge, dict.fromkeys(guesses)))[:3]
    return Diagnosis(tuple(breaches), suggestions, repair if notation.judge(repair) else None)


def _placed(alternatives: Sequence[Sequence[str]]) -> Iterator[tuple[str, str]]:
    """Each part, with the words that say where it is."""
    for number, parts in enumerate(alternatives, 1):
        for position, part in enumerate(parts, 1):
            places = [f"part {position}"] if len(parts) > 1 else []
            places += [f"alternative {number}"] if len(alternatives) > 1 else []
            yield ", ".join(filter(None, [" of ".join(places), part.strip()])), part


def _out_of_order(parts: Sequence[str], notation: Notation) -> Iterator[Breach]:
    members = notation.reader.members
    for position, (one, other) in enumerate(pairwise(parts), 2):
        for rule in notation.successions:
            firsts, seconds = rule.bars
            if any(first in firsts and second in seconds for first, second in product(members(one), members(other))):
                message = f"part {position}, {other}, cannot follow {one}: it breaks {rule.name}: {rule.glossed}"
                yield Breach("part-order", message, (rule,))


def _unsplit(text: str, notation: Notation) -> Diagnosis | None:
    """For a text that joins tags in a way that the notation does not know, or too many of them."""
    form = notation.form
    for mark, setting in _USUAL_MARKS.items():
        if mark not in text or form.uses(mark):
            continue
        pieces = outside_brackets(text, mark, form)
        if len(pieces) < 2 or not all(map(notation.reader.members, pieces)):
            continue
        if len(pieces) > MOST_PARTS:
            return Diagnosis((Breach("unknown-value", f"it has more than the limit of {MOST_PARTS} parts"),))
        if known := " or ".join(f"'{one}'" for one in (form.sequence, form.either) if one):
            why = f"the spec joins tags with {known}"
        else:
            why = f'to allow that, give the spec\'s [notation] the setting {setting}: "{mark}"'
        joined = (one.join(pieces) for one in (getattr(form, setting), form.sequence, form.either) if one)
        suggestions = tuple(dict.fromkeys(filter(notation.judge, joined))) or (pieces[0],)
        return Diagnosis((Breach("composite", f"it joins {listing(pieces)} with '{mark}' ({why})"),), suggestions)
    return None


def _diagnose_part(tagset: Tagset, text: str, notation: Notation) -> Diagnosis:
    if len(members := reading.members(text, notation.form)) > 1:
        member = next(member for member in members if not notation.reader.tag(member))
        inner = diagnose(tagset, member, notation)
        return Diagnosis((Breach("illegal-member", f"it stands for {member} too"), *inner.breaches), inner.suggestions)
    if notation.ids is not None:
        return _diagnose_id(text, notation)
    diagnosis = diagnose_spelling(tagset, text, notation)
    if diagnosis.repair or not (lines := [one.line for one in additions(notation, {text: 1}) if not one.meant]):
        return diagnosis
    hint = Breach("own-feature", f"a spec that extends {tagset.name} can allow it with {listing(lines)}")
    return replace(diagnosis, breaches=(*diagnosis.breaches, hint))


def _diagnose_id(text: str, notation: Notation) -> Diagnosis:
    near = similar(text, notation.by_id)[:3]
    if len(near) == 1 and near[0].casefold() == text.casefold():
        return Diagnosis((Breach("letter-case", f"it is written '{near[0]}'"),), (near[0],), near[0])
    return Diagnosis((Breach("unknown-value", "the tagset lists no such tag"),), tuple(near))
