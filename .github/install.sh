#!/usr/bin/env bash
# Installs this checkout of tfrepro into $RUNNER_TEMP/tfrepro-venv. action.yml runs this.
set -euo pipefail

source=$(cd "$(dirname "$0")/.." && pwd)
venv=$RUNNER_TEMP/tfrepro-venv
package=$source${WITH_MODEL:+[model]}
pinned=(--quiet --constraint "$source/constraints.txt")
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore

# These jobs fetch no program and open no sandbox. What does that is over half of all the bytes.
unused=()
if [[ ${STAGE:-} =~ ^(collect|post)$ && -z ${TRIAGE:-} ]]; then
  unused=(docker pip py-rattler rpgp-py)
fi

# uv comes through pip, not through an action, which an organisation would have to allow first.
with_uv() {
  local home=$RUNNER_TEMP/tfrepro-uv
  # The working directory is the user's repository, whose settings for uv are not meant for us.
  local uv=("$home/bin/uv" --no-config --no-python-downloads --system-certs --cache-dir "$home/cache")
  python3 -I -m pip install "${pinned[@]}" --no-compile --no-cache-dir --target "$home" uv &&
    python3 -I -m venv --without-pip "$venv" &&
    printf '%s\n' "${unused[@]}" >"$home/unused.txt" &&
    "${uv[@]}" pip install "${pinned[@]}" --excludes "$home/unused.txt" --python "$venv" "$package"
}

# A runner of one's own may have no pip outside a venv, or a mirror that only pip is told of.
if ! with_uv; then
  python3 -I -m venv --clear "$venv"
  "$venv/bin/pip" install "${pinned[@]}" "$package"
fi
