# Builds every package at the version in Cargo.toml, and drafts a release with them. It is started by hand and makes
# the tag itself, since Package.swift at that tag must hold the checksum of the XCFramework.
#
# This workflow has been linted, and never run.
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
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-latest, target: x86_64-apple-darwin, foreign: true }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: rankle${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - name: Build the command
        run: |
          cargo build --locked --release -p rankle-cli --target "$TARGET" --target-dir command
          mkdir dist
          tar -czf "dist/rankle-$TARGET.tar.gz" LICENSE-MIT LICENSE-APACHE -C "command/$TARGET/release" "$PROGRAM"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          manylinux: auto
          args: --release --manifest-path python/Cargo.toml --out wheels
      - name: Fit a grammar with each
        if: ${{ !matrix.foreign }}
        run: |
          "command/$TARGET/release/$PROGRAM" learn examples/data/finnish.tsv
          pip install wheels/*.whl
          python -c 'import rankle; assert rankle.learn("examples/data/finnish.tsv").mean_absolute_error < 0.06'
      - run: cp wheels/*.whl dist/
      - uses: actions/upload-artifact@v4
        with: { name: "${{ matrix.target }}", path: dist }

  devices:
    name: npm, Android, C and the Python source
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/tools web kotlin
      - name: Build
        run: |
          mkdir dist
          cp "$(scripts/web)" dist/
          ANDROID_NDK_HOME=$ANDROID_NDK_LATEST_HOME scripts/android
          cp android/build/maven/rankle/rankle/*/* dist/
          (cd android/build && zip -r ../../dist/rankle-maven.zip maven)
          scripts/install "$PWD/prefix"
          tar -czf dist/librankle-x86_64-linux.tar.gz LICENSE-MIT LICENSE-APACHE -C prefix include lib
          for target in m4f m0 rv32; do
            library=$(scripts/build "$target")
            tar -czf "dist/librankle-$target.tar.gz" LICENSE-MIT LICENSE-APACHE include/rankle.h -C "${library%/*}" librankle_ffi.a
          done
          pipx run maturin sdist --manifest-path python/Cargo.toml --out sdist
          cp sdist/* dist/
      - uses: actions/upload-artifact@v4
        with: { name: devices, path: dist }

  apple:
    name: the XCFramework
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/tools rust && scripts/apple
      - run: swift build --build-tests
      - run: mkdir dist && ditto -c -k --keepParent swift/CRankle.xcframework dist/CRankle.xcframework.zip
      - uses: actions/upload-artifact@v4
        with: { name: apple, path: dist }

  release:
    needs: [desk, devices, apple]
    runs-on: ubuntu-latest
    permissions:
      contents: write
      id-token: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { path: "${{ runner.temp }}/dist", merge-multiple: true }
      - name: Point Package.swift at the XCFramework, and draft the release
        run: |
          version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
          echo "VERSION=$version" >>"$GITHUB_ENV"
          url=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/v$version/CRankle.xcframework.zip
          checksum=$(sha256sum "$RUNNER_TEMP/dist/CRankle.xcframework.zip" | cut -d' ' -f1)
          sed -i "s|path: \"swift/CRankle.xcframework\"|url: \"$url\", checksum: \"$checksum\"|" Package.swift
          git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
            commit -m "Release $version" Package.swift
          # A draft has no tag until it is published, so the commit waits on a branch.
          git push --force origin "HEAD:refs/heads/release/$version"
          gh release create "v$version" --draft --target "$(git rev-parse HEAD)" --notes-file CHANGELOG.md "$RUNNER_TEMP"/dist/*
          mkdir "$RUNNER_TEMP/pypi"
          cp "$RUNNER_TEMP"/dist/*.whl "$RUNNER_TEMP/dist/rankle-$version.tar.gz" "$RUNNER_TEMP/pypi/"
      - if: inputs.publish
        run: echo "$(npm config get registry | sed 's/^https://'):_authToken=\${NODE_AUTH_TOKEN}" >~/.npmrc
      - name: Publish
        if: inputs.publish
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
          cargo publish --locked -p rankle -p rankle-host -p rankle-cli
          npm publish "$RUNNER_TEMP/dist/rankle-$VERSION.tgz"
          pipx run twine upload "$RUNNER_TEMP"/pypi/*
          gh release edit "v$VERSION" --draft=false
