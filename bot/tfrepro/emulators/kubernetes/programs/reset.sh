# shellcheck shell=bash source-path=SCRIPTDIR
source "${BASH_SOURCE[0]%/*}/common.sh"
programs=${BASH_SOURCE[0]%/*}
minor_version=$2

{ read -r revision; base64 -d | tar -x; } < <(
  store range "{$baseline}" | jq -r '.kvs[0] | .mod_revision, .value'
)
stored "$revision" >clean.json

# The servers see the undoing as ordinary changes, so their caches follow. Emptying etcd would
# leave them without their own objects. A controller may write once more, hence the loop.
for ((pass = 0; ; pass++)); do
  stored | jq -c --slurpfile clean clean.json -f "$programs/undo.jq" >undo.json
  [[ -s undo.json ]] || break
  ((pass < 50)) || { echo "the cluster does not come back to its clean state"; exit 1; }
  store txn @undo.json >/dev/null
  # The schemas of custom resources (/registry/apiextensions) are withdrawn once a second.
  if [[ $(<undo.json) == *L3JlZ2lzdHJ5L2FwaWV4dGVuc2lv* ]]; then sleep 1.2; else sleep 0.1; fi
done
rm clean.json undo.json

# Stands in for nodes and the cloud until the run's sweep, by giving each object the status that
# ends a wait for it. The provider still does its own waiting.
finish() {
  # Without a version, a new server waits for its cache to catch up, which our etcd cannot tell it.
  api "$1/$2?watch=true&resourceVersion=0" --no-buffer |
    jq -r --unbuffered --arg plural "$2" -f "$programs/statuses.jq" |
    while read -r path patch; do
      api "$1$path" -X PATCH -H 'Content-Type: application/merge-patch+json' -d "$patch" || :
    done
}

for kind in pods replicationcontrollers services persistentvolumes persistentvolumeclaims; do
  finish /api/v1 "$kind" &>/dev/null &
done
for kind in replicasets statefulsets daemonsets; do
  finish /apis/apps/v1 "$kind" &>/dev/null &
done
finish /apis/batch/v1 jobs &>/dev/null &
networking=v1
((minor_version > 18)) || networking=v1beta1
finish "/apis/networking.k8s.io/$networking" ingresses &>/dev/null &
