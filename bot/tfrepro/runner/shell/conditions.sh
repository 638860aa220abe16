# shellcheck shell=bash
# What disturbs a step, in the sandbox.

# beside_step COMMAND...: repeats it until the calling process, which becomes the step, has ended.
beside_step() {
  local step=$BASHPID
  (while [[ -d /proc/$step ]]; do "$@"; done &) &>/dev/null
}

compete() { :; }

# find_processes PATTERN: sets tfrepro_found to those whose name matches.
find_processes() {
  local process name
  tfrepro_found=()
  for process in /proc/[0-9]*; do
    # shellcheck disable=SC2053
    read -r name <"$process/comm" && [[ $name == $1 ]] && tfrepro_found+=("${process#/proc/}")
  done 2>/dev/null
}

# nap MILLISECONDS: for a random part of them.
nap() {
  local seconds
  printf -v seconds '0.%03d' $((1 + RANDOM % $1))
  /usr/bin/sleep "$seconds"
}

# stall MILLISECONDS [PATTERN]: with no pattern, the processes that were found last.
stall() {
  nap 40
  [[ -z $2 ]] || find_processes "$2"
  kill -STOP "${tfrepro_found[@]}"
  nap "$1"
  kill -CONT "${tfrepro_found[@]}"
}

# stalling terraform|providers|emulators
stalling() {
  case $1 in
    terraform) beside_step stall 10 '@(terraform|tofu)' ;;
    providers) beside_step stall 60 'terraform-prov*' ;;
    emulators)
      # Before the step starts, little else is there.
      find_processes '!(bash|terraform*|tofu)'
      beside_step stall 150
      ;;
  esac
}

# print_trace PATH: the lines of a log that tell when each operation got how far.
print_trace() {
  grep -a ' \[TRACE\] ' "$1" | grep -av 'Transformer\| provider\.terraform-\|dag/walk' |
    cut -d ' ' -f 2- | cut -c -400
}

# holding THREADS HOLDER...: the program that the step goes on to `exec` is started through the holder.
holding() {
  tfrepro_holder=("${@:2}")
  # A thread that is held keeps its share of the runtime, and the others are to go on.
  export GOMAXPROCS=$1
  # shellcheck disable=SC2317,SC2329
  exec() { builtin exec "${tfrepro_holder[@]}" "$@"; }
}
