"""Says what is wrong with the values of one tag, and which legal tags are nearest."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from tagsetc.common.wording import did_you_mean, is_slip, listing, similar
from tagsetc.model import reading
from tagsetc.model.attributes import slash_hint
from tagsetc.model.breaches import Breach, Diagnosis, breaches
from tagsetc.model.nearest import n_changes, nearest
from tagsetc.model.notation import Notation
from tagsetc.model.reading import Entry, Layout, Tag
from tagsetc.model.sets import Tags
from tagsetc.model.space import Space
from tagsetc.model.tagset import Tagset

_MOST_READINGS = 24
_MOST_VALUES = 40
_MOST_CODES = 8
_SURE = ("spacing", "letter-case", "order", "notation", "unicode")


SPACING = Breach("spacing", "it has spaces that do not belong")


class _Token(NamedTuple):
    """A written value, the features that it may stand for, and what was wrong with how it was written."""

    text: str
    options: list[Entry]
    flaw: Breach | None = None


class _Reading(NamedTuple):
    distance: int
    n_misplaced: int
    tag: Tag
    flaws: list[Breach]
    within: Tags


def likeliest_notation(tagset: Tagset, text: str) -> Notation:
    def fit(notation: Notation) -> tuple[int, bool]:
        if notation.ids is not None:
            return bool(similar(text, notation.by_id)), False
        head, *rest = _pieces(tagset, text, notation)
        known = [
            layout for layout in notation.legal_layouts if _tokens(tagset.space, [head], layout, guess=False)[0].options
        ]
        n_known = [
            sum(bool(token.options) for token in _tokens(tagset.space, rest, layout, guess=False)) for layout in known
        ]
        return 2 * bool(known) + max(n_known, default=0), bool(notation.form.opener) and notation.form.opener in text

    return max(tagset.corpus_notations, key=fit)


def _pieces(tagset: Tagset, text: str, notation: Notation) -> list[tuple[str, str]]:
    """The (name, spelling) pairs in `text`, whichever of the tagset's punctuation it uses."""
    form = notation.form
    if not form.opener:
        return [("", text)]
    if form.filler:
        return next(reading.splits(text, form)) or [("0", text[:1])]
    forms = [other.form for other in tagset.corpus_notations if not other.form.filler and other.ids is None]
    marks = {mark for one in forms for mark in (one.opener, one.separator, one.closer, one.several) if mark}
    cutter = "|".join(map(re.escape, sorted({" ", *marks}, key=len, reverse=True)))
    head, *rest = [piece for piece in re.split(cutter, text) if piece] or [text]
    pieces, name = [("", head)], ""
    for piece in rest[:_MOST_VALUES]:
        if form.equals and form.equals in piece:
            name, _, piece = piece.partition(form.equals)
        pieces.append((name, piece))
    return pieces


def _tokens(space: Space, pieces: Sequence[tuple[str, str]], layout: Layout, *, guess: bool = True) -> list[_Token]:
    tokens = []
    for name, text in pieces:
        options = [entry for entry in layout.spelt.get(text, ()) if name in ("", entry.name)]
        tokens.append(_Token(text, options) if options or not guess else _misspelt(space, name, text, layout))
    return tokens


