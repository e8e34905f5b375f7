"""Measures tagsetc beside its peers, and prints the tables of docs/benchmarks.md.

Usage: TAGSETC_DATA=... python tests/benchmarks/run.py [SECTION...]
"""

import compileall
import os
import sys
import tempfile
from contextlib import chdir

import accuracy
import corpus_speed
import drafting
import project_speed
import spec_speed
import suspects
import tagging_speed
import tokenising
import workbench

import tagsetc

SECTIONS = {
    "specs": spec_speed.specs,
    "sites": spec_speed.sites,
    "corpora": corpus_speed.corpora,
    "training": tagging_speed.training,
    "tagging": tagging_speed.tagging,
    "memory-based": tagging_speed.memory_based,
    "mappings": accuracy.mappings,
    "treebanks": drafting.treebanks,
    "dutch": accuracy.dutch,
    "suspects": suspects.tagsetcs,
    "sources": accuracy.sources,
    "tokenising": tokenising.treebanks,
    "projects": project_speed.projects,
    "workbench": workbench.speed,
    "keys": workbench.keys,
    "selection": accuracy.selection,
}
# These take long, or download a model, so they run only when they are named.
ON_REQUEST = {
    "scale": corpus_speed.scale,
    "large-projects": project_speed.large_projects,
    "crfsuite": accuracy.crfsuite,
    "languages": accuracy.languages,
    "composites": accuracy.composites,
    "encoder": accuracy.encoder,
    "suspects-encoder": suspects.with_encoder,
    "suspects-crfsuite": suspects.crfsuite,
}

if __name__ == "__main__":
    known = SECTIONS | ON_REQUEST
    if set(sys.argv[1:]) - set(known) or "TAGSETC_DATA" not in os.environ:
        sys.exit(f"{__doc__}\nThe sections are {', '.join(known)}.")
    # An installed package has its bytecode, and a clone may not.
    compileall.compile_dir(tagsetc.__path__[0], quiet=1)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ.setdefault("TAGSETC_CACHE", f"{folder}/cache")
        for name in sys.argv[1:] or SECTIONS:
            print(f"\n## {name}\n")
            known[name]()
