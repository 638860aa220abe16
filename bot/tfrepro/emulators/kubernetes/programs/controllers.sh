# shellcheck shell=bash source-path=SCRIPTDIR
source "${BASH_SOURCE[0]%/*}/common.sh"

# None that makes pods: nothing would run them.
serve kube-controller-manager --kubeconfig=kubeconfig --leader-elect=false --secure-port=0 \
  --service-account-private-key-file=server.key --root-ca-file=server.crt --kube-api-qps=200 \
  --controllers=namespace,garbagecollector,serviceaccount,serviceaccount-token,resourcequota,deployment,clusterrole-aggregation,root-ca-cert-publisher
