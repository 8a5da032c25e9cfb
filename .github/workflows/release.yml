name: release

on:
  push:
    tags: ['v[0-9]+.*']

permissions:
  contents: write

jobs:
  draft:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: taiki-e/create-gh-release-action@v1
        with:
          draft: true
          token: ${{ secrets.GITHUB_TOKEN }}

  binaries:
    needs: draft
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
        # A binary with media does not start where GStreamer is missing.
        media: [true, false]
    runs-on: ${{ matrix.os }}
    # Debian 12's C library is old enough for most systems. A container also avoids the runner's own libunwind, with which
    # GStreamer's packages conflict on the older Ubuntu runners.
    container: ${{ startsWith(matrix.os, 'ubuntu') && 'rust:1.95.0-bookworm' || '' }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/set-up
      - name: Install what the upload needs
        if: runner.os == 'Linux'
        run: apt-get install -y --no-install-recommends gh jq
      - uses: taiki-e/upload-rust-binary-action@v1
        with:
          bin: grimoire
          archive: $bin-$tag-$target${{ !matrix.media && '-no-media' || '' }}
          no-default-features: ${{ !matrix.media }}
          features: ${{ runner.os == 'Windows' && 'window,static-dxc' || 'window' }}
          locked: true
          include: README.md,CHANGELOG.md,LICENSE-MIT,LICENSE-APACHE,docs,examples
          leading-dir: true
          checksum: sha256
          token: ${{ secrets.GITHUB_TOKEN }}

  vscode:
    needs: draft
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm ci --no-audit --no-fund
      - run: npm run vsix
      - run: gh release upload "$GITHUB_REF_NAME" editors/vscode/grimoire.vsix
        env:
          GH_TOKEN: ${{ secrets.GITHUB_TOKEN }}
