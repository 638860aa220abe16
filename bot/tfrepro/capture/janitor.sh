# shellcheck shell=sh
# janitor.sh FOLDER PATTERN: removes what fits the pattern there, once standard input ends. That
# happens however tfrepro ends. The last line of input is a process to stop first, or is empty.
running=
while read -r line; do running=$line; done

if [ -n "$running" ] && kill "$running"; then
  for _ in 1 2 3 4 5; do kill -0 "$running" && sleep 1; done
  kill -0 "$running" && kill -9 "$running"
fi
cd "$1" || exit
# shellcheck disable=SC2086
rm -rf -- $2
