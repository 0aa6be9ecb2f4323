# Builds and tests the addon for each platform, and packs one tarball with all of them.
name: Prebuilds

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

env:
  ORT_DISABLE_TELEMETRY: 1
  ONNXRUNTIME_NODE_INSTALL: skip

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # glibc 2.28 is the oldest that ONNX Runtime itself loads on.
          - { platform: linux-x64, os: ubuntu-24.04, container: quay.io/pypa/manylinux_2_28_x86_64 }
          - {
              platform: linux-arm64,
              os: ubuntu-24.04-arm,
              container: quay.io/pypa/manylinux_2_28_aarch64,
            }
          - { platform: darwin-arm64, os: macos-15 }
          - { platform: win32-x64, os: windows-2022 }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - if: matrix.container
        run: echo NODE_GYP_FORCE_PYTHON=/opt/python/cp312-cp312/bin/python >> "$GITHUB_ENV"
      - run: npm ci --ignore-scripts
      - run: npm run prebuilds
      - run: npm run build:js
      # The suites that need data or servers from outside the repository are left to .ci/run.
      - run: npx mocha --ignore test/corpus.test.js --ignore "test/examples/*" --ignore "test/cuda/*" --ignore "test/video/*" --ignore test/cli-tracking.test.js
        env:
          CI: ''
      - uses: actions/upload-artifact@v4
        with:
          name: prebuild-${{ matrix.platform }}
          path: prebuilds

  pack:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - uses: actions/download-artifact@v5
        with:
          pattern: prebuild-*
          path: prebuilds
          merge-multiple: true
      - run: npm ci --ignore-scripts && npm run build:js && npm pack --ignore-scripts
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: halfbox-*.tgz
