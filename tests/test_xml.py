"""What TEI and FoLiA say about their words, and where new tags go in them."""

from pathlib import Path

import folia.main
import pytest
from conftest import rows_of
from folia.foliaset import SetDefinition

import tagsetc
from tagsetc.corpus.parsing import streams
from tagsetc.corpus.sentences import read_sentences


def tei(body):
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{body}</body></text></TEI>'


def folia_text(words, declarations="", provenance=""):
    return (
        '<FoLiA xmlns="http://ilk.uvt.nl/folia" xml:id="d" version="2.5.1"><metadata><annotations><text-annotation/>'
        f"<sentence-annotation/><token-annotation/><alternative-annotation/>{declarations}</annotations>"
        f'<provenance>{provenance}</provenance></metadata><text xml:id="t"><s xml:id="s">{words}</s></text></FoLiA>'
    )


def loaded(path):
    return folia.main.Document(file=path, autodeclare=False)


def counts(spec, path, **options):
    report = tagsetc.validate(spec, [path], tagsetc.ReadOptions(**options))
    return report.tokens, {problem.code: problem.count for problem in report.problems}


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("<w><hi>W</hi>ord</w><c> </c><c>.</c>", ["Word", "."]),
        ("<w>\n <c>o</c>\n <c>f</c>\n</w><w>New\n York</w>", ["of", "New York"]),
        ("<w>y<choice><abbr>e</abbr><expan>o<am>~</am><ex>u</ex></expan></choice></w>", ["you"]),
        ("<w>h<subst><del>e</del><add>a</add></subst>t<note>ink</note></w>", ["hat"]),
        ('<w>sun<pc force="weak">-</pc>\n <pb/><fw>12</fw>\n <lb/>set</w>', ["sunset"]),
        ("<w><app><rdg>dog</rdg><lem>cat</lem></app></w>", ["cat"]),
        ("<choice><sic><w>teh</w></sic><corr><w>the</w></corr></choice><w>end</w>", ["the", "end"]),
        ("<choice><orig><w>olde</w></orig><reg>old</reg></choice>", ["olde"]),
        ("<w><facs>ko</facs><dipl>kon</dipl> <norm>kona</norm></w>", ["kona"]),
        ("<app><rdgGrp><rdg><w>dog</w></rdg><lem><w>cat</w></lem></rdgGrp></app>", ["cat"]),
        (
            '<w part="I">ho-</w><fw><w>2</w></fw><w part="F">use</w><w next="#b">A-</w><w prev="#a">Z</w>',
            ["house", "A-Z"],
        ),
        ("<del><w>not</w></del><w>so</w><w><del>x</del></w>", ["so"]),
        ('<w pos="NN"><w pos="NN">sun</w><w pos="NN">set</w></w>', ["sunset"]),
        ('<w><w pos="MD">ca</w><w pos="RB">n\'t</w></w>', ["ca", "n't"]),
    ],
)
def test_a_tei_word_is_its_reading_text(write, body, words):
    assert read_sentences([write("a.xml", tei(f"<s>{body}</s>"))]).words.tolist() == words


def test_a_word_outside_the_reading_text_has_its_tag_checked(write):
    body = '<choice><sic><w pos="XX">teh</w></sic><corr><w pos="DT">the</w></corr></choice>'
    assert counts("penn", write("a.xml", tei(body))) == (2, {"illegal-tag": 1})


@pytest.mark.parametrize("block", [40, streams.BLOCK])
def test_a_note_follows_its_sentence_and_a_quotation_stays_in_it(write, monkeypatch, block):
    monkeypatch.setattr(streams, "BLOCK", block)
    body = (
        '<s><w>a</w><note><s><w pos="nn">x</w></s></note><q><s><w>b</w></s></q><w pos="nn">c</w></s>'
        '<p><w>d</w><pc unit="sentence"/><w>e</w></p>'
    )
    text = read_sentences([path := write("a.xml", tei(body * 3))])
    assert ("".join(text.words.tolist()), text.bounds.tolist()[:5]) == ("abcxde" * 3, [0, 3, 4, 5, 6])
    list(tagsetc.fix("penn", [path], write=True))
    assert Path(path).read_text() == tei(body * 3).replace("nn", "NN")


