name: build

on: [push, pull_request]

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  # These runners have no adapter that the tests are written for, so they build, and compile the examples.
  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v4
      - run: brew install pkg-config gstreamer
      - run: cargo run --locked -- check examples/arcade examples/crystals examples/pulse

  windows:
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v4
      - run: cargo run --locked --no-default-features -- check examples/arcade examples/crystals examples/pulse
