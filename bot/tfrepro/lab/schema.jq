# From `providers schema -json`, one line for each argument and block of the type $type.
def flags: [("required", "optional", "computed", "sensitive", "deprecated", "write_only") as $flag
  | select(.[$flag]) | $flag] | join(" ");

def lines($indent):
  (.attributes // {} | to_entries[]
    | "\($indent)\(.key): \(.value.type // .value.nested_type.nesting_mode | tojson) \(.value | flags)",
      (.value.nested_type // empty | lines($indent + "  "))),
  (.block_types // {} | to_entries[]
    | "\($indent)\(.key): block, \(.value | del(.block) | tojson)",
      (.value.block | lines($indent + "  ")));

[.provider_schemas[]? | (
  (select($type == "provider") | {kind: "provider", schema: .provider}),
  {kind: "resource", schema: .resource_schemas[$type]},
  {kind: "data", schema: .data_source_schemas[$type]},
  {kind: "ephemeral", schema: .ephemeral_resource_schemas[$type]}
) | select(.schema)] as $found
| if $found == [] then
    "There is no \($type). Types with a like name:",
    ([.provider_schemas[]? | .resource_schemas, .data_source_schemas | . // {} | keys[]
      | select(startswith($type | split("_")[:2] | join("_")))] | unique[:60][])
  else $found[] | "\(.kind) \($type)", (.schema.block | lines("  "))
  end
