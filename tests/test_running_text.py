"""Text that is not cut into words yet: prose, transcripts, tables of utterances, editions and ELAN tiers."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pympi
import pytest
from conftest import conllu, rows_of
from hypothesis import given
from hypothesis import strategies as st
from writers import elan

import tagsetc
from tagsetc.corpus.sentences import read_sentences
from tagsetc.tagging.tokenising.tokeniser import PLAIN_RULES

TEI = '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><p>Een kop</p></teiHeader><text><body>{}</body></text></TEI>'


def sentences_of(path):
    text = read_sentences(path, needs_tags=False)
    return [" ".join(text.words.tolist()[start:end]) for start, end in zip(text.bounds, text.bounds[1:], strict=False)]


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("बिल्ली सोती है। कुत्ते भौंकते हैं।", ["बिल्ली सोती है ।", "कुत्ते भौंकते हैं ।"]),
        ("Կատուն քնած է։ Շները հաչում են։", ["Կատուն քնած է ։", "Շները հաչում են ։"]),
        ("Ni³ hao²¹⁴, ma⁵⁵ma¹ ta' ha'.", ["Ni³ hao²¹⁴ , ma⁵⁵ma¹ ta' ha' ."]),
        ("Hij zei ‘ja hoor’ toen.", ["Hij zei ‘ ja hoor ’ toen ."]),
        ("我们喜欢猫。他们喜欢狗。", ["我们 喜欢 猫 。", "他们 喜欢 狗 。"]),
        (
            "Punt:Dat is 't einde... Zie www.a.nl/b, J. Smit.",
            ["Punt : Dat is 't einde ...", "Zie www.a.nl/b , J. Smit ."],
        ),
    ],
)
def test_a_model_without_spacing_in_its_sample_has_the_rules_of_each_script(write, text, sentences):
    tagsetc.tag(tagsetc.train("lassy", [[("nu", "BW()")]]), write("a.txt", text), "b.conllu")
    assert sentences_of("b.conllu") == sentences


def test_the_samples_tokens_stay_whole(write):
    sample = write(
        "a.conllu", conllu([("[name:person]", "SPEC|onverst"), ("sl-", "SPEC|afgebr"), ("blz.", "SPEC|afk")])
    )
    tagsetc.tag(tagsetc.train("lassy", sample), write("a.txt", "Ja, [name:person] sl- op blz. Drie."), "b.conllu")
    assert sentences_of("b.conllu") == ["Ja , [name:person] sl- op blz. Drie ."]


def test_the_samples_spacing_teaches_where_words_and_sentences_end(write):
    def sentence(verb):
        tokens = [("we", ""), (verb, "No"), ("n't", ""), ("oost", "No"), ("-", "No"), ("west", "No"), (";", "")]
        return "".join(
            f"{n}\t{word}\t_\t_\tBW\t_\t_\t_\t_\tSpaceAfter={glue or 'Yes'}\n"
            for n, (word, glue) in enumerate(tokens, 1)
        )

    sample = write("a.conllu", "\n".join(map(sentence, ["do", "ca", "have", "were", "did"] * 4)))
    tagsetc.train("lassy", sample).save("m.model")
    tagsetc.tag("m.model", write("a.txt", "we couldn't noord-zuid; we aren't;"), "b.conllu")
    assert sentences_of("b.conllu") == ["we could n't noord - zuid ;", "we are n't ;"]


@given(st.text("aZ9 .,-'\n\u0301字İ😀@:/", max_size=30))
def test_no_character_is_lost_or_doubled(text):
    starts, ends, is_last, _ = PLAIN_RULES.cut(text)
    assert "".join(text[start:end] for start, end in zip(starts, ends, strict=True)) == "".join(text.split())
    assert is_last[-1:].all()


@pytest.mark.parametrize(
    ("name", "content", "field"),
    [
        ("a.txt", "Jan: dat is waar, hoor\nEls: ik denk het\nJan: ja\n", "speaker"),
        ("a.csv", 'speaker,time,text\nJan,0:01,"dat is waar, hoor"\nEls,0:02,ik denk het\nJan,0:03,ja\n', "speaker"),
        ("a.csv", 'speaker,utterance\nJan,"dat is waar, hoor"\nEls,ik denk het\nJan,ja\n', "speaker"),
        ("a.txt", "[0:01] Jan: dat is waar, hoor\n[0:02] Els:\nik denk het\n[0:04] Jan: ja\n", "speaker"),
        ("a.tsv", "Jan\t0.1\tdat is waar, hoor\nEls\t0.2\tik denk het\nJan\t0.3\tja\n", "Column1"),
    ],
)
def test_utterances_keep_their_speakers(model, write, name, content, field):
    tagsetc.tag(model, write(name, content), "b.conllu")
    assert sentences_of("b.conllu") == ["dat is waar , hoor", "ik denk het", "ja"]
    assert [re.search(f"{field}=(\\w+)", row[9])[1] for row in rows_of("b.conllu")] == ["Jan"] * 5 + ["Els"] * 3 + [
        "Jan"
    ]
    assert not tagsetc.validate("lassy", name).is_valid


def test_wrapped_lines_go_on_and_long_utterances_do_not(model, write):
    line = "de kat slaapt op de bank, en de hond ligt in de tuin van het huis"
    tagsetc.tag(model, write("a.txt", f"{line}\n{line}\n{line}.\n"), "a.conllu")
    tagsetc.tag(model, write("b.txt", f"{line}\nja, hoor\nnee\n{line}\nnou, goed\n"), "b.conllu")
    assert (len(sentences_of("a.conllu")), len(sentences_of("b.conllu"))) == (1, 5)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("<p>De kat &amp; de <hi>hond</hi>.</p><p>Ja</p>", "De kat & de hond . Ja"),
        ("<p><hi>K</hi>at<note>een noot</note> sla<!-- a -->apt<lb/>nu</p>", "Kat slaapt nu"),
        ("<p><hi>de ka</hi>tten <persName>Jan</persName>s</p>", "de katten Jans"),
        ('<l>kat-\n <lb break="no"/>ten en hon-<lb/>den</l>', "katten en honden"),
        (
            "<p><choice>\n<sic>dr</sic>\n<corr>de</corr>\n</choice> k<choice><sic>o</sic><corr>a</corr></choice>t</p>",
            "de kat",
        ),
        ("<p>één<del>twee</del> <q>drie <l>vier</l> vijf</q>je</p>", "één drie vier vijfje"),
    ],
)
def test_an_edition_gets_its_words_and_keeps_every_other_byte(model, write, body, words):
    tagsetc.tag(model, write("a.xml", TEI.format(body)), "b.xml")
    assert re.sub(rb"</?(?:w|pc)\b[^>]*>", b"", Path("b.xml").read_bytes()) == Path("a.xml").read_bytes()
    assert len(ElementTree.parse("b.xml").getroot()[0][0]) == 0
    assert (" ".join(sentences_of("b.xml")), tagsetc.validate("lassy", "b.xml").problems) == (words, [])


def test_a_word_that_a_line_break_cuts_is_tagged_whole(model, write):
    tagsetc.tag(model, write("a.xml", TEI.format("<p>de kat-<lb/>ten</p>")), "b.xml")
    assert 'lemma="kat">kat-<lb/>ten</w>' in Path("b.xml").read_text()


@pytest.mark.parametrize("has_words", [False, True])
def test_elan_gets_tiers_below_each_speakers_words(model, write, has_words):
    text = [[(word, "", "") for word in own.split()] for own in ("de katten slapen", "de kat slaapt", "ja")]
    tagsetc.tag(model, write("a.eaf", elan(text, has_words=has_words)), "b.eaf")
    document = pympi.Eaf("b.eaf")
    words = {id_: value for id_, (_, value, *_) in document.tiers["word@A"][1].items()}
    lemmas = {words[host]: value for host, value, *_ in document.tiers["lemma@A"][1].values()}
    assert (lemmas["katten"], len(lemmas), len(document.tiers["pos@B"][1])) == ("kat", 4, 3)
    report = tagsetc.validate("lassy", "b.eaf", tagsetc.ReadOptions(column="pos"))
    assert (sentences_of("b.eaf"), report.tokens, report.problems) == (
        ["de katten slapen", "de kat slaapt", "ja"],
        7,
        [],
    )
    assert tagsetc.validate("lassy", "b.eaf", tagsetc.ReadOptions(column="pos@A")).tokens == 4
    new = iter(Path("b.eaf").read_bytes())
    assert all(byte in new for byte in Path("a.eaf").read_bytes())


def test_the_sentences_of_an_utterance_keep_its_id(model, write):
    tagsetc.tag(model, write("a.csv", "sent_id,text\nu1,Dat is zo. Ik weet het.\nu2,Ik denk het niet\n"), "b.conllu")
    assert re.findall(r"sent_id = (.*)", Path("b.conllu").read_text()) == ["u1", "u1.2", "u2"]


def test_contractions_are_cut_with_their_ranges_if_the_sample_has_them(write):
    rows = [("1", "we"), ("2-3", "{0}n't"), ("2", "{0}"), ("3", "n't"), ("4", "go")]
    sentence = "".join(f"{n}\t{word}\t_\t_\t{'_' if '-' in n else 'BW'}\t_\t_\t_\t_\t_\n" for n, word in rows)
    sample = write("a.conllu", "\n".join(map(sentence.format, ["do", "ca", "have", "were", "did"] * 4)))
    tagsetc.tag(tagsetc.train("lassy", sample), write("a.txt", "we couldn't go"), "b.conllu", tokenise=True)
    assert re.findall(r"(?m)^[\d-]+\t(\S+)", Path("b.conllu").read_text()) == ["we", "couldn't", "could", "n't", "go"]


def test_reported_speech_is_no_transcript_and_a_translation_is_not_taken_for_the_text(model, write):
    tagsetc.tag(model, write("a.txt", "Hij zei: ik kom.\nZij zei: ik ook.\n"), "a.conllu")
    assert sentences_of("a.conllu")[0] == "Hij zei : ik kom ."
    with pytest.raises(tagsetc.ReadError, match="--word-column"):
        tagsetc.tag(model, write("b.tsv", "1\tkom hier\tdo come over here\n2\tga weg\tplease go away\n"), "b.conllu")


def test_a_tag_with_a_space_is_not_written_in_brackets(write):
    with pytest.raises(tagsetc.ReadError, match="with its space"):
        tagsetc.tag(
            tagsetc.train("ud", [[("cat", "NOUN Number=Sing")]]), write("a.mrg", "(S (NP (NN cat)))\n"), "b.mrg"
        )


def test_numbered_sentences_are_tagged(model, write):
    tagsetc.tag(model, write("a.txt", "1\tDe kat sliep.\n2\tDe hond blafte hard.\n"), "b.conllu")
    assert sentences_of("b.conllu") == ["De kat sliep .", "De hond blafte hard ."]


@pytest.mark.parametrize(
    "table",
    [
        "Spreker\tTijd\tUiting\nA\t0:01\tde kat slaapt\nB\t0:04\tde hond ook\n",
        "Spreker\tUiting\nA\tde kat slaapt\nB\tde hond ook\nA\tja\nB\tnee\nA\tdat is zo\n",
    ],
)
def test_titles_in_any_language_are_no_utterance(write, model, table):
    tagsetc.tag(model, write("a.tsv", table), "b.conllu")
    assert sentences_of("b.conllu")[:2] == ["de kat slaapt", "de hond ook"]


def test_a_word_over_a_line_break_reads_back_as_it_was_tagged(write, model):
    tagsetc.tag(model, write("a.xml", TEI.format("<p>de kat-<lb/>ten uit Zuid-<lb break='no'/>Holland</p>")), "b.xml")
    assert sentences_of("b.xml") == ["de katten uit Zuid-Holland"]


def test_an_edition_with_few_words_in_w_says_so(write):
    heard = []
    with tagsetc.listening(heard.append):
        sentences_of(write("a.xml", TEI.format(f"<p>{'de kat slaapt ' * 9}<w>nu</w></p>")))
    assert "outside <w>" in heard[0]


def test_of_several_columns_of_text_the_one_that_varies_is_suggested(write, model):
    rows = "".join(f"a talk about the weather,it rains {n} days now\n" for n in range(8))
    with pytest.raises(tagsetc.ReadError, match="as in --word-column said"):
        tagsetc.tag(model, write("a.csv", f"topic,said\n{rows}"), "b.tsv")
