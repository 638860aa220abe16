name: Slow tests

on:
  schedule:
    - cron: "41 3 * * 6"
  workflow_dispatch:

permissions: {}

concurrency:
  group: slow-tests

jobs:
  test:
    name: Run the tests that CI has no time for
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    permissions:
      contents: read # to check out
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Allow bubblewrap and act their user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make test-slow PYTEST_FLAGS="--require-docker --durations 15"
      - name: Run the other tests in Docker, since CI runs most of them in bubblewrap
        run: make pytest PYTEST_FLAGS="--require-docker --sandbox=docker"
