# A tag vVERSION makes a release. A run by hand does all but publish it. See docs/releasing.md.
name: release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  REPOSITORY_URL: ${{ github.server_url }}/${{ github.repository }}
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  version:
    runs-on: ubuntu-24.04
    outputs:
      version: ${{ steps.read.outputs.version }}
    steps:
      - uses: actions/checkout@v5
      - id: read
        run: |
          version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
          if [[ $GITHUB_EVENT_NAME == push && $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml says $version."
            exit 1
          fi
          if ! grep -qxF "version = \"$version\"" cluster/Cargo.toml; then
            echo "::error::cluster/Cargo.toml must have the version $version too."
            exit 1
          fi
          echo "version=$version" >>"$GITHUB_OUTPUT"

  build:
    needs: version
    strategy:
      fail-fast: false
      matrix:
        include:
          # The container's glibc is older than the runner's, so the program runs on more systems.
          - { platform: x86_64-linux, target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { platform: aarch64-linux, target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, container: "rust:1.95-bookworm" }
          - { platform: x86_64-macos, target: x86_64-apple-darwin, runner: macos-15-intel }
          - { platform: aarch64-macos, target: aarch64-apple-darwin, runner: macos-15 }
          # With the C runtime linked in, users need no Visual C++ redistributable.
          - { platform: x86_64-windows, target: x86_64-pc-windows-msvc, runner: windows-2025, suffix: .exe, flags: -Ctarget-feature=+crt-static }
          - { platform: aarch64-windows, target: aarch64-pc-windows-msvc, runner: windows-11-arm, suffix: .exe, flags: -Ctarget-feature=+crt-static }
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    env:
      CODELAKE_FOR_OLDER_SYSTEMS: "1"
      PROGRAM: target/${{ matrix.target }}/release/codelake${{ matrix.suffix }}
      RUSTFLAGS: ${{ matrix.flags }}
      TARGET: ${{ matrix.target }}
    steps:
      # SQL files and stubs are compiled in, and must be the same bytes everywhere.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET" --no-self-update
      - run: cargo build --release --locked --package codelake --target "$TARGET"
        env:
          CODELAKE_DEFAULT_RELEASES: ${{ env.REPOSITORY_URL }}/releases/download
      - run: bash packaging/smoke.sh "$PROGRAM"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: ${{ env.PROGRAM }}
          if-no-files-found: error

  pack:
    needs: [version, build]
    runs-on: ubuntu-24.04
    env:
      VERSION: ${{ needs.version.outputs.version }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: "*-*"
          path: programs
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: python3 packaging/notices.py >notices
      - run: packaging/pack.sh "$VERSION" programs notices release
      - run: packaging/manifests.sh "$VERSION" "$REPOSITORY_URL" release
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: release

  publish:
    if: github.event_name == 'push'
    needs: [version, pack]
    runs-on: ubuntu-24.04
    # Two releases must not change a channel at once.
    concurrency: publish
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: release
      - run: packaging/publish.sh "$VERSION" release
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
          VERSION: ${{ needs.version.outputs.version }}
