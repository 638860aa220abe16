# shellcheck shell=bash source-path=SCRIPTDIR
source "${BASH_SOURCE[0]%/*}/common.sh"

api '/api/v1/namespaces?limit=1' -o /dev/null --max-time 30
