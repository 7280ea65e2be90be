name: CI

on: [push, pull_request]

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo build --locked --no-default-features
      - run: cargo run --locked -- shaders/tonemap.frag.spv -o target/tonemap.spv
      # The tests that are left out need the Khronos tools or CMake, and run in the other job.
      - run: "cargo test --locked --test cli -- --skip analyze:: --skip source_positions --skip spirv_opt_lines --skip cmake"

  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
