"""Messages are product: each spec in `golden/` has the report that a person has read beside it."""

import pytest
from conftest import ROOT, run

import tagsetc

GOLDEN = ROOT / "tests" / "golden"


@pytest.mark.parametrize(("name", "status"), [("syntax", 1), ("meaning", 1), ("warnings", 0)])
def test_the_report_of_a_spec(name, status):
    done = run("check", f"{name}.tagset", cwd=GOLDEN)
    assert (done.stdout, done.returncode) == ((GOLDEN / f"{name}.txt").read_text(encoding="utf-8"), status)


def test_warnings_fail_only_if_strict():
    assert run("check", GOLDEN / "warnings.tagset", "--strict").returncode == 1


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("", "empty-inventory", "no partition"),
        (
            "[P] A = a, b\n[I1] <> ⇒ <A = a>\n[I2] <A = a> ⇒ <A = a>\n[I3] <> ⇒ <A = b>",
            "empty-inventory",
            "by I1 and I3",
        ),
        ('[extends] "test.tagset"', "cycle", "test.tagset extends test.tagset"),
        ("[extends] cng", "unknown-spec", "did you mean 'cgn'"),
        ("[P] A = a\n[P] B = x\n[P] C = x\n[D] <> ⇒ <B?, C?>", "ambiguous-notation", "print as 'a(x)'"),
        ("[P] A = a\n[P] B = bb\n[D] <> => <B>\n[notation] positions", "unwritable-value", "is not one character"),
        ("[P] A = a\u200bb", "character", "zero width space"),
        ("[P] A = a\n[exception x]\n A\n a", "missing-reason", "needs a reason"),
        ("[P] A = café".encode("latin-1"), "encoding", "0xE9"),
        ("[P] A = a".encode("utf-16"), "encoding", "not UTF-8"),
    ],
)
def test_a_mistake_is_named(write, text, code, words):
    [found] = tagsetc.check(write("test.tagset", text)).diagnostics
    assert (found.code, words in found.render()) == (code, True), found.render()


def test_a_mistake_in_an_extended_spec_is_reported_there(write):
    write("base.tagset", "[P] A = a, b\n[I] <> ⇒ <A = a>\n[T] <A = b>")
    [found] = tagsetc.check(write("test.tagset", '[extends] "base.tagset"')).diagnostics
    assert found.render().startswith("base.tagset:3:1: error")


def test_a_lint_that_is_skipped_says_so(write):
    text = "[P] R = r\n" + "".join(f"[P] A{n} = a, b, c\n[D] <> ⇒ <A{n}?>\n" for n in range(10))
    assert [found.code for found in tagsetc.check(write("test.tagset", text)).diagnostics] == ["lint-skipped"]
