# shellcheck shell=sh
# What takes the runner's place. Steps get `terraform` and `tofu` from $tfrepro_top/bin.

say() { printf '\n== %s\n' "$*"; }

give_up() {
  say "$*" >&2
  exit 125
}

# need PROGRAM WHAT_FOR
need() { command -v "$1" >/dev/null || give_up "Cannot find $1, $2."; }

use() {
  found=$(command -v "$1") || give_up "Cannot find $1."
  case $found in /*) ;; *) found=$PWD/$found ;; esac
  ln -sf "$found" "$tfrepro_top/bin/terraform" && ln -sf "$found" "$tfrepro_top/bin/tofu" || exit 125
}

# take STEP TITLE FUNCTION
take() {
  say "$2"
  copying "$1.log" merged "$3" </dev/null
  : >"$tfrepro_run/$1.over"
}

# ended_with STEP PATTERN, for its exit status
ended_with() {
  read -r status <"$tfrepro_run/$1.log.status" || exit 125
  # shellcheck disable=SC2254
  case $status in $2) ;; *) false ;; esac
}

# has_words STEP PHRASE...: colours, boxes, wrapping and punctuation are left out.
has_words() {
  words=" $(uncoloured "$tfrepro_run/$1.log" | LC_ALL=C tr '[:upper:]' '[:lower:]' |
    LC_ALL=C tr -cs a-z0-9_ ' ') "
  shift
  for phrase; do
    case $words in *" $phrase "*) ;; *) return 1 ;; esac
  done
}

# is_true FUNCTION QUERY MARKED_QUERY, where the function prints the document
is_true() {
  ("$1") </dev/null >"$tfrepro_run/document" || give_up "Run $run: there is no JSON to query."
  [ -s "$tfrepro_run/document" ] || give_up "Run $run: the JSON to query is empty."
  absent=$(absent_path document "$3")
  [ -z "$absent" ] || give_up "Run $run: $absent."
  value=$(last_value document "$2") || give_up "Run $run: a query failed."
  [ "$value" = true ]
}

# held CHECK
held() { case $unseen in *" $1 "*) unseen="${unseen%% "$1" *} ${unseen#* "$1" }" ;; esac }

# stop_if_all_held WHAT_HAPPENED
stop_if_all_held() {
  [ "$unseen" = ' ' ] || return 0
  say "Run $run: $1. Its files are in $tfrepro_run/work"
  exit 1
}

# stray WHAT_HAPPENED: the run did not go as the report says.
stray() {
  wait
  give_up "Run $run: $1."
}

prepare() {
  tfrepro_top=$(mktemp -d) && mkdir "$tfrepro_top/bin" "$tfrepro_top/plugins" || exit 125
  export PATH="$tfrepro_top/bin:$PATH"
  export TF_PLUGIN_CACHE_DIR="${TF_PLUGIN_CACHE_DIR:-$tfrepro_top/plugins}"
  export TF_PLUGIN_CACHE_MAY_BREAK_DEPENDENCY_LOCK_FILE=1
}

# make_runs RUNS CHECKS, which is a list of numbers
make_runs() {
  run=1
  while [ "$run" -le "$1" ]; do
    tfrepro_run=$tfrepro_top/$run unseen=" $2 "
    mkdir -p "$tfrepro_run/work" || exit 125
    one_run
    run=$((run + 1))
  done
}