def test_ud_syntax_and_marked_spaces_go_to_conllu(write):
    words = '<w xml:id="a" pos="PRON">I</w>\n <c> </c>\n <w xml:id="b" pos="VERB">go</w>\n'
    words += ' <pc xml:id="c" pos="PUNCT">.</pc>'
    links = [("nsubj_pass", "#b #a"), ("root", "#s #b"), ("punct", "#b #c")]
    group = "".join(f'<link ana="ud-syn:{relation}" target="{target}"/>' for relation, target in links)
    tagsetc.convert(
        "ud",
        "ud",
        [write("a.xml", tei(f'<s xml:id="s">{words}<linkGrp type="UD-SYN">{group}</linkGrp></s>'))],
        "b.conllu",
    )
    assert [row[6:8] for row in rows_of("b.conllu")] == [["2", "nsubj:pass"], ["0", "root"], ["2", "punct"]]
    assert "# text = I go.\n" in Path("b.conllu").read_text()


def test_folias_dependencies_go_to_conllu(write):
    words = "".join(f'<w xml:id="{word}"><t>{word}</t><pos class="BW()"/></w>' for word in "ab")
    link = '<dependencies><dependency class="mod"><hd><wref id="b"/></hd><dep><wref id="a"/></dep></dependency>'
    link += "</dependencies>"
    tagsetc.convert("lassy", "lassy", [write("a.xml", folia_text(words + link))], "b.conllu")
    assert [row[6:8] for row in rows_of("b.conllu")] == [["2", "mod"], ["0", "root"]]


def test_heads_that_fit_do_not_give_away_another_tagsets_msd(write):
    body = '<w ana="#NNS" pos="NOUN" msd="Nom.Pl">cats</w>' + '<w ana="#IN" pos="ADP">of</w>' * 3
    with pytest.raises(tagsetc.ReadError, match="no free place"):
        tagsetc.convert("penn", "ud", [write("a.xml", tei(body))], "b.xml")


def test_wrong_features_are_still_read_with_their_heads(write):
    [reading] = tagsetc.validate("ud", [write("a.xml", tei('<w pos="NOUN" msd="Case=Odd">a</w>'))]).choices
    assert reading.column == "pos+msd"


def test_a_tei_sentence_goes_on_over_lines_of_verse_and_ends_with_its_element(write):
    body = "<s><l><w>a</w></l><l><w>b</w></l></s><w>c</w><p><w>d</w></p>"
    assert read_sentences([write("a.xml", tei(body))]).bounds.tolist() == [0, 2, 3, 4]


@pytest.mark.parametrize(
    ("spec", "attributes", "repaired"),
    [
        ("ud", 'msd="UPosTag=noun|Case=Nom" ana="mte:Ncmsn"', 'msd="UPosTag=NOUN|Case=Nom" ana="mte:Ncmsn"'),
        ("ud", 'pos="NOUN" msd="Number=Sing|Case=Nom|XPOS=X"', 'pos="NOUN" msd="Case=Nom|Number=Sing|XPOS=X"'),
        ("penn", 'msd="XPOS=nn|Case=Nom"', 'msd="XPOS=NN|Case=Nom"'),
        ("penn", 'ana="tags.xml#nn #animal"', 'ana="tags.xml#NN #animal"'),
    ],
)
def test_a_tag_within_a_tei_attribute(write, spec, attributes, repaired):
    good = f"<w {repaired}>pes</w>" * 2
    path = write("a.xml", tei(f"{good}<w {attributes}>pes</w>"))
    assert counts(spec, path) == (3, {"illegal-tag": 1})
    assert tagsetc.validate(spec, [path], fix=True, write=True).is_valid
    assert Path(path).read_text() == tei(f"{good}<w {repaired}>pes</w>")


@pytest.mark.parametrize(
    ("source", "target", "before", "after"),
    [
        ("penn", "ud", 'pos="NNS"', 'pos="NNS" msd="UPosTag=NOUN|Number=Plur"'),
        ("penn", "ud", 'ana="#x #NNS"', 'ana="#x #NNS" pos="NOUN" msd="Number=Plur"'),
        ("penn", "ud", 'type="NNS" pos="X" msd="Foreign=Yes"', 'type="NNS" pos="NOUN" msd="Number=Plur"'),
        (
            "penn",
            "ud",
            'pos="X" msd="Foreign=Yes|SpaceAfter=No|XPOS=NNS"',
            'pos="NOUN" msd="Number=Plur|SpaceAfter=No|XPOS=NNS"',
        ),
        ("penn-ewt", "penn", 'ana="#x p:NNS"', 'ana="#x p:NNS"'),
        ("lassy", "wotan", 'pos="TSW()"', 'pos="TSW()" msd="Int"'),
    ],
)
def test_converted_tei_keeps_the_other_tagset(write, source, target, before, after):
    tagsetc.convert(source, target, [write("a.xml", tei(f"<w {before}>cats</w>"))], "b.xml")
    assert (Path("b.xml").read_text(), counts(target, "b.xml")) == (tei(f"<w {after}>cats</w>"), (1, {}))


