# shellcheck shell=bash source-path=SCRIPTDIR
source "${BASH_SOURCE[0]%/*}/common.sh"

is_settled() {
  local before
  before=$(store range "{$baseline}")
  sleep 0.4
  [[ $(store range "{$baseline}") == "$before" ]]
}

await api /api/v1/namespaces/default/serviceaccounts/default
await is_settled
store put "{$baseline, \"value\": \"$(tar -c kubeconfig server.crt server.key | base64 -w0)\"}"
