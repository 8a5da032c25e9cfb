name: set up
description: Installs the pinned Rust and GStreamer, on any of the three systems

runs:
  using: composite
  steps:
    - shell: bash
      run: |
        rustup toolchain install 1.95.0 --profile minimal --component rustfmt,clippy
        rustup default 1.95.0
    - if: runner.os == 'Linux'
      shell: bash
      run: scripts/set-up
    - if: runner.os == 'macOS'
      shell: bash
      run: brew install gstreamer
    - if: runner.os == 'Windows'
      uses: blinemedical/setup-gstreamer@v1
      with:
        version: 1.24.12
