#!/usr/bin/env bash
# Commits and pushes the history files under $REPROS, and nothing else. action.yml runs this.
set -euo pipefail

git ls-files -z --modified --others -- ":(glob)$REPROS/**/history.json" | xargs -0r git add --force --
git diff --cached --quiet && exit 0

# The token is read when git asks for it, so it is in no file and on no command line.
# shellcheck disable=SC2016
bot() {
  git -c user.name='github-actions[bot]' \
    -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
    -c credential.helper='!f() { echo username=x-access-token; echo "password=$TOKEN"; }; f' "$@"
}

bot commit --quiet --message "Record how the saved repros fare on the newest releases"
# The branch has had hours to move on.
bot pull --quiet --rebase origin "$GITHUB_REF_NAME"
bot push --quiet origin "HEAD:$GITHUB_REF_NAME"
