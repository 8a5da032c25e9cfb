name: build

on: [push, pull_request]

jobs:
  linux:
    # Debian 12, whose drivers and SwiftShader package the tests are written for.
    runs-on: ubuntu-24.04
    container: rust:1.95.0-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      # Debian 12 has only Node.js 18.
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: vscode-extension
          path: editors/vscode/grimoire.vsix

  cases:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: Metal, os: macos-15, backend: metal, adapter: '0', compiler: auto, features: media }
          - { name: WARP with FXC, os: windows-2025, backend: dx12, adapter: Basic Render, compiler: fxc, features: media }
          - { name: WARP with DXC, os: windows-2025, backend: dx12, adapter: Basic Render, compiler: staticdxc, features: static-dxc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      BACKEND: ${{ matrix.backend }}
      ADAPTER: ${{ matrix.adapter }}
      WGPU_DX12_COMPILER: ${{ matrix.compiler }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/set-up
      - run: cargo build --release --locked --features ${{ matrix.features }}
      - run: target/release/grimoire adapters --test --backend "$BACKEND" --adapter "$ADAPTER"
      # The test leaves out the cases that lack a GStreamer element. These two fail instead.
      - name: Read and write movies
        run: |
          options=(--backend "$BACKEND" --adapter "$ADAPTER" --size 320x180 --frames 30)
          target/release/grimoire render examples/pulse "${options[@]}" --out pulse.mp4
          target/release/grimoire render examples/halftone "${options[@]}" --out halftone.webm
