- id: tagsetc-validate
  name: Validate the tags of corpora
  description: Give the spec in `args`, and the corpus files in `files`.
  entry: tagsetc validate
  language: python
  files: \.(conllu|conllup|conllx|vrt|vert|plk)$
  require_serial: true
