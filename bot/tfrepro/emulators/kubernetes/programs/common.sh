# shellcheck shell=bash
# Each of the other scripts starts with this, and takes the cluster's folder as its first argument.
# Logs are in files only until the first wipe.
set -eo pipefail
PATH=/bin:/opt/kubernetes/tools/bin:/opt/kubernetes/server/bin:/opt/kubernetes/etcd/bin
[[ -d $1 ]] || mkdir "$1"
cd "$1"

api() {
  curl -sSf --cacert server.crt -H 'Authorization: Bearer emulated' "https://127.0.0.1:6443$1" "${@:2}"
}

store() {
  curl -sSf "http://127.0.0.1:2379/v3/kv/$1" --data-binary "$2"
}

# All that Kubernetes has stored, at a revision or now. etcd takes its keys in base64.
stored() {
  store range '{"key": "L3JlZ2lzdHJ5Lw==", "range_end": "L3JlZ2lzdHJ5MA==", "revision": '"${1:-0}}"
}

# The key /tfrepro holds the client's files, and its revision marks the clean cluster.
# shellcheck disable=SC2034 # The other scripts use it.
baseline='"key": "L3RmcmVwcm8="'

# Repeats a command until it succeeds, or a server has ended.
await() {
  until "$@" >/dev/null 2>&1; do
    for pid in *.pid; do
      [[ ! -s $pid || -d /proc/$(<"$pid") ]] || { tail -n 3 "${pid%.pid}.log"; exit 1; }
    done
    sleep 0.1
  done
}

serve() {
  echo $BASHPID >"$1.pid"
  exec "$@" 2>"$1.log"
}
