"""Finds what a revision has abolished, as one decision for each value and not one for each tag."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tagsetc.inquiry.comparison import Comparison
from tagsetc.mapping.exact import Test, passing
from tagsetc.model.reading import Tag
from tagsetc.model.sets import Tags

_MOST_ROUNDS = 2000


class Decision(NamedTuple):
    """The old tags that pass `tests` need another value for `attribute`. Of the `candidates`, new ones come first,
    and then those that fit most tags."""

    tests: tuple[Test, ...]
    attribute: str
    candidates: tuple[str | None, ...]


class Decider:
    """Works in the joint space. An attribute that is gone needs no decision, so `legal` leaves those free."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.space, self.new = comparison, comparison.space, comparison.new
        self.gone = [name for name in self.space.attributes if name not in self.new.attributes]
        self.legal = self._freed(comparison.now, self.gone)
        self.gained = self._freed(comparison.gained, self.gone)

    def _freed(self, tags: Tags, names: Sequence[str]) -> Tags:
        return tags.project(
            {at for name, variables in self.space.variables.items() if name not in names for at in variables}
        )

    def decisions(self) -> Iterator[Decision]:
        """With their tests in the old spec's names. They may leave some tags over."""
        for decision in self._joint_decisions():
            for own in self._by_old_value(decision):
                if passing(self.space, own.tests) & self.comparison.was <= self.comparison.lost:
                    yield own._replace(tests=tuple(self._as_old(own.tests)))

    def _joint_decisions(self) -> list[Decision]:
        """A tag may need several. Each set of tags is pending with the attributes that are decided for it."""
        found: dict[Decision, Tags] = {}
        pending: list[tuple[Tags, tuple[str, ...]]] = [(self.comparison.lost, ())]
        for _ in range(_MOST_ROUNDS):
            if not pending:
                break
            tags, decided = pending.pop()
            if not (tags := tags - self._freed(self.legal, decided)):
                continue
            tag = tags.first()
            known = (one for one, region in found.items() if one.attribute not in decided and tag in region)
            tests = self._impossible(tag, decided)
            if decision := next(known, None) or (self._decision(tag, tests) if tests else None):
                region = found.setdefault(decision, passing(self.space, decision.tests))
                pending.append((tags & region, (*decided, decision.attribute)))
            else:
                region = passing(self.space, tests) if tests else self.space.exactly([tag])
            pending.append((tags - region, decided))
        return list(found)

    def _is_impossible(self, tests: Sequence[Test]) -> bool:
        return not self.legal.intersects(passing(self.space, tests))

    def _head(self, tag: Tag) -> str:
        comparison = self.comparison
        return comparison.renamed[comparison.old.notation().head(comparison.as_old(tag))][0]

    def _impossible(self, tag: Tag, decided: Sequence[str]) -> list[Test]:
        """A smallest part of what `tag` has and lacks that no new tag has."""
        had: list[Test] = [(name, (value,)) for name, value in tag if name not in self.gone]
        lacked: list[Test] = [(name, (None,)) for name in self.new.attributes if name not in dict(tag)]
        tests = [test for test in (*had, *lacked) if test[0] not in decided]
        if single := next((test for test in tests if self._is_impossible([test])), None):
            return [single]
        if not self._is_impossible(tests):
            return []
        head = self._head(tag)
        # The last features are the likeliest to be beside the point, and the head the least.
        for test in sorted(tests, key=lambda test: test[0] != head)[::-1]:
            if self._is_impossible(rest := [other for other in tests if other is not test]):
                tests = rest
        return tests

    def _decision(self, tag: Tag, tests: list[Test]) -> Decision | None:
        """Of the attributes that could change, the one that makes most tags legal; the head only if no other can."""
        names = [name for name, _ in reversed(tests) if name not in (self._head(tag), self.space.root.name)]
        options = [(name, self._fits(tests, name)) for name in names or [tests[-1][0]]]
        name, fits = max(options, key=lambda option: max(option[1].values(), default=(False, -1)))
        if not fits:
            return None
        own = self.space.attributes[name].values.get(dict(tag).get(name, ""))
        parents = own.parents if own else ()
        fitting = [value for value, (_, n_tags) in fits.items() if n_tags] or list(fits)
        fitting.sort(key=lambda value: (value is None, not fits[value][0], -fits[value][1], value not in parents))
        return Decision(tuple(self._widened(tests, name, fitting)), name, tuple(fitting))

    def _fits(self, tests: Sequence[Test], name: str) -> dict[str | None, tuple[bool, int]]:
        """For each value that `name` could get: whether that gives tags that are new, and how many legal ones."""
        tags, fits = self.comparison.lost & passing(self.space, tests), {}
        others = [test for test in tests if test[0] != name]
        for value in [*self.new.attributes[name].values, None]:
            if not self._is_impossible([*others, (name, (value,))]):
                having = passing(self.space, [(name, (value,))])
                is_new = tags.intersects(self._freed(self.gained & having, [name]))
                fits[value] = is_new, (tags & self._freed(self.legal & having, [name])).size
        return fits

    def _widened(self, tests: Sequence[Test], changed: str, candidates: Sequence[str | None]) -> list[Test]:
        """With the other values under which the same change is needed, and can be made in the same way."""
        tests = list(tests)
        for at, (name, (own,)) in enumerate(tests):
            values = self.space.attributes[name].values
            # An attribute that can only be dropped is one decision, whatever its value was.
            if (name == changed and candidates != [None]) or own is None or values[own].children:
                continue
            for value in (value for value in values if value != own and not values[value].children):
                varied = [*tests[:at], (name, (value,)), *tests[at + 1 :]]
                mended = [(changed, (candidates[0],)) if test[0] == changed else test for test in varied]
                is_needed = self._is_impossible(varied) and self.comparison.lost.intersects(passing(self.space, varied))
                if is_needed and not self._is_impossible(mended):
                    tests[at] = name, (*tests[at][1], value)
        return tests

    def _by_old_value(self, decision: Decision) -> list[Decision]:
        """A new attribute is likely to follow from one that is gone, so each value of that gets its own decision."""
        used = (self.comparison.lost & passing(self.space, decision.tests)).used_values()
        name = next((name for name in self.gone if name in used), None)
        if name is None or (decision.attribute, (None,)) not in decision.tests:
            return [decision]
        # The value in the same place of the new partition is the best guess.
        old, new = (self.space.attributes[one].values for one in (name, decision.attribute))
        guesses = dict(zip(old, new, strict=True)) if len(old) == len(new) else {}
        return [
            Decision(
                (*decision.tests, (name, (value,))),
                decision.attribute,
                tuple(sorted(decision.candidates, key=lambda candidate: candidate != guesses.get(value, ""))),
            )
            for value in used[name]
        ]

    def _as_old(self, tests: Sequence[Test]) -> Iterator[Test]:
        back = self.comparison.back
        old_names = {new[0]: old[0] for new, old in back.items()}
        for name, values in tests:
            if name in old_names:
                yield old_names[name], tuple(value and back[name, value][1] for value in values)
