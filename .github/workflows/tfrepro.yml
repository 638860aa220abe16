name: tfrepro
on:
  issue_comment: {types: [created]} # zizmor: ignore[dangerous-triggers] Reports run with no token.
  issues: {types: [opened, edited]}
  workflow_call:
  workflow_dispatch:
    inputs:
      issue: {description: An issue's number. Leave it empty to rerun every known repro.}
      options: {description: "What would follow /repro, such as runs=40 terraform=1.9.8"}
jobs:
  tfrepro:
    permissions: {contents: write, issues: write, pull-requests: write}
    uses: ./.github/workflows/bot-jobs.yml # zizmor: ignore[self-repository]
    secrets:
      model-key: ${{ secrets.TFREPRO_MODEL_KEY }}
