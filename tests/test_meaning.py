"""The compiler, the schema and the validator against a brute-force reading of the language."""

import json
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from oracle import specs, spelling

from tagsetc.common import limits
from tagsetc.compiler.driver import compile_source
from tagsetc.compiler.lint import with_warnings
from tagsetc.emit.schema import json_schema
from tagsetc.emit.validator import validator_source
from tagsetc.model.diagnosis import diagnose
from tagsetc.syntax.lines import make_source


def compiled(spec, random):
    return with_warnings(compile_source(make_source("random.tagset", spec.text(random.shuffle))))


@settings(max_examples=max(300, settings.default.max_examples))
@given(specs(), st.randoms())
def test_the_inventory_is_the_brute_force_one(spec, random):
    expected = [tag for tag in spec.all_feature_lists() if spec.is_legal(tag)]
    compilation = compiled(spec, random)
    assert sorted(compilation.tagset.tags()) == sorted(tuple(tag.items()) for tag in expected)
    assert compilation.tagset.size == len(expected)
    is_ambiguous = max(Counter(map(spelling, expected)).values(), default=0) > 1
    errors = {found.code for found in compilation.diagnostics if found.severity == "error"}
    assert errors == ({"ambiguous-notation"} if is_ambiguous else set() if expected else {"empty-inventory"})


@given(specs(), st.randoms())
def test_schema_and_validators_accept_exactly_the_inventory(spec, random):
    compilation = compiled(spec, random)
    if any(found.severity == "error" for found in compilation.diagnostics):
        return
    tagset, candidates = compilation.tagset, [tag for tag in spec.all_feature_lists() if tag]
    legal = [tag for tag in candidates if spec.is_legal(tag)]
    near = [tag for tag in candidates if any(len(set(tag.items()) ^ set(other.items())) <= 2 for other in legal[:6])]
    schema = json.loads(json_schema(tagset))
    Draft202012Validator.check_schema(schema)
    listed, unlisted, most = {}, {}, limits.BUILT_TAGS
    exec(validator_source(tagset), listed)
    try:
        limits.BUILT_TAGS = 0
        exec(validator_source(tagset), unlisted)
    finally:
        limits.BUILT_TAGS = most
    spellings = set(map(spelling, legal))
    for tag in [*legal[:30], *near[:60]]:
        text = spelling(tag)
        assert Draft202012Validator(schema).is_valid(tag) == spec.is_legal(tag)
        assert listed["is_valid"](text) == unlisted["is_valid"](text) == (text in tagset) == (text in spellings)


@given(specs(), st.randoms())
def test_a_rule_that_is_called_idle_can_be_left_out(spec, random):
    compilation = compiled(spec, random)
    text = compilation.tagset.sources[0].text
    for found in compilation.diagnostics:
        if found.code in ("no-effect", "never-applies"):
            without = compile_source(make_source("less.tagset", text[: found.span.start] + text[found.span.end :]))
            assert set(without.tagset.tags()) == set(compilation.tagset.tags())


@settings(max_examples=max(200, settings.default.max_examples))
@given(specs(), st.randoms(use_true_random=True), st.sampled_from([("+", "|"), ("_", "-"), (",", "//")]))
def test_composite_tags_are_judged_as_by_brute_force(spec, random, marks):
    sequence, either = marks
    compilation = compile_source(make_source("random.tagset", spec.text(random.shuffle, *marks)))
    if any(found.severity == "error" for found in compilation.diagnostics):
        return
    tagset, validator = compilation.tagset, {}
    exec(validator_source(tagset), validator)
    legal = [tag for tag in spec.all_feature_lists() if spec.is_legal(tag)]
    # An illegal feature list can be spelt like a legal one.
    spelt = set(map(spelling, legal))
    illegal = [tag for tag in spec.all_feature_lists() if tag and spelling(tag) not in spelt]
    pool = legal * 8 + random.sample(illegal, min(len(illegal), len(legal)))
    for _ in range(30):
        alternatives = [random.choices(pool, k=random.randint(1, 3)) for _ in range(random.choice([1, 1, 2]))]
        text = either.join(sequence.join(map(spelling, parts)) for parts in alternatives)
        assert (text in tagset) == validator["is_valid"](text) == spec.is_legal_composite(alternatives), text
        if annotation := tagset.judge(text):
            assert [list(map(dict, parts)) for parts in annotation.alternatives] == alternatives
            assert tagset.notation().spell(annotation) == text
        else:
            diagnosis = diagnose(tagset, text)
            assert diagnosis.breaches
            assert all(suggestion in tagset for suggestion in diagnosis.suggestions)
