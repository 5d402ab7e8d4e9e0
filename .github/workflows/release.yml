name: Release

# A tag such as v0.4.0 makes a draft release. A run by hand only builds and tries the files.
on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Zig links against glibc 2.28, which is that of Debian 10 and RHEL 8.
          - name: linux-x86_64
            os: ubuntu-24.04
            target: x86_64-unknown-linux-gnu.2.28
            tool: cargo-zigbuild
            wheel: --target x86_64-unknown-linux-gnu --zig --compatibility manylinux_2_28
          # With its C runtime linked in, it needs no Visual C++ redistributable.
          - name: windows-x86_64
            os: windows-2025
            target: x86_64-pc-windows-msvc
            tool: cargo
            wheel: --target x86_64-pc-windows-msvc
            rustflags: -C target-feature=+crt-static
          - name: macos
            os: macos-15
            target: universal-apple-darwin
            tool: cargo
            wheel: --target universal2-apple-darwin
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      RUSTFLAGS: ${{ matrix.rustflags }}
      CARGO_PROFILE_RELEASE_STRIP: "true"
      ARCHIVE: slicelight-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Hold the tag against the version
        if: github.ref_type == 'tag'
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml

      - uses: taiki-e/install-action@v2
        with:
          tool: cargo-about
      - name: Gather the dependencies' licences
        run: cargo about generate --locked --config assets/about.toml --output-file LICENSE-THIRD-PARTY assets/about.hbs

      - name: Build the archive
        uses: taiki-e/upload-rust-binary-action@v1
        with:
          bin: slicelight
          target: ${{ matrix.target }}
          build-tool: ${{ matrix.tool }}
          locked: true
          archive: ${{ env.ARCHIVE }}
          leading-dir: true
          include: README.md, CHANGELOG.md, CONTRIBUTING.md, LICENSE-MIT, LICENSE-APACHE, LICENSE-THIRD-PARTY, docs, scenes
          checksum: sha256
          # The last job uploads the files of all systems, or none.
          dry-run: true
          dry-run-intended: true
      - name: Build the wheel
        env:
          OPTIONS: ${{ matrix.wheel }}
        run: |
          python -m pip install 'maturin[zig]>=1.9,<2'
          read -ra options <<<"$OPTIONS"
          maturin build --release --out dist "${options[@]}"
          mv "$ARCHIVE".* dist

      - if: runner.os == 'Linux'
        run: sudo apt-get update -q && sudo apt-get install -qy --no-install-recommends libvulkan1 mesa-vulkan-drivers
      - name: Try both outside the checkout
        run: |
          if [ "$RUNNER_OS" = Windows ]; then
            7z x "dist/$ARCHIVE.zip" "-o$RUNNER_TEMP"
          else
            tar xf "dist/$ARCHIVE.tar.gz" -C "$RUNNER_TEMP"
          fi
          tests/installed "$RUNNER_TEMP/$ARCHIVE/slicelight"
          python -m pip install --no-index --find-links dist slicelight
          tests/installed "$(command -v slicelight)"

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "CHANGELOG.md in each archive lists the changes." dist/*
