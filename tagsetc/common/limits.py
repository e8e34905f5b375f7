"""The stated limits. Each is far above real use; `docs/limits.md` gives them to users."""

SPEC_BYTES = 5_000_000
NESTING = 50
EXTENDS_DEPTH = 20
# An attribute is one variable of the decision diagram; one that takes several values has one per value.
VARIABLES = 300
COMPILER_STEPS = 6_000_000
LISTED_TAGS = 1_000_000
BUILT_TAGS = 100_000
SITE_TAGS = 10_000
COMPARED_TAGS = 50_000
SENTENCE_BYTES = 16_000_000
SENTENCE_TOKENS = 100_000
WHOLE_FILE_BYTES = 200_000_000
XML_NESTING = 200
QUOTED_CELL_BYTES = 131_072
MODEL_BYTES = 4_000_000_000
