# Runs .ci/run on each pull request, and on main. There is no ../shared here, so the checks that read it are skipped and listed.
#
# This workflow has been linted, and never run.
name: ci

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      # The firmware's budgets were measured with Debian 12's compilers.
      image: rust:1.95.0-bookworm
      # Chromium needs more shared memory than a container's 64 MB.
      options: --shm-size=1g
    steps:
      - uses: actions/checkout@v6
        # cargo cannot install from a shallow clone, which one check does.
        with: { fetch-depth: 0, persist-credentials: false }
      - uses: actions/setup-node@v6
        with: { node-version: 24 }
      # scripts/tools gets Kotlin through it.
      - uses: mamba-org/setup-micromamba@v3
        with: { init-shell: none }
      - run: git config --global --add safe.directory '*' && rustup component add clippy rustfmt
      - run: .ci/run
