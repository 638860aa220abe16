# shellcheck shell=bash
# Makes an empty cluster of databases.
folder=$1 superuser=$3
set -e
PATH=/bin:/opt/postgresql/bin

mkdir -p "${folder%/*}"
initdb --pgdata="$folder" --username="$superuser" --auth=trust --encoding=UTF8 --no-sync \
  --wal-segsize=1 >/dev/null
cd "$folder"
# Terraform's client insists on TLS unless it is told otherwise.
openssl req -config /dev/null -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 \
  -subj /CN=tfrepro -keyout server.key -out server.crt 2>/dev/null
chmod 600 server.key
