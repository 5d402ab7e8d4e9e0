name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"
  # The compiler that Windows comes with, which is stricter than any other that the runner may have.
  WGPU_DX12_COMPILER: fxc

jobs:
  test:
    # Linux draws with Mesa's software driver, Windows with WARP, and macOS with its virtual Metal device.
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt

      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - if: runner.os == 'Linux'
        run: .ci/run

      - if: runner.os == 'Windows'
        run: choco install --yes --no-progress ffmpeg
      - if: runner.os == 'macOS'
        run: brew install ffmpeg
      - if: runner.os != 'Linux'
        run: |
          cargo clippy --locked --all-targets -- -D warnings
          cargo test --locked --no-fail-fast

      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: report-${{ matrix.os }}
          path: target/tmp/report
          if-no-files-found: ignore
