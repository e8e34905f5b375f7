"""Runs the examples of the README and the manual.

A block with a title is written to that file. In a `console` block each `$` line is run, and must print the lines
that follow it, where `...` stands for any others. A `pycon` block is a doctest.
"""

import doctest
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from conftest import ROOT

from tagsetc.cli import tagsetc as command_line
from tagsetc.common import limits

BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
PAGES = {path.name: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def printed(command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env={**os.environ, "PATH": path}
    )
    # How far long work has come depends on the machine.
    return re.sub(r"(?m)^(Compiling .*|[\w .]+: \d+%|[\w -]+\.\.\.)\n", "", done.stdout.decode())


@pytest.mark.parametrize("name", sorted(name for name, text in PAGES.items() if re.search("```(console|pycon)", text)))
def test_the_examples_of_a_page(write, name):
    names = {}
    for language, title, text in BLOCK.findall(PAGES[name]):
        if title:
            write(title, text)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(text, names, name, name, 0)
            assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example, clear_globs=False).failed
            names = example.globs
        for command, expected in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text * (language == "console")):
            found = printed(command)
            assert doctest.OutputChecker().check_output(expected, found, doctest.ELLIPSIS), f"{command}\n{found}"


def test_every_command_and_option_is_in_the_manual():
    commands = [*command_line.commands.values(), *command_line.commands["mapping"].commands.values()]
    manual = "".join(PAGES.values())
    assert [one.name for one in commands if not re.search(rf"`(mapping )?{one.name}\b", PAGES["commands.md"])] == []
    options = [option for one in commands for option in one.params if option.param_type_name == "option"]
    options = [option for option in options if not option.hidden]
    assert [option.opts for option in options if not any(name in manual for name in option.opts)] == []


def test_every_limit_is_in_the_manual():
    figures = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert [name for name, value in figures.items() if f"| {value:,} " not in PAGES["limits.md"]] == []


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]["packages"]
    folders = {".".join(path.parent.relative_to(ROOT).parts) for path in ROOT.glob("tagsetc/**/__init__.py")}
    assert folders <= set(listed)
