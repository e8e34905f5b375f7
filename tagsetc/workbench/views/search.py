"""The concordance, of a search or of a problem, and retagging its lines."""

import re

from starlette.requests import Request
from starlette.responses import Response

from tagsetc.common.errors import InputError, SpecError
from tagsetc.common.wording import counted, listing
from tagsetc.model.tagset import Tagset
from tagsetc.project.decisions import TAG
from tagsetc.project.searching import Matches, Query
from tagsetc.project.store import StaleError
from tagsetc.syntax.quoting import written
from tagsetc.workbench.bench import Bench
from tagsetc.workbench.correcting.choices import Chooser
from tagsetc.workbench.describing import meaning_of
from tagsetc.workbench.views.common import Form, back, form_of, in_words, number_in, page, project_of, route, token_from
from tagsetc.workbench.views.problems import Fault, rows_at

FIELDS = ("word", "lemma", "where", "before", "after", "tag", "state", "problem")
_FEATURES = re.compile(r"[^\s(=]+\s*=")
_PAGE, _REACH, _MOST_TAGS = 100, 9, 20


def _neighbour(text: str) -> Query | None:
    """A word, or a condition on features."""
    if not text:
        return None
    return Query(where=text) if len(text) > 2 and any(mark in text for mark in "=≠") else Query(text)


def _fault(bench: Bench, form: Form) -> Fault | None:
    faults = bench.job("validation", bench.checker).result or ()
    return next((fault for fault in faults if fault.message == form.get("problem")), None)


def _matches(bench: Bench, form: Form) -> Matches | None:
    project = project_of(bench)
    word, lemma, where, before, after, tag, state, problem = (form.get(name, "").strip() for name in FIELDS)
    if problem:
        fault = _fault(bench, form)
        if fault is None or fault.code != "illegal-tag" or project.tagset.judge(fault.tag):
            return Matches(project.corpora, rows_at(project.corpora, fault.places if fault else ()))
        tag = fault.tag
    checked = {"checked": True, "unchecked": False}.get(state)
    query = Query(word, lemma, tag, where, _neighbour(before), _neighbour(after), checked, state == "flagged")
    return None if query == Query() else project.search(query)


def _last_feature(tagset: Tagset, tag: str) -> str:
    features = meaning_of(tagset, tag).features or [(*tagset.parts_of_speech[0][0], "")]
    return " = ".join(map(written, features[-1][:2]))


async def search(bench: Bench, request: Request) -> Response:
    form, project, matches, error = request.query_params, project_of(bench), None, ""
    try:
        matches = _matches(bench, form)
    except InputError as mistake:
        error = in_words(mistake)
    start, lines, corpora = number_in(form, "from"), [], project.corpora
    if matches:
        rows = matches.rows[start : start + _PAGE]
        for row, token in zip(rows.tolist(), corpora.tokens(rows), strict=True):
            is_checked = corpora.checked_sentences[corpora.sentence_of(row)]
            lines.append((token, corpora.text.place(row, _REACH), is_checked, corpora.marks.note(row)))
    fault = _fault(bench, form)
    tags = [*(fault.suggestions if fault else ()), *Chooser(project.tagset).listed]
    return page(
        bench, "search", query={name: form.get(name, "") for name in FIELDS}, matches=matches, lines=lines, start=start,
        size=_PAGE, most_tags=_MOST_TAGS, error=error, fault=fault, tags=tags,
        tab="problems" if form.get("problem") else "",
        example=_last_feature(project.tagset, next(iter(matches.tags), "") if matches else ""),
    )  # fmt: skip


async def retag(bench: Bench, request: Request) -> Response:
    """The lines that were chosen, or all the matches if they are still as many as were shown."""
    form, project = await form_of(request), project_of(bench)
    tokens = list(map(token_from, form.getlist("token")))
    if form.get("all"):
        tokens = list(_matches(bench, form) or ())
        if len(tokens) != number_in(form, "all"):
            raise StaleError("the matches have changed in the meantime, so nothing was changed; load this page again")
    tag, lemma = form.get("new-tag", "").strip(), form.get("new-lemma", "").strip()
    if not tokens or not (tag or lemma):
        raise InputError("choose some lines first" if not tokens else "type the new tag, or the new lemma")
    if not tag:
        decision = project.set_lemma(tokens, lemma)
    elif _FEATURES.match(tag) and not project.tagset.judge(tag):
        try:
            decision = project.set_features(tokens, tag, lemma or None)
        except SpecError as mistake:
            raise InputError(in_words(mistake)) from None
    else:
        decision = project.set_tag(tokens, tag, lemma or None)
    is_same = not lemma and not decision.files
    changes = dict.fromkeys(
        f"{one.old or '?'} → {one.new}" for one in decision.steps if one.kind == TAG and one.changes_file
    )
    done = f"{'Marked as right' if is_same else 'Changed'}: {counted(len(tokens), 'token')}."
    bench.notify(f"{done} {listing(changes, most=4)}".strip())
    return back(request)


ROUTES = [route("/search", search), route("/retag", retag, "POST")]
