# From `show -json` of a plan: the address and the action of each change that the plan holds.
def action:
  .change.actions as $actions
  | if $actions == ["no-op"] then
      if (.previous_address // .address) != .address then "move"
      elif .change.importing then "import"
      else empty end
    elif ($actions | length) > 1 then "replace"
    # Terraform drops a data source from the state without a word.
    elif $actions == ["delete"] then select(.mode != "data") | "destroy"
    else $actions[0] | select(IN("create", "update", "read", "forget")) end;

[
  (.resource_changes[]? | [.address, action] | select(length == 2)),
  (.action_invocations[]? | [.address, "invoke"]),
  (.deferred_changes[]? | [.resource_change.address, "defer"])
]
