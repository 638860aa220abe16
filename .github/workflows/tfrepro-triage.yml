# Sorts the open issues, and leaves a page in the artifact tfrepro-triage. Written by `tfrepro init`.
name: tfrepro triage

on:
  workflow_dispatch:
    inputs:
      labels:
        description: Only issues with all these labels, such as bug,crash
      since:
        description: Only issues opened on or after this day, such as 2025-01-31
      until:
        description: Only issues opened on or before this day
      limit:
        description: At most this many issues, the newest first
      post:
        description: Post each result on its issue
        type: boolean
        default: false

permissions: {}

concurrency:
  group: tfrepro-triage

jobs:
  collect:
    name: Read the issues
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    cache-mode: none
    permissions:
      contents: read # for the settings
      issues: read # for the reports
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
          triage: "true"
          stage: collect
          token: ${{ github.token }}

  run:
    name: Run them, with no token
    needs: collect
    if: needs.collect.outputs.orders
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
          triage: "true"
          stage: run
          orders: ${{ needs.collect.outputs.orders }}
          shard: ${{ matrix.shard }}
          # These do nothing unless `model` is set in .github/tfrepro.toml.
          model: ${{ needs.collect.outputs.model }}
          model-key: ${{ secrets.TFREPRO_MODEL_KEY }}
          model-url: ${{ vars.TFREPRO_MODEL_URL }}

  page:
    name: Merge the shards into one page, with no token
    needs: [collect, run]
    if: ${{ !cancelled() && needs.collect.result == 'success' && needs.collect.outputs.orders }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    cache-mode: none
    permissions:
      contents: read # to check out the action, should the repository be private
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository]
        with:
          triage: "true"
          stage: page
          orders: ${{ needs.collect.outputs.orders }}

  post:
    name: Post the results
    needs: [collect, run]
    if: ${{ !cancelled() && inputs.post && needs.collect.result == 'success' && needs.collect.outputs.orders }}
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    cache-mode: none
    permissions:
      contents: read # for the settings
      issues: write # for the comments and the labels
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./ # zizmor: ignore[self-repository]
        with:
          triage: "true"
          stage: post
          orders: ${{ needs.collect.outputs.orders }}
          token: ${{ github.token }}
