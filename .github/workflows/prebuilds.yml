# Builds and tests the addon for each platform, packs one tarball with all of them, and runs the
# Electron example on that tarball.
name: Prebuilds

on:
  push:
    branches: [main]
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

env:
  ORT_DISABLE_TELEMETRY: 1
  ONNXRUNTIME_NODE_INSTALL: skip

defaults:
  run:
    shell: bash

jobs:
  build:
    timeout-minutes: 60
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
      # Without its scripts, npm tests the prebuild and does not build another addon. Without CI,
      # the suites that need data or programs from outside the repository are skipped.
      - run: env -u CI npm test --ignore-scripts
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

  electron:
    needs: pack
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2022]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
        working-directory: examples/electron
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          name: package
      - run: npm install --ignore-scripts onnxruntime-node ../../halfbox-*.tgz
      - run: npm install --save-dev electron electron-builder
      - run: npm run package -- --dir --publish never
        env:
          CSC_IDENTITY_AUTO_DISCOVERY: false
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y xvfb libgtk-3-0t64 libnss3 libasound2t64 libgbm1
      - name: Detect from the folder, and from the packaged archive
        run: |
          electron=(npx electron)
          # Ubuntu denies Chromium's sandbox its user namespace.
          if [ "$RUNNER_OS" = Linux ]; then electron=(xvfb-run -a npx electron --no-sandbox); fi
          "${electron[@]}" ../../test/slow/electron.js .
          # Outside the clone, so that a package that the archive lacks is found nowhere else.
          mv dist "$RUNNER_TEMP/packaged"
          archive=$(cd "$RUNNER_TEMP" && find packaged -name app.asar)
          "${electron[@]}" ../../test/slow/electron.js "$RUNNER_TEMP/$archive"
