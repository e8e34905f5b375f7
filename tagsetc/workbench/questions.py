"""The open cases of a migration, with the tokens that each is about."""

from typing import NamedTuple

from tagsetc.corpus.places import Place
from tagsetc.mapping.migration import OpenCase
from tagsetc.model.tagset import Tagset
from tagsetc.project.project import Project
from tagsetc.syntax.quoting import bare_name
from tagsetc.workbench.describing import meaning_of

_REACH, _MOST_USES = 5, 6


class Use(NamedTuple):
    tag: str
    n_tokens: int
    example: Place


class Option(NamedTuple):
    """`text` is as the rule has it."""

    text: str
    code: str
    gloss: str


class Question(NamedTuple):
    """It has the `uses` of the commonest of `n_tags`. One that `is_idle` is about no token, so any option will do."""

    case: OpenCase
    uses: list[Use]
    n_tags: int
    options: list[Option]
    is_idle: bool


def question(project: Project, old: Tagset, case: OpenCase) -> Question:
    text, options = project.corpora.text, [_option(project.tagset, case.attribute, one) for one in case.choices]
    counts = text.tags.counts()
    tags = case.among(old, sorted(counts, key=counts.__getitem__, reverse=True))
    uses = [
        Use(tag, counts[tag], text.place(int(text.tags.where(tag.__eq__)[0]), _REACH))
        for tag in (tags or ())[:_MOST_USES]
    ]
    return Question(case, uses, len(tags or ()), options, is_idle=bool(options) and tags == [])


def _option(new: Tagset, attribute: str, choice: str) -> Option:
    code = bare_name(choice)
    if choice == "-":
        return Option(choice, "", f"no {attribute}")
    if attribute in new.attributes and (value := new.attributes[attribute].value_names.get(code)):
        return Option(choice, code, value.gloss or value.long_name)
    return Option(choice, code, meaning_of(new, code).gloss)
