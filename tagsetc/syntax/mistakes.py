"""Says what a syntax error is, in a linguist's words."""

import re
from collections.abc import Collection

from lark import UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from tagsetc.common.diagnostics import Diagnostic, Span
from tagsetc.common.wording import character_name, did_you_mean, listing
from tagsetc.syntax.quoting import quoting_hint

EXAMPLES = {
    "P": "[P05] NUMBER = singular, plural.",
    "D": "[D03] <POS = noun> ⇒ <NUMBER, GENDER>",
    "I": "[I02] <DEGREE = diminutive> ⇒ <GENDER = neuter>",
    "T": "[T] <POS = noun, NUMBER = plural>",
    "M": "[M01] <NUMBER = plural> ⇒ <Number = Plur>",
    "tagset": '[tagset] "Nouns of Dutch"',
    "extends": "[extends] cgn",
    "remove": "[remove] I01, I02",
    "several": "[several] Gender, Case",
    "feature": "[feature] Number[psor] = Sing, Plur",
    "stray": '[stray] "???"',
    "after": "[after] <POS = preposition> ⇒ <POS = article> | <POS = noun>",
    "before": "[before] <POS = ending> ⇒ <POS = verb>",
    "words": '[words] <POS = article> ⇒ "a", "an", "the"',
    "lemmas": '[lemmas] <POS = article> ⇒ "a", "the"',
    "table": "[table articles] <POS = article>",
    "exception": '[exception dialect] because: "dialect words are not analysed"',
    "notation": '[notation ud] "head|value|value"',
    "order": "[order] <POS = noun> ⇒ <NUMBER, CASE>",
    "spelling": "[spelling] NUMBER = singular: sg, plural: pl",
    "guess": "[guess] <POS = interjection> ⇒ <UPOS = INTJ>",
    "keep": "[keep] NUMBER, CASE",
    "part": "[part] <POS = verb>, first",
    "mapping": "[mapping] cgn ⇒ ud-nl",
}
MAPPING_KINDS = ("mapping", "M", "guess", "keep", "part")
_PART_EXAMPLES = {
    "heading": "the features that rows share are written as in 'personal: TYPE = personal, CASE = oblique'",
    "row": "a row has one cell for each column: a value, alternatives such as a|b, '-' or '*'",
    "query": "a condition is written as in 'POS = noun, CASE != genitive | dative'",
}
_EXPECTED = {
    "NAME": "a name",
    "EQUALS": "'='",
    "DIFFERS": "'≠'",
    "COMMA": "a comma",
    "COLON": "a colon",
    "RPAR": "')'",
    "_ARROW": "'⇒' (or '=>')",
    "_OPEN": "'<'",
    "_CLOSE": "'>'",
}
_CHARACTER_HINTS = {
    "“”„‟«»": 'a word processor has curled this quote; type a straight one: "',
    "‘’‚‛´`": "a gloss stands between straight quotes: 'like this'",
    "‐‑‒–—−": "type a plain hyphen: -",
    "→⟶⟹➔↔⇔": "the arrow is '⇒' or '=>'",
    "\"'": "this quote is not closed on its line",
    ";": "separate features and values with commas",
    "[": "a statement starts with its label at the start of a line",
}
_LABEL = re.compile(r"\s*\[([^\]\n]*)(\]?)")


def syntax_error(error: UnexpectedInput, span: Span, start: str, accepted: Collection[str]) -> Diagnostic:
    """The message for an error in `span`, which was parsed as the grammar's rule `start`."""
    position = span.start + (error.pos_in_stream or 0)
    if start == "statement" and position == span.start and not _at_end(error):
        return _label_error(span)
    usual = _PART_EXAMPLES.get(start) or f"such a statement is written as in {EXAMPLES[label_kind(span)]}"
    if isinstance(error, UnexpectedCharacters):
        return _character_error(Span(span.source, position, position + 1), usual)
    assert isinstance(error, UnexpectedToken)
    wanted = listing((words for name, words in _EXPECTED.items() if name in accepted), "or")
    if _at_end(error):
        message = f"this stops too early: {wanted} should follow"
        return Diagnostic("syntax", message, Span(span.source, span.end, span.end + 1), usual)
    found = Span(span.source, position, position + len(error.token))
    message = f"expected {wanted or 'the end of the statement'}, but found '{error.token}'"
    return Diagnostic("syntax", message, found, _token_hint(error.token.type, found, accepted) or usual)


