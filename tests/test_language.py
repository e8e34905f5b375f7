"""The form of a spec, the extensions of the core, and the limits."""

import unicodedata

import pytest

import tagsetc

BASE = "[P01] POS = n, v.\n[P02] NUM = sg, pl.\n[P03] CASE = nom, acc.\n[D01] <> ⇒ <NUM>\n[D02] <POS = n> ⇒ <CASE>\n"
CZECH = "[P] DRUH = jméno, číslo.\n[P] PÁD = první, čtvrtý.\n[D] <DRUH = jméno> ⇒ <PÁD>\n[I] <> ⇒ <PÁD ≠ čtvrtý>\n"


def tags(tagset, notation=None):
    return list(tagsetc.list_tags(tagset, notation=notation))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace(" ", "\t"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("<", "⟨").replace(">", "⟩").replace(".", "").rstrip(),
        lambda text: text.replace("⇒", "=>").replace("≠", "!=").replace(" ", ""),
        lambda text: text.replace(", ", ", # note\n"),
    ],
)
def test_a_spec_means_the_same_however_it_is_saved(spec, saved):
    assert tags(spec(saved(CZECH))) == ["jméno(první)", "číslo()"]


def test_names_in_any_script(spec):
    assert tags(spec("[P] शब्द = संज्ञा, 名詞, 2v, met-e, می‌رود")) == ["संज्ञा()", "名詞()", "2v()", "met-e()", "می‌رود()"]


def test_a_value_may_be_called_like_a_statement(spec):
    assert spec("[P] THING = chair,\ntable, id,\nexamples").size == 4


def test_long_names_serve_in_rules_and_short_ones_in_tags(spec):
    tagset = spec(
        "## Word class.\n[P] POS/class 'part of speech' =\n n/noun 'a noun', ## Names.\n v.\n[I] <> ⇒ <class = noun>"
    )
    noun = tagset.attributes["POS"].values["n"]
    assert (tags(tagset), noun.gloss, noun.doc, tagset.attributes["POS"].doc) == (
        ["n()"],
        "a noun",
        "Names.",
        "Word class.",
    )


def test_a_table_narrows_only_the_tags_that_meet_its_condition(spec):
    tagset = spec(BASE + "[table] <POS = n>\n NUM CASE\n sg nom|acc\n pl nom\n")
    assert tags(tagset) == ["n(sg,nom)", "n(sg,acc)", "n(pl,nom)", "v(sg)", "v(pl)"]


def test_exceptions_are_added_last(spec):
    tagset = spec(BASE + '[I] <> ⇒ <POS = v>\n[exception] because: "odd"\n id POS CASE\n X1 n acc\n')
    assert (tags(tagset), tagset.parse("X1")) == (["n(acc)", "v(sg)", "v(pl)"], (("POS", "n"), ("CASE", "acc")))


def test_a_spec_adds_narrows_and_removes(spec):
    spec(BASE + "[T1] <POS = v, NUM = pl>", "base")
    tagset = spec('[extends] "base.tagset"\n[remove] D02\n[P] NUM += du\n[I] <POS = v> ⇒ <NUM ≠ pl>')
    assert tags(tagset) == ["n(sg)", "n(pl)", "n(du)", "v(sg)", "v(du)"]


def test_optional_attributes_and_several_values(spec):
    tagset = spec('[P] POS = n\n[P] G = m, f\n[several] G\n[D] <> ⇒ <G?>\n[notation] "head name=value|name=value"')
    assert set(tags(tagset)) == {"n", "n G=m", "n G=f", "n G=m,f"}
    assert (
        tagsetc.count_tags(tagset, "G = f"),
        tagsetc.count_tags(tagset, "G != f"),
        tagsetc.count_tags(tagset, "G = -"),
    ) == (2, 1, 1)
    assert not any(text in tagset for text in ("n G=f,m", "n G=m|G=f", "n G=m,m", "n "))


