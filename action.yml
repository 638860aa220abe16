name: tfrepro
description: Reproduces Terraform and OpenTofu bug reports in a sandbox, and comments with a verdict
branding:
  icon: repeat
  color: purple

inputs:
  stage:
    description: collect, run, verify, post, cache, page or failed. Each belongs in a job of its own, as in .github/workflows/bot-jobs.yml.
    required: true
  token:
    description: For collect, post and failed. The other stages are never given it.
  app-key:
    description: For collect and post, the private key of the GitHub App that the setting `app_id` names.
  orders:
    description: For run, verify, post, cache and page, the output `orders` of the collect stage.
  shard:
    description: For run, one element of the output `shards` of the collect stage.
    default: 1/1
  model:
    description: For run, the output `model` of the collect stage. Unless it is empty, the extra `model` is installed.
  model-key:
    description: For run, the key of the language model that the setting `model` names. It is used only with the input `model`.
  model-url:
    description: For run, the address of an OpenAI-compatible server that has that model.
  triage:
    description: Not empty in the triage workflow, whose stages are collect, run, page and post.
  cache:
    description: Whether the run and verify stages restore programs from the Actions cache, and the cache stage saves them. A triage keeps its progress there.
    default: "true"

outputs:
  orders:
    description: The id of the artifact that says what to do. Empty when there is nothing to do.
    value: ${{ steps.orders.outputs.artifact-id }}
  shards:
    description: A JSON list, with one element for each job that the run stage needs.
    value: ${{ steps.tfrepro.outputs.shards }}
  verify:
    description: Empty unless there is a pull request for the verify stage to check.
    value: ${{ steps.tfrepro.outputs.verify }}
  model:
    description: Empty unless the run stage may ask a language model.
    value: ${{ steps.tfrepro.outputs.model }}

