# shellcheck shell=bash
# Until the proxy listens, or has said why it cannot.
port=$1 log=$2
until { : <>"/dev/tcp/127.0.0.1/$port"; } 2>/dev/null; do
  if grep -qs Traceback "$log"; then
    sleep 1
    cat "$log"
    exit 1
  fi
  sleep 0.1
done
