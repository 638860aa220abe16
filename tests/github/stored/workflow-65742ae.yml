# Answers /repro on issues, and reruns known bugs on each new release. Written by `tfrepro init`.
name: tfrepro

on:
  # Anybody can comment. tfrepro checks the commenter's role, checks out no pull request, and runs
  # a report only in a sandbox, in the job that has no token.
  issue_comment: # zizmor: ignore[dangerous-triggers]
    types: [created]
  issues:
    types: [opened] # does nothing unless `on_open = true` in .github/tfrepro.toml
  schedule:
    - cron: "23 4 * * 1"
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
    permissions:
      contents: read # for the settings and the saved repros
      issues: write # only to react to the command at once
    outputs:
      orders: ${{ steps.tfrepro.outputs.orders }}
      shards: ${{ steps.tfrepro.outputs.shards }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: tfrepro
        uses: acme/tfrepro@0123456789abcdef0123456789abcdef01234567
        with:
          stage: collect
          token: ${{ github.token }}

  run:
    name: Run it, with no token
    needs: collect
    if: needs.collect.outputs.orders && needs.collect.outputs.shards != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    permissions: {}
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.collect.result == 'success' && needs.collect.outputs.shards || '[]') }}
    steps:
      - uses: acme/tfrepro@0123456789abcdef0123456789abcdef01234567
        with:
          stage: run
          orders: ${{ needs.collect.outputs.orders }}
          shard: ${{ matrix.shard }}

  post:
    name: Post the answer
    needs: [collect, run]
    if: ${{ !cancelled() && needs.collect.result == 'success' && needs.collect.outputs.orders }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    concurrency: tfrepro-${{ github.event.issue.number || inputs.issue || 'all' }}
    permissions:
      contents: write # to commit the history of the saved repros
      issues: write # for the comment and the label
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: acme/tfrepro@0123456789abcdef0123456789abcdef01234567
        with:
          stage: post
          orders: ${{ needs.collect.outputs.orders }}
          token: ${{ github.token }}
