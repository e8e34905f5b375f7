"""Whatever the input, the answer is a result or a message. HYPOTHESIS_PROFILE=long runs these for longer."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from conftest import ROOT
from hypothesis import example, given
from hypothesis import strategies as st
from samples import SAMPLES, sample

import tagsetc
from tagsetc.compiler.driver import compile_source
from tagsetc.compiler.lint import with_warnings
from tagsetc.corpus.counting import TagCounts
from tagsetc.inference.corpora import draft_spec
from tagsetc.syntax.lines import make_source

SPECS = [
    (ROOT / "specs" / f"{name}.tagset").read_text(encoding="utf-8")
    for name in ("nouns", "stts", "wotan", "ud-nl", "example/project")
]
SPECS.append(
    "[P] A = a (b), c\n[P] B = x, y\n[several] B\n[D] <A = a> ⇒ <B?>\n[table t] <A = b>\n f: A = b\n id B\n i x\n"
    '[notation n] positions\n[order] <> ⇒ <-, B>\n[spelling n] A = a: q\n[exception e] because: "r"\n A B\n c y\n'
)
PIECES = [
    *"[]<>()|,.:=≠⇒?*-/#\"'\n\t\r ;_+&é\0",
    "[P] ",
    "[table] ",
    "[T] ",
    "+=",
    "id",
    '""',
    "<s>",
    "</w>",
    "\n\n",
    "N",
    "<utt>",
    "1-2",
]
edits = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from([*PIECES, "", ""])), min_size=1, max_size=4
)


def mutated(text, changes):
    for where, n_cut, piece in changes:
        at = int(where * len(text))
        text = (
            text[:at] + (piece.encode("latin-1", "replace") if isinstance(text, bytes) else piece) + text[at + n_cut :]
        )
    return text


@given(st.sampled_from(SPECS), edits)
def test_specs(text, changes):
    text = mutated(text, changes)
    compilation = with_warnings(compile_source(make_source("a.tagset", text)))
    assert all(found.render() for found in compilation.diagnostics)
    with suppress(tagsetc.SpecError):
        tidy = tagsetc.format_text(text)
        assert tagsetc.format_text(tidy) == tidy
        assert compilation.checked().size == compile_source(make_source("a.tagset", tidy)).tagset.size


@given(
    st.sampled_from(["cgn", "mte-sl", "pdt", "nkjp-morfeusz", "penn", "ud-nl", "tdn", "claws5"]),
    st.integers(0, 47),
    st.integers(0, 2),
    edits,
)
@example("cgn", 1, 0, [(0.625, 0, "[table] "), (0.5625, 1, "[P] ")])
def test_notations(name, number, which, changes):
    tagset = tagsetc.load(name)
    notation = tagset.corpus_notations[which % len(tagset.corpus_notations)]
    tag = next(tag for index, tag in enumerate(tagset.inventory) if index == number * min(6, tagset.size // 48))
    assert notation.reader.tag(notation.write(tag)) == tag
    text = mutated(notation.write(tag), [(where, n_cut % 3, piece) for where, n_cut, piece in changes])
    with suppress(tagsetc.SpecError):
        assert tagsetc.explain(tagset, text).text
    if not notation.judge(text):
        diagnosis = tagsetc.diagnose(tagset, text, notation)
        assert diagnosis.message
        assert all(notation.judge(suggestion) for suggestion in diagnosis.suggestions)


@given(st.sampled_from(list(SAMPLES)), edits)
def test_readers(name, changes):
    with TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(content := mutated(sample(name), changes))
        report = tagsetc.validate("lassy", [path])
        assert report.tokens or not report.is_valid
        assert all(tagsetc.render_report(report, style) for style in ("text", "json"))
        [repair] = list(tagsetc.fix("lassy", [path], write=True)) or [None]
        assert (repair and repair.n_repaired) or path.read_bytes() == content
        with suppress(tagsetc.TagsetcError):
            tagsetc.convert("lassy", "lassy", [path], Path(folder, "out.vert"))


@given(
    st.lists(
        st.text('ABab1-(),|:=. "', min_size=1, max_size=7).filter(lambda tag: tag == tag.strip()),
        min_size=1,
        max_size=12,
        unique=True,
    )
)
def test_inference(tags):
    found = TagCounts(Counter(tags), examples=dict.fromkeys(tags, "w") if len(tags) % 2 else {})
    tagset = compile_source(make_source("a.tagset", draft_spec(found).text)).checked()
    assert [tagset.notation().spell(tagset.judge(tag)) for tag in tags] == tags
    assert set(tagset.tags()) == {part for tag in tags for part in tagset.judge(tag).tags}
