"""The phrases that messages are made of."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import zip_longest

_UNSAFE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\xa0\xad\u200b\u2028-\u202e\u2060-\u2069\ufeff]")


def printable(text: str) -> str:
    """`text` with control and invisible characters spelt out, so that a terminal only shows it."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def display_width(text: str) -> int:
    if text.isascii() and text.isprintable():
        return len(text)
    return sum(
        0 if unicodedata.combining(character) else 1 + (unicodedata.east_asian_width(character) in "WF")
        for character in printable(text)
    )


def padded(cell: str, width: int) -> str:
    """`cell`, filled to `width`, and the gap before the next one."""
    return cell + " " * (2 + max(0, width - display_width(cell)))


def table_lines(rows: Iterable[Sequence[str]]) -> list[str]:
    """The rows with their cells aligned. The last cell of a row does not widen its column."""
    table = list(rows)
    widths = [max(map(display_width, cells)) for cells in zip_longest(*(row[:-1] for row in table), fillvalue="")]
    return [("".join(map(padded, row[:-1], widths)) + "".join(row[-1:])).rstrip() for row in table]


def character_name(character: str) -> str:
    name = unicodedata.name(character, "control character").lower()
    return f"'{character}' ({name}, U+{ord(character):04X})"


def listing(items: Iterable[str], conjunction: str = "and", *, most: int = 12) -> str:
    """'a, b and c', cut short after `most` items."""
    words = list(items)
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def amount(number: int) -> str:
    """The count of a tagset such as `ud` has too many digits to say anything."""
    return f"{number:,}" if number < 10**15 else "countless"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{amount(number)} {noun if number == 1 else plural or noun + 's'}"


def similar(word: str, known: Iterable[str]) -> list[str]:
    """The names in `known` that `word` is most likely a misspelling of: all that are equally near."""
    from rapidfuzz.distance import OSA

    folded = word.casefold()
    limit = min(3, (len(word) + 1) // 3)
    distances = {name: OSA.distance(folded, name.casefold(), score_cutoff=limit) for name in known}
    best = min([limit, *distances.values()])
    near = [name for name, distance in distances.items() if distance == best]
    if near or len(word) < 3:
        return near
    return [name for name in distances if name.casefold().startswith(folded)]


def is_slip(word: str, name: str) -> bool:
    """Whether one letter, or two that are swapped, is all that `word` differs in from `name`."""
    from rapidfuzz.distance import OSA

    return OSA.distance(word.casefold(), name.casefold()) <= 1


def did_you_mean(word: str, known: Iterable[str]) -> str:
    names = list(known)
    if near := similar(word, names):
        return f"did you mean {listing((repr(name) for name in near), 'or', most=4)}?"
    return f"choose from {listing(names, 'or', most=20)}" if names else ""
