"""The lemmatiser, with the examples of Van Eynde, Zavrel and Daelemans (2000), section 2."""

import pytest
from conftest import conllu, rows_of

import tagsetc

PLURAL, FINITE, PARTICIPLE, NOUN = (
    "N|soort|mv|basis",
    "WW|pv|tgw|met-t",
    "WW|vd|vrij|zonder",
    "N|soort|ev|basis|zijd|stan",
)
STEMS = ["werk", "dank", "denk", "fiets", "hoest", "dans", "merk", "zoek"]
PARTS = [
    "huis",
    "tuin",
    "water",
    "school",
    "kerk",
    "winter",
    "zomer",
    "stad",
    "deur",
    "bank",
    "tafel",
    "lamp",
    "muur",
    "klok",
]


@pytest.fixture
def lemmas(write):
    sentences = [[(stem + "t", FINITE, stem + "en"), ("ge" + stem + "t", PARTICIPLE, stem + "en")] for stem in STEMS]
    sentences += [
        [(stem + "t", FINITE, f"op_{stem}en"), ("nu", "BW", "nu"), ("op", "VZ|fin", "op"), (".", "LET", ".")]
        for stem in STEMS[:5]
    ]
    sentences += [[(f"af{'ge' + stem}t", PARTICIPLE, f"af_{stem}en")] for stem in STEMS]
    sentences += [
        [(one + other, NOUN, f"{one}_{other}"), (one, NOUN, one), (other + "en", PLURAL, other)]
        for one, other in zip(PARTS, PARTS[::-1], strict=True)
    ]
    sentences += [
        [
            ("vliegen", "WW|pv|tgw|mv", "vliegen"),
            ("vliegen", PLURAL, "vlieg"),
            ("'t", "LID|bep|stan|evon", "het"),
            ("kwam", "WW|pv|verl|ev", "komen"),
        ]
    ]
    sentences += [[("Dank", NOUN, "dank"), ("Gent", "N|eigen|ev|basis|onz|stan", "Gent")]]
    entries = [
        f"{word}\tx\t{word}\n"
        for word in [
            *PARTS,
            "raam",
            "keuken",
            "opmerken",
            *(f"op{stem}en" for stem in STEMS),
            *(stem + "en" for stem in STEMS),
        ]
    ]
    lexicon = write(
        "lexicon.tsv",
        "".join([*entries, "bomen\tx\tboom\n", "belt\tx\tbellen\n", "bellen\tx\tbellen\n", "gebeld\tx\tbellen\n"]),
    )
    model = tagsetc.train("lassy", [write("a.conllu", conllu(*sentences))], tagsetc.Sources(lexicons=[lexicon]))

    def lemmas(*tokens):
        tagsetc.tag(model, [write("in.conllu", conllu(tokens))], "out.conllu", keep=True, force=True)
        return [row[2] for row in rows_of("out.conllu")]

    return lemmas


def test_the_tag_decides_between_lemmas(lemmas):
    assert lemmas(("vliegen", "WW|pv|tgw|mv"), ("vliegen", PLURAL), ("stoelen", PLURAL)) == [
        "vliegen",
        "vlieg",
        "stoel",
    ]


def test_truncated_forms_and_capitals(lemmas):
    assert lemmas(("Fietst", FINITE), ("'t", "LID|bep|stan|evon"), ("Brugge", "N|eigen|ev|basis|onz|stan"))[1:] == [
        "het",
        "Brugge",
    ]
    assert lemmas(("Raam", NOUN)) == ["raam"]


def test_prefixes_infixes_and_stem_changes(lemmas):
    found = lemmas(
        ("gedrinkt", PARTICIPLE),
        ("opgebeld", PARTICIPLE),
        ("aankwam", "WW|pv|verl|ev"),
        ("bomen", PLURAL),
        ("belt", FINITE),
    )
    assert [lemma.replace("_", "") for lemma in found] == ["drinken", "opbellen", "aankomen", "boom", "bellen"]


def test_the_samples_own_marks(lemmas):
    assert lemmas(("keukenraam", NOUN)) == ["keuken_raam"]
    assert lemmas(("merkt", FINITE), ("nu", "BW"), ("op", "VZ|fin"), (".", "LET"))[0] == "op_merken"


def test_a_sample_without_lemmas_gives_none(write):
    assert tagsetc.train("lassy", [write("a.tsv", "nu\tBW()\n")]).lemmatiser is None
