"""Revisions are compared by what their tags are, and migrated value by value."""

import re
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from oracle import specs

import tagsetc

OLD = "[P] POS = N, V, A.\n[P] NUM = sg, pl.\n[P] CASE = nom, obl, gen.\n[D] <> => <NUM>\n[D] <POS = N | A> => <CASE>\n"


def drafted(write, old, new):
    """The rules that are to be decided, and the route that their first candidates give."""
    text = tagsetc.migration(tagsetc.compare(old, new), "m.mapping")
    questions = [line for line in text.splitlines() if line.startswith("[M]") and "DECIDE" in line]
    if questions:
        assert {found.code for found in tagsetc.check_mapping(write("m.mapping", text)).diagnostics} == {"undecided"}
    return questions, tagsetc.find_route(old, new, [write("m.mapping", text.replace("DECIDE | ", ""))])


def default(route, text):
    return route.target.spell(route.candidates(route.source.parse(text))[0])


@pytest.mark.parametrize(
    ("new", "rules"),
    [
        (OLD.replace("obl, gen", "gen, acc, dat"), ["<CASE = obl> ⇒ <CASE = DECIDE | acc | dat | nom | gen>"]),
        (OLD.replace("pl", "mass"), ["<NUM = pl> ⇒ <NUM = DECIDE | mass | sg>"]),
        (OLD.replace("pl", "plural/pl"), []),
        (OLD.replace("pl", "plural") + "[spelling] NUM = plural: pl", []),
        (OLD.replace("NUM", "NUMBER"), []),
        (OLD + "[I] <POS = N | A> => <NUM != pl>", ["<POS = N | A, NUM = pl> ⇒ <NUM = DECIDE | sg>"]),
        (OLD.replace("N | A", "N"), ["<POS = A, CASE = nom | obl | gen> ⇒ <CASE = DECIDE | ->"]),
        (OLD + "[P] G = m, f.\n[D] <POS = N> => <G>", ["<POS = N> ⇒ <G = DECIDE | m | f>"]),
        (
            OLD + "[I] <> => <NUM != pl, CASE != gen>",
            ["<CASE = gen> ⇒ <CASE = DECIDE | nom | obl>", "<NUM = pl> ⇒ <NUM = DECIDE | sg>"],
        ),
    ],
)
def test_a_change_to_a_value_is_one_rule(write, new, rules):
    questions, _ = drafted(write, write("old.tagset", OLD), write("new.tagset", new))
    assert questions == [f"[M] {rule}" for rule in rules]


def test_a_feature_in_the_place_of_another_is_asked_about(write):
    old, new = (write(f"{name}.tagset", f"[extends] ud\n[feature] {name} = Yes") for name in ("Connegative", "Hyph"))
    assert drafted(write, old, new)[0] == ["[M] <Connegative = Yes> ⇒ <Hyph = DECIDE | Yes | ->"]
    revision = tagsetc.compare(old, new)
    assert revision.n_respelt == revision.old.size // 2
    assert "Hyph has taken the place of Connegative" in revision.respelt[0].cause


def test_names_that_shift_are_followed_by_their_glosses(write):
    old = write("old.tagset", "[P] POS = conj 'coordinator', comp 'subordinator', n.")
    questions, route = drafted(
        write, old, write("new.tagset", "[P] POS = cconj 'coordinator', conj 'subordinator', n.")
    )
    assert questions == ["[M] <POS = conj> ⇒ <POS = DECIDE | cconj | conj | n>"]
    assert [default(route, text) for text in ("conj", "comp")] == ["cconj()", "conj()"]


def test_a_tag_that_has_moved_is_offered_its_new_home(write):
    text = "[P] POS = P, A.\n[P] T = x, y, z.\n[D] <> => <T>\n[P] <POS = P> => T = x{}.\n[P] <POS = A> => T = y{}."
    [question], _ = drafted(
        write, write("old.tagset", text.format(", z", "")), write("new.tagset", text.format("", ", z"))
    )
    assert question.startswith('[M] <tag = "P(z)"> ⇒ <tag = DECIDE | "A(z)" |')


def test_abolishing_the_slovene_locative(write):
    [question], route = drafted(write, "mte-sl", write("new.tagset", "[extends] mte-sl\n[I] <> => <Case != locative>"))
    assert question.startswith("[M] <Case = locative> ⇒ <Case = DECIDE | genitive |")
    assert [default(route, text) for text in ("Ncfsl", "Ncfsd")] == ["Ncfsg", "Ncfsd"]


def test_a_tag_keeps_its_other_values_where_it_has_several(write):
    text = tagsetc.migration(
        tagsetc.compare("ud", write("new.tagset", "[extends] ud\n[I] <> => <Gender != Com>")), "m.mapping"
    )
    route = tagsetc.find_route("ud", "new.tagset", [write("m.mapping", re.sub(r"= DECIDE[^>]*", "= Fem", text))])
    assert default(route, "NOUN Case=Acc,Nom|Gender=Com,Neut") == "NOUN Case=Acc,Nom|Gender=Fem,Neut"


def test_a_tag_that_is_written_as_before_is_not_removed(write):
    old = write("old.tagset", OLD)
    new = write("new.tagset", OLD.replace("[D] <> =>", "[P] AGR = sg, pl.\n[D] <POS = V> => <AGR>\n[D] <POS != V> =>"))
    revision = tagsetc.compare(old, new)
    assert (revision.n_removed, revision.n_added, [one.old for one in revision.reanalysed]) == (
        0,
        0,
        ["V(sg)", "V(pl)"],
    )
    questions, route = drafted(write, old, new)
    assert (questions, default(route, "V(pl)"), default(route, "N(pl,gen)")) == ([], "V(pl)", "N(pl,gen)")


@settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=max(300, settings.default.max_examples)
)
@given(specs(), st.randoms(use_true_random=True))
def test_a_draft_compiles_with_its_first_candidates_and_moves_only_what_it_must(write, spec, random):
    def thinned():
        kinds = ("restrictions", "declarations", "implications")
        return replace(spec, **{kind: [one for one in getattr(spec, kind) if random.random() < 0.7] for kind in kinds})

    texts = [thinned().text(list) + '\n[notation] "head(name=value,name=value)"' for _ in range(2)]
    checked = [tagsetc.check(write(name, text)) for name, text in zip(["old.tagset", "new.tagset"], texts, strict=True)]
    if any(found.severity == "error" for one in checked for found in one.diagnostics):
        return
    _, route = drafted(write, "old.tagset", "new.tagset")
    for tag in route.source.tags():
        assert route.candidates(tag)
        assert tag not in route.target.inventory or route.candidates(tag)[0] == tag
