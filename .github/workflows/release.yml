# Builds every package at the version in Cargo.toml, and drafts a release with them. It is started by hand and makes
# the tag itself, since Package.swift at that tag must hold the checksum of the XCFramework. After a failure, run it
# again: ARCHITECTURE.md says how, and what each registry must be told first.
#
# This workflow has been linted, and never run. tests/system/test_release.py runs its script against stand-ins.
name: release

on:
  workflow_dispatch:
    inputs:
      publish:
        description: Publish the release, and upload to crates.io, PyPI and npm
        type: boolean
        default: false

permissions:
  contents: read

concurrency: release

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

defaults:
  run:
    shell: bash

jobs:
  desk:
    name: the command and the wheel for ${{ matrix.target }}
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, linux: true }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, linux: true }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-latest, target: x86_64-apple-darwin, foreign: true }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: rankle${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: python scripts/release.py stamp
      - name: Build the command
        env:
          # On Linux it is built against Debian 12's C library, so that it also runs on systems older than the runner.
          IN_DEBIAN: ${{ matrix.linux }}
        run: |
          build=(cargo build --locked --release -p rankle-cli --target "$TARGET" --target-dir command)
          [ -z "$IN_DEBIAN" ] || build=(docker run --rm -v "$PWD:/rankle" -w /rankle "rust:$RUSTUP_TOOLCHAIN-bookworm" "${build[@]}")
          "${build[@]}"
          mkdir dist
          tar -czf "dist/rankle-$TARGET.tar.gz" LICENSE-MIT LICENSE-APACHE listen/english/{LICENSE-CMUDICT,README.md} -C "command/$TARGET/release" "$PROGRAM"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          manylinux: auto
          args: --out wheels
      - name: Fit a grammar with each
        if: ${{ !matrix.foreign }}
        run: |
          "command/$TARGET/release/$PROGRAM" learn examples/data/finnish.tsv
          pip install wheels/*.whl
          python -c 'import rankle; assert rankle.learn("examples/data/finnish.tsv").mean_absolute_error < 0.06'
      - run: cp wheels/*.whl dist/
      - uses: actions/upload-artifact@v7
        with: { name: "${{ matrix.target }}", path: dist, overwrite: true }

  devices:
    name: npm, the workbench, Android, C and the Python source
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/tools web kotlin
      - run: scripts/release.py stamp
      # A crate that does not build from its package must show before anything is uploaded.
      - run: cargo package --locked --allow-dirty -p rankle -p rankle-data -p rankle-learn -p rankle-accent -p rankle-listen -p rankle-host -p rankle-cli
      - name: Build
        run: |
          mkdir dist
          cp "$(scripts/web)" dist/
          cp "$(scripts/workbench)" dist/rankle-workbench.html
          ANDROID_NDK_HOME=$ANDROID_NDK_LATEST_HOME scripts/android
          ANDROID_NDK_HOME=$ANDROID_NDK_LATEST_HOME scripts/android --listen
          cp android/build/maven/rankle/*/*/* dist/
          (cd android/build && zip -r ../../dist/rankle-maven.zip maven)
          scripts/install --listen "$PWD/prefix"
          tar -czf dist/librankle-x86_64-linux.tar.gz LICENSE-MIT LICENSE-APACHE listen/english/{LICENSE-CMUDICT,README.md} -C prefix include lib
          for target in m4f m0 rv32; do
            library=$(scripts/build "$target")
            tar -czf "dist/librankle-$target.tar.gz" LICENSE-MIT LICENSE-APACHE include/rankle.h -C "${library%/*}" librankle_ffi.a
          done
          pipx run maturin sdist --out sdist
          cp sdist/* dist/
      - uses: actions/upload-artifact@v7
        with: { name: devices, path: dist, overwrite: true }

  apple:
    name: the XCFramework
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/tools rust && scripts/apple && scripts/apple --listen
      - run: swift build --build-tests
      - run: |
          mkdir dist
          for name in CRankle CRankleListen; do ditto -c -k --keepParent bindings/swift/$name.xcframework dist/$name.xcframework.zip; done
      - uses: actions/upload-artifact@v7
        with: { name: apple, path: dist, overwrite: true }

  draft:
    needs: [desk, devices, apple]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/download-artifact@v8
        with: { path: "${{ runner.temp }}/dist", merge-multiple: true }
      - run: scripts/release.py draft "$RUNNER_TEMP/dist"
        env:
          GH_TOKEN: ${{ github.token }}

  publish:
    if: inputs.publish
    needs: draft
    runs-on: ubuntu-latest
    permissions:
      contents: write
      # npm and PyPI trust this workflow by its identity, with no stored token.
      id-token: write
    steps:
      - uses: actions/checkout@v6
      # Trusted publishing needs npm 11.5.1, which comes with node 24.
      - uses: actions/setup-node@v6
        with: { node-version: 24 }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/release.py publish
        env:
          GH_TOKEN: ${{ github.token }}
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
