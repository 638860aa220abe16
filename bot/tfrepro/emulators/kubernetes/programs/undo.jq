# From all that etcd holds, the transaction that makes it `$clean` again, if it is not yet.
def table:
  [.kvs[] | select(.key | @base64d | test("^/registry/leases/kube-system/.*apiserver-") | not)]
  | from_entries;

table as $now | ($clean[0] | table) as $then
| [($now | keys[] | select($then[.] == null) | {request_delete_range: {key: .}}),
   ($then | to_entries[] | select($now[.key] != .value) | {request_put: .})]
| select(length > 0) | {success: .}
