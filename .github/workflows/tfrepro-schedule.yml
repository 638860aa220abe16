# Reruns known bugs on each new release. Written by `tfrepro init`.
# After 60 days without activity, GitHub turns off every trigger of a file that has a schedule.
# So the schedule is here, where it cannot take /repro with it.
name: tfrepro schedule

on:
  schedule:
    - cron: "23 4 * * 1"

permissions: {}

jobs:
  rerun:
    name: Rerun
    uses: ./.github/workflows/tfrepro.yml # zizmor: ignore[self-repository]
    # The same secrets as that workflow has when a comment starts it, such as an App's key.
    secrets: inherit # zizmor: ignore[secrets-inherit]
    # The most that any of its jobs asks for. Each job still gets only its own.
    permissions:
      contents: write # to commit the history of the saved repros
      issues: write # for the comments
      pull-requests: write # unused here, but its jobs ask for it
