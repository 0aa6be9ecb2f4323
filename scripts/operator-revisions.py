"""Prints lib/onnx/revisions.json: what the newest opsets changed in each operator.

    pip install onnx
    python scripts/operator-revisions.py > lib/onnx/revisions.json
    npx prettier --write lib/onnx/revisions.json

lib/onnx/revisions.ts describes the format.
"""

import json

from onnx import TensorProto, defs

# The oldest supported ONNX Runtime loads this one.
OLDEST_LIMIT = 25

# Revisions whose text changed, and was read. They only add types and attributes, and values of
# the attributes that are listed here.
EXTENSIONS = {
    ("Range", 27): [],
    ("SpaceToDepth", 28): [],
    ("QuantizeLinear", 28): [],
    ("GatherND", 29): [],
    ("ScatterND", 29): ["reduction"],
    ("ScatterElements", 29): ["reduction"],
}


def text(schema: defs.OpSchema) -> tuple:
    attributes = {name: (a.description, str(a.default_value)) for name, a in schema.attributes.items()}
    ports = [(port.name, port.option) for port in (*schema.inputs, *schema.outputs)]
    return schema.doc, attributes, ports


def revision(schema: defs.OpSchema) -> dict | None:
    if not defs.has(schema.name, schema.since_version - 1):
        return None
    earlier = defs.get_schema(schema.name, schema.since_version - 1)
    widened = EXTENSIONS.get((schema.name, schema.since_version))
    if widened is None and text(schema) != text(earlier):
        return None
    ports = zip((*schema.inputs, *schema.outputs), (*earlier.inputs, *earlier.outputs), strict=True)
    added = {name for port, before in ports for name in port.types - before.types}
    return {
        "types": sorted({TensorProto.DataType.Value(name.rstrip(")").split("(")[-1].upper()) for name in added}),
        "attributes": sorted({*schema.attributes} - {*earlier.attributes}) + (widened or []),
    }


def main() -> None:
    table: dict[str, dict[int, dict | None]] = {}
    for schema in sorted(defs.get_all_schemas_with_history(), key=lambda s: (s.name, s.since_version)):
        if schema.domain == "" and schema.since_version > OLDEST_LIMIT:
            table.setdefault(schema.name, {})[schema.since_version] = revision(schema)
    print(json.dumps({"newestOpset": defs.onnx_opset_version(), "operators": table}))


if __name__ == "__main__":
    main()
