# shellcheck shell=bash
# Prints the confinement that is in force where it runs, as "NAME VALUE" lines.
while read -r name value _; do echo "${name%:} $value"; done </proc/self/status

# Control groups have other paths in version 2 and in version 1.
cd /sys/fs/cgroup 2>/dev/null || :
echo "memory $(cat memory.max memory/memory.limit_in_bytes 2>/dev/null)"
echo "processes $(cat pids.max pids/pids.max 2>/dev/null)"

writable=()
while read -r _ folder _; do
  [[ $folder == /scratch || $folder == /dev/mqueue ]] && continue
  [[ -d $folder && -w $folder ]] && writable+=("$folder")
done </proc/self/mounts
echo "writable ${writable[*]}"