runs:
  using: composite
  steps:
    # With nothing installed, since that may be what failed.
    - name: Say that the workflow failed
      if: inputs.stage == 'failed'
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
      run: python3 -I "$GITHUB_ACTION_PATH/bot/tfrepro/github/last_resort.py"

    - id: install
      name: Install tfrepro
      if: inputs.stage != 'failed'
      shell: bash
      env:
        SHARD: ${{ inputs.shard }}
        STAGE: ${{ inputs.stage }}
        TRIAGE: ${{ inputs.triage }}
        WITH_MODEL: ${{ inputs.model }}
      run: |
        echo "share=${SHARD%/*}" >>"$GITHUB_OUTPUT"
        echo "cache=${TFREPRO_CACHE_DIR:-$RUNNER_TEMP/tfrepro-cache}" >>"$GITHUB_OUTPUT"
        bash "$GITHUB_ACTION_PATH/.github/install.sh"

    - id: histories
      name: Bring back the histories that a protected branch refused
      if: >-
        (inputs.stage == 'collect' || inputs.stage == 'post') && !inputs.triage &&
        (github.event_name == 'schedule' || github.event_name == 'workflow_dispatch')
      shell: bash
      env:
        TOKEN: ${{ github.token }}
      # Settings that cannot be read count as off here, and the stage itself reports them.
      run: |
        ask='from tfrepro.settings import load_settings; print(load_settings().commit_history)'
        [[ $("$RUNNER_TEMP/tfrepro-venv/bin/python" -I -c "$ask" 2>/dev/null) == True ]] || exit 0
        if ! bash "$GITHUB_ACTION_PATH/.github/history.sh" restore; then
          echo "::warning::The histories that wait on their own branch could not be read, so this job commits none."
          echo "unread=true" >>"$GITHUB_OUTPUT"
        fi

    # By id, not by name: a job that ran a stranger's code could upload another under the name.
    - if: inputs.stage != 'collect' && inputs.stage != 'failed'
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        artifact-ids: ${{ inputs.orders }}
        path: ${{ runner.temp }}/tfrepro-handover/orders
        merge-multiple: true

    # A run that died left no answers, which the post stage reports.
    - if: inputs.stage == 'post' || inputs.stage == 'page'
      continue-on-error: true
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        pattern: tfrepro-answers-*
        path: ${{ runner.temp }}/tfrepro-handover/answers
        merge-multiple: true

    # The programs alone. `workshops/` beside them holds reports' files, and links to every program.
    - if: (inputs.stage == 'run' || inputs.stage == 'verify' || inputs.stage == 'cache') && inputs.cache == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.install.outputs.cache }}/toolchain-*
        key: tfrepro-${{ runner.os }}-${{ runner.arch }}-${{ github.run_id }}
        restore-keys: tfrepro-${{ runner.os }}-${{ runner.arch }}-

    # How far earlier starts of the triage got. The run stage cannot write to the cache.
    - if: inputs.triage && inputs.stage != 'run' && inputs.cache == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/tfrepro-handover/progress
        key: tfrepro-triage-${{ github.run_id }}-${{ github.run_attempt }}-${{ inputs.stage }}
        restore-keys: tfrepro-triage-

    - id: tfrepro
      name: tfrepro
      if: inputs.stage != 'failed'
      shell: bash
      env:
        STAGE: ${{ inputs.stage }}
        TRIAGE: ${{ inputs.triage }}
        SHARD: ${{ inputs.shard }}
        GITHUB_TOKEN: ${{ (inputs.stage == 'collect' || inputs.stage == 'post') && inputs.token || '' }}
        TFREPRO_APP_KEY: ${{ (inputs.stage == 'collect' || inputs.stage == 'post') && inputs.app-key || '' }}
        TFREPRO_MODEL_KEY: ${{ inputs.stage == 'run' && inputs.model && inputs.model-key || '' }}
        TFREPRO_MODEL_URL: ${{ inputs.model-url }}
        TFREPRO_CACHE_DIR: ${{ steps.install.outputs.cache }}
      run: |
        export TFREPRO_CACHE_LIMIT_GB="${TFREPRO_CACHE_LIMIT_GB:-6}"
        "$RUNNER_TEMP/tfrepro-venv/bin/tfrepro" github --stage "$STAGE" --shard "$SHARD" ${TRIAGE:+--triage}

    # Orders and answers hold the report as it was written, so they are kept as briefly as can be.
    - id: orders
      if: inputs.stage == 'collect' && steps.tfrepro.outputs.post == 'true'
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: tfrepro-orders
        path: ${{ runner.temp }}/tfrepro-handover/orders
        retention-days: 1
        overwrite: true

    - if: always() && (inputs.stage == 'run' || inputs.stage == 'verify')
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: tfrepro-answers-${{ steps.install.outputs.share }}
        path: ${{ runner.temp }}/tfrepro-handover/answers
        retention-days: 1
        overwrite: true

    - if: inputs.stage == 'page'
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: tfrepro-triage
        path: ${{ runner.temp }}/tfrepro-handover/page
        overwrite: true

    - if: always() && (inputs.stage == 'run' || inputs.stage == 'verify') && !inputs.triage
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: tfrepro-logs-${{ steps.install.outputs.share }}
        path: ${{ runner.temp }}/tfrepro-handover/logs
        include-hidden-files: true
        overwrite: true

    # Also when the posting is unfinished, which is when the next start needs it.
    - if: always() && inputs.triage && (inputs.stage == 'page' || inputs.stage == 'post') && inputs.cache == 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/tfrepro-handover/progress
        key: tfrepro-triage-${{ github.run_id }}-${{ github.run_attempt }}-${{ inputs.stage }}

    # Never from the run stage: the default branch's other workflows trust this cache.
    - if: inputs.stage == 'cache' && inputs.cache == 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.install.outputs.cache }}/toolchain-*
        key: tfrepro-${{ runner.os }}-${{ runner.arch }}-${{ github.run_id }}

    # Also when some repros could not be checked: the others have a history worth keeping.
    # Not when the waiting histories could not be read, since the commit would replace them.
    - name: Commit the history of the saved repros
      if: ${{ !cancelled() && inputs.stage == 'post' && steps.tfrepro.outputs.history && !steps.histories.outputs.unread }}
      shell: bash
      env:
        REPROS: ${{ steps.tfrepro.outputs.history }}
        TOKEN: ${{ inputs.token || github.token }}
      run: bash "$GITHUB_ACTION_PATH/.github/history.sh" commit
