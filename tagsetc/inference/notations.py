"""Finds the notation of a list of tags: of those that its characters suggest, the one with the shortest description."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product

from tagsetc.common.errors import SpecError, TagsetcError
from tagsetc.compiler.driver import compile_source
from tagsetc.compiler.notations import PLAIN
from tagsetc.inference.description import description_bits
from tagsetc.model.reading import Form
from tagsetc.syntax.lines import make_source
from tagsetc.syntax.quoting import quote

_SAMPLE = 600
_MARK = re.compile(r"[,;] |__|><|[\W_]")
_MOST_MARKS = 4
_BRACKETS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_FILLERS = "-_.*"
_SEQUENCE_MARKS, _EITHER_MARKS = "+_.", "|-/"
# A notation has to be described too. The usual use of a mark is the cheapest, which decides only for few tags.
_STRUCTURE_BITS = 4
_UNUSUAL_BITS = 30
# So many of the best notations are tried with each mark between tags.
_N_RIVALS = 3


def find_notation(counts: Mapping[str, int], stated: str = "") -> Form:
    """`stated` is a notation as a spec has it. If it has no settings, those are still found."""
    tags = sorted(counts)
    sample = {tag: counts[tag] for tag in random.Random(0).sample(tags, min(len(tags), _SAMPLE))}
    forms = list(dict.fromkeys(_simple_forms(list(sample))))
    if stated:
        given, has_settings = _stated_form(stated)
        if has_settings:
            return given._replace(width=_usual_width(tags)[0]) if given.width else given
        forms = [form for form in forms if _kind(form) == _kind(given)] or [given]

    @cache
    def bits(form: Form) -> float:
        return description_bits(sample, form) + _own_bits(form)

    # Where most tags are sequences, no notation fits until they are cut.
    usual_marks = [mark for mark in _SEQUENCE_MARKS if sum(mark in tag[1:] for tag in sample) * 4 > len(sample)]
    cut = [form._replace(sequence=mark) for form, mark in product(forms, usual_marks) if not form.uses(mark)]
    rivals = list(dict.fromkeys(form._replace(sequence="") for form in sorted(forms + cut, key=bits)[:_N_RIVALS]))
    rivals += [PLAIN] if PLAIN in forms else []
    characters = set("".join(sample))
    for setting, marks in (("sequence", _SEQUENCE_MARKS), ("either", _EITHER_MARKS)):
        joined = [
            form._replace(**{setting: mark})  # type: ignore[arg-type]
            for form, mark in product(rivals, characters.intersection(marks))
            if not form.uses(mark)
        ]
        rivals = [*sorted({*rivals, *joined}, key=lambda form: (bits(form), form))[:2], rivals[-1]]
    # Among positions, two digits at the end are codes like any others.
    has_dittos = not rivals[0].filler and all(any(tag.endswith(number) for tag in sample) for number in ("21", "22"))
    return min([rivals[0], rivals[0]._replace(ditto=True)], key=bits) if has_dittos else rivals[0]


def _kind(form: Form) -> tuple[object, ...]:
    return bool(form.filler), form.opener, form.separator, form.closer, form.equals


def _own_bits(form: Form) -> float:
    settings = [form.opener, form.sequence, form.either, form.opener != form.separator and not form.filler]
    unusual = [form.opener == "+", form.sequence not in "+", form.filler not in "-"]
    return _STRUCTURE_BITS * sum(map(bool, settings)) + _UNUSUAL_BITS * sum(unusual)


def _usual_width(tags: Sequence[str]) -> tuple[int, int]:
    return Counter(map(len, tags)).most_common(1)[0]


def _simple_forms(tags: Sequence[str]) -> Iterator[Form]:
    yield PLAIN
    characters = set("".join(tags))
    width, n_as_wide = _usual_width(tags)
    unused = next(mark for mark in map(chr, [*map(ord, _FILLERS), *range(0xB7, 0xFFFF)]) if mark not in characters)
    for filler in [*(mark for mark in _FILLERS if mark in characters), unused]:
        yield Form(filler=filler, several="")
        if n_as_wide * 2 > len(tags) and width > 1 and filler != unused:
            yield Form(filler=filler, several="", width=width)
    marks = Counter(mark for tag in tags for mark in dict.fromkeys(_MARK.findall(tag[1:])))
    usual = [mark for mark, _ in marks.most_common() if mark not in (*_BRACKETS.values(), "=", "><")][:_MOST_MARKS]
    for opener in usual:
        bodies = [tag.partition(opener)[2] for tag in tags if opener in tag[1:]]
        inner = Counter(mark for body in bodies for mark in dict.fromkeys(_MARK.findall(body)))
        inside = [mark for mark, _ in inner.most_common() if mark not in (*_BRACKETS, *_BRACKETS.values(), "=")][:2]
        closer = _BRACKETS.get(opener) or (opener if sum(tag.endswith(opener) for tag in tags) * 2 > len(tags) else "")
        separators = (inside or [","]) if opener in _BRACKETS else [opener, *inside]
        is_named = sum("=" in body for body in bodies) * 2 > len(bodies)
        if is_named and opener == " ":
            separators = [*inside, "|"]
        for separator, is_bare in product(separators, [False, True] if closer else [True]):
            yield Form(opener, separator, closer, "=" if is_named else "", is_bare, several="")


def _stated_form(stated: str) -> tuple[Form, bool]:
    pattern, settings = re.findall(r"(?s)^\s*(.*?)((?:\s+\w+: .*)?)\s*$", stated)[0]
    pattern = pattern if pattern.startswith('"') else quote(pattern)
    source = make_source("--notation", f"[notation] {pattern}{settings}\n[P] POS = x")
    try:
        notation = compile_source(source).checked().notation()
    except SpecError as error:
        raise TagsetcError(f"--notation: {error.diagnostics[0].message}; {error.diagnostics[0].hint}") from None
    if notation.ids is not None or notation.form.alternatives or notation.form.is_sorted:
        raise TagsetcError("--notation: a draft cannot have ids, alternatives or sorted; add those to it afterwards")
    return notation.form, bool(settings)


def notation_text(form: Form) -> str:
    """The notation as a spec states it."""
    value = f"name{form.equals}value" if form.equals else "value"
    words = [quote(f"head{form.opener}{value}{form.separator}{value}{form.closer}") if form.opener else "plain"]
    if form.filler:
        words = ["positions"] if form.filler == "-" else ["positions", f"filler: {quote(form.filler)}"]
    settings = {
        "padded": "yes" if form.width else "",
        "bare": "yes" if form.bare and form.closer else "",
        "sequence": form.sequence and quote(form.sequence),
        "either": form.either and quote(form.either),
        "ditto": "yes" if form.ditto else "",
    }
    return " ".join([*words, *(f"{key}: {value}" for key, value in settings.items() if value)])
