# Builds the site from main, and publishes it on GitHub Pages. In the repository's settings, set the source of Pages to Actions.
#
# This workflow has been linted, and never run.
name: site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: site

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with: { persist-credentials: false }
      - uses: actions/setup-node@v6
        with: { node-version: 24 }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/tools site
      - run: scripts/site
      - uses: actions/upload-pages-artifact@v4
        with: { path: target/site }

  publish:
    needs: build
    runs-on: ubuntu-latest
    environment: github-pages
    permissions:
      pages: write
      id-token: write
    steps:
      - uses: actions/deploy-pages@v4
