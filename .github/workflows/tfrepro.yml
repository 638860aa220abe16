# Answers /repro on issues and pull requests, and reruns known bugs. Written by `tfrepro init`.
name: tfrepro

on:
  # Anybody can comment. tfrepro checks the commenter's role, and runs a report or a pull request
  # only in a job that has no token.
  issue_comment: # zizmor: ignore[dangerous-triggers]
    types: [created]
  issues:
    types: [opened, edited] # does nothing unless `on_open = true` in .github/tfrepro.toml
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

  verify:
    name: Check the pull request, with no token
    needs: collect
    if: needs.collect.outputs.verify
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    cache-mode: read # This job may build a stranger's code. Never give it a secret.
    permissions:
      contents: read # to check out the action, should the repository be private
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository]
        with:
          stage: verify
          orders: ${{ needs.collect.outputs.orders }}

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
    needs: [collect, run, verify]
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
      pull-requests: write # for the answer on a pull request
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
      pull-requests: write # for the reply on a pull request
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository]
        with:
          stage: failed
          token: ${{ github.token }}
