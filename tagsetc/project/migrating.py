"""Brings the corpora of a project from the version of the spec that they follow to the present one."""

from dataclasses import dataclass, field
from pathlib import Path

from tagsetc.common.errors import InputError
from tagsetc.common.output import Output
from tagsetc.common.paths import PathLike, relative
from tagsetc.common.wording import counted
from tagsetc.corpus.columns import Column, paired
from tagsetc.inquiry.revision import compare
from tagsetc.mapping.declared import Mapping, compile_stored_mapping, load_mapping
from tagsetc.mapping.migration import migration, n_undecided
from tagsetc.mapping.routes import Route
from tagsetc.mapping.routes import Step as Leg
from tagsetc.mapping.tokens import mapped
from tagsetc.project.decisions import MIGRATION, TAG, Step
from tagsetc.project.project import Project
from tagsetc.project.versions import DRAFT, is_same_spec
from tagsetc.syntax.lines import make_source


@dataclass(frozen=True)
class Migration:
    """How many tokens go from each old tag to each new one, and how many have each old tag that has no counterpart.
    While some cases are `undecided`, `draft` is the text of the mapping in which to decide them."""

    changes: dict[tuple[str, str], int] = field(default_factory=dict)
    left: dict[str, int] = field(default_factory=dict)
    n_undecided: int = 0
    draft: str = ""


def migrate(project: Project, mapping: PathLike | None = None, *, write: bool = False) -> Migration:
    """Find what a revision of the spec changes in the corpora, and with `write` change it, as one decision.

    Without a `mapping` it follows the project's `migration.mapping`, or else what the two versions show by themselves.
    """
    draft = relative(project.settings.root / DRAFT)
    with project.store.held() as corpora:
        old, new = project.kept_spec.earlier(project.tagset), project.tagset
        if mapping is None and old is None:
            return Migration()
        if not mapping and Path(draft).exists() and n_undecided(text := Path(draft).read_text(encoding="utf-8-sig")):
            return Migration(n_undecided=n_undecided(text), draft=text)
        if mapping or Path(draft).exists():
            rules = load_mapping(mapping or draft)
        else:
            assert old is not None
            counts = {tag: count for tag, count in corpora.text.tags.counts().items() if tag}
            text = migration(compare(old, new, counts), draft)
            if n_open := n_undecided(text):
                return Migration(n_undecided=n_open, draft=text)
            rules = compile_stored_mapping((make_source(draft, text),), old, new)
        tags = _migrated(project, rules)
        pairs = paired(corpora.text.tags, tags)
        rows = pairs.where(lambda pair: pair[1] not in ("", pair[0]))
        left = {tag: n for (tag, target), n in pairs.counts().items() if tag and not target and not new.judge(tag)}
        result = Migration(dict(sorted(pairs.take(rows).counts().items(), key=lambda item: -item[1])), left)
        if write:
            tokens = zip(corpora.tokens(rows), tags.take(rows).tolist(), strict=True)
            if len(rows):
                project.store.decide([Step(TAG, token.address, token.tag, tag) for token, tag in tokens], MIGRATION)
            project.save()
            project.kept_spec.keep_after_migration(new)
        return result


def write_draft(project: Project, result: Migration) -> str:
    if not Path(path := relative(project.settings.root / DRAFT)).exists():
        Output(path).write_text(result.draft)
    return f"The two versions leave {counted(result.n_undecided, 'case')} open. Decide those marked DECIDE in {path}."


def _migrated(project: Project, rules: Mapping) -> Column[str]:
    """Each token's new tag, or '' if the mapping gives none."""
    old, new, text = rules.source, project.tagset, project.corpora.text
    if not is_same_spec(rules.target, new):
        raise InputError(f"the mapping leads to {rules.target.name}, and not to the project's spec as it is now")
    route, main = Route(old, rules.target, (Leg(old, rules.target, rules),)), rules.target.notation()
    tags = text.tags.map(old.respelt)
    candidates, _ = mapped(route, old.notation(), main, tags, text.words.take, text.lemmas.take)
    return Column([main.spell(found[0]) if found else "" for found in candidates.values], candidates.codes)
