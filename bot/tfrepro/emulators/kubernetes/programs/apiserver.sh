# shellcheck shell=bash source-path=SCRIPTDIR
source "${BASH_SOURCE[0]%/*}/common.sh"

await stored
# Without compaction the clean cluster's revision can always be read.
serve kube-apiserver --etcd-servers=http://127.0.0.1:2379 --etcd-compaction-interval=0 \
  --bind-address=127.0.0.1 --secure-port=6443 --advertise-address=127.0.0.1 \
  --tls-cert-file=server.crt --tls-private-key-file=server.key --endpoint-reconciler-type=none \
  --service-account-key-file=server.crt --service-account-signing-key-file=server.key \
  --service-account-issuer=https://kubernetes.default.svc \
  --token-auth-file=tokens.csv --authorization-mode=RBAC --allow-privileged=true \
  --service-cluster-ip-range=10.96.0.0/16 \
  --disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection
