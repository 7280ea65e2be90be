name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  build:
    strategy:
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      NAME: wavewise-${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo install --locked --no-track --path . --root "$NAME"
      - run: cmake -S capi -B build -DCMAKE_INSTALL_LIBDIR=lib
      - run: cmake --build build --config Release
      - run: cmake --install build --config Release --prefix "$NAME"
      - run: cp -r LICENSE README.md docs "$NAME"
      - run: cmake -E tar cf "wavewise-$GITHUB_REF_NAME-$RUNNER_OS-$RUNNER_ARCH.zip" --format=zip "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: "*.zip"

  publish:
    needs: build
    runs-on: ubuntu-latest
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
      - run: gh release upload "$GITHUB_REF_NAME" --clobber ./*.zip
