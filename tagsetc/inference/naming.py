"""Names attributes and glosses values: after the UD features that they line up with, or else after their place."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import count, product

from tagsetc.inference.meanings import UPOS, Features, Meaning, Observation, meaning
from tagsetc.inference.splitting import Split, is_dash
from tagsetc.model.reading import Form
from tagsetc.syntax.quoting import written

_LONGEST_NAME = 24


def attribute_meanings(
    keys: Mapping[Split, list[Hashable]], evidence: Mapping[Split, Features], form: Form
) -> dict[Hashable, Meaning]:
    # Outside positions, a value such as `-` stands for none.
    has_dashes = not form.filler
    later = {key for split, own in keys.items() for key, place in zip(own, split.places, strict=True) if place != "1"}
    heads: dict[Hashable, set[str]] = {}
    for split, own in keys.items():
        for key in own:
            heads.setdefault(key, set()).add(split.head)
    values = {split: dict(zip(keys[split], split.values, strict=True)) for split in evidence}
    unclaimed = {split: dict(features) for split, features in evidence.items()}

    def meaning_of(key: Hashable) -> Meaning:
        codes = {one: values[one].get(key, "") for one in evidence if one.head in heads[key]}
        said = {one: "" if has_dashes and is_dash(code) else code for one, code in codes.items()}
        observations = [Observation(one.head, code, unclaimed[one]) for one, code in said.items()]
        return meaning(observations, is_subclass=key not in later)

    # A feature that one attribute of a tag accounts for is no evidence about its others.
    meanings = {}
    for key in sorted(heads, key=lambda key: -meaning_of(key).worth):
        meanings[key] = meaning_of(key)
        claimed = [name for name in meanings[key].names if name != UPOS]
        for one, name in product([one for one in evidence if key in values[one]], claimed):
            if not (has_dashes and is_dash(values[one][key])):
                unclaimed[one].pop(name, None)
    return meanings


def head_glosses(splits: Mapping[str, Split], universal: Mapping[str, Mapping[str, int]]) -> dict[str, str]:
    """The UPOS that a tenth of a head's tokens have."""
    counts: dict[str, Counter[str]] = {}
    for tag in splits.keys() & universal.keys():
        for text, n_tokens in universal[tag].items():
            counts.setdefault(splits[tag].head, Counter())[text.partition(" ")[0]] += n_tokens
    return {
        head: " or ".join(
            upos
            for upos in sorted(own, key=lambda upos: (-own[upos], upos))[:3]
            if own[upos] * 10 >= own.total() and upos != head
        )
        for head, own in counts.items()
    }


def name_variants(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def attribute_names(
    keys: Mapping[Split, list[Hashable]], meanings: Mapping[Hashable, Meaning], form: Form, root: str
) -> dict[Hashable, str]:
    """The attribute that most tags have gets a name first, and a namesake is told from it by its part of speech."""
    uses: dict[Hashable, list[tuple[str, str, str]]] = {}
    for split, own in keys.items():
        for key, place, value in zip(own, split.places, split.values, strict=True):
            uses.setdefault(key, []).append((split.head, place, value))
    names: dict[Hashable, str] = {}
    taken = {root}
    for key in sorted(uses, key=lambda key: -len(uses[key])):
        heads, places, values = (list(dict(Counter(column).most_common())) for column in zip(*uses[key], strict=True))
        known = list(meanings[key].names) if key in meanings else []
        if known == [UPOS]:
            known = [] if form.filler else ["Type"]
        stem = (
            str(key)
            if form.equals
            else ("-".join(known) if "[" not in "".join(known) else known[0]) or _plain_name(places, values)
        )
        is_own = stem.startswith(("Type", "Position")) and bool(form.filler) and not form.width
        qualified = f"{stem.replace('[', '-').replace(']', '')}-{heads[0]}" if heads[0].isalnum() else stem
        names[key] = (
            stem
            if stem not in taken and not is_own
            else next(one for one in name_variants(qualified) if one not in taken)
        )
        taken.add(names[key])
    return names


def _plain_name(places: Sequence[str], values: Sequence[str]) -> str:
    """For an attribute of which nothing is known: its position, or else its commonest values."""
    if places[0].isdecimal():
        return "Type" if places == ["1"] else f"Position{int(places[0]) + 1}"
    name = "_".join([value for value in values if written(value) == value][:2]).upper()
    return name if 0 < len(name) <= _LONGEST_NAME else "Feature"
