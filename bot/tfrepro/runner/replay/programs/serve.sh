# shellcheck shell=bash
# Arguments: those of server.py.
export PYTHONPATH=/opt/h2 PYTHONUTF8=1 PYTHONDONTWRITEBYTECODE=1
exec /opt/python/bin/python -P "${BASH_SOURCE[0]%/*}/server.py" "$@" 2>/dev/null
