# shellcheck shell=bash
port=$1 log=$2 certificate=$3
# The other arguments are variables, as NAME=VALUE.
export "${@:4}"
# Some sites keep lists in sets, and their order must be the same in every sandbox.
export PYTHONHASHSEED=0 PYTHONUTF8=1 PYTHONDONTWRITEBYTECODE=1
exec /opt/python/bin/python -P "${BASH_SOURCE[0]%/*}/server.py" "$port" "$certificate" 2>"$log"
