# A tag such as v0.2.0 makes a draft release, with archives, wheels and Debian packages.
name: Release

on:
  push:
    tags: ["v[0-9]+.*"]

permissions:
  contents: write

env:
  GH_TOKEN: ${{ github.token }}

jobs:
  draft:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: The tag is the crate's version
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: taiki-e/create-gh-release-action@v1
        with:
          draft: true
          token: ${{ github.token }}

  archives:
    needs: draft
    strategy:
      fail-fast: false
      matrix:
        # A Linux program needs a C library at least as new as the one that it was built with.
        include: &systems
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.os }}
    env:
      PROGRAM: target/${{ matrix.target }}/release/gpulife
      # Otherwise it would need Visual C++'s runtime to be installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - uses: taiki-e/upload-rust-binary-action@v1
        with:
          bin: gpulife
          target: ${{ matrix.target }}
          locked: true
          include: README.md,LICENSE-MIT,LICENSE-APACHE,docs
          leading-dir: true
          checksum: sha256
          token: ${{ github.token }}
      - name: The R-pentomino ends with its 116 cells
        run: '"$PROGRAM" run r-pentomino -g 1103 | grep -E "population +116"'
      - name: Debian package
        if: runner.os == 'Linux'
        run: |
          scripts/build-deb "$PROGRAM"
          gh release upload "$GITHUB_REF_NAME" target/debian/*.deb
      - name: Application bundle
        if: runner.os == 'macOS'
        env:
          ARCHIVE: gpulife-${{ matrix.target }}.app.zip
        run: |
          mkdir -p gpulife.app/Contents/MacOS
          cp "$PROGRAM" gpulife.app/Contents/MacOS/
          cp packaging/macos/Info.plist gpulife.app/Contents/
          plutil -insert CFBundleShortVersionString -string "${GITHUB_REF_NAME#v}" gpulife.app/Contents/Info.plist
          codesign --force --sign - gpulife.app
          ditto -c -k --keepParent gpulife.app "$ARCHIVE"
          gh release upload "$GITHUB_REF_NAME" "$ARCHIVE"

  wheels:
    needs: draft
    strategy:
      fail-fast: false
      matrix:
        include: *systems
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: stable
          manylinux: auto
          args: --release --locked --manifest-path python/Cargo.toml --out dist
      - name: The R-pentomino ends with its 116 cells
        run: |
          pip install dist/*.whl
          gpulife run r-pentomino -g 1103 | grep -E "population +116"
      - run: gh release upload "$GITHUB_REF_NAME" dist/*.whl
