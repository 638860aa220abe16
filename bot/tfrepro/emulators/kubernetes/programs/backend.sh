# shellcheck shell=bash source-path=SCRIPTDIR
source "${BASH_SOURCE[0]%/*}/common.sh"

for wanted in "${@:2}"; do
  name=${wanted#*=}
  case $wanted in
    context=*)
      printf '  - name: "%s"\n    context: {cluster: emulated, user: emulated}\n' "$name" >>kubeconfig
      ;;
    file=*) install -D -m 600 kubeconfig "$HOME/$name" ;;
    namespace=*)
      # It may be one that every cluster has, or a name that the client will be refused too.
      api /api/v1/namespaces -H 'Content-Type: application/json' \
        -d "{\"metadata\": {\"name\": \"$name\"}}" &>/dev/null || :
      ;;
  esac
done
