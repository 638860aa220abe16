# shellcheck shell=bash
# Prints the proxy's answer, and fails if it gives none.
port=$1 verb=$2 body=${3-}
exec 3<>"/dev/tcp/127.0.0.1/$port" || exit
printf '%s / HTTP/1.0\r\nContent-Length: %d\r\n\r\n%s' "$verb" "${#body}" "$body" >&3
if ! read -r line <&3 || [[ $line != ok ]]; then
  echo "the emulators' proxy did not answer"
  exit 1
fi
exec /usr/bin/cat <&3
