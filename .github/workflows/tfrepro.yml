# Answers /repro on issues, and reruns known bugs when it is asked to. Written by `tfrepro init`.
name: tfrepro

on:
  # Anybody can comment. tfrepro checks the commenter's role, checks out no pull request, and runs
  # a report only in a sandbox, in the job that has no token.
  issue_comment: # zizmor: ignore[dangerous-triggers]
    types: [created]
  issues:
    types: [opened] # does nothing unless `on_open = true` in .github/tfrepro.toml
  workflow_call: # from tfrepro-schedule.yml
  workflow_dispatch:
    inputs:
      issue:
        description: An issue's number. Leave it empty to rerun every known repro.
      options:
        description: What would follow /repro, such as runs=40 terraform=1.9.8

permissions: {}

jobs:
  collect:
    name: Read the issue
    if: >-
      github.event_name != 'issue_comment' ||
      (!github.event.issue.pull_request && contains(github.event.comment.body, '/repro'))
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    cache-mode: none
    permissions:
      contents: read # for the settings and the saved repros
      issues: write # only to react to the command at once
    outputs:
      orders: ${{ steps.tfrepro.outputs.orders }}
      shards: ${{ steps.tfrepro.outputs.shards }}
      model: ${{ steps.tfrepro.outputs.model }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: tfrepro
        uses: ./ # zizmor: ignore[self-repository]
        with:
          stage: collect
          token: ${{ github.token }}

  run:
    name: Run it, with no token
    needs: collect
    if: needs.collect.outputs.orders && needs.collect.outputs.shards != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    cache-mode: read # Other workflows trust the cache, and this job runs a stranger's code.
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.collect.result == 'success' && needs.collect.outputs.shards || '[]') }}
    permissions:
      contents: read # to check out the action, should the repository be private
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository]
        with:
          stage: run
          orders: ${{ needs.collect.outputs.orders }}
          shard: ${{ matrix.shard }}
          # These do nothing unless `model` is set in .github/tfrepro.toml.
          model: ${{ needs.collect.outputs.model }}
          model-key: ${{ secrets.TFREPRO_MODEL_KEY }}
          model-url: ${{ vars.TFREPRO_MODEL_URL }}

  cache:
    name: Keep the programs for later runs
    needs: collect
    if: >-
      (github.event_name == 'schedule' || (github.event_name == 'workflow_dispatch' && !inputs.issue)) &&
      needs.collect.outputs.orders && needs.collect.outputs.shards != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read # to check out the action, should the repository be private
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository]
        with:
          stage: cache
          orders: ${{ needs.collect.outputs.orders }}

  post:
    name: Post the answer
    needs: [collect, run]
    if: ${{ !cancelled() && needs.collect.result == 'success' && needs.collect.outputs.orders }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    cache-mode: none
    concurrency:
      group: tfrepro-${{ github.event.issue.number || inputs.issue || 'all' }}
      queue: max # By default, only the last answer that waits is kept.
    permissions:
      contents: write # to commit the history of the saved repros
      issues: write # for the comment and the label
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository]
        with:
          stage: post
          orders: ${{ needs.collect.outputs.orders }}
          token: ${{ github.token }}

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
      contents: read # to check out the action, should the repository be private
      issues: write # for the reply
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository]
        with:
          stage: failed
          token: ${{ github.token }}
