# shellcheck shell=bash source-path=SCRIPTDIR
source "${BASH_SOURCE[0]%/*}/common.sh"

await api /readyz
await api /api/v1/namespaces/default/services/kubernetes
