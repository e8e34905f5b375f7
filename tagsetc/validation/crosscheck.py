"""Checks two layers of tags against each other through a mapping, such as XPOS against UPOS and FEATS."""

import os
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from tagsetc.common.paths import PathLike
from tagsetc.common.wording import listing
from tagsetc.compiler.layers import MAPPING_SUFFIX
from tagsetc.corpus.batch import Batch
from tagsetc.corpus.columns import Column, paired
from tagsetc.corpus.errors import ColumnError
from tagsetc.corpus.fields import UNTAGGED
from tagsetc.corpus.reading.choosing import choose_roles
from tagsetc.corpus.reading.files import CorpusFile
from tagsetc.corpus.reading.layers import Layer
from tagsetc.corpus.reading.roles import Roles
from tagsetc.mapping.declared import load_mapping
from tagsetc.mapping.routes import Route, find_route
from tagsetc.mapping.tokens import mapped
from tagsetc.model.additions import lacking_features
from tagsetc.model.composites import Annotation
from tagsetc.model.diagnosis import diagnose
from tagsetc.model.notation import Notation
from tagsetc.model.tagset import Tagset
from tagsetc.validation.checks import Check, Found, Plan
from tagsetc.validation.findings import Finding


def route_against(tagset: Tagset, against: PathLike | Tagset) -> Route:
    if not isinstance(against, Tagset) and os.fspath(against).endswith(MAPPING_SUFFIX):
        mapping = load_mapping(against)
        return find_route(tagset, mapping.target, [mapping])
    return find_route(tagset, against)


def plan_cross_check(route: Route, file: CorpusFile, own: Roles) -> Check:
    options = replace(file.options, column="", notation="")
    taken = (*(own.layer.fields if own.layer else ()), *map(str, own.twins))
    other = choose_roles(file, route.target, options, needs_tags=False, taken=taken)
    if not (other.layer and other.fit and other.fit.counts and (other.is_named or other.holds_tags)):
        raise ColumnError(file.name, 0, f"no other column has tags of {route.target.name} to check against")
    return partial(_cross_check, route, other.layer)


def _cross_check(route: Route, layer: Layer, batch: Batch, tags: Column[str], plan: Plan) -> Found:
    roles = plan.roles
    lemmas = partial(batch.column, roles.lemma) if roles.lemma else None
    candidates = mapped(
        route, plan.notation, layer.notation, tags, partial(batch.column, roles.word), lemmas
    ).candidates
    triples = paired(paired(tags, candidates), layer.read(batch))
    judge = partial(_mismatch, route, layer.notation, str(layer))
    findings = [judge(own, found, other) for (own, found), other in triples.values]
    yield np.arange(len(batch)), Column(findings, triples.codes)


@lru_cache(maxsize=100_000)
def _mismatch(
    route: Route, notation: Notation, name: str, own: str, candidates: tuple[Annotation, ...], other: str
) -> Finding | None:
    if other in UNTAGGED:
        return None
    stated = notation.judge(other)
    if not stated:
        why = diagnose(route.target, other, notation).message
        message = f"{other}, in the column {name}, is not a tag of {route.target.name}: {why}"
        return Finding("illegal-tag", other, message, lacking=lacking_features(notation, other))
    possible = {parts for candidate in candidates for parts in candidate.alternatives}
    decided = (
        tuple(tuple(feature for feature in tag if feature[0] in route.given) for tag in parts)
        for parts in stated.alternatives
    )
    if not candidates or not possible.isdisjoint(decided):
        return None
    expected = tuple(map(notation.spell, candidates[:3]))
    return Finding("mismatch", own, f"{own} goes with {listing(expected, 'or')}, but the column {name} has {other}")
