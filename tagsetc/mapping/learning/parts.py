"""Learns which part of a sequence gives its tag to a target that has no sequences."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from tagsetc.mapping.learning.sample import Token
from tagsetc.mapping.rules import PartChoice
from tagsetc.model.attributes import as_condition, formal
from tagsetc.model.tagset import Tagset

_Head = tuple[str, str]
# A head is named in the choice if that gets so many more tokens right.
_LEAST_GAIN = 3
_MOST_HEADS = 8


class LearnedChoice(NamedTuple):
    choice: PartChoice
    statement: str


def learn_part_choice(source: Tagset, target: Tagset, tokens: Mapping[Token, int]) -> LearnedChoice:
    """The choice under which the head of the chosen part best predicts the target's head."""
    cases = Counter[tuple[tuple[_Head, ...], _Head]]()
    for token, count in tokens.items():
        cases[tuple(map(source.notation().head, token.parts)), target.notation().head(token.translation[0])] += count
    rivals = sorted({head for heads, _ in cases if heads[1:] for head in heads})

    def n_right(preferred: list[_Head], takes_last: bool) -> int:
        outcomes: dict[_Head, Counter[_Head]] = {}
        for (heads, translation), count in cases.items():
            chosen = next((head for head in preferred if head in heads), heads[-1 if takes_last else 0])
            outcomes.setdefault(chosen, Counter())[translation] += count
        return sum(max(own.values()) for own in outcomes.values())

    def grown(takes_last: bool) -> tuple[list[_Head], bool]:
        preferred: list[_Head] = []
        while len(preferred) < _MOST_HEADS:
            others = [head for head in rivals if head not in preferred]
            longer = [[*preferred[:at], head, *preferred[at:]] for head in others for at in {0, len(preferred)}]
            best = max(longer, key=lambda heads: n_right(heads, takes_last), default=preferred)
            if n_right(best, takes_last) < n_right(preferred, takes_last) + _LEAST_GAIN:
                break
            preferred = best
        return preferred, takes_last

    heads, takes_last = max(map(grown, (False, True)), key=lambda one: n_right(*one) - _LEAST_GAIN * len(one[0]))
    conditions = [as_condition((head,)) for head in heads]
    statement = f"[part] {', '.join([*map(formal, conditions), 'last' if takes_last else 'first'])}"
    return LearnedChoice(PartChoice(tuple(map(source.space.meets, conditions)), takes_last), statement)
