name: tfrepro triage
on:
  workflow_dispatch:
    inputs:
      labels: {description: "Only issues with all these labels, such as bug,crash"}
      since: {description: "Only issues opened on or after this day, such as 2025-01-31"}
      until: {description: Only issues opened on or before this day}
      limit: {description: "At most this many issues, the newest first"}
      post: {description: Post each result on its issue, type: boolean, default: false}
      fresh: {description: Run again what earlier starts have results for, type: boolean, default: false}
jobs:
  triage:
    permissions: {contents: read, issues: write}
    uses: ./.github/workflows/triage-jobs.yml # zizmor: ignore[self-repository]
    secrets:
      model-key: ${{ secrets.TFREPRO_MODEL_KEY }}
