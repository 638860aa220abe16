name: tfrepro
description: Reproduces Terraform and OpenTofu bug reports in a sandbox, and comments with a verdict
branding:
  icon: repeat
  color: purple

inputs:
  stage:
    description: collect, run or post. Each belongs in a job of its own, as `tfrepro init` writes them.
    required: true
  token:
    description: For collect and post. The run stage is never given it.
  app-key:
    description: For collect and post, the private key of the GitHub App that the setting `app_id` names.
  orders:
    description: For run and post, the output `orders` of the collect stage.
  shard:
    description: For run, one element of the output `shards` of the collect stage.
    default: 1/1
  cache:
    description: Whether the run stage keeps downloaded programs in the Actions cache.
    default: "true"

outputs:
  orders:
    description: The id of the artifact that says what to do. Empty when there is nothing to do.
    value: ${{ steps.orders.outputs.artifact-id }}
  shards:
    description: A JSON list, with one element for each job that the run stage needs.
    value: ${{ steps.tfrepro.outputs.shards }}

runs:
  using: composite
  steps:
    - id: install
      name: Install tfrepro
      shell: bash
      env:
        SHARD: ${{ inputs.shard }}
      run: |
        echo "share=${SHARD%/*}" >>"$GITHUB_OUTPUT"
        python3 -I -m venv "$RUNNER_TEMP/tfrepro-venv"
        "$RUNNER_TEMP/tfrepro-venv/bin/pip" install --quiet --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"

    # By id, not by name: a job that ran a stranger's code could upload another under the name.
    - if: inputs.stage != 'collect'
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        artifact-ids: ${{ inputs.orders }}
        path: ${{ runner.temp }}/tfrepro-handover/orders
        merge-multiple: true

    # A run that died left no answers, which the post stage reports.
    - if: inputs.stage == 'post'
      continue-on-error: true
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        pattern: tfrepro-answers-*
        path: ${{ runner.temp }}/tfrepro-handover/answers
        merge-multiple: true

    # The programs alone. `workshops/` beside them holds reports' files, and links to every program.
    - if: inputs.stage == 'run' && inputs.cache == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/tfrepro-cache/toolchain-*
        key: tfrepro-${{ runner.os }}-${{ runner.arch }}-${{ github.run_id }}
        restore-keys: tfrepro-${{ runner.os }}-${{ runner.arch }}-

    - id: tfrepro
      name: tfrepro
      shell: bash
      env:
        STAGE: ${{ inputs.stage }}
        SHARD: ${{ inputs.shard }}
        GITHUB_TOKEN: ${{ inputs.stage != 'run' && inputs.token || '' }}
        TFREPRO_APP_KEY: ${{ inputs.stage != 'run' && inputs.app-key || '' }}
      run: |
        export TFREPRO_CACHE_DIR="${TFREPRO_CACHE_DIR:-$RUNNER_TEMP/tfrepro-cache}"
        export TFREPRO_CACHE_LIMIT_GB="${TFREPRO_CACHE_LIMIT_GB:-6}"
        "$RUNNER_TEMP/tfrepro-venv/bin/tfrepro" github --stage "$STAGE" --shard "$SHARD"

    - id: orders
      if: inputs.stage == 'collect' && steps.tfrepro.outputs.post == 'true'
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: tfrepro-orders
        path: ${{ runner.temp }}/tfrepro-handover/orders
        retention-days: 3
        overwrite: true

    - if: always() && inputs.stage == 'run'
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: tfrepro-answers-${{ steps.install.outputs.share }}
        path: ${{ runner.temp }}/tfrepro-handover/answers
        retention-days: 3
        overwrite: true

    - if: always() && inputs.stage == 'run'
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: tfrepro-logs-${{ steps.install.outputs.share }}
        path: ${{ runner.temp }}/tfrepro-handover/logs
        include-hidden-files: true
        overwrite: true

    # GitHub does not let a run that an issue or a comment started save to the cache.
    - if: >-
        inputs.stage == 'run' && inputs.cache == 'true' && steps.install.outputs.share == '1' &&
        (github.event_name == 'schedule' || github.event_name == 'workflow_dispatch')
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/tfrepro-cache/toolchain-*
        key: tfrepro-${{ runner.os }}-${{ runner.arch }}-${{ github.run_id }}

    # Also when some repros could not be checked: the others have a history worth keeping.
    - name: Commit the history of the saved repros
      if: ${{ !cancelled() && inputs.stage == 'post' && steps.tfrepro.outputs.history }}
      shell: bash
      env:
        REPROS: ${{ steps.tfrepro.outputs.history }}
        TOKEN: ${{ inputs.token }}
      run: bash "$GITHUB_ACTION_PATH/.github/commit-history.sh"
