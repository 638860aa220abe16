# shellcheck shell=bash
folder=$1 port=$2 datacenter=$3 token=$4
settings=(-hcl disable_update_check=true)
if [[ $token ]]; then
  settings+=(-hcl "primary_datacenter = \"$datacenter\"")
  settings+=(-hcl "acl { enabled = true default_policy = \"allow\" tokens { master = \"$token\" } }")
fi
echo $BASHPID >"$folder/pid"
exec /opt/consul/bin/consul agent -dev -bind=127.0.0.1 -http-port="$port" -log-level=err \
  -datacenter="$datacenter" "${settings[@]}" &>"$folder/log"