def test_tagging_tei_keeps_another_tagsets_attribute(model, write):
    tagsetc.tag(model, [write("a.xml", tei('<w pos="NOUN">katten</w>'))], "b.xml")
    assert Path("b.xml").read_text() == tei('<w pos="NOUN" msd="N(soort,mv,basis)" lemma="kat">katten</w>')


def test_tei_gives_conllu_its_ids_spacing_and_fused_words(write):
    body = (
        '<s xml:id="x1"><pc pos="PUNCT">¿</pc><w pos="VERB">Vas</w> <w join="right">del<w pos="ADP" norm="de"/>'
        '<w pos="DET" norm="el"/></w>\n<pc pos="PUNCT">?</pc></s><s><w pos="INTJ">No</w><w pos="INTJ">no</w></s>'
    )
    tagsetc.convert("ud", "ud", [write("a.xml", tei(body))], "b.conllu")
    lines = [line.split("\t") for line in Path("b.conllu").read_text(encoding="utf-8").splitlines() if line]
    assert [" ".join(line[:2] + line[9:]) for line in lines] == [
        "# sent_id = x1", "# text = ¿Vas del?", "1 ¿ SpaceAfter=No", "2 Vas _", "3-4 del SpaceAfter=No",
        "3 de norm=de", "4 el norm=el", "5 ? _", "# sent_id = 1", "# text = No no", "1 No _", "2 no _",
    ]  # fmt: skip


SETS = '<pos-annotation set="http://example.org/u.foliaset.ttl" alias="uni"/><pos-annotation set="tags"/>'
TWICE = (
    '<w xml:id="w"><t>katten</t><pos set="uni" class="NOUN"><feat subset="Number" class="Plur"/>'
    '<feat subset="Gender" class="Com"/></pos><pos set="tags" class="N(soort,mv,basis)"/></w>'
)


def test_each_folia_set_is_a_field(write):
    path = write("a.xml", folia_text(TWICE, SETS))
    assert counts("lassy", path) == counts("ud", path) == counts("lassy", path, column="tags") == (1, {})
    assert counts("lassy", path, column="uni") == counts("lassy", path, column="u") == (1, {"illegal-tag": 1})
    tagsetc.convert("lassy", "lassy", [path], "b.conllu")
    assert rows_of("b.conllu")[0][3:6] == ["NOUN", "N|soort|mv|basis", "Gender=Com|Number=Plur"]


def test_a_folia_word_without_a_current_text(write):
    words = '<w><t class="OCR">tbe</t></w>'
    words += '<w><t class="OCR">cal</t><t>c<t-style>a</t-style><t-hbr>-</t-hbr>t</t></w>'
    words += "<w><ph>kat</ph></w>"
    text = read_sentences([write("a.xml", folia_text(words))], needs_tags=False)
    assert text.words.tolist() == ["tbe", "cat", "kat"]


def test_a_folia_feature_called_head_is_checked_and_repaired(write):
    word = '<w><t>nu</t><pos class="{}"><feat subset="head" class="{}"/></pos></w>'
    assert counts("lassy", write("a.xml", folia_text(word.format("BW()", "N")))) == (1, {"disagreement": 1})
    list(tagsetc.fix("lassy", [write("a.xml", folia_text(word.format("bw()", "bw")))], write=True))
    assert Path("a.xml").read_text() == folia_text(word.format("BW()", "BW"))


def test_tagged_folia_has_its_declarations_and_features(model, write):
    tagsetc.tag(model, [write("a.xml", folia_text('<w xml:id="w"><t>katten</t></w>'))], "b.xml", features=True)
    word = loaded("b.xml").words(0)
    pos = word.annotation(folia.main.PosAnnotation, "lassy")
    assert (pos.cls, pos.feat("head"), pos.feat("getal"), word.lemma()) == ("N(soort,mv,basis)", "N", "mv", "kat")


def test_folia_gets_a_tags_confidence(model, write):
    corpus = write("a.xml", folia_text('<w xml:id="w"><t>katten</t></w>'))
    expected = tagsetc.load_model(model).tag([["katten"]])[0][0].confidence
    for source, output in [(corpus, "b.xml"), ("b.xml", "c.xml")]:
        tagsetc.tag(model, [source], output, remarks=tagsetc.Remarks(confidence=True))
        word = loaded(output).words(0)
        assert word.annotation(folia.main.PosAnnotation).confidence == pytest.approx(expected, abs=0.006)
        assert word.annotation(folia.main.LemmaAnnotation).confidence is None


