# shellcheck shell=bash
# Starts a server that lasts until the next sweep. The other arguments are statements for it.
folder=$1 port=$2 superuser=$3
export PATH=/bin:/opt/postgresql/bin PGHOST=127.0.0.1 PGPORT=$port PGUSER=$superuser
cd "$folder" || exit

# A sweep leaves it behind.
rm -f postmaster.pid
# The sandbox has no /dev/shm.
postgres -D . -k '' -h 127.0.0.1 -p "$port" -F -c ssl=on -c dynamic_shared_memory_type=mmap \
  -c shared_buffers=16MB -c log_min_messages=fatal -c log_min_error_statement=panic &>log &
server=$!
until pg_isready --quiet; do
  [[ -d /proc/$server ]] || { tail -n 5 log; exit 1; }
  sleep 0.05
done
for statement in "${@:4}"; do
  psql --no-psqlrc --quiet --command="$statement" || exit
done
