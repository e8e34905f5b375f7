"""What the names in a file say about its fields, before any content is looked at."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

UNTAGGED = ("", "_")

# The field that has a tag, or the two that have its head and its features.
TagFields = tuple[str, ...]


@dataclass(frozen=True)
class Fields:
    """`word` and `lemma` are '' where no name says which they are.

    `tags` has each place that is named as a tag's, the most usual first, and `spanning_tags` those for a notation
    like UD's, if the format keeps that elsewhere. `features` may hold the rest of a tag that has only its head in
    `tags`. `other_tags` have a tag's name too. Only their content can tell what the `unnamed` fields are.
    `document`, `sentence` and `number` have ids, the last the token's.
    `pointers` are lists, of which one member is
    the tag. `named_by` is "user" if the file has a header, and "position" if it has numbered columns.
    """

    names: tuple[str, ...]
    word: str = ""
    lemma: str = ""
    tags: tuple[TagFields, ...] = ()
    spanning_tags: tuple[TagFields, ...] | None = None
    features: str = ""
    document: str = ""
    sentence: str = ""
    number: str = ""
    other_tags: tuple[str, ...] = ()
    unnamed: tuple[str, ...] = ()
    pointers: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    named_by: Literal["format", "user", "position"] = "format"

    def places(self, *, is_spanning: bool) -> tuple[TagFields, ...]:
        return self.spanning_tags if is_spanning and self.spanning_tags is not None else self.tags
