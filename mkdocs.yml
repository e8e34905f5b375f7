site_name: tagsetc
site_description: A compiler for tagset specifications
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false
validation:
  anchors: warn
markdown_extensions:
  - tables
  - fenced_code
  - codehilite:
      noclasses: true
      guess_lang: false
  - toc:
      permalink: true
nav:
  - Overview: index.md
  - Guides:
      - guide-design.md
      - guide-check.md
      - guide-annotate.md
      - workbench.md
  - Design a tagset:
      - tutorial.md
      - drafting.md
      - language.md
      - specs.md
      - editors.md
      - site.md
      - generated-files.md
  - Work on a corpus:
      - formats.md
      - validation.md
      - mappings.md
  - Train a tagger:
      - tagging.md
      - projects.md
      - methods.md
      - papers.md
  - Reference:
      - commands.md
      - python.md
      - limits.md
      - benchmarks.md
      - development.md