def label_kind(span: Span) -> str:
    """The kind of statement that `span` starts like, or '' if it has no label."""
    match = _LABEL.match(span.text)
    text = match[1].strip() if match else ""
    return text[:1] if text[:1].isupper() else text.partition(" ")[0]


def _at_end(error: UnexpectedInput) -> bool:
    return isinstance(error, UnexpectedToken) and error.token.type == "$END"


def _token_hint(kind: str, found: Span, accepted: Collection[str]) -> str:
    before = found.source.text[max(0, found.start - 200) : found.start]
    if found.text == "/":
        after = found.source.text[found.start : found.start + 200]
        return quoting_hint(re.findall(r"[\w/-]*$", before)[0] + re.findall(r"^[\w/-]*", after)[0])
    if kind == "NAME" and re.search(r"\w \(\w+ $", before):
        return "brackets hold finer values, with commas between them; a gloss goes in single quotes: N 'common noun'"
    if kind.endswith("_LABEL"):
        return _CHARACTER_HINTS["["]
    if "_ARROW" in accepted and kind in ("ABSENT", "EQUALS"):
        return "the arrow is '⇒' or '=>'"
    if found.text == "or" or ("EQUALS" in accepted and re.search(r"[=≠][^,<>]*,\s*[\w-]+\s*$", before)):
        return "a comma starts another feature; write alternatives with a bar, as in CASE = genitive | dative"
    if kind == "GLOSS" and "NAME" in accepted:
        return "single quotes are for a gloss, after a name; a name goes in double quotes"
    if kind == "STRING" and "GLOSS" in accepted:
        return "a gloss goes in single quotes: 'like this'; another value needs a comma before it"
    if kind not in ("NAME", "STRING", "_OPEN"):
        return ""
    if "COMMA" in accepted and kind != "_OPEN":
        return "is a comma missing before it? A name with a space in it needs double quotes"
    if found.column == 1:
        return "if a new statement starts here, it needs a label, such as [P], [D] or [I]"
    if before.rstrip().endswith("."):
        return "the full stop before it ends the statement; a name with a full stop needs double quotes"
    return ""


def _character_error(span: Span, usual: str) -> Diagnostic:
    hint = next((hint for characters, hint in _CHARACTER_HINTS.items() if span.text in characters), None)
    if hint is None:
        hint = f"if it is part of a name, put the name in double quotes; {usual}"
    if not span.text.isprintable():
        hint = "the character is invisible; delete it, or type the line again"
    return Diagnostic("character", f"the character {character_name(span.text)} cannot stand here", span, hint)


def _label_error(span: Span) -> Diagnostic:
    match = _LABEL.match(span.text)
    if not match:
        if not span.text[0].isprintable():
            return _character_error(span._replace(end=span.start + 1), "")
        hint = f"a statement starts with a label, as in {EXAMPLES['P']} A comment starts with #"
        return Diagnostic("syntax", "this line belongs to no statement", span, hint)
    label = span._replace(end=span.start + match.end())
    if not match[2]:
        return Diagnostic("syntax", "this label is not closed", label, "end it with ']', as in [P01]")
    hint = "a label is P, D, I or T with an optional suffix and no spaces, as in [P01]"
    if len(word := match[1].partition(" ")[0]) > 3 and word.isalpha():
        hint = did_you_mean(word, EXAMPLES)
    return Diagnostic("unknown-label", f"no statement has the label [{match[1]}]", label, hint)
