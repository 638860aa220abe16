# shellcheck shell=bash
# The other arguments are those of server.py.
log=$1
# Some sites keep lists in sets, and their order must be the same in every sandbox.
export PYTHONHASHSEED=0 PYTHONUTF8=1 PYTHONDONTWRITEBYTECODE=1
exec /opt/python/bin/python -P "${BASH_SOURCE[0]%/*}/server.py" "${@:2}" 2>"$log"
