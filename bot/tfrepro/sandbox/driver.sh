# shellcheck shell=bash
# The sandbox's first process. It reads "ACTION TOKEN LENGTH" and a script, and answers with the
# script's output and then "TOKEN STATUS". Nothing in the sandbox can signal it, and when the
# host's end of the pipe closes it exits, which ends everything else.
#
# Arguments: the names of the variables to keep, and a limit on processes if no engine sets one.
exec 2>/dev/null
ulimit -c 0
if [[ $2 ]]; then ulimit -u "$2"; fi
# An engine may add variables of its own. Podman adds the host's proxies, passwords and all.
for name in $(compgen -e); do
  [[ " $1 PWD SHLVL " == *" $name "* ]] || unset "$name"
done
set --
kept=" 1 "

# Bash now and then misses the signal that a child has ended, and the child is then listed until
# the next one ends. A zombie with other threads is still running.
is_dead() {
  local status=
  read -r -d '' status <"$1/status"
  [[ $status == *$'\nState:\tZ'*$'\nThreads:\t1\n'* ]]
}

sweep() {
  while :; do
    # A stopped process cannot fork, so the list below is complete.
    kill -STOP -1
    strays=()
    for process in /proc/[0-9]*; do
      [[ $kept == *" ${process#/proc/} "* ]] || is_dead "$process" || strays+=("${process#/proc/}")
    done
    [[ ${strays[*]} ]] || break
    kill -KILL "${strays[@]}"
  done
  kill -CONT -1
  for events in /sys/fs/cgroup/{memory.events,pids.events,memory/memory.oom_control,pids/pids.events}; do
    while read -r name count; do echo "${events##*/} $name $count"; done <"$events"
  done
}

# The kernel counts no refused writes, and a script may hide the error and delete the file. One
# that filled the scratch folder has written at least as much as there is room for afterwards.
may_have_filled_scratch() {
  local blocks size
  read -r blocks size < <(/usr/bin/stat --file-system --format '%a %S' /scratch) &&
    ((${1:-0} >= blocks * size))
}

while read -r action token length && read -r -N "$length" script; do
  case $action in
    run)
      (
        ending=$(
          (unset token; eval "$script") >&3 2>&1 3>&-
          status=$?
          printf '%d ' "$status"
          # This process's count includes its children's. The driver's bash may not read it.
          if ((status)); then exec /usr/bin/sed -n 's/^wchar: //p' /proc/self/io; fi
        )
        # There is no status if that process was killed.
        status=${ending% *}
        if ((${status:=137})) && may_have_filled_scratch "${ending#* }"; then status=999; fi
        printf '\n%s %03d\n' "$token" "$status"
      ) </dev/null 3>&1 &
      disown
      continue
      ;;
    serve)
      (eval "$script") </dev/null >/dev/null &
      kept+="$! "
      disown
      ;;
    sweep) sweep ;;
  esac
  printf '\n%s 000\n' "$token"
done
