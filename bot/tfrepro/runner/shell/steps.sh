# shellcheck shell=sh
# What steps are made of. $tfrepro_run is the folder of one run: `work` is in it, and what is kept
# of each step. A step sets any variables that it likes, so those used here have a prefix.
: "${tfrepro_run=/scratch}" "${tfrepro_bash=/bin/bash}"

enter() { cd "$tfrepro_run/$1" || exit; }

copy_for_outside() {
  rm -rf "$tfrepro_run/outside" && cp -RPp "$tfrepro_run/work" "$tfrepro_run/outside" || exit
}

remove() { rm -rf -- "$@"; }

make_folder() { [ -d "./$1" ] || mkdir -p "./$1" || exit; }

descend() { make_folder "$1" && cd "./$1" || exit; }

# put PATH TEXT
put() {
  case $1 in */*) make_folder "${1%/*}" ;; esac
  printf %s "$2" >"./$1" || exit
  case $2 in '#!'*) chmod +x "./$1" ;; esac
}

# put_base64 PATH DATA
put_base64() { put "$1" '' && printf %s "$2" | base64 -d >"./$1" || exit; }

drop_lock_file() { rm -f .terraform.lock.hcl; }

init_again() { terraform init -upgrade >/dev/null 2>&1; }

# Copies the state from its backend to local files, which the rest of the step then uses.
detach_state() {
  printf 'terraform {\n  backend "local" {}\n}\n' >zz_tfrepro_outside_override.tf &&
    tfrepro_said=$(terraform init -force-copy 2>&1) && return
  printf '%s\n' "$tfrepro_said"
  exit 1
}

# Each of the next four runs the command that follows its own arguments, so they can be stacked.

merged() { "$@" 2>&1; }

# fed TEXT COMMAND...
fed() {
  tfrepro_input=$1
  shift
  "$@" <<END
$tfrepro_input
END
}

# copying NAME COMMAND...: standard output also goes to NAME, and the exit status to NAME.status.
copying() {
  { (shift && "$@"); echo $? >"$tfrepro_run/$1.status"; } | tee "$tfrepro_run/$1"
  read -r tfrepro_status <"$tfrepro_run/$1.status" && return "$tfrepro_status"
}

# signalled STEP SIGNAL SIGN TEXT SECONDS COMMAND...: with `-` as SIGN, the command's children get
# the signal too, as from a terminal. Only bash makes a process group without one.
signalled() {
  set -m
  (trap - INT QUIT && shift 5 && "$@") &
  tfrepro_command=$!
  set +m
  {
    await "$1" "$4" "$5" && : >"$tfrepro_run/$1.signalled" &&
      { kill -s "$2" -- "$3$tfrepro_command" || rm "$tfrepro_run/$1.signalled"; }
  } >/dev/null 2>&1 &
  tfrepro_sender=$!
  wait "$tfrepro_command" 2>/dev/null
  tfrepro_status=$?
  kill "$tfrepro_sender" 2>/dev/null
  return "$tfrepro_status"
}

was_signalled() { [ -e "$tfrepro_run/$1.signalled" ]; }

has_ended() { [ -e "$tfrepro_run/$1.seen.status" ] || [ -e "$tfrepro_run/$1.over" ]; }

uncoloured() { LC_ALL=C sed "s/$(printf '\033')\[[0-9;]*m//g" "$1"; }

# has_printed STEP TEXT. STEP.seen appears once the step's files are written and its command starts.
has_printed() {
  [ -e "$tfrepro_run/$1.seen" ] || return
  [ -z "$2" ] || case $(uncoloured "$tfrepro_run/$1.seen" && echo .) in *"$2"*.) ;; *) false ;; esac
}

# await STEP TEXT SECONDS: fails if the step ends first.
await() {
  until has_printed "$1" "$2"; do
    ! has_ended "$1" || has_printed "$1" "$2" || return
    sleep 0.02
  done
  [ "$2$3" = 0 ] || { sleep "$3" && ! has_ended "$1"; }
}

# print_outputs [FLAG]: the root outputs, as an object of plain values.
print_outputs() {
  tfrepro_outputs=$(terraform "$@" output -json) || return
  printf %s "$tfrepro_outputs" | HOME=/nowhere jq 'map_values(.value)'
}

# last_value DOCUMENT QUERY. A step could have redefined anything in ~/.jq.
last_value() {
  HOME=/nowhere jq -c " $2" "$tfrepro_run/$1" >"$tfrepro_run/values" &&
    tail -n 1 "$tfrepro_run/values"
}

# absent_path DOCUMENT QUERY: prints a path that the query followed and never found, and the key
# that it lacked. The query marks each path as at(TEXT; PATH). Beyond a real null, all is null.
absent_path() {
  HOME=/nowhere jq '
    def lacked($keys):
      if $keys == [] or . == null then null
      elif (if type == "array" then $keys[0] < length and -$keys[0] <= length else has($keys[0]) end)
      then .[$keys[0]] | lacked($keys[1:])
      else $keys[0] end;
    def at($text; walked): [path(walked)? as $keys | [$text, lacked($keys)] | debug] as $_ | walked;
  '"$2" "$tfrepro_run/$1" 2>&1 >/dev/null | HOME=/nowhere jq -Rnr '
    [inputs | fromjson? | .[1]? | arrays] | unique | group_by(.[0]) | map(.[0])
    | first(.[] | select(.[1] != null)) | "\(.[0]) does not exist: there is no \(.[1] | tojson)"'
}
