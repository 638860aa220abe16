"""The JSON Schema of `repro.toml`: that of a repro, with the short forms and without the files."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from tfrepro.model.files import MANIFEST
from tfrepro.model.manifest.reading import KIND_BY_KEY
from tfrepro.model.repro import Repro

_FOLDER = (
    f"A folder beside {MANIFEST} that holds the files, under the paths that they get. "
    "It is no part of what a run starts with."
)


class _ForToml(GenerateJsonSchema):
    """TOML has no null: a key is left out instead."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        generated = super().default_schema(schema)
        if not generated.get("default") or isinstance(generated["default"], dict):
            generated.pop("default", None)
        return generated

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        return {"anyOf": super().tagged_union_schema(schema)["oneOf"]}

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value


def _or_short(schema: dict[str, Any], short_type: str, description: str) -> dict[str, Any]:
    long = dict(schema)
    shared: dict[str, Any] = {
        key: long.pop(key) for key in ("description", "default") if key in long
    }
    return {**shared, "anyOf": [{"type": short_type, "description": description}, long]}


def manifest_schema() -> dict[str, Any]:
    schema = Repro.model_json_schema(schema_generator=_ForToml)
    top, tables = schema["properties"], schema["$defs"]
    del top["files"], top["binaries"]

    for table in tables.values():
        keys = table["properties"]
        kind = keys.get("kind", {}).get("const")
        if kind:
            del keys["kind"]["default"]
        if kind == "edit":
            table["anyOf"] = [{"required": [key]} for key in ("kind", "files", "remove")]
        elif kind and kind not in KIND_BY_KEY.values():
            table["required"] = ["kind", *table.get("required", ())]
        for key, short_type, description in (
            ("args", "string", "One string, split as a shell would. Nothing is expanded."),
            ("files", "string", _FOLDER),
            ("during", "boolean", "`true` starts the two together."),
        ):
            if key in keys:
                keys[key] = _or_short(keys[key], short_type, description)

    command = 'A command with no other keys, such as "terraform plan -refresh=false".'
    top["steps"]["items"]["anyOf"].insert(0, {"type": "string", "description": command})
    top["variants"]["items"] = _or_short(top["variants"]["items"], "string", _FOLDER)
    top["notes"] = _or_short(top["notes"], "string", f"A file beside {MANIFEST}, of [[notes]].")
    del schema["$defs"]
    schema |= {"title": MANIFEST, "required": ["format"], "$defs": tables}
    return {"$schema": _ForToml.schema_dialect, **schema}