@lru_cache(maxsize=10_000)
def _misspelt(space: Space, name: str, text: str, layout: Layout) -> _Token:
    pool = [entry for entries in layout.spelt.values() for entry in entries]
    names = list(dict.fromkeys(entry.name for entry in pool))
    if name and name not in names:
        if name.isdigit():
            return _Token(text, [], Breach("extra-attribute", f"position {int(name) + 1} has no attribute"))
        meant = similar(name, names)
        token = _tokens(space, [(meant[0], text)], layout)[0] if meant and is_slip(name, meant[0]) else _Token(text, [])
        if meant and meant[0].casefold() == name.casefold():
            return token._replace(flaw=token.flaw or Breach("letter-case", f"'{name}' is written '{meant[0]}'"))
        hint = f" ({did_you_mean(name, names)})" * bool(meant)
        return token._replace(flaw=Breach("unknown-attribute", f"there is no attribute '{name}'{hint}"))
    pool = [entry for entry in pool if name in ("", entry.name)]
    spellings = dict.fromkeys(entry.spelling for entry in pool)
    # In positions the case of a letter is meaningful: `n` and `N` are different codes.
    meant = [] if name.isdigit() else similar(text, spellings)
    options = [entry for entry in pool if entry.spelling in meant]
    if len(meant) == 1 and meant[0].casefold() == text.casefold():
        return _Token(text, options, Breach("letter-case", f"'{text}' is written '{meant[0]}'"))
    features = [layout.features[entry.variable, entry.value] for entry in pool]
    attributes = [space.attributes[own] for own in dict.fromkeys(own for own, _ in features)]
    owner = attributes[0].glossed(attributes[0].name) if name and pool else "any attribute"
    if name.isdigit():
        owner += f", at position {int(name) + 1}"
        hint = code_hint(space, attributes[0].name, layout)
    else:
        hint = slash_hint(attributes, text) or did_you_mean(text, meant)
    message = f"'{text}' is not a value of {owner}"
    return _Token(text, options, Breach("unknown-value", f"{message} ({hint})" if hint else message))


def code_hint(space: Space, name: str, layout: Layout) -> str:
    """Says which codes can stand at the position of an attribute."""
    values, used = space.attributes[name].values, Tags(space, layout.legal).used_values().get(name, ())
    codes = (values[value].glossed(layout.entries[name, value].spelling) for value in used)
    return f"choose from {listing(codes, 'or', most=_MOST_CODES)}" if used else "this tag has no code there"


def _choices(tokens: Sequence[_Token], chosen: tuple[Entry | None, ...] = ()) -> Iterator[tuple[Entry | None, ...]]:
    """Ways to give each token a feature, those that keep the order first. None is for a token left over."""
    if len(chosen) == len(tokens):
        yield chosen
        return
    taken = [entry for entry in chosen if entry]
    free = [entry for entry in tokens[len(chosen)].options if all(entry.variable != old.variable for old in taken)]
    free.sort(key=lambda entry: bool(taken) and entry.place < taken[-1].place)
    for entry in free if free and len(free) == len(tokens[len(chosen)].options) else [*free, None]:
        yield from _choices(tokens, (*chosen, entry))


@lru_cache(maxsize=10_000)
def _starts(tagset: Tagset, notation: Notation, piece: tuple[str, str]) -> list[tuple[Layout, _Token, Tags, Tag]]:
    """Each head that a tag's first piece may be, with its layout, its tags, and their unwritten features."""
    nothing, heads = tagset.space.nothing, dict(tagset.parts_of_speech)
    for guess in (False, True):
        starts = [
            (layout, _as_head(token, entry), within, unwritten(within.first(), layout))
            for layout in notation.legal_layouts
            for token in _tokens(tagset.space, [piece], layout, guess=guess)
            for entry in token.options
            if (
                within := notation.legal_tags(layout) & heads.get(layout.features[entry.variable, entry.value], nothing)
            )
        ]
        if starts:
            break
    return starts


def _as_head(token: _Token, entry: Entry) -> _Token:
    flaw = token.flaw
    if flaw and flaw.code == "unknown-value":
        hint = did_you_mean(token.text, dict.fromkeys(option.spelling for option in token.options))
        flaw = flaw._replace(message=f"'{token.text}' is not a part of speech ({hint})")
    return _Token(token.text, [entry], flaw)


def unwritten(tag: Tag, layout: Layout) -> Tag:
    return tuple(feature for feature in tag if not layout.entries[feature].spelling)


def _readings(tagset: Tagset, pieces: Sequence[tuple[str, str]], notation: Notation) -> Iterator[_Reading]:
    """Those that are no further from a legal tag than any before them."""
    space = tagset.space
    nearest_so_far = len(space.edges) + len(pieces)
    for layout, head, within, silent in _starts(tagset, notation, pieces[0]):
        tokens = [head, *_tokens(space, pieces[1:], layout)]
        for choice in islice(_choices(tokens), _MOST_READINGS):
            entries = [entry for entry in choice if entry]
            written = [layout.features[entry.variable, entry.value] for entry in entries]
            tag = space.in_order([*written, *(feature for feature in silent if feature[0] not in dict(written))])
            n_left_over = len(choice) - len(entries)
            if (n_changed := n_changes(within, tag, nearest_so_far - n_left_over)) is None:
                continue
            nearest_so_far = n_changed + n_left_over
            flaws = [token.flaw for token in tokens if token.flaw]
            for token, entry in zip(tokens, choice, strict=True):
                if not entry and not token.flaw:
                    name = layout.features[token.options[0].variable, token.options[0].value][0]
                    name = space.attributes[name].glossed(name)
                    flaws.append(Breach("extra-attribute", f"'{token.text}' is extra: a tag has one {name}"))
            n_misplaced = sum(left.place > right.place for left, right in pairwise(entries))
            yield _Reading(nearest_so_far, n_misplaced, tag, flaws, within)


