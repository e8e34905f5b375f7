"""Drafts the mapping from one revision of a spec to the next."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from tagsetc.common.errors import SpecError
from tagsetc.common.paths import PathLike
from tagsetc.common.wording import counted, listing
from tagsetc.inquiry.revision import Revision
from tagsetc.mapping.decisions import Decider
from tagsetc.mapping.drafts import header, whole_tags
from tagsetc.mapping.exact import Test, as_features, passing
from tagsetc.mapping.rules import UNDECIDED
from tagsetc.model.attributes import feature_values, formal
from tagsetc.model.diagram import step_budget
from tagsetc.model.nearest import nearest
from tagsetc.model.reading import Tag
from tagsetc.model.sets import Tags
from tagsetc.model.tagset import Tagset
from tagsetc.syntax.quoting import bare_name, quote, written

# So many removed tags are tried against the draft. For any others, `mapping check` says what is still needed.
_MOST_TRIED = 5000
_WIDTH = 110
_CHOICE = r'"(?:[^"\\]|\\.)*"|[^\s,>|]+'
_OPEN = re.compile(rf"\b{UNDECIDED}\b((?: \| (?:{_CHOICE}))*)")
_START = re.compile(rf"\[M\] (<.*>) ⇒ <({_CHOICE}) = ")

_Values = Mapping[str, Sequence[str | None]]


@dataclass(frozen=True, eq=False)
class _Rule:
    """`applies` is the set of old tags that meet `condition`. A rule with a `question` is to be decided."""

    condition: str
    applies: Tags
    gives: _Values
    question: str = ""

    def __str__(self) -> str:
        features = [
            f"{written(name)} = {' | '.join(written(value) if value else '-' for value in values)}"
            for name, values in self.gives.items()
        ]
        if self.question:
            features[0] = features[0].replace(" = ", f" = {UNDECIDED} | ", 1)
        return f"[M] {self.condition} ⇒ <{', '.join(features)}>"


@step_budget()
def migration(revision: Revision, path: PathLike) -> str:
    """A mapping from the old spec to the new, with a rule for each value that has changed. Where the specs leave a
    choice, or a renaming is only a guess, the rule is marked to be decided."""
    old, new, comparison = revision.old, revision.new, revision.comparison
    rules = [*_renamings(revision), *_reanalyses(revision), *_abolished(revision)]
    rules += _other_values(revision, rules)
    strays = [tag for tag in _changed_tags(revision) if not _arrives(revision, rules, tag)]
    left_over = old.space.exactly(strays)
    rules = [rule for rule in rules if not rule.applies & old.inventory <= left_over]
    settled = [str(rule) for rule in rules if not rule.question]
    settled += [
        f"[M] {whole_tags(old, [tag])} ⇒ {whole_tags(new, [comparison.reanalysed[tag]])}"
        for tag in strays
        if tag in comparison.reanalysed
    ]
    questions = [(f"{rule.question} ({_extent(revision, rule.applies)})", str(rule)) for rule in rules if rule.question]
    questions += _remaining(revision, rules, [tag for tag in strays if tag not in comparison.reanalysed])
    questions += _sequences(revision)
    lines = [f"## Migrates a corpus from {old.name} to {new.name}.", header(old, new, path), *_kept(revision)]
    if settled:
        lines += ["", "# These follow from the two specs.", *settled]
    if questions:
        lines += ["", f"# In each rule below, keep the right candidate and remove {UNDECIDED}. Until then the mapping"]
        lines += ["# does not compile. 'tagsetc mapping check' says if a choice leaves any tag without a legal target."]
    lines += [line for question, rule in questions for line in ("", f"# {question}", rule)]
    return "\n".join(lines) + "\n"


class OpenCase(NamedTuple):
    """The rule in a `line` of a draft has some `choices` after its `start`."""

    line: int
    question: str
    start: str
    choices: list[str]

    @property
    def attribute(self) -> str:
        """The one that is asked for."""
        return bare_name(match[2]) if (match := _START.fullmatch(self.start)) else ""

    def among(self, old: Tagset, texts: Iterable[str]) -> list[str] | None:
        """The tags that it is about; None if that depends on more than the tag."""
        if not (match := _START.fullmatch(self.start)):
            return None
        if whole := re.fullmatch(r"<tag = (.*)>", match[1]):
            named = [old.judge(bare_name(one)) for one in re.findall(_CHOICE, whole[1])]
            tags = old.space.exactly(one.simple for one in named if one.simple)
        else:
            try:
                named, tags = [], old.where(match[1])
            except SpecError:
                return None
        judged = {text: annotation for text in texts if (annotation := old.judge(text))}
        return [text for text, own in judged.items() if own in named or any(tag in tags for tag in own.tags)]


def open_cases(text: str) -> list[OpenCase]:
    lines, cases = text.splitlines(), []
    for number, line in enumerate(lines):
        if not line.startswith("#") and (match := _OPEN.search(line)):
            choices = re.findall(_CHOICE, match[1])
            cases.append(OpenCase(number, lines[number - 1].lstrip("# "), line[: match.start()], choices))
    return cases


def n_undecided(text: str) -> int:
    return len(open_cases(text))


def decided(text: str, choices: Sequence[str]) -> str:
    """The draft with a choice for each of its open cases."""
    lines = text.splitlines()
    for case, choice in zip(open_cases(text), choices, strict=True):
        lines[case.line] = case.start + " ".join(choice.split()) + _OPEN.split(lines[case.line], maxsplit=1)[-1]
    return "\n".join(lines) + "\n"


def _kept(revision: Revision) -> Iterator[str]:
    old, new = revision.old, revision.new
    if kept := [written(name) for name in old.attributes if name in new.attributes]:
        yield ""
        yield from textwrap.wrap(f"[keep] {', '.join(kept)}", _WIDTH, subsequent_indent="    ", break_on_hyphens=False)
    if gone := dict.fromkeys(name for name, _ in revision.renamed.values() if name not in new.attributes):
        yield f"# The new spec has no {listing(gone, 'or')}."


def _extent(revision: Revision, tags: Tags) -> str:
    size = (tags & revision.old.inventory).size
    n_tokens = sum(count for tag, count in revision.counts.items() if tag in tags)
    words = [counted(size, "tag")]
    return ", ".join(words if revision.n_tokens is None else [*words, counted(n_tokens, "token")])


def _rule(old: Tagset, tests: Sequence[Test], gives: _Values, question: str = "") -> _Rule:
    return _Rule(formal(as_features(old.space, tests)), passing(old.space, tests), gives, question)


def _renamings(revision: Revision) -> Iterator[_Rule]:
    old, new = revision.old, revision.new
    for feature, (name, value) in revision.renamed.items():
        if feature == (name, value) or (name, value) not in new.space.codes:
            continue
        tests = [(feature[0], feature[1:])]
        if feature not in revision.comparison.guessed:
            yield _rule(old, tests, {name: [value]})
            continue
        others = [other for other in new.inventory.used_values().get(name, ()) if other != value]
        question = f"Is {name} = {value} a new name for {feature[0]} = {feature[1]}?"
        yield _rule(old, tests, {name: [value, *others] if name == feature[0] else [value, *others, None]}, question)


def _reanalyses(revision: Revision) -> Iterator[_Rule]:
    """For a value that is written as before, and now belongs to another attribute."""
    old, new, comparison = revision.old, revision.new, revision.comparison
    successors: dict[tuple[tuple[str, str], ...], set[tuple[str, str]]] = {}
    for tag, successor in comparison.reanalysed.items():
        for feature, to in zip(old.notation().ordered(tag), new.notation().ordered(successor), strict=False):
            # A value that other parts of speech still have has moved only within this one.
            head = [old.notation().head(tag)] if comparison.renamed[feature] in new.space.codes else []
            if comparison.renamed[feature] != to:
                successors.setdefault((*head, feature), set()).add(to)
    for features, ((name, value), *others) in successors.items():
        left = features[-1][0]
        gives: _Values = {name: [value], left: [None]} if left in new.attributes and left != name else {name: [value]}
        if not others:
            yield _rule(old, [(own, (one,)) for own, one in dict.fromkeys(features)], gives)


def _abolished(revision: Revision) -> Iterator[_Rule]:
    for tests, name, candidates in Decider(revision.comparison).decisions():
        question = f"These tags are no longer legal. What becomes of their {name}?"
        rule = _rule(revision.old, tests, {name: candidates}, question)
        # A single tag may have moved as a whole, and is then better shown beside the new ones.
        tags = rule.applies & revision.old.inventory
        if (
            tags.size > 1
            or not _successors(revision, tags.first())
            or _result(revision, [rule], tags.first()) in revision.comparison.gained
        ):
            yield rule


def _successors(revision: Revision, tag: Tag) -> list[Tag]:
    """The new tags that are nearest to an old one, if they have a feature in common."""
    comparison = revision.comparison
    own = comparison.from_old(tag)
    return [found for _, found in nearest(comparison.gained, own) if not set(own).isdisjoint(found)]


def _other_values(revision: Revision, rules: Sequence[_Rule]) -> list[_Rule]:
    """`[keep]` yields to any rule for its attribute, so where a tag has several values, each needs a rule."""
    old, new = revision.old, revision.new
    names = dict.fromkeys(name for rule in rules for name in rule.gives if name in old.attributes)
    used = new.inventory.used_values()
    return [
        _rule(old, [(name, (value,))], {name: [value]})
        for name in names
        if old.attributes[name].several and new.attributes[name].several
        for value in used.get(name, ())
        if value in old.attributes[name].values
    ]


def _changed_tags(revision: Revision) -> list[Tag]:
    """Of a set too large to list, those that the corpus has."""
    comparison = revision.comparison
    listed = comparison.lost if comparison.lost.size <= _MOST_TRIED else ()
    in_corpus = (tag for tag in revision.counts if comparison.from_old(tag) in comparison.lost)
    lost = (revision.old.space.in_order(comparison.as_old(tag)) for tag in listed)
    return list(dict.fromkeys([*comparison.reanalysed, *islice(in_corpus, _MOST_TRIED), *lost]))


def _result(revision: Revision, rules: Sequence[_Rule], tag: Tag) -> Tag:
    """What the first candidates make of a tag, or () if two rules disagree."""
    new, inventory = revision.new, revision.old.inventory
    values: dict[str, Iterable[str | None]] = {
        name: own for name, own in feature_values(tag).items() if name in new.attributes
    }
    applying = [rule for rule in rules if tag in rule.applies]
    for name in dict.fromkeys(name for rule in applying for name in rule.gives):
        rivals = {rule: rule.applies & inventory for rule in applying if name in rule.gives}
        deciding = [
            rule for rule, own in rivals.items() if not any(one != own and one <= own for one in rivals.values())
        ]
        if len({tuple(rule.gives[name]) for rule in deciding}) > 1 and not new.attributes[name].several:
            return ()
        values[name] = [rule.gives[name][0] for rule in deciding]
    features = ((name, value) for name, own in values.items() for value in own if value)
    return new.space.in_order(feature for feature in features if feature in new.space.codes)


def _arrives(revision: Revision, rules: Sequence[_Rule], tag: Tag) -> bool:
    result = _result(revision, rules, tag)
    return result in revision.new.inventory and result == revision.comparison.reanalysed.get(tag, result)


def _nearest(revision: Revision, rules: Sequence[_Rule], tag: Tag) -> list[Tag]:
    """The tags nearest to what the rules make of `tag`. Among equally near ones, those that are new come first."""
    old, new, comparison = revision.old, revision.new, revision.comparison
    known = new.space.in_order(feature for feature in comparison.from_old(tag) if feature in new.space.codes)
    within = dict(new.parts_of_speech).get(comparison.renamed[old.notation().head(tag)], new.inventory)
    near = [found for _, found in nearest(within, _result(revision, rules, tag) or known, n_tags=12)]
    moved = _successors(revision, tag) if not any(tag in rule.applies for rule in rules) else []
    return list(dict.fromkeys([*moved, *sorted(near, key=lambda found: found not in comparison.gained)]))[:4]


def _remaining(revision: Revision, rules: Sequence[_Rule], tags: Sequence[Tag]) -> Iterator[tuple[str, str]]:
    """Questions for the tags that the rules do not make legal, one for all that need the same change."""
    old, new = revision.old, revision.new
    groups: dict[tuple[tuple[tuple[str, str | None], ...], tuple[_Rule, ...]], list[Tag]] = {}
    for tag in tags:
        target, drafted = dict(_nearest(revision, rules, tag)[0]), dict(_result(revision, rules, tag))
        changed = (name for name in new.attributes if not dict(tag).get(name) == target.get(name) == drafted.get(name))
        # A group must lie within each rule that it meets, or it would not win over that.
        overruled = tuple(rule for rule in rules if tag in rule.applies)
        groups.setdefault((tuple((name, target.get(name)) for name in changed), overruled), []).append(tag)
    for (change, _), group in groups.items():
        members = old.space.exactly(group)
        question = (
            f"The rules above leave these without a legal tag. What becomes of them? ({_extent(revision, members)})"
        )
        if change and group[1:] and not any(new.attributes[name].several for name, _ in change):
            yield question, str(_Rule(whole_tags(old, group), members, {name: [to] for name, to in change}, question))
        else:
            for tag in group:
                yield question, _choice(old.spell(tag), map(new.spell, _nearest(revision, rules, tag)))


def _choice(tag: str, candidates: Iterable[str]) -> str:
    return f"[M] <tag = {quote(tag)}> ⇒ <tag = {' | '.join([UNDECIDED, *map(quote, candidates)])}>"


def _sequences(revision: Revision) -> Iterator[tuple[str, str]]:
    old, new, comparison = revision.old, revision.new, revision.comparison
    if old.has_sequences and not new.has_sequences:
        yield "The new spec has no sequences. Which part of one counts: first or last?", f"[part] {UNDECIDED}"
        return
    for change in revision.composites:
        annotation = old.judge(change.old)
        if annotation.has_sequence and len(annotation.alternatives) == 1:
            parts = (new.space.in_order(comparison.from_old(tag)) for tag in annotation.tags)
            yield f"{change.cause} ({counted(change.n_tokens, 'token')})", _choice(change.old, map(new.spell, parts))
