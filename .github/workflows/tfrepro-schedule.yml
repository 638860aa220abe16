name: tfrepro schedule # In its own file, since GitHub turns off a scheduled file after 60 quiet days.
on: {schedule: [{cron: "23 4 * * 1"}]}
jobs:
  rerun:
    permissions: {contents: write, issues: write, pull-requests: write}
    uses: ./.github/workflows/tfrepro.yml # zizmor: ignore[self-repository]
    secrets: inherit # zizmor: ignore[secrets-inherit] That file passes on only those that it names.
