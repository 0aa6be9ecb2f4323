"""Prints lib/onnx/signatures.json, the type constraints of ONNX's operators.

    pip install onnx
    python scripts/operator-signatures.py > lib/onnx/signatures.json

lib/onnx/signatures.ts describes the format.
"""

import json
import string

from onnx import TensorProto, defs

Variadic = defs.OpSchema.FormalParameterOption.Variadic


def token(port: defs.OpSchema.FormalParameter, variables: list[str]) -> str:
    tensors = [name[7:-1] for name in port.types if name.startswith("tensor(")]
    if not tensors or (port.option == Variadic and not port.is_homogeneous):
        return "?"
    if len(port.types) == 1:
        return str(TensorProto.DataType.Value(tensors[0].upper()))
    if port.type_str not in variables:
        variables.append(port.type_str)
    letter = string.ascii_lowercase[variables.index(port.type_str)]
    return letter.upper() if "float16" in tensors else letter


def signature(schema: defs.OpSchema) -> str:
    variables: list[str] = []
    sides = [
        " ".join(token(port, variables) + "*" * (port.option == Variadic) for port in ports)
        for ports in (schema.inputs, schema.outputs)
    ]
    return ">".join(sides)


def main() -> None:
    table: dict[str, dict[int, str]] = {}
    schemas = [schema for schema in defs.get_all_schemas_with_history() if schema.domain == ""]
    for schema in sorted(schemas, key=lambda schema: (schema.name, schema.since_version)):
        versions = table.setdefault(schema.name, {})
        if list(versions.values())[-1:] != [signature(schema)]:
            versions[schema.since_version] = signature(schema)
    lines = [f"  {json.dumps(op)}: {json.dumps(versions)}" for op, versions in table.items()]
    print("{\n" + ",\n".join(lines) + "\n}")


if __name__ == "__main__":
    main()
