# shellcheck shell=bash
# What the runner needs beside steps.sh, in the sandbox.

# reset_scratch [ARCHIVE]: leaves nothing of the run before, which may have taken our permissions.
reset_scratch() {
  # The links in /bin cost a lookup in the image each.
  PATH=/usr/bin
  shopt -s dotglob nullglob
  if ! { rm -rf /scratch/* /dev/mqueue/* 2>/dev/null && [[ -r /scratch && -w /scratch ]]; }; then
    chmod -R u+rwx /scratch
    rm -rf /scratch/* || exit
  fi
  [[ $1 ]] || exec mkdir /scratch/work /scratch/home /scratch/tmp
  exec tar -xf "$1" -C /scratch
}

# With hashes in the lock file, every command hashes every provider. Ours are verified.
unhashing() {
  ("$@")
  tfrepro_status=$?
  /bin/sed -i '/^  hashes = \[$/,/^  \]$/d' .terraform.lock.hcl 2>/dev/null
  return "$tfrepro_status"
}

# begin STEP SECONDS BYTES SCRIPT: in the background. STEP.over then has its start, end and status.
begin() {
  (
    tfrepro_began=$EPOCHREALTIME
    copying "$1.log" merged eval "$4" | head -c "$3" &
    sleep "$2" &
    wait -n
    kill $!
    echo "$tfrepro_began $EPOCHREALTIME $(cat "/scratch/$1.log.status")" >"/scratch/$1.over"
  ) &>/dev/null &
}

# recount STEP BYTES: the line of STEP.over, and the output. Nothing for a step that never began.
recount() {
  [[ -e /scratch/$1.log ]] || return 0
  printf '%s\n' "$(head -c 60 "/scratch/$1.over" 2>/dev/null)"
  head -c "$2" "/scratch/$1.log"
}

# keep_document NAME SCRIPT: prints why, if the script gives none.
keep_document() {
  (eval "$2") 2>&1 >"/scratch/$1" | tail -c 4000
  ((PIPESTATUS[0] == 0)) && [[ -s /scratch/$1 ]]
}

# print_kept DOCUMENT SCRIPT: of a run that is over. Prints the document, or else why there is none.
print_kept() {
  # Old releases will not show a plan that a later state has made stale.
  if [[ $1 == plan ]]; then (shopt -s globstar && rm -f /scratch/work/**/terraform.tfstate); fi
  tfrepro_why=$(keep_document kept.json "$2") && exec cat /scratch/kept.json
  printf %s "$tfrepro_why"
  return 1
}

# query DOCUMENT QUERY CPU_SECONDS MEMORY_KB OUTPUT_KB FUNCTION: prints the start of what the
# function gives for the document and the query, or the error.
query() {
  ulimit -t "$3" -v "$4" -f "$5" || exit
  "$6" "$1" "$2" 2>/scratch/query.errors | head -c 2000
  tfrepro_status=${PIPESTATUS[0]}
  # `head` may have closed the pipe on a long value.
  [[ $tfrepro_status == @(0|141) ]] && return 0
  head -c 2000 /scratch/query.errors
  return "$tfrepro_status"
}

# print_planned SCRIPT QUERY: what the script says on standard error, and then the query's value.
print_planned() {
  (eval "$1") >/scratch/planned.json && last_value planned.json "$2"
}

# tracing STRACE LOG: the program that the step goes on to `exec` is traced, with its children.
# The tracer stands aside (-DD), so that signals and the exit status are the program's own.
tracing() {
  tfrepro_tracer=("$1" -DD -f --seccomp-bpf -qq -Y -y -s 20000 -A -o "$2" -e signal=none
    -e 'trace=%file,connect' -e 'status=successful,failed')
  "$1" -o /dev/null /bin/true &>/dev/null || return 0
  # shellcheck disable=SC2317,SC2329
  exec() { builtin exec "${tfrepro_tracer[@]}" "$@"; }
}
