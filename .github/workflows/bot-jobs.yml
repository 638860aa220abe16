# The jobs that answer /repro and rerun known bugs. The tfrepro.yml that `tfrepro init` writes calls them.
# Anybody can comment, so a report or a pull request is run only in a job that has no token.
name: tfrepro's jobs

on:
  workflow_call:
    inputs:
      fetch-depth:
        description: 0 in a module's repository, which is then served at any tag or commit.
        type: number
        default: 1
    secrets:
      model-key:
        description: The key of the language model that the setting `model` names.
        required: false
      app-key:
        description: The private key of the GitHub App that the setting `app_id` names.
        required: false
      token:
        description: A token to use in place of the workflow's own.
        required: false

jobs:
  collect:
    name: Read the issue
    # The last part lets a reporter answer a request of ours, which always comes with a label.
    if: >-
      (github.event_name != 'issue_comment' && github.event.action != 'edited') ||
      contains(github.event.comment.body, '/repro') ||
      (!github.event.issue.pull_request && join(github.event.issue.labels.*.name) &&
      (github.event.comment.user.login || github.event.sender.login) == github.event.issue.user.login)
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    cache-mode: none
    permissions:
      contents: read # for the settings and the saved repros
      issues: write # only to say at once that a command or an answer was heard
      pull-requests: write # to read a pull request, and react there
    outputs:
      orders: ${{ steps.tfrepro.outputs.orders }}
      shards: ${{ steps.tfrepro.outputs.shards }}
      verify: ${{ steps.tfrepro.outputs.verify }}
      model: ${{ steps.tfrepro.outputs.model }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          fetch-depth: ${{ inputs.fetch-depth }}
      # The github context describes the caller. The job context names this file's own commit.
      - &check-out-tfrepro
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          path: .tfrepro-action
          persist-credentials: false
      - id: tfrepro
        uses: ./.tfrepro-action # zizmor: ignore[self-repository]
        with:
          stage: collect
          token: ${{ secrets.token || github.token }}
          app-key: ${{ secrets.app-key }}

  run:
    name: Run it, with no token
    needs: collect
    if: needs.collect.outputs.orders && needs.collect.outputs.shards != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    cache-mode: read # Other workflows trust the cache, and this job runs a stranger's code.
    strategy:
      fail-fast: false
      max-parallel: 7 # A free account runs 20 jobs at once, and its other work needs some.
      matrix:
        shard: ${{ fromJSON(needs.collect.result == 'success' && needs.collect.outputs.shards || '[]') }}
    permissions: {}
    steps:
      - *check-out-tfrepro
      - uses: ./.tfrepro-action # zizmor: ignore[self-repository]
        with:
          stage: run
          orders: ${{ needs.collect.outputs.orders }}
          shard: ${{ matrix.shard }}
          # These do nothing unless `model` is set in .github/tfrepro.toml.
          model: ${{ needs.collect.outputs.model }}
          model-key: ${{ secrets.model-key }}
          model-url: ${{ vars.TFREPRO_MODEL_URL }}

  verify:
    name: Check the pull request, with no token
    needs: collect
    if: needs.collect.outputs.verify
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    cache-mode: read # This job may build a stranger's code. Never give it a secret.
    permissions: {}
    steps:
      - *check-out-tfrepro
      - uses: ./.tfrepro-action # zizmor: ignore[self-repository]
        with:
          stage: verify
          orders: ${{ needs.collect.outputs.orders }}

  cache:
    name: Keep the programs for later runs
    needs: collect
    if: >-
      (github.event_name == 'schedule' || (github.event_name == 'workflow_dispatch' && !github.event.inputs.issue)) &&
      needs.collect.outputs.orders && needs.collect.outputs.shards != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions: {}
    steps:
      - *check-out-tfrepro
      - uses: ./.tfrepro-action # zizmor: ignore[self-repository]
        with:
          stage: cache
          orders: ${{ needs.collect.outputs.orders }}

  post: # zizmor: ignore[excessive-permissions]
    name: Post the answer
    needs: [collect, run, verify]
    if: ${{ !cancelled() && needs.collect.result == 'success' && needs.collect.outputs.orders }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    cache-mode: none
    concurrency:
      group: tfrepro-${{ github.event.issue.number || github.event.inputs.issue || 'all' }}
      queue: max # By default, only the last answer that waits is kept.
    # This job alone names no permissions, and so has the caller's. That is how a caller that
    # grants `contents: write` lets it commit histories, while no other caller has to.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - *check-out-tfrepro
      - uses: ./.tfrepro-action # zizmor: ignore[self-repository]
        with:
          stage: post
          orders: ${{ needs.collect.outputs.orders }}
          token: ${{ secrets.token || github.token }}
          app-key: ${{ secrets.app-key }}

  failed:
    name: Say that it failed
    needs: [collect, post]
    if: >-
      !cancelled() && github.event_name == 'issue_comment' &&
      (contains(needs.*.result, 'failure') || contains(needs.*.result, 'cancelled'))
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    cache-mode: none
    permissions:
      issues: write # for the reply
      pull-requests: write # for the reply on a pull request
    steps:
      - *check-out-tfrepro
      - uses: ./.tfrepro-action # zizmor: ignore[self-repository]
        with:
          stage: failed
          token: ${{ secrets.token || github.token }}
