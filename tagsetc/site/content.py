"""The pages of a manual, each as HTML that the theme puts its frame around."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from heapq import nlargest
from html import unescape
from itertools import islice
from pathlib import Path
from typing import Any

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter

from tagsetc.common import progress
from tagsetc.common.pages import render
from tagsetc.emit.exports import description
from tagsetc.inquiry import effects
from tagsetc.inquiry.sentences import sentence
from tagsetc.model import rules
from tagsetc.model.diagram import step_budget
from tagsetc.model.reading import Tag
from tagsetc.model.rules import Restriction, Rule
from tagsetc.model.sets import Tags
from tagsetc.model.tagset import Tagset
from tagsetc.site import figures
from tagsetc.site.guides import Guide
from tagsetc.site.manual import Manual, anchor, slugs
from tagsetc.site.paradigms import paradigms
from tagsetc.site.prose import Prose
from tagsetc.syntax.highlighting import TagsetLexer

_HEADING = re.compile(r'<h2 id="([^"]*)">(.*?)</h2>')
_MOST_NEIGHBOURS = 24
_MOST_ROWS = 600


@dataclass(frozen=True)
class Page:
    """`section` is where the menu lists the page: '' for the top, and None for nowhere."""

    name: str
    title: str
    section: str | None
    body: str

    @property
    def headings(self) -> list[tuple[str, str]]:
        return [(unescape(key), Markup(text).striptags()) for key, text in _HEADING.findall(self.body)]


def _removed(manual: Manual, rule: rules.Rule) -> Tags:
    return (
        effects.removed_by(manual.tagset, rule)
        if isinstance(rule, rules.Constraint) and not isinstance(rule, rules.Table)
        else manual.tagset.space.nothing
    )


def _link(manual: Manual, tag: Tag) -> Markup:
    return Markup('<a href="{}"><code>{}</code></a>').format(manual.tag_url(tag), manual.spell(tag))


def _feature_link(manual: Manual, name: str, value: str) -> Markup:
    gloss = manual.tagset.attributes[name].values[value].gloss
    return Markup('<a href="{}" title="{}">{}&nbsp;=&nbsp;{}</a>').format(
        manual.attribute_url(name, value), gloss, name, value
    )


def _meaning(tagset: Tagset, name: str, values: str) -> str:
    """`values` has one value of the attribute, several with commas between them, or none."""
    known = tagset.attributes[name].values
    names = [values] if values in known else filter(None, values.split(","))
    return ", ".join(known[value].plain_name for value in names)


def _rule_link(manual: Manual, rule: rules.Rule) -> Markup:
    return Markup('<a href="{}">{}</a>').format(manual.rule_url(rule), rule.name)


def _example(text: str) -> Markup:
    before, word, after = match.groups() if (match := re.fullmatch(r"(.*?)\[(.+?)\](.*)", text)) else ("", text, "")
    return Markup("<i>{}<b>{}</b>{}</i>").format(before, word, after)


def _source_html(text: str, number: int) -> Markup:
    return Markup(highlight(text, TagsetLexer(stripnl=False), HtmlFormatter(linespans=f"L{number}", wrapcode=True)))


def _bears_on(tagset: Tagset, rule: Rule, tags: Tags) -> bool:
    """A partition says nothing about tags that lack its attribute."""
    return rule.applies.intersects(tags & tagset.space.has(rule.about[0]) if isinstance(rule, Restriction) else tags)


def pages(manual: Manual, guides: Sequence[Guide], downloads: Mapping[str, str]) -> Iterator[Page]:
    tagset, parts = manual.tagset, list(manual.parts.values())
    helpers: dict[str, Any] = {
        "manual": manual,
        "tagset": tagset,
        "usage": manual.usage,
        "prose": Prose(manual),
        "link": cache(partial(_link, manual)),
        "feature_link": cache(partial(_feature_link, manual)),
        "rule_link": cache(partial(_rule_link, manual)),
        "meaning": cache(partial(_meaning, tagset)),
        "removed": partial(_removed, manual),
        "sentence": partial(sentence, tagset),
        "description": partial(description, tagset),
        "licensing": partial(effects.licensing, tagset),
        "neighbours": lambda tag: list(islice(effects.neighbours(tagset, tag), _MOST_NEIGHBOURS)),
        **{
            "anchor": anchor,
            "example": _example,
            "figures": figures,
            "source_html": _source_html,
        },
    }

    @step_budget()
    def page(template: str, name: str, title: str, section: str | None, **values: Any) -> Page:
        progress.report("Writing the site")
        return Page(name, title, section, render(f"site/{template}.html", **helpers, **values))

    yield page("overview", "index", "Overview", "", parts=parts)
    yield page("explorer", "explorer", "Tag explorer", "")
    yield from (Page(guide.name, guide.title, guide.section, guide.body) for guide in guides)
    for part in parts:
        own = [rule for rule in tagset.rules if _bears_on(tagset, rule, part.members)]
        yield page(
            "part",
            f"pos-{part.slug}",
            part.title,
            "Parts of speech",
            part=part,
            rules=own,
            paradigms=list(paradigms(tagset, part.feature, part.tags)),
        )
        for name, tags in part.pages.items():
            yield page("tags", name, f"Tags of {part.title}", None, part=part, tags=tags)
    used = tagset.inventory.used_values()
    for name, attribute in tagset.attributes.items():
        own = [rule for rule in tagset.rules if name in (*getattr(rule, "attributes", ()), *getattr(rule, "about", ()))]
        section = "Attributes" if name in used else None
        yield page(
            "attribute",
            f"attribute-{manual.attribute_slugs[name]}",
            name,
            section,
            attribute=attribute,
            rules=own,
            used=used.get(name, []),
        )
    yield page("rules", "rules", "Rules", "")
    if manual.usage.n_tokens:
        yield page("words", "words", "Ambiguous words", "")
    for table, slug in zip(manual.tables, slugs([table.route.target.name for table in manual.tables]), strict=True):
        rows = [row for row in table.rows if row.tag in manual.spellings]
        if len(rows) > _MOST_ROWS:
            rows = nlargest(_MOST_ROWS, rows, lambda row: manual.usage.counts[row.tag])
        yield page("mapping", f"mapping-{slug}", f"To {table.route.target.name}", "Mappings", table=table, rows=rows)
    yield page(
        "source",
        "source",
        "Source",
        "",
        sources=[(Path(source.path).name, source.text) for source in tagset.sources],
    )
    yield page("downloads", "downloads", "Downloads", "", downloads=downloads)
