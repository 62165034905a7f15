"""The programs that Muster is measured against, and the JSON Schema that they are given."""

import sys
from pathlib import Path

from muster.model import schema
from muster.model.fields import Spelling
from tests.support.client import RICH, Client

BIN = Path(sys.executable).parent
NODE_BIN = Path(__file__).parent / "node_modules/.bin"
JSONSCHEMA_RS = """
import json, sys, jsonschema_rs, msgspec
validator = jsonschema_rs.validator_for(json.load(open(sys.argv[1])))
files = (msgspec.json.decode(open(path, "rb").read()) for path in sys.argv[2:])
sys.exit(not all(map(validator.is_valid, files)))
"""


def json_schema(spec):
    """All that a schema can say of the format: keys, types, bounds and spellings."""
    match spec:
        case Spelling():
            last = "[^ ]$" if spec.noun == "name" else ""
            shape = f"^(?=.*{last}){spec.first}" if last else f"^{spec.first}"
            return {"type": "string", "pattern": f"{shape}{spec.rest}{{0,{spec.longest - 1}}}$"}
        case schema.Integer():
            return {"type": "integer", "minimum": spec.low, "maximum": spec.high}
        case schema.Boolean():
            return {"type": "boolean"}
        case schema.Choice():
            return {"enum": list(spec.values)}
        case schema.ListOf():
            bounds = {"minItems": spec.fewest, "maxItems": spec.most}
            distinct = {"uniqueItems": True} if isinstance(spec.item, Spelling) else {}
            return {"type": "array", "items": json_schema(spec.item)} | bounds | distinct
        case schema.Counts():
            names, values = json_schema(spec.key), json_schema(spec.value)
            return {"type": "object", "propertyNames": names, "additionalProperties": values}
        case schema.Variants():
            return {"oneOf": [json_schema(record) for record in spec.records.values()]}
    properties = {name: json_schema(key.spec) for name, key in spec.keys.items()}
    for name, key in spec.keys.items():
        if key.nullable:
            properties[name]["type"] = [properties[name]["type"], "null"]
    return {
        "type": "object",
        "properties": properties | ({"type": {"const": spec.tag}} if spec.tag else {}),
        "required": [name for name, key in spec.keys.items() if key.required],
        "additionalProperties": False,
    }


class JsonServer(Client):
    """VS Code's JSON server. It is asked for diagnostics, since it delays those that it pushes."""

    def __init__(self, root):
        capabilities = {"textDocument": RICH["textDocument"] | {"diagnostic": {}}}
        super().__init__(root, capabilities, [NODE_BIN / "vscode-json-language-server", "--stdio"])
        schemas = [
            {"fileMatch": ["catalogue.json"], "schema": json_schema(schema.CATALOGUE)},
            {"fileMatch": ["lists/*.json"], "schema": json_schema(schema.ARMY_LIST)},
        ]
        settings = {"json": {"schemas": schemas, "validate": {"enable": True}}}
        self.notify("workspace/didChangeConfiguration", {"settings": settings})

    def current(self, file):
        return self.ask("diagnostic", file)["items"]
