# shellcheck shell=bash
# Starts a server that lasts until the run's sweep.
folder=$1 port=$2 token=$3 unwanted_mount=$4
mkdir -p "$folder" && cd "$folder" || exit
PATH=/bin:/opt/vault/bin

: >log
# It saves the token in its home, and early releases have no flag against that.
HOME=$PWD vault server -dev -dev-root-token-id="$token" \
  -dev-listen-address="127.0.0.1:$port" -log-level=error &>log &
server=$!
# It listens well before it is unsealed, and prints the token last.
until [[ $(<log) == *'Root Token:'* ]]; do
  [[ -d /proc/$server ]] || { tail -n 5 log; exit 1; }
  sleep 0.05
done
if [[ $unwanted_mount ]]; then
  VAULT_ADDR=http://127.0.0.1:$port VAULT_TOKEN=$token vault secrets disable "$unwanted_mount"
fi
