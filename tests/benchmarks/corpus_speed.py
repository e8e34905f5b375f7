"""The speed of checking and converting corpora."""

import sys
from functools import partial
from pathlib import Path

import peers
from inputs import (
    DATA,
    EINDHOVEN,
    SAMPLES,
    SIX_OPTIONS,
    TEST,
    alpino_folder,
    large_conllu,
    large_xml,
    many_problems,
    running_text,
)
from measuring import cli, process, speed, speed_header

import tagsetc


def corpora():
    speed_header()
    small = DATA / "formats/nl_lassysmall.conllu"
    speed("`validate`, 427 tokens", cli("validate", "lassy", small), partial(tagsetc.validate, "lassy", [small]))
    for title, rate in (("one error in 1,000", 0.001), ("no errors", 0)):
        path = large_conllu("large.conllu", 10_000_000, rate)
        run, awk = cli("validate", "lassy", path, status=int(rate > 0)), peers.mawk(path).seconds
        speed(f"`validate`, 10M tokens, {title}", run, partial(tagsetc.validate, "lassy", [path]), "mawk", awk)
    run = cli("convert", "lassy", "ud-nl", path, "-o", "out.conllu", "--force", runs=2)
    converting = partial(tagsetc.convert, "lassy", "ud-nl", [path], "out.conllu", force=True)
    speed("`convert`, 10M tokens", run, converting, "mawk, validating", awk, runs=1)
    for title, spec, path, status in [
        ("50 MB of FoLiA", "lassy", large_xml("folia.xml", "frog.folia.xml", "s", 50_000_000), 1),
        ("50 MB of TEI", "mte-sl", large_xml("tei.xml", "tei_siparl_ana.xml", "s", 50_000_000), 0),
        ("7,000 Alpino files", "lassy", alpino_folder("alpino", 7000), 0),
    ]:
        bare = peers.lxml(path + "/*" * Path(path).is_dir()).seconds
        run = cli("validate", spec, path, runs=2, status=status)
        speed(f"`validate`, {title}", run, partial(tagsetc.validate, spec, [path]), "bare lxml", bare, runs=1)
    run = process("taskset", "-c", 0, sys.executable, "-m", "tagsetc", "validate", spec, path, runs=2)
    speed("the same, on one core", run, None, "bare lxml", bare)
    path = many_problems("problems.conllu", 5000)
    for option in ("--report=json", "--fix"):
        speed(f"`validate {option}`, 5,000 different problems", cli("validate", "lassy", path, option, status=1))
    run = cli("validate", "lassy", EINDHOVEN, "--suspects")
    speed("`validate --suspects`, Eindhoven", run, partial(tagsetc.validate, "lassy", [EINDHOVEN], suspects=True))
    run = cli("validate", "lassy", TEST, "--against", "ud-nl", status=1)
    speed("`validate --against`, 29k tokens", run, partial(tagsetc.validate, "lassy", [TEST], against="ud-nl"))
    speed(
        "`validate --fix`, Eindhoven",
        cli("validate", "lassy", EINDHOVEN, "--fix"),
        lambda: list(tagsetc.fix("lassy", [EINDHOVEN])),
    )
    czech = DATA / "tagsets/pdt/corpus.conllu"
    speed("`infer`, the Czech corpus", cli("infer", czech), partial(tagsetc.infer, [czech]))
    run = cli("mapping", "learn", "lassy", "ud-nl", TEST)
    speed("`mapping learn`, 29k tokens", run, partial(tagsetc.learn_mapping, "lassy", "ud-nl", [TEST]))


def scale():
    """Ten times the usual input, to show that memory stays flat. It needs 18 GB of disk."""
    speed_header()
    path = large_conllu("huge.conllu", 100_000_000, 0.001)
    speed("`validate`, 100M tokens, one error in 1,000", cli("validate", "lassy", path, runs=1, status=1))
    run = cli("convert", "lassy", "ud-nl", path, "--skip-illegal", "-o", "out.conllu", "--force", runs=1)
    speed("`convert`, 100M tokens", run)
    cli("train", "lassy", SAMPLES["20k"], *SIX_OPTIONS, "-o", "six.model", runs=1)
    for millions in (1, 10):
        run = cli("tag", "six.model", running_text("text.txt", millions * 10**6), "-o", "out.conllu", "--force", runs=1)
        speed(f"`tag`, {millions}M tokens, six resources", run)