def test_one_string_for_a_set_is_legal_only_if_all_of_it_is():
    polish = tagsetc.load("nkjp-morfeusz")
    assert len(polish.notation().judge("subst:sg.pl:nom.acc:m3").tags) == 4
    assert not any(text in polish for text in ("siebie:gen.nom", "subst:sg:nom.nom:m3", "subst:sg:nom.:m3"))


def test_subsuming_a_legal_tag_is_not_enough():
    assert "VNW(pers,pron,stan,vol,1,ev)" not in tagsetc.load("cgn")


def chain(n_attributes):
    lines = [f"[P] A{n} = {', '.join(f'v{value}' for value in range(10))}" for n in range(n_attributes)]
    lines += [f"[D] <> ⇒ <{', '.join(f'A{n}' for n in range(1, n_attributes))}>"]
    return "\n".join(
        lines + [f"[I] <A{n} = v{v}> ⇒ <A{n + 1} ≠ v{v}>" for n in range(n_attributes - 1) for v in range(10)]
    )


def test_a_huge_tagset_is_counted_and_explained_without_listing(spec):
    tagset, legal = spec(chain(12)), "v0(" + ",".join(["v1", "v2"] * 5 + ["v3"]) + ")"
    assert tagset.size == 10 * 9**11
    assert legal in tagset
    assert "breaks [I] at line" in tagsetc.explain(tagset, legal.replace("v3", "v2")).text
    with pytest.raises(tagsetc.LimitError, match="--count"):
        tagsetc.list_tags(tagset)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[P] A = " + " (".join(f"v{n}" for n in range(5000)) + ")" * 4999, "nested past the limit"),
        ("\n".join(f"[P] A{n} = a" for n in range(400)), "limit of 300 attributes"),
        (
            "[P] R = r\n"
            + "".join(f"[P] {side}{n} = a, b, c\n[D] <> ⇒ <{side}{n}>\n" for side in "AB" for n in range(40))
            + "".join(f"[I] <A{n} = {v}> ⇒ <B{n} = {v}>\n" for n in range(40) for v in "abc"),
            "steps",
        ),
    ],
    ids=["nesting", "attributes", "work"],
)
def test_past_a_limit_the_cause_is_named(spec, text, cause):
    with pytest.raises(tagsetc.SpecError, match=cause):
        spec(text)


def test_formatting_keeps_comments_and_meaning_and_aligns_tables(spec):
    messy = (
        "#top\n[P]POS=n,v.  #kinds\n\n\n\n[P]  NUM=sg,\npl\n[D]⟨⟩=>⟨NUM⟩\n[table t] <POS!=v>\nid NUM\n  #why\n"
        "long-id  sg\nb pl # many\n"
    )
    tidy = tagsetc.format_text(messy)
    assert tidy == (
        "#top\n[P] POS = n, v.  #kinds\n\n[P] NUM = sg,\n    pl\n[D] <> ⇒ <NUM>\n"
        "[table t] <POS ≠ v>\n    id       NUM\n    #why\n    long-id  sg\n    b        pl  # many\n"
    )
    assert (tagsetc.format_text(tidy), tags(spec(tidy))) == (tidy, tags(spec(messy, "messy")))


def test_the_editors_grammars_know_every_character_of_the_bundled_specs():
    import json
    import re

    from conftest import ROOT
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Error, Keyword

    text = tagsetc.load("cgn-313").sources[0].text
    kinds = list(get_lexer_by_name("tagset").get_tokens(text))
    assert Error not in dict(kinds)
    patterns = json.loads((ROOT / "grammar/tagset.tmLanguage.json").read_text(encoding="utf-8"))["patterns"]
    scopes = {pattern["name"].split(".")[0]: re.compile(pattern["match"], re.MULTILINE) for pattern in patterns}
    assert [label.strip() for label in scopes["keyword"].findall(text)] != []
    assert scopes["entity"].findall("<POS = N, GETAL-N ≠ mv-n> => <GRAAD>") == ["POS", "GETAL-N"]
    assert (Keyword, "[I02]") in kinds
