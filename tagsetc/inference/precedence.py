"""Which values come before which in the tags of one part of speech."""

from collections.abc import Iterable, Sequence
from itertools import pairwise


class Precedence:
    """A partial order, in which two places that are not ordered can be joined into one."""

    def __init__(self) -> None:
        self._following: dict[str, dict[str, None]] = {}
        self._joined: dict[str, str] = {}

    def group(self, place: str) -> str:
        """The place that stands for all that were joined with `place`."""
        while place in self._joined:
            place = self._joined[place]
        return place

    def _after(self, places: Iterable[str]) -> set[str]:
        found: set[str] = set()
        pending = list(places)
        while pending:
            new = set(map(self.group, self._following.get(pending.pop(), ()))) - found
            found |= new
            pending += new
        return found

    def add(self, places: Sequence[str]) -> bool:
        """Records the order of one tag, unless it contradicts those before."""
        is_known = all(second in self._following.get(first, ()) for first, second in pairwise(places))
        if not is_known and any(self._after([place]).intersection(places[:at]) for at, place in enumerate(places)):
            return False
        for place in places:
            self._following.setdefault(place, {})
        for first, second in pairwise(places):
            self._following[first][second] = None
        return True

    def are_ordered(self, first: str, second: str) -> bool:
        return second in self._after([first]) or first in self._after([second])

    def join(self, first: str, second: str) -> bool:
        """Joins the second to the first, unless one comes before the other."""
        first, second = self.group(first), self.group(second)
        if first == second or self.are_ordered(first, second):
            return first == second
        self._joined[second] = first
        following = {**self._following[first], **self._following.pop(second)}
        self._following[first] = dict.fromkeys(map(self.group, following))
        return True

    def in_order(self) -> list[str]:
        return sorted(self._following, key=lambda place: -len(self._after([place])))
