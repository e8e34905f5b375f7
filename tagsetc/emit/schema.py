"""A JSON Schema (2020-12) that accepts exactly the legal feature sets. It is the decision diagram, written out."""

import json
from typing import Any

from tagsetc.model.attributes import Attribute
from tagsetc.model.diagram import EVERYTHING, Node
from tagsetc.model.space import Space
from tagsetc.model.tagset import Tagset

Schema = dict[str, Any]


def json_schema(tagset: Tagset) -> str:
    space = tagset.space
    names: dict[Node, str] = {}
    pending: list[Node] = []

    def reference(node: Node) -> Schema:
        if node not in names:
            names[node] = f"rest{len(names) + 1}"
            pending.append(node)
        return {"$ref": f"#/$defs/{names[node]}"}

    def checks(node: Node) -> list[Schema]:
        # A run of nodes that each leave one way on becomes one list, which keeps a validator's recursion shallow.
        found = []
        while node != EVERYTHING:
            variable, children = space.diagram.nodes[node]
            branches = {
                child: [code for code, other in enumerate(children) if other == child] for child in children if child
            }
            if 0 in children:
                found.append(_test(space, variable, [code for code, child in enumerate(children) if child]))
            if len(branches) > 1:
                return found + [
                    {"if": _test(space, variable, codes), "then": reference(child)}
                    for child, codes in branches.items()
                    if child != EVERYTHING
                ]
            node = next(iter(branches))
        return found

    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": tagset.title,
        "description": f"The features of a tag of {tagset.name}.",
        "type": "object",
        "properties": {name: _values(attribute) for name, attribute in tagset.attributes.items()},
        "additionalProperties": False,
        "allOf": checks(tagset.inventory.node),
    }
    definitions = {names[node]: {"allOf": checks(node)} for node in pending}
    lines = [f" {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in schema.items()]
    body = ",\n".join(
        f"  {json.dumps(name)}: {json.dumps(value, ensure_ascii=False)}" for name, value in definitions.items()
    )
    return "{\n" + ",\n".join([*lines, f' "$defs": {{\n{body}\n }}']) + "\n}\n"


def _values(attribute: Attribute) -> Schema:
    values: Schema = {"enum": list(attribute.values)}
    if attribute.several:
        values = {"type": "array", "items": values, "minItems": 1, "uniqueItems": True}
    return {"description": attribute.gloss, **values} if attribute.gloss else values


def _test(space: Space, variable: int, codes: list[int]) -> Schema:
    """Holds of the objects in which the variable has one of `codes`."""
    name, first = space.edges[variable][1][0]
    values = [space.edges[variable][code][0][1] for code in codes if code]
    if space.attributes[name].several:
        has = {"contains": {"const": first}}
        return {"required": [name], "properties": {name: has}} if values else {"properties": {name: {"not": has}}}
    test: Schema = {"properties": {name: {"enum": values} if values else False}}
    return test if 0 in codes else {"required": [name], **test}
