# shellcheck shell=bash
# Builtins only, since this runs three times for each run.
port=$1 verb=$2
exec 3<>"/dev/tcp/127.0.0.1/$port" || exit
printf '%s / HTTP/1.0\r\n\r\n' "$verb" >&3
while read -r line <&3; do
  [[ $line == . ]] && exit
  echo "$line"
done
echo "the emulators' proxy did not answer"
exit 1
