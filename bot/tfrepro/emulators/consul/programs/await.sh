# shellcheck shell=bash
folder=$1 port=$2 token=$3

answers() {
  local reply
  exec 3<>"/dev/tcp/127.0.0.1/$port" || return
  printf 'GET %s HTTP/1.0\r\nX-Consul-Token: %s\r\n\r\n' "$1" "$token" >&3
  read -r -d '' reply <&3
  [[ $reply == *"$2"* ]]
}

# A lock takes a session, and a session takes a node whose health check has passed.
until (answers /v1/health/state/passing serfHealth) 2>/dev/null; do
  [[ ! -s $folder/pid || -d /proc/$(<"$folder/pid") ]] || { tail -n 5 "$folder/log"; exit 1; }
  sleep 0.05
done
