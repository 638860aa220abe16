# The jobs that sort the open issues, and leave a page in the artifact tfrepro-triage.
# The tfrepro-triage.yml that `tfrepro init` writes calls them. They read its inputs from the event.
name: tfrepro's triage jobs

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

permissions: {}

concurrency:
  group: tfrepro-triage

jobs:
  collect:
    name: Read the issues
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    cache-mode: read # for the progress of earlier starts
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
          triage: "true"
          stage: collect
          token: ${{ secrets.token || github.token }}
          app-key: ${{ secrets.app-key }}

  run:
    name: Run them, with no token
    needs: collect
    if: needs.collect.outputs.orders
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
          triage: "true"
          stage: run
          orders: ${{ needs.collect.outputs.orders }}
          shard: ${{ matrix.shard }}
          # These do nothing unless `model` is set in .github/tfrepro.toml.
          model: ${{ needs.collect.outputs.model }}
          model-key: ${{ secrets.model-key }}
          model-url: ${{ vars.TFREPRO_MODEL_URL }}

  page:
    name: Merge the shards into one page, with no token
    needs: [collect, run]
    if: ${{ !cancelled() && needs.collect.result == 'success' && needs.collect.outputs.orders }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    cache-mode: write # for the progress
    permissions: {}
    steps:
      - *check-out-tfrepro
      - uses: ./.tfrepro-action # zizmor: ignore[self-repository]
        with:
          triage: "true"
          stage: page
          orders: ${{ needs.collect.outputs.orders }}

  post:
    name: Post the results
    needs: [collect, run, page] # The next start takes the progress that was saved last.
    if: ${{ !cancelled() && github.event.inputs.post == 'true' && needs.collect.result == 'success' && needs.collect.outputs.orders }}
    runs-on: ubuntu-24.04
    timeout-minutes: 350
    cache-mode: write # for the progress
    permissions:
      contents: read # for the settings
      issues: write # for the comments and the labels
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - *check-out-tfrepro
      - uses: ./.tfrepro-action # zizmor: ignore[self-repository]
        with:
          triage: "true"
          stage: post
          orders: ${{ needs.collect.outputs.orders }}
          token: ${{ secrets.token || github.token }}
          app-key: ${{ secrets.app-key }}
