# shellcheck shell=bash
# Terraform starts this in the provider's place, and it becomes the provider when one is needed.
# Arguments: the server's port, the real provider, and the provider's own.

# The server has no certificate to offer. Without its answer, the provider starts as usual.
if [[ -v TFREPRO_REPLAYED_TYPES && ! -v PLUGIN_CLIENT_CERT ]] &&
  { exec 3<>"/dev/tcp/127.0.0.1/$1"; } 2>/dev/null &&
  echo $$ "$2" >&3 &&
  read -r handshake <&3; then
  echo "$handshake"
  read -r <&3 || exit 0
  exec >&3
fi
exec -a "$0" "${@:2}" 3>&-
