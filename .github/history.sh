#!/usr/bin/env bash
# Keeps the history files of saved repros from one scheduled run to the next. action.yml runs this.
#   history.sh commit    commits those under $REPROS, and nothing else, and pushes them
#   history.sh restore   brings back those that the branch refused last time
# A protected branch refuses the push. The commit then waits on a branch of its own.
set -euo pipefail

waiting="refs/heads/tfrepro-history/$GITHUB_REF_NAME"

# The token is read when git asks for it, so it is in no file and on no command line.
# shellcheck disable=SC2016
bot() {
  git -c user.name='github-actions[bot]' \
    -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
    -c credential.helper='!f() { echo username=x-access-token; echo "password=$TOKEN"; }; f' "$@"
}

commit() {
  git ls-files -z --modified --others -- ":(glob)$REPROS/**/history.json" | xargs -0r git add --force --
  git diff --cached --quiet && return
  bot commit --quiet --message "Record how the saved repros fare on the newest releases"
  # The branch has had hours to move on.
  bot pull --quiet --rebase --autostash origin "$GITHUB_REF_NAME"
  if ! bot push --quiet origin "HEAD:$GITHUB_REF_NAME"; then
    bot push --quiet --force origin "HEAD:$waiting"
    echo "tfrepro: $GITHUB_REF_NAME refused the histories, so they are kept on ${waiting#refs/heads/}"
  fi
}

restore() {
  local found path
  [[ -e .git ]] || return 0
  found=$(bot ls-remote origin "$waiting")
  [[ $found ]] || return 0
  bot fetch --quiet --depth 2 origin "$waiting"
  git diff -z --name-only --no-renames --diff-filter=AM FETCH_HEAD^ FETCH_HEAD -- ':(glob)**/history.json' |
    while IFS= read -rd '' path; do
      # A history that has changed on this branch since then is the newer one.
      if [[ -d $(dirname "./$path") ]] && git diff --quiet FETCH_HEAD^ HEAD -- ":(literal)$path"; then
        git cat-file blob "FETCH_HEAD:$path" >"./$path"
      fi
    done
}

case $1 in
commit) commit ;;
restore) restore ;;
esac