@lru_cache
def head_spellings(tagset: Tagset, notation: Notation) -> list[str]:
    return list(dict.fromkeys(notation.head_spelling(tags.first()) for _, tags in tagset.parts_of_speech))


def _swapped(text: str, notation: Notation) -> tuple[str, ...]:
    """The tags that differ from `text` in the order of two neighbouring positions."""
    if not notation.form.filler:
        return ()
    codes = notation.codes_by_position
    fitting = (
        at
        for at in range(min(len(text), len(codes)) - 1)
        if text[at] != text[at + 1] and text[at] in codes[at + 1] and text[at + 1] in codes[at]
    )
    swaps = (text[:at] + text[at + 1] + text[at] + text[at + 2 :] for at in fitting)
    return tuple(filter(notation.reader.tag, swaps))


def diagnose_spelling(tagset: Tagset, text: str, notation: Notation) -> Diagnosis:
    pieces = _pieces(tagset, text, notation)
    readings = sorted(_readings(tagset, pieces, notation), key=lambda found: found[:2])
    if not readings:
        heads = head_spellings(tagset, notation)
        hint = slash_hint(tagset.attributes.values(), pieces[0][1]) or did_you_mean(pieces[0][1], heads)
        message = f"'{pieces[0][1]}' is not a part of speech ({hint})"
        return Diagnosis((Breach("unknown-value", message),), _swapped(text, notation))
    best = readings[0]
    flaws = list(best.flaws)
    is_legal = best.tag in tagset.inventory
    broken = [] if is_legal else breaches(tagset.space, tagset.rules, best.tag)
    # A value that could not be read is probably the one that seems to be missing.
    unread = any(flaw.code == "unknown-value" for flaw in flaws)
    flaws += [breach for breach in broken if not (unread and breach.code == "missing-attribute")]
    if best.n_misplaced and not unread:
        entries = notation.layout(best.tag).entries
        names = dict.fromkeys(feature[0] for feature in notation.ordered(best.tag) if entries[feature].spelling)
        flaws.append(Breach("order", f"its values are in the wrong order: the order is {listing(names, most=30)}"))
    if not flaws:
        spaced = text.replace(" ", "") == notation.write(best.tag).replace(" ", "")
        flaws.append(SPACING if spaced else Breach("notation", f"it is not punctuated as '{notation.name}' asks"))
    ties = dict.fromkeys(found.tag for found in readings if found.distance == best.distance)
    blamed = [name for breach in broken for name in breach.about]
    # An unfinished tag is more likely meant as a regular one than as an exception that happens to be short, and what it
    # has so far is more likely right than wrong.
    is_unfinished = all(breach.code == "missing-attribute" for breach in broken)
    within = (is_unfinished and best.within & tagset.declared) or best.within
    if is_unfinished:
        within = within & tagset.space.all_of(map(tagset.space.having, best.tag)) or within
    near = nearest(within, best.tag, blamed) if broken else []
    legal = [tag for _, tag in near] or [tag for tag in ties if tag in tagset.inventory][:3]
    suggestions = tuple(map(notation.write, legal))
    # Two codes that are both impossible where they stand were surely swapped. Otherwise that is one more guess.
    if swapped := _swapped(text, notation):
        suggestions = tuple(dict.fromkeys((*swapped, *suggestions) if unread else (*suggestions, *swapped)))
    is_sure = len(ties) == 1 and is_legal and all(flaw.code in _SURE for flaw in flaws)
    return Diagnosis(tuple(flaws), suggestions, suggestions[0] if is_sure else None, best.tag)
