# shellcheck shell=sh disable=SC2154
# The API's stand-in, for an exported script whose repro has replies. It follows exported.sh.

# put_program PATH TEXT
put_program() {
  mkdir -p "$(dirname "$tfrepro_top/api/$1")" && printf %s "$2" >"$tfrepro_top/api/$1" || exit 125
}

stop_api() {
  [ -n "$tfrepro_api" ] || return 0
  kill "$tfrepro_api"
  while kill -0 "$tfrepro_api" 2>/dev/null; do sleep 0.1; done
  tfrepro_api=
}

# start_api WHAT_TO_INSTALL: each run gets a new one. It is no child of ours, which `wait` would await.
start_api() {
  stop_api
  trap stop_api EXIT
  trap 'exit 125' INT TERM
  export SSL_CERT_FILE="$tfrepro_run/api.pem"
  tfrepro_api=$(
    # An installed tfrepro must not take the place of these programs.
    : >"$tfrepro_top/api/tfrepro/__init__.py"
    PYTHONPATH="$tfrepro_top/api:$PYTHONPATH" "${PYTHON:-python3}" -P \
      -m tfrepro.emulators.proxy.programs.exported "$tfrepro_top/api/settings.json" "$SSL_CERT_FILE" \
      </dev/null >"$tfrepro_run/api.log" 2>&1 &
    echo $!
  )
  until [ -s "$SSL_CERT_FILE" ]; do
    if ! kill -0 "$tfrepro_api" 2>/dev/null; then
      tfrepro_api=
      tail -n 3 "$tfrepro_run/api.log" >&2
      give_up "The API's stand-in did not start. It takes Python 3.11 or later, with: pip install $1"
    fi
    sleep 0.1
  done
}
