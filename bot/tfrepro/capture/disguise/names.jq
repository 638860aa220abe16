# From `providers schema -json`, the names that go with the types in $type, which spaces separate.
def names: [.. | objects | keys[]] | unique;

($type | split(" ")) as $types
| [.provider_schemas[]?] as $providers
| {
  settings: [$providers[].provider | names[]],
  names: [
    ($providers[].functions // {} | keys[]),
    ($providers[]
      | (.resource_schemas, .data_source_schemas, .ephemeral_resource_schemas,
         .resource_identity_schemas) // {}
      | . as $schemas | $types[] | select($schemas[.]) | ., ($schemas[.] | names[]))
  ]
}
| tojson
