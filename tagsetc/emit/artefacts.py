"""All the text files that a spec gives, by their place in the output folder."""

from collections.abc import Mapping, Sequence

from tagsetc.common import limits
from tagsetc.emit import exports, inventory
from tagsetc.emit.schema import json_schema
from tagsetc.emit.validator import validator_source
from tagsetc.mapping.tables import MappingTable
from tagsetc.model.tagset import Tagset

_FROM_THE_LIST = {
    "tags.tsv": inventory.tags_tsv,
    "tags.json": inventory.tags_json,
    "mappings/notations.tsv": inventory.notations_tsv,
    "mappings/pos.tsv": inventory.parts_of_speech_tsv,
    "exports/folia.foliaset.ttl": exports.folia_set,
    "exports/inception.json": exports.inception_tagset,
}
_FROM_THE_SET = {
    "schema.json": json_schema,
    "validator.py": validator_source,
    "exports/subsets.cgn": exports.frog_subsets,
    "exports/constraints.cgn": exports.frog_constraints,
}


def is_listed(tagset: Tagset) -> bool:
    return tagset.size <= limits.BUILT_TAGS


def artefacts(tagset: Tagset, tables: Sequence[MappingTable]) -> Mapping[str, str]:
    """Past `limits.BUILT_TAGS`, the files that list every tag are left out."""
    emitters = (_FROM_THE_LIST if is_listed(tagset) else {}) | _FROM_THE_SET
    files = {name: emit(tagset) for name, emit in emitters.items()}
    for table in tables:
        stem = f"mappings/to-{table.route.target.name}"
        files |= {
            f"{stem}.tsv": table.as_tsv(),
            f"{stem}.json": table.as_json(),
            f"{stem}.losses.txt": table.loss_report(everything=True),
        }
    return files