def test_the_pointer_most_like_a_tag_is_reported(write):
    corpus = write("a.xml", tei('<s><w ana="#Ncmsn">pes</w><w ana="#animal #Ncmsx">pes</w><w ana="#Z">.</w></s>'))
    assert [problem.tag for problem in tagsetc.validate("mte-sl", [corpus]).problems] == ["Ncmsx"]


def test_a_second_folia_set_leaves_the_first_its_annotations(write):
    word = '<w xml:id="w"><t>katten</t><pos class="N(soort,mv,basis)"/><alt xml:id="a"><pos class="BW()"/></alt></w>'
    path = write("a.xml", folia_text(word, '<pos-annotation set="cgn"/>'))
    tagsetc.convert("lassy", "ud-nl", [path], "b.xml")
    word = loaded("b.xml").words(0)
    new = word.annotation(folia.main.PosAnnotation, "ud-nl")
    assert (word.pos("cgn"), new.cls, new.feat("Number")) == ("N(soort,mv,basis)", "NOUN", "Plur")
    assert counts("lassy", "b.xml") == counts("ud-nl", "b.xml") == (1, {})


@pytest.mark.parametrize(
    "declared",
    [
        '<pos-annotation set="cgn"><annotator processor="p"/></pos-annotation>',
        '<pos-annotation set="cgn" annotator="p" annotatortype="manual"/>',
    ],
)
def test_in_folia_a_tag_is_credited_to_whoever_gave_it(model, write, declared):
    words = (
        '<w xml:id="a"><t>de</t><pos class="BW()" confidence="1"/><alt xml:id="x"><pos class="TSW()"/></alt></w>'
        '<w xml:id="b"><t>kat</t></w><w xml:id="c"><t>.</t><pos class="LET()"/></w>'
    )
    tagsetc.tag(model, [write("a.xml", folia_text(words, declared, '<processor xml:id="p" name="p"/>'))], "b.xml")
    tags = [word.annotation(folia.main.PosAnnotation) for word in loaded("b.xml").words()]
    assert [tag.processor.name if tag.processor else tag.annotator for tag in tags] == ["tagsetc", "tagsetc", "p"]
    assert tags[0].confidence is None


def test_alpino_loses_the_attributes_that_repeat_a_replaced_tag(model, write):
    node = '<alpino_ds><node word="katten" rel="su" {}/></alpino_ds>'
    tagsetc.tag(model, [write("a.xml", node.format('postag="X(su,odd)" pt="x" kind="odd"'))], "b.xml")
    new = 'postag="N(soort,mv,basis)" pt="n" ntype="soort" getal="mv" graad="basis" lemma="kat"'
    assert Path("b.xml").read_text() == node.format(new)


def test_the_set_definition_has_its_classes_and_subsets(write):
    tagsetc.build("nouns", "out", site=False)
    definition = SetDefinition(str(Path("out/exports/folia.foliaset.ttl").resolve())).json()
    assert (len(definition["classes"]), "plural" in definition["subsets"]["number"]["classes"]) == (18, True)


@pytest.mark.parametrize(
    ("element", "xml", "bounds"),
    [
        ("tok", '<s><tok form="hij">hy</tok> <tok>loopt</tok></s>', [0, 2]),
        ("token", "<token><word>hij</word><POS>PRP</POS></token><token><word>loopt</word><POS>V</POS></token>", [0, 2]),
        ("token", '<token form="hij"/><token empty-token-sort="V"/><token form="loopt"/>', [0, 2]),
        ("tok", "<tok><hi>h</hi>ij</tok><tok>loo<x>pt</x></tok>", [0, 2]),
        ("wf", '<wf sent="1">hij</wf><wf sent="2">loopt</wf>', [0, 1, 2]),
    ],
)
def test_any_element_gives_its_word_wherever_that_stands(write, element, xml, bounds):
    text = read_sentences(
        write("a.xml", f"<a>{xml}</a>"), options=tagsetc.ReadOptions(element=element), needs_tags=False
    )
    assert (text.words.tolist(), text.bounds.tolist()) == (["hij", "loopt"], bounds)


@pytest.mark.parametrize("element", ["term", "tokn"])
def test_an_element_without_words_is_refused_with_those_that_there_are(write, model, element):
    with pytest.raises(tagsetc.ReadError, match="the commonest are wf"):
        tagsetc.tag(
            model, write("a.xml", "<a><wf>a</wf><wf>b</wf><term/></a>"), "b.tsv", tagsetc.ReadOptions(element=element)
        )
